"""Run the benchmarks that need no downloaded data and no peer libraries, and print Markdown tables.

The `command` suite times the whole process on generated files. With `--baseline`, the two builds alternate, and the
table gives the ratio of their shortest times. The other suites are the binaries of crates/permutant-bench.
"""

import argparse
import math
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENGINE_SUITES = {
    "ranking": [["ranking", ".", "exact"]],
    "matching": [["matching", "exact"], ["matching", "samplers"], ["matching", "gated"]],
    "reading": [["reading"]],
}
COMMANDS = {
    "Exact ranking, 24 items": "rank ballots-24.soc --phi 0.95 --method exact",
    "Default ranking, 10 items": "rank ballots-10.soc",
    "Default ranking, 100 items": "rank ballots-100.soc",
    "Condorcet, 100 items": "rank ballots-100.soc --model condorcet",
    "Plackett-Luce, 100 items": "rank ballots-100.soc --model plackett-luce",
    "Ratings, 50 items and 20,000 games": "rank games.csv",
    "2,000 groups of 8 items": "rank groups.csv --by query --scores high --phi 0.7",
    "Exact matching, 26 by 26": "match costs-26.csv --scale cost --method exact",
    "Sampled matching, 200 by 200": "match costs-200.csv --scale cost --precision 0.002",
    "Sparse matching, 50,000 rows": "match edges.csv --scale cost --unmatched-row 3",
}


def generate_inputs(binary: Path, directory: Path) -> None:
    """Write the files that COMMANDS read. They are the same on every run."""
    for item_count, voter_count, phi in (10, 1000, 0.9), (24, 5, 0.95), (100, 20, 0.95):
        arguments = f"simulate --size {item_count} --voters {voter_count} --phi {phi} -o ballots-{item_count}.soc"
        subprocess.run([binary, *arguments.split()], cwd=directory, check=True)

    rng = random.Random(1)
    files = {
        f"costs-{size}.csv": [",".join(f"{4 * rng.random():.3f}" for _ in range(size)) for _ in range(size)]
        for size in (26, 200)
    }
    files["games.csv"] = ["winner,loser"]
    for _ in range(20_000):
        first, second = rng.sample(range(50), 2)
        first_wins = rng.random() < 1 / (1 + math.exp((first - second) / 20))
        files["games.csv"].append(f"p{first},p{second}" if first_wins else f"p{second},p{first}")
    files["groups.csv"] = ["query,voter,item,score"] + [
        f"q{query},v{voter},i{item},{rng.gauss(item, 3):.4f}"
        for query in range(2000)
        for voter in range(5)
        for item in range(8)
    ]
    files["edges.csv"] = ["row,column,cost"] + [
        f"r{row},c{row + offset},{4 * rng.random():.3f}"
        for row in range(50_000)
        for offset in range(3)
        if rng.random() < 0.7
    ]
    for name, lines in files.items():
        (directory / name).write_text("\n".join(lines) + "\n")


def measure_seconds(binary: Path, command: str, directory: Path) -> float:
    start = time.perf_counter()
    process = subprocess.run(
        [binary, *command.split(), "--json"], cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if process.returncode:
        sys.exit(f"{binary} {command} exited with status {process.returncode}: {process.stderr.decode()}")
    return time.perf_counter() - start


def run_command_suite(binary: Path, baseline: Path | None, repeat_count: int) -> None:
    binaries = [binary] if baseline is None else [binary, baseline]
    titles = ["Job", "Seconds"] + ([] if baseline is None else ["Baseline seconds", "Ratio"])
    print(f"\n### The command, on generated inputs\n\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
    with tempfile.TemporaryDirectory() as directory:
        generate_inputs(binary, Path(directory))
        for name, command in COMMANDS.items():
            rounds = [
                [measure_seconds(each, command, Path(directory)) for each in binaries] for _ in range(repeat_count)
            ]
            seconds = [min(times) for times in zip(*rounds, strict=True)]
            ratios = [seconds[0] / other for other in seconds[1:]]
            print(f"| {name} | {' | '.join(f'{value:.3f}' for value in seconds + ratios)} |", flush=True)


def main() -> None:
    all_suites = ["command", *ENGINE_SUITES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", action="append", choices=all_suites, help="run only this suite; may be repeated")
    parser.add_argument("--build", type=Path, help="a directory of binaries (default: build target/release)")
    parser.add_argument("--baseline", type=Path, help="another permutant binary to compare the command with")
    parser.add_argument("--repeat", type=int, default=3, help="runs of each command (default: 3)")
    arguments = parser.parse_args()
    if arguments.repeat < 1:
        parser.error(f"--repeat must be at least 1, not {arguments.repeat}")
    if arguments.build is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    build_directory = (arguments.build or ROOT / "target" / "release").resolve()
    for suite in arguments.suite or all_suites:
        if suite == "command":
            baseline = arguments.baseline and arguments.baseline.resolve()
            run_command_suite(build_directory / "permutant", baseline, arguments.repeat)
        for program, *program_arguments in ENGINE_SUITES.get(suite, []):
            subprocess.run([build_directory / program, *program_arguments], check=True)


if __name__ == "__main__":
    main()
