"""The pickles that test_pickles.py opens. Run this file under a released package to write that version's fixtures.

Each archive holds, for each case, the pickled result and a snapshot of its attributes and kept draws.
"""

import dataclasses
import hashlib
import json
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import permutant as pm
from scipy import sparse

FIXTURE_DIRECTORY = Path(__file__).parent / "pickles"
ORDERS = [list(order) for order in ["abcd", "abcd", "bacd", "acbd", "cabd", "badc", "dbac"]]
PARTIAL_ORDERS = [["a", "b"], ["b", ["c", "d"]], ["d", "a", "c"], ["c"]]
GAMES = [{"winner": winner, "loser": loser} for winner, loser in map(list, ["ab", "ab", "ba", "bc", "ca", "ac"])]
GROUPS = [
    {"query": query, "voter": voter, "item": item, "rank": rank}
    for query in ("q1", "q2")
    for voter, order in enumerate(ORDERS[:3])
    for rank, item in enumerate(order, 1)
]
EDGES = [
    {"frame": frame, "row": row, "column": column, "weight": weight}
    for frame in ("f1", "f2")
    for row, column, weight in [("a", "x", 3), ("a", "y", 2), ("b", "y", 2), ("c", "x", 1), ("c", "z", 1)]
]
COSTS = np.arange(20.0).reshape(4, 5) ** 2 % 7 / 3
SQUARE_COSTS = np.arange(900.0).reshape(30, 30) ** 2 % 61

SHARED_ATTRIBUTES = ["group", "method", "log_partition", "error", "converged", "read", "decision"]
RANKING_ATTRIBUTES = ["items", "voters", "model", "phi", "rank_probabilities", "first_probabilities", "mean_ranks"]
RANKING_ATTRIBUTES += ["log_top_probabilities", "rank_intervals", "worths"]
MATCHING_ATTRIBUTES = ["rows", "columns", "pair_probabilities", "unmatched_rows", "unmatched_columns"]


def catch_error(solve: Callable[[], object]) -> pm.Error:
    try:
        solve()
    except pm.Error as error:
        return error
    raise AssertionError("the case was expected to fail")


def rank(data: object = ORDERS, **options: Any) -> Any:
    return pm.rank(data, precision=0.05, **options)


def match(scores: object = COSTS, **options: Any) -> Any:
    return pm.match(scores, precision=0.05, **{"scale": "cost", **options})


CASES: dict[str, Callable[[], object]] = {
    "mallows-exact": lambda: rank(phi=0.7, time_limit=np.inf, seed=7, threads=1, progress=False),
    "mallows-estimated-phi": lambda: rank(bags=0, decide="ranking:map"),
    "mallows-bagged": lambda: rank(decide="set:2"),
    "mallows-bagged-sampled": lambda: rank(bags=20, method="mcmc"),
    "mallows-sampled": lambda: rank(phi=0.7, method="mcmc", decide="ranking"),
    "mallows-adjacent": lambda: rank(phi=0.7, method="adjacent", normalize=True),
    "mallows-footrule": lambda: rank(phi=0.7, distance="footrule", decide="ranking:footrule"),
    "mallows-spearman": lambda: rank(distance="spearman", bags=10, decide="shortlist:0.9"),
    "mallows-hamming": lambda: rank(phi=0.7, distance="hamming", method="mcmc"),
    "mallows-partial-below": lambda: rank(PARTIAL_ORDERS, unranked="below", phi=0.7),
    "mallows-partial-unseen": lambda: rank(PARTIAL_ORDERS, unranked="unseen", bags=10),
    "mallows-prior-ballots": lambda: rank(phi=0.7, prior=[list("dcba")], prior_phi=0.2),
    "mallows-custom-prior": lambda: rank(phi=0.7, log_prior=lambda order: -order.index("d")),
    "mallows-order-only": lambda: rank(order_only=True),
    "mallows-unconverged": lambda: catch_error(
        lambda: rank(pm.simulate(30, 3, 0.9), phi=0.9, method="adjacent", time_limit=1e-5)
    ),
    "condorcet-exact": lambda: rank(model="condorcet", phi=0.7),
    "condorcet-bagged": lambda: rank(model="condorcet", decide="ranking:map"),
    "condorcet-independent": lambda: rank(phi=0.7, method="independent"),
    "condorcet-custom-prior": lambda: rank(model="condorcet", phi=0.7, log_prior=lambda wins: ("d", "a") in wins),
    "plackett-luce-bagged": lambda: rank(model="plackett-luce"),
    "plackett-luce-sampled": lambda: rank(model="plackett-luce", bags=0),
    "plackett-luce-order-only": lambda: rank(model="plackett-luce", order_only=True),
    "bradley-terry": lambda: rank(GAMES),
    "ranking-groups": lambda: rank(GROUPS, by="query", phi=0.5),
    "matching-exact": lambda: match(unmatched_row=[1, 2, 3, 4]),
    "matching-tall": lambda: match(COSTS.T, decide="map"),
    "matching-sampled": lambda: match(method="mcmc", decide="above:0.5"),
    "matching-sequential": lambda: match(method="sequential"),
    "matching-sparse": lambda: match(sparse.csc_array(COSTS + np.eye(4, 5))),
    "matching-log-weight": lambda: match(log_weight=lambda matching: -1.0 * (matching[0] > matching[1])),
    "matching-groups": lambda: match(EDGES, scale="weight", by="frame"),
    "matching-unconverged": lambda: catch_error(lambda: match(SQUARE_COSTS, method="gibbs", time_limit=1e-5)),
    "values": lambda: [
        rank(phi=0.7).decision,
        rank(phi=0.7).phi,
        rank(phi=0.7).decide(loss=lambda order, item: order.index(item), among="ab"),
        match().decision,
        pm.diagnose(COSTS.reshape(2, 10)),
        catch_error(lambda: rank([])),
    ],
}


def read_attribute(result: pm.Posterior[Any], name: str) -> object:
    try:
        return take_snapshot(getattr(result, name))
    except pm.Error as error:
        return type(error).__name__


def hash_kept_draws(result: pm.Posterior[Any]) -> str | None:
    """A digest of the draws that the pickle stores. Other results compute theirs on demand."""
    is_stored = result.diagnostics["draws"] > 0 or isinstance(result, pm.Matching)
    if not (result.converged and is_stored):
        return None
    is_condorcet = isinstance(result, pm.Ranking) and result.model == "condorcet"
    draws = result.tournaments() if isinstance(result, pm.Ranking) and is_condorcet else result.draws()
    return f"{draws.shape} {hashlib.sha256(draws.astype('<i8').tobytes()).hexdigest()}"


def take_snapshot(value: Any) -> Any:
    """`value` as JSON data."""
    match value:
        case pm.Posterior():
            names = SHARED_ATTRIBUTES + (RANKING_ATTRIBUTES if isinstance(value, pm.Ranking) else MATCHING_ATTRIBUTES)
            attributes = {name: read_attribute(value, name) for name in [*names, "diagnostics", "notes"]}
            return {**attributes, "json": take_snapshot(value.to_dict()), "draws": hash_kept_draws(value)}
        case pm.Error():
            return {"type": type(value).__name__, "message": str(value), "result": take_snapshot(value.result)}
        case dict():
            return {key: take_snapshot(item) for key, item in value.items()}
        case list() | tuple() | range():
            return [take_snapshot(item) for item in value]
        case np.ndarray():
            return value.tolist()
        case sparse.csc_array() | sparse.csr_array():
            return {"type": type(value).__name__, "values": value.toarray().tolist()}
        case _ if dataclasses.is_dataclass(value):
            return {"type": type(value).__name__, **take_snapshot(vars(value))}
    return value


def write_archive() -> None:
    with zipfile.ZipFile(FIXTURE_DIRECTORY / f"{pm.__version__}.zip", "w", zipfile.ZIP_LZMA) as archive:
        for name, solve in CASES.items():
            payload = pickle.dumps(solve())
            archive.writestr(f"{name}.pickle", payload)
            archive.writestr(f"{name}.json", json.dumps(take_snapshot(pickle.loads(payload))))


if __name__ == "__main__":
    write_archive()
