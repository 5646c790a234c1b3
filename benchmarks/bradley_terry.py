"""Bradley-Terry rank intervals: the permutant command against evalica's bootstrap, at the same Monte Carlo error.

Usage: python benchmarks/bradley_terry.py DATA

The error is the largest standard error of a rank probability. evalica resamples battles, which is `--voter none`;
by default Permutant resamples the workers who judged them. Its time includes starting and reading the file.
"""

import json
import math
import subprocess
import sys
import time
from pathlib import Path

import evalica
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
PRECISION = 0.01


def bootstrap(battles: pd.DataFrame, resamples: int) -> tuple[float, pd.DataFrame]:
    """The seconds taken, and each resample's ranks."""
    outcomes = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    sides = battles.left, battles.right, battles.winner.map(outcomes)
    started = time.perf_counter()
    result = evalica.bootstrap(
        evalica.bradley_terry, *sides, n_resamples=resamples, bootstrap_method="percentile", random_state=0
    )
    return time.perf_counter() - started, result.distribution.rank(axis=1, ascending=False, method="first")


def deviation(ranks: pd.DataFrame) -> float:
    """The largest standard deviation of one resample's vote on a rank probability."""
    shares = np.concatenate([ranks[item].value_counts(normalize=True) for item in ranks])
    return float(np.sqrt(shares * (1 - shares)).max())


def main(file: Path) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin", "permutant"], cwd=ROOT, check=True)
    battles = pd.read_csv(file)
    peer, ranks = bootstrap(battles, math.ceil((deviation(bootstrap(battles, 200)[1]) / PRECISION) ** 2))
    peer_error = deviation(ranks) / math.sqrt(len(ranks))
    print("| solver | seconds | error | ratio at equal error | largest gap in mean rank |\n|---|---|---|---|---|")
    print(f"| evalica {evalica.__version__}, {len(ranks)} resamples | {peer:.2f} | {peer_error:.4f} | | |")
    for options in ["--voter", "none"], ["--voter", "none", "--threads", "1"], []:
        command = [ROOT / "target" / "release" / "permutant", "rank", file, "--json", *options]
        started = time.perf_counter()
        answer = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        seconds, error = time.perf_counter() - started, answer["error"]
        gap = (pd.Series(answer["mean_ranks"], answer["items"]) - ranks.mean()).abs().max()
        ratio = peer * (peer_error / error) ** 2 / seconds
        print(f"| permutant {' '.join(options)} | {seconds:.2f} | {error:.4f} | {ratio:.1f} | {gap:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "tables" / "llmfao_crowd_comparisons.csv")
