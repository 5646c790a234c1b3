"""Proven Kemeny orders: Permutant against SciPy's HiGHS with lazy triangles, and corankco's exact solver.

Usage: python benchmarks/kemeny.py DATA [--peer highs|corankco] [--only TEXT ...]

Permutant and HiGHS start from the same matrix of margins, and corankco from the parsed ballots. Every order is
scored here, and the run fails if the solvers' optima differ.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import corankco
import numpy as np
from corankco.algorithms.exact.exactalgorithmpulp import ExactAlgorithmPulp
from preflibtools.instances import OrdinalInstance
from prefsampling.ordinal import mallows
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

REAL = [
    "00052-00000042.soc",
    "00015-00000054.soc",
    "00015-00000042.soc",
    "00015-00000005.soc",
    "00015-00000001.soc",
    "00015-00000002.soc",
    "00015-00000003.soc",
    "00045-00000002.soc",
    "00046-00000003.soc",
]
# Items, voters and dispersion. At 1 the ballots are uniformly random.
SIMULATED = [(30, 5, 1.0), (50, 11, 1.0), (50, 5, 0.95), (100, 7, 0.95), (200, 10, 0.95)]
# corankco writes out every triangle, so it gets only small, easy elections.
FOR_CORANKCO = ["00052-00000042.soc", "00015-00000054.soc", "00045-00000002.soc", "Mallows, phi 1.0, 5 voters"]


def elections(data: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Each election's name and its ballots: a row a voter, listing the items from first to last."""
    for name in REAL:
        yield name, np.array(OrdinalInstance(str(data / "large" / name)).full_profile())[:, :, 0] - 1
    for items, voters, phi in SIMULATED:
        yield f"Mallows, phi {phi}, {voters} voters", np.array(mallows(voters, items, phi, seed=1))


def compute_margins(ballots: np.ndarray) -> np.ndarray:
    places = np.argsort(ballots, axis=1)
    return np.sign(places[:, None, :] - places[:, :, None]).sum(axis=0).astype(float)


def violation(margins: np.ndarray, order: list[int]) -> float:
    assert sorted(order) == list(range(len(margins)))
    return float(np.tril(margins[np.ix_(order, order)]).clip(min=0).sum())


def solve_with_permutant(margins: np.ndarray) -> tuple[float, list[int]]:
    command = ["cargo", "run", "--quiet", "--release", "--package", "permutant-bench", "--bin", "kemeny"]
    matrix = json.dumps(margins.tolist())
    report = json.loads(subprocess.check_output(command, input=matrix, text=True, cwd=Path(__file__).parent))
    assert report["proven"]
    return report["seconds"], report["order"]


def find_violated_triangles(before: np.ndarray) -> np.ndarray:
    """Every broken triangle a < b < c. HiGHS is mostly faster with all than with the worst through each pair."""
    found = []
    for b in range(len(before)):
        sums = before[:b, b, None] + before[b, b + 1 :] - before[:b, b + 1 :]
        a, c = np.nonzero(np.abs(sums - 0.5) > 0.5 + 1e-6)
        found.append(np.column_stack([a, np.full(len(a), b), b + 1 + c]))
    return np.concatenate(found)


def solve_component_with_highs(margins: np.ndarray) -> np.ndarray:
    """Adds triangles to the linear program until none is violated, and only then requires integers.

    SciPy cannot restart HiGHS from a basis, so the triangles are all that one round hands to the next.
    """
    size = len(margins)
    upper = np.triu_indices(size, 1)
    number = np.zeros((size, size), dtype=int)
    number[upper] = np.arange(len(upper[0]))
    point = (margins[upper] >= 0).astype(float)
    triangles = np.empty((0, 3), dtype=int)
    is_integral = False
    while True:
        before = np.zeros((size, size))
        before[upper], before.T[upper] = point, 1 - point
        broken = find_violated_triangles(before)
        if len(broken) == 0:
            if np.allclose(point, point.round(), atol=1e-6):
                return np.argsort(-before.sum(axis=1))
            is_integral = True
        triangles = np.concatenate([triangles, broken])
        a, b, c = triangles.T
        sides = np.column_stack([number[a, b], number[b, c], number[a, c]]).ravel()
        entries = (np.tile([1.0, 1.0, -1.0], len(a)), (np.repeat(np.arange(len(a)), 3), sides))
        rows = LinearConstraint(sparse.csr_array(entries, shape=(len(a), len(point))), 0, 1)
        options = {"mip_rel_gap": 0}
        point = milp(
            -margins[upper], constraints=rows, integrality=int(is_integral), bounds=Bounds(0, 1), options=options
        ).x


def solve_with_highs(margins: np.ndarray) -> list[int]:
    count, labels = sparse.csgraph.connected_components(margins > 0, connection="strong")
    order: list[int] = []
    # SciPy numbers the components so that arcs run from higher numbers to lower.
    for label in reversed(range(count)):
        items = np.flatnonzero(labels == label)
        order.extend(items[solve_component_with_highs(margins[np.ix_(items, items)])] if len(items) > 1 else items)
    return order


def solve_with_corankco(ballots: np.ndarray) -> list[int]:
    dataset = corankco.Dataset.from_raw_list([[{item} for item in ballot] for ballot in ballots.tolist()])
    consensus = ExactAlgorithmPulp().compute_consensus_rankings(
        dataset, corankco.ScoringScheme.get_unifying_scoring_scheme()
    )
    return [item.value for tied in consensus.consensus_rankings[0] for item in tied]


def measure(function: Callable[[], list[int]]) -> tuple[float, list[int]]:
    """The shortest time over about a second of repeats, and the result."""
    times: list[float] = []
    while sum(times) < 1:
        started = time.perf_counter()
        order = function()
        times.append(time.perf_counter() - started)
    return min(times), order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, with PrefLib's files in large/")
    parser.add_argument("--peer", choices=["highs", "corankco"], help="time only this peer")
    parser.add_argument("--only", nargs="+", default=[""], help="time only the elections whose names hold one of these")
    arguments = parser.parse_args()
    for peer in [arguments.peer] if arguments.peer else ["highs", "corankco"]:
        print(f"\n### Proven Kemeny orders, against {peer}\n")
        print(f"| election | items | violation | Permutant, ms | {peer}, ms | ratio |\n|---|---|---|---|---|---|")
        ratios = []
        for name, ballots in elections(arguments.data):
            too_slow = peer == "corankco" and name not in FOR_CORANKCO
            if too_slow or not any(text in name for text in arguments.only):
                continue
            margins = compute_margins(ballots)
            ours, our_order = solve_with_permutant(margins)
            function = partial(solve_with_highs, margins) if peer == "highs" else partial(solve_with_corankco, ballots)
            theirs, their_order = measure(function)
            least = violation(margins, our_order)
            assert least == violation(margins, their_order), f"the optima differ on {name}"
            ratios.append(theirs / ours)
            cells = f"{len(margins)} | {least:.0f} | {1e3 * ours:,.3f} | {1e3 * theirs:,.1f} | {ratios[-1]:,.0f}"
            print(f"| {name} | {cells} |", flush=True)
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):,.0f} times.")


if __name__ == "__main__":
    main()
