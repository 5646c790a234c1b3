"""The overhead of Python: a small call, large problems against the Rust API, tracking against pyehm, and groups.

Usage: python benchmarks/python_api.py DATA [calls|large|tracking|groups ...] [--binary PATH]

It needs the package installed, and `cargo build --release -p permutant-bench --bin python_api`.
"""

import argparse
import json
import math
import pickle
import subprocess
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
from pyehm.core import EHM2
from scipy import sparse
from scipy.spatial import KDTree

ELECTIONS = ["00052-00000042.soc", "00015-00000005.soc", "00021-00000011.toi"]


def measure_seconds(job: Callable[[], object]) -> float:
    """The shortest time over about a second of repeats. As on the Rust side, freeing the result is not timed."""
    times: list[float] = []
    first_start = time.perf_counter()
    while len(times) < 2 or time.perf_counter() - first_start < 1:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def print_header(title: str, columns: str) -> None:
    print(f"\n### {title}\n\n| {columns} |\n|{'---|' * len(columns.split(' | '))}")


def generate_scene(tracks: int, candidates: float) -> sparse.csr_array:
    """The costs between scattered tracks and their detections, with about `candidates` of them in each gate."""
    rng = np.random.default_rng(tracks)
    positions = rng.uniform(0, math.sqrt(tracks * math.pi / (candidates - 1)), (tracks, 2))
    detections = rng.permutation(positions + rng.normal(0, 1 / 3, positions.shape))
    distances = KDTree(positions).sparse_distance_matrix(KDTree(detections), 1, output_type="coo_matrix")
    return sparse.csr_array(4.5 * distances.power(2))


def run_call_study() -> None:
    print_header("One small call", "problem | match, µs | with its probabilities, µs")
    costs = np.random.default_rng(1).uniform(0, 3, (5, 5))
    problems: dict[str, Callable[[], pm.Matching]] = {
        "5 by 5": lambda: pm.match(costs, scale="cost"),
        "5 by 5, with misses": lambda: pm.match(costs, scale="cost", unmatched_row=2.0),
        "5 by 5, with a miss for each row": lambda: pm.match(costs, scale="cost", unmatched_row=costs[0]),
    }
    for name, solve in problems.items():
        jobs = [solve, lambda solve=solve: solve().pair_probabilities]
        cells = [f"{1e3 * np.median(timeit.repeat(job, number=1000, repeat=15)):.1f}" for job in jobs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def generate_large_problems(data: Path) -> Iterator[tuple[str, dict[str, Any], Callable[[], object]]]:
    """Each problem's name, its JSON for Rust, and its call in Python."""
    for name in ELECTIONS:
        file = data / "large" / name
        yield f"rank {name}", {"file": str(file), "options": {}}, partial(pm.rank, file, unranked="below")
    for size in 22, 300:
        costs = np.random.default_rng(size).uniform(0, 5, (size, size))
        request = {"shape": costs.shape, "matrix": costs.ravel().tolist(), "options": {}}
        yield f"match {size} by {size}", request, partial(pm.match, costs, scale="cost")
    gated = generate_scene(100_000, 2.0).tocoo()
    edges = list(zip(gated.row.tolist(), gated.col.tolist(), gated.data.tolist(), strict=True))
    request = {"shape": gated.shape, "edges": edges, "options": {"unmatched_row": 2.3}}
    yield "match 100,000 gated tracks", request, partial(pm.match, gated.tocsr(), scale="cost", unmatched_row=2.3)


def run_large_study(data: Path, binary: Path) -> None:
    print_header("Large problems, against the Rust API", "problem | Rust, ms | Python, ms | Python over Rust")
    for name, request, solve in generate_large_problems(data):
        rust = float(subprocess.check_output([binary], input=json.dumps(request), text=True))
        python = measure_seconds(solve)
        print(f"| {name} | {1e3 * rust:,.1f} | {1e3 * python:,.1f} | {python / rust:.2f} |", flush=True)


def associate(likelihoods: np.ndarray) -> np.ndarray:
    post = pm.match(likelihoods[:, 1:], scale="weight", unmatched_row=likelihoods[:, 0])
    return np.column_stack([post.unmatched_rows, post.pair_probabilities])


def run_tracking_study() -> None:
    print_header(
        "From pyehm's array to pyehm's result", "problem | Permutant, ms | pyehm, ms | ratio | largest difference"
    )
    problems = {f"dense, {size}": np.random.default_rng(size).uniform(0.1, 1, (size, size)) for size in (5, 8, 12)}
    for tracks, candidates in (20, 3.0), (50, 3.7), (200, 3.0):
        costs = generate_scene(tracks, candidates)
        costs.data = np.exp(-costs.data)
        problems[f"{tracks} tracks with {costs.nnz / tracks:.1f} candidates"] = costs.toarray()
    for name, weights in problems.items():
        likelihoods = np.column_stack([np.full(len(weights), 0.1), weights])
        peer = partial(EHM2().run, (likelihoods > 0).astype("int32"), likelihoods)
        seconds = measure_seconds(partial(associate, likelihoods))
        peer_seconds = measure_seconds(peer)
        difference = np.abs(associate(likelihoods) - peer()).max()
        timings = f"{1e3 * seconds:.3f} | {1e3 * peer_seconds:,.2f} | {peer_seconds / seconds:,.1f}"
        print(f"| {name} | {timings} | {difference:.0e} |", flush=True)


class MeteredExecutor(Executor):
    """Runs each task synchronously, through pickles as a cluster would, and measures the worker's share."""

    seconds = 0.0
    byte_count = 0

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        task = pickle.dumps(arguments)
        start = time.perf_counter()
        result = pickle.dumps(job(*pickle.loads(task), **keywords))
        self.seconds += time.perf_counter() - start
        self.byte_count += len(result)
        future: Future[Any] = Future()
        future.set_result(pickle.loads(result))
        return future


def generate_queries(count: int, documents: int, judges: int = 5) -> pd.DataFrame:
    """A long table in which each judge scores every document of each query, with noise."""
    query, judge, document = np.indices((count, judges, documents)).reshape(3, -1)
    score = np.random.default_rng(count).normal(document, documents / 3)
    return pd.DataFrame({"query": query, "voter": judge, "item": document, "score": score})


def run_group_study() -> None:
    columns = "query | worker, ms | caller, ms | result, kB | a million: core-hours | caller's minutes | GB"
    print_header("The cost of a query with five judges, on one thread", columns)
    for count, documents, phi in (2000, 10, 0.7), (40, 10, None), (100, 50, 0.9), (3, 50, None):
        table = generate_queries(count, documents)
        meter = MeteredExecutor()
        start = time.perf_counter()
        pm.rank(table, by="query", scores="high", phi=phi, executor=meter, threads=1)
        caller = (time.perf_counter() - start - meter.seconds) / count
        worker = meter.seconds / count
        byte_count = meter.byte_count / count
        per_query = f"{1e3 * worker:,.2f} | {1e3 * caller:.2f} | {byte_count / 1e3:,.1f}"
        per_million = f"{1e6 * worker / 3600:,.2f} | {1e6 * caller / 60:.1f} | {byte_count / 1e3:,.1f}"
        print(
            f"| {documents} documents, phi {'fixed' if phi else 'learned'} | {per_query} | {per_million} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="*", help="run only these")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/python_api")
    arguments = parser.parse_args()
    studies: dict[str, Callable[[], None]] = {
        "calls": run_call_study,
        "large": partial(run_large_study, arguments.data, arguments.binary),
        "tracking": run_tracking_study,
        "groups": run_group_study,
    }
    for name in arguments.studies or studies:
        studies[name]()


if __name__ == "__main__":
    main()
