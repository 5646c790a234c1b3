"""Exact matching: all marginals against pyehm, and the log permanent against exqalibur and thewalrus.

Usage: python benchmarks/matching.py [marginals|permanents] [--binary PATH]

The `matching` benchmark binary makes the problems and times Permutant on them, from the scores to the answer. Each
peer then gets the same weights, and its answer is compared with ours. Marginals use one thread, as pyehm does, and
permanents use every core.
"""

import argparse
import json
import math
import multiprocessing
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import exqalibur
import numpy as np
import thewalrus
from pyehm.core import EHM2

# A track's weight when it goes undetected, as in the binary's scenes.
MISS_WEIGHT = 0.1
# pyehm is stopped after this many seconds.
TIMEOUT_SECONDS = 6.0
# thewalrus takes minutes beyond this size.
MAX_THEWALRUS_SIZE = 28


def load_problems(binary: Path, kind: str) -> list[dict[str, Any]]:
    lines = subprocess.run([binary, "peers", kind], check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return [json.loads(line) for line in lines]


def to_matrix(shape: list[int], entries: list[list[float]], missing: float) -> np.ndarray:
    rows, columns, values = np.array(entries).T
    result = np.full(shape, missing)
    result[rows.astype(int), columns.astype(int)] = values
    return result


def measure(function: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest time over about half a second of repeats, and the result."""
    best = math.inf
    first_start = time.perf_counter()
    while True:
        started = time.perf_counter()
        result = function()
        best = min(best, time.perf_counter() - started)
        if time.perf_counter() - first_start > 0.5:
            return best, result


def pyehm_marginals(weights: np.ndarray) -> tuple[float, np.ndarray]:
    likelihoods = np.hstack([np.full((len(weights), 1), MISS_WEIGHT), weights])
    seconds, marginals = measure(partial(EHM2().run, (likelihoods > 0).astype("int32"), likelihoods))
    return seconds, marginals[:, 1:]


def compare_marginals(binary: Path) -> None:
    print("\n### All marginals, against pyehm\n")
    print("| problem | Permutant, ms | pyehm, ms | ratio | largest difference |\n|---|---|---|---|---|")
    for problem in load_problems(binary, "marginals"):
        weights = np.exp(to_matrix(problem["shape"], problem["pairs"], -np.inf))
        ours = problem["seconds"]
        with multiprocessing.Pool(1) as pool:
            try:
                theirs, peer_marginals = pool.apply_async(pyehm_marginals, [weights]).get(TIMEOUT_SECONDS)
                difference = np.abs(peer_marginals - to_matrix(problem["shape"], problem["answer"], 0.0)).max()
                cells = f"{1e3 * theirs:,.1f} | {theirs / ours:,.0f} | {difference:.0e}"
            except multiprocessing.TimeoutError:
                cells = f"over {1e3 * TIMEOUT_SECONDS:,.0f} | over {TIMEOUT_SECONDS / ours:,.0f} | "
        print(f"| {problem['name']} | {1e3 * ours:,.2f} | {cells} |", flush=True)


def compare_permanents(binary: Path) -> None:
    print("\n### The log permanent\n")
    print("| weights | Permutant, ms | exqalibur, ms | thewalrus, ms | ratio to the faster | the peers' errors |")
    print("|---|---|---|---|---|---|")
    for problem in load_problems(binary, "permanents"):
        weights = np.exp(to_matrix(problem["shape"], problem["pairs"], -np.inf))
        ours = problem["seconds"]
        peers = [partial(exqalibur.permanent_fl, ptype="glynn")]
        if len(weights) <= MAX_THEWALRUS_SIZE:
            thewalrus.perm(weights[:5, :5].copy(), method="bbfg")  # compiles it
            peers.append(partial(thewalrus.perm, method="bbfg"))
        times, values = zip(*(measure(partial(peer, weights)) for peer in peers), strict=True)
        errors = [f"{abs(math.log(value) - problem['answer']):.0e}" if value > 0 else "negative" for value in values]
        cells = " | ".join([*(f"{1e3 * seconds:,.1f}" for seconds in times), ""][:2])
        ratio = min(times) / ours
        print(f"| {problem['name']} | {1e3 * ours:,.2f} | {cells} | {ratio:.1f} | {', '.join(errors)} |", flush=True)


def main() -> None:
    studies = {"marginals": compare_marginals, "permanents": compare_permanents}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", choices=list(studies), help="run only this one")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/matching")
    arguments = parser.parse_args()
    for name in [arguments.study] if arguments.study else studies:
        studies[name](arguments.binary)


if __name__ == "__main__":
    main()
