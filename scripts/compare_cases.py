"""Check that Python gives the command's results: compare_cases.py DIRECTORY_OR_FILE ...

A directory contains `.jsonl` files. Each line has the `args` of one command, with paths relative to its file. The two
JSON results must be equal to the last digit, and an error must mention the same options.
"""

import json
import subprocess
import sys
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import permutant as pm

TEXT_OPTIONS = {"columns", "items", "judges", "voter", "by", "sheet", "prior"}


def parse_value(name: str, values: list[str]) -> object:
    if len(values) != 1:
        return values or True
    for number_type in () if name in TEXT_OPTIONS else (int, float):
        with suppress(ValueError):
            return number_type(values[0])
    return values[0]


def call_python(subcommand: str, *arguments: str) -> Any:
    """Make the call in Python that is equivalent to a command line."""
    files: list[str] = []
    values_by_name: dict[str, list[str]] = {}
    values = files
    for argument in arguments:
        if argument.startswith("--"):
            name, _, value = argument[2:].partition("=")
            values = values_by_name.setdefault(name.replace("-", "_"), [])
            values.extend([value] if value else [])
        else:
            values.append(argument)
    options: Any = {name: parse_value(name, values) for name, values in values_by_name.items()}
    return pm.rank(files, **options) if subcommand == "rank" else pm.match(*files, **options)


def find_difference(arguments: list[str]) -> str | None:
    """How the two results of one case differ, if they do."""
    process = subprocess.run([sys.executable, "-m", "permutant", *arguments, "--json"], capture_output=True, text=True)
    try:
        result = call_python(*arguments)
    except pm.NotConvergedError:
        return None if process.returncode == 3 else "only Python did not converge"
    except pm.Error as error:
        flags = [f"--{name.replace('_', '-')}" for name, _ in error.options]
        if process.returncode == 2 and all(expected in process.stderr for expected in flags or [str(error)]):
            return None
        return f"Python: {error}\n    Command: {process.stderr.strip()}"
    if process.returncode:
        return f"only the command failed: {process.stderr.strip()}"
    with TemporaryDirectory() as directory:
        pm.save(result, path := Path(directory, "result.json"))
        return None if path.read_text(encoding="utf8") == process.stdout else "the results differ"


def main(paths: list[Path]) -> bool:
    files = [file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])]
    cases = [(file, json.loads(line)["args"]) for file in files for line in file.read_text("utf8").splitlines()]
    failure_count = 0
    for file, arguments in cases:
        with chdir(file.parent):
            if difference := find_difference(arguments):
                failure_count += 1
                print(f"{file.stem}: {' '.join(arguments)}\n    {difference}", flush=True)
    print(f"{len(cases) - failure_count} agree, {failure_count} differ")
    return bool(cases) and not failure_count


if __name__ == "__main__":
    sys.exit(not main(list(map(Path, sys.argv[1:]))) if sys.argv[1:] else __doc__)
