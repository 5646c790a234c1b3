"""Compare two builds on every example, model and method: compare_builds.py OLD_BINARY NEW_BINARY

Seeded runs are reproducible, so a refactoring must leave each exit status and each JSON value unchanged. Prose
(notes, failures and column roles) is not compared.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PROSE_KEYS = {"notes", "failure", "role"}
RANK_INPUTS = [
    "election.soc",
    "survey.csv",
    "choices.csv",
    "lists.txt --unranked below",
    "battles.csv",
    "benchmarks.csv --scores high --judges Reasoning..Recall",
    "runs/bm25.trec runs/dense.trec runs/rerank.trec",
]
RANK_MODELS = [
    *(f"--model mallows --distance {distance}" for distance in ("kendall", "footrule", "spearman", "hamming")),
    "--model condorcet",
    "--model plackett-luce",
]
RANK_METHODS = ["auto", "exact", "mcmc", "adjacent", "independent"]
RANK_SETTINGS = ["--bags 20 --decide ranking", "--bags 0 --decide set:2", "--phi 0.9 --decide ranking:map"]
MATCH_INPUTS = ["tracks.csv --scale weight --unmatched-row 0.5", "linkage.csv --scale probability --unmatched-row 0.5"]
MATCH_METHODS = ["auto", "exact", "mcmc", "sequential", "gibbs", "chain-flip", "partition"]


def generate_commands() -> Iterator[str]:
    for source, model in product(RANK_INPUTS, RANK_MODELS):
        yield f"rank {source} {model}"
        yield f"rank {source} {model} --order-only"
        for method, settings in product(RANK_METHODS, RANK_SETTINGS):
            yield f"rank {source} {model} --method {method} {settings}"
    for source, method in product(MATCH_INPUTS, MATCH_METHODS):
        yield f"match {source} --method {method}"


def remove_prose(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in PROSE_KEYS}


def run_command(binary: Path, command: str) -> tuple[int, list[dict[str, Any]]]:
    arguments = [str(binary), *command.split(), "--precision", "0.03", "--json"]
    process = subprocess.run(arguments, cwd=EXAMPLES, capture_output=True, encoding="utf8")
    return process.returncode, [json.loads(line, object_hook=remove_prose) for line in process.stdout.splitlines()]


def is_preserved(old: object, new: object) -> bool:
    """Whether `new` equals `old`, apart from added keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and is_preserved(value, new[key]) for key, value in old.items())
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        return len(old) == len(new) and all(map(is_preserved, old, new))
    return old == new


def main(old_binary: Path, new_binary: Path) -> bool:
    commands = list(generate_commands())
    failure_count = 0
    for command in commands:
        if not is_preserved(run_command(old_binary, command), run_command(new_binary, command)):
            failure_count += 1
            print(f"differs: {command}", flush=True)
    print(f"{len(commands) - failure_count} passed, {failure_count} failed")
    return failure_count > 0


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(*(Path(argument).resolve() for argument in sys.argv[1:])))
