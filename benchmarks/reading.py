"""Reading PrefLib files: Permutant against preflibtools.

Usage: python benchmarks/reading.py DATA

Both sides read each file from disk into their own profile, and the run fails if they find different ballots.
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

from preflibtools.instances import OrdinalInstance

FILES = [
    "large/00006-00000018.soc",
    "elections/00005-00000002.toi",
    "large/00015-00000001.soc",
    "large/00021-00000011.toi",
    "large/00011-00000005.soi",
    "elections/00001-00000002.soi",
    "large/00041-00000001.soc",
    "large/00041-00000001.soi",
]
COMMAND = ["cargo", "run", "--quiet", "--release", "--package", "permutant-bench", "--bin", "reading", "--"]


def time_peer(file: Path) -> tuple[float, int]:
    """The shortest time of preflibtools over about a second of repeats, and the distinct ballots that it finds."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 1:
        started = time.perf_counter()
        instance = OrdinalInstance(str(file))
        times.append(time.perf_counter() - started)
    return min(times), len(instance.multiplicity)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    files = [parser.parse_args().data.resolve() / name for name in FILES]
    lines = subprocess.check_output([*COMMAND, *files], cwd=Path(__file__).parent, text=True).splitlines()

    print("### Reading PrefLib files\n")
    print("| File | kB | Permutant, ms | preflibtools, ms | Ratio |\n|---|---|---|---|---|")
    ratios = []
    for file, line in zip(files, lines, strict=True):
        seconds, distinct_count, _ = map(float, line.split())
        peer_seconds, expected = time_peer(file)
        if distinct_count != expected:
            raise SystemExit(f"{file.name}: {distinct_count:.0f} distinct ballots, but preflibtools finds {expected}")
        ratios.append(peer_seconds / seconds)
        kilobytes = file.stat().st_size / 1e3
        print(f"| {file.name} | {kilobytes:.0f} | {seconds * 1e3:.3f} | {peer_seconds * 1e3:.2f} | {ratios[-1]:.1f} |")
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
