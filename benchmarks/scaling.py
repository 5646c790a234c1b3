"""The command at every vector width, on one and two threads, and `auto` against the methods that can be forced.

Usage: python benchmarks/scaling.py DATA [widths] [threads] [auto]

Each time is that of the whole process, which reads its file and prints its JSON. The configurations in a row
alternate three times, and each keeps its shortest time.
"""

import argparse
import math
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "permutant"
# Each value of PERMUTANT_SIMD but `none`, with its flag in /proc/cpuinfo.
CPU_FLAGS = {"sse2": "sse2", "sse4.2": "sse4_2", "avx2": "avx2", "avx512": "avx512f"}
Jobs = dict[str, list[str]]


class Configuration(NamedTuple):
    arguments: list[str]
    simd_width: str = ""


def measure_seconds(configuration: Configuration) -> float:
    """Infinity if the command fails or does not converge."""
    environment = {**os.environ, "PERMUTANT_SIMD": configuration.simd_width}
    start = time.perf_counter()
    process = subprocess.run([BINARY, *configuration.arguments, "--json"], env=environment, capture_output=True)
    return math.inf if process.returncode else time.perf_counter() - start


def measure_interleaved(configurations: list[Configuration]) -> list[float]:
    rounds = [list(map(measure_seconds, configurations)) for _ in range(3)]
    return [min(times) for times in zip(*rounds, strict=True)]


def print_table(title: str, columns: list[str], rows: dict[str, list[float]]) -> None:
    print(f"\n### {title}\n\n| job | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.2f}' if value < math.inf else '' for value in values)} |")


def compare_widths(jobs: Jobs) -> None:
    cpu_flags = Path("/proc/cpuinfo").read_text().split()
    widths = ["none", *(width for width, flag in CPU_FLAGS.items() if flag in cpu_flags)]
    rows = {
        name: measure_interleaved([Configuration([*job, "--threads", "1"], width) for width in widths])
        for name, job in jobs.items()
    }
    print_table("Seconds on one thread, by vector width", widths, rows)


def compare_thread_counts(jobs: Jobs) -> None:
    rows = {}
    for name, job in jobs.items():
        seconds = measure_interleaved([Configuration([*job, "--threads", count]) for count in "12"])
        rows[name] = [*seconds, seconds[0] / seconds[1]]
    print_table("Threads", ["one", "two", "speed-up"], rows)


def compare_methods(jobs: Jobs) -> None:
    methods = ["auto", "exact", "mcmc"]
    rows = {}
    for name, job in jobs.items():
        configurations = [Configuration([*job, "--time-limit", "2", "--method", method]) for method in methods]
        seconds = measure_interleaved(configurations)
        rows[name] = [*seconds, seconds[0] / min(seconds[1:])]
    print_table("Seconds by method, where auto samples", [*methods, "auto over the best"], rows)


def main(data_directory: Path, studies: list[str], temporary_directory: Path) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin", "permutant"], cwd=ROOT, check=True)

    def rank_simulated(item_count: int) -> list[str]:
        path = temporary_directory / f"{item_count}.soc"
        arguments = ["--size", str(item_count), "--voters", "5", "--phi", "0.95", "--output", str(path)]
        subprocess.run([BINARY, "simulate", *arguments], check=True)
        return ["rank", str(path), "--phi", "0.95"]

    def match_random(size: int) -> list[str]:
        path = temporary_directory / f"{size}.csv"
        rng = random.Random(size)
        path.write_text("\n".join(",".join(f"{4 * rng.random():.3f}" for _ in range(size)) for _ in range(size)))
        return ["match", str(path), "--scale", "cost"]

    def rank_file(name: str) -> list[str]:
        return ["rank", str(data_directory / "large" / name), "--unranked", "below"]

    if "widths" in studies:
        compare_widths(
            {
                "exact ranking, 25 items": rank_simulated(25),
                "200 bags, 240 items": [*rank_file("00015-00000001.soc"), "--phi", "0.956", "--bags", "200"],
                "exact match, 27": [*match_random(27), "--method", "exact"],
            }
        )
    if "threads" in studies:
        compare_thread_counts(
            {
                "exact ranking, 27 items": [*rank_simulated(27), "--method", "exact"],
                "240 items, 2,000 bags": [*rank_file("00015-00000001.soc"), "--bags", "2000"],
                "default, 885 items": rank_file("00041-00000001.soc"),
                "plain, 200 items": [*rank_file("00046-00000003.soc"), "--phi", "0.97", "--precision", "0.002"],
                "Plackett-Luce, 200 items": [*rank_file("00046-00000003.soc"), "--model", "plackett-luce"],
                "exact match, 30": [*match_random(30), "--method", "exact"],
                "sampled match, 200": [*match_random(200), "--precision", "0.0005"],
            }
        )
    if "auto" in studies:
        compare_methods(
            {
                "bagged, 20 items": rank_file("00052-00000070.soc"),
                "bagged, 24 items": rank_file("00006-00000018.soc"),
                "plain, 28 items": rank_simulated(28),
                "plain, 141 items": [*rank_file("00051-00000012.soi"), "--phi", "0.986"],
                "match, 32": match_random(32),
            }
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="*", default=["widths", "threads", "auto"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        main(arguments.data, arguments.studies, Path(directory))
