"""Small inputs that several files of tests use."""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pytest

ORDERS = [list(order) for order in ["abcd", "abcd", "bacd", "acbd", "cabd", "badc", "dbac"]]


def compute_kendall_distance(first: Sequence[str], second: Sequence[str]) -> int:
    return sum(second.index(a) > second.index(b) for a, b in itertools.combinations(first, 2))


def enumerated(phi: float, log_prior: Callable[[Any], float] = lambda order: 0.0) -> dict[tuple[str, ...], float]:
    """The posterior of ORDERS under Mallows' model, by brute force."""
    weights = {
        order: phi ** sum(compute_kendall_distance(order, ballot) for ballot in ORDERS) * np.exp(log_prior(order))
        for order in itertools.permutations("abcd")
    }
    return {order: weight / sum(weights.values()) for order, weight in weights.items()}


def rank_table(posterior: dict[tuple[str, ...], float]) -> list[list[float]]:
    return [[sum(p for order, p in posterior.items() if order[rank] == item) for rank in range(4)] for item in "abcd"]


def run_command(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, "-m", "permutant", *map(str, arguments)], capture_output=True, text=True)


def command_json(*arguments: object) -> Any:
    return json.loads(run_command(*arguments, "--json").stdout)


@pytest.fixture
def queries() -> pd.DataFrame:
    """A long table in which five judges rank five documents for each of 24 queries."""
    rng = np.random.default_rng(1)
    rows = [
        (f"q{query}", f"judge {judge}", f"doc {doc}", rank)
        for query in range(24)
        for judge in range(5)
        for rank, doc in enumerate(np.argsort(np.arange(5) + 2 * rng.normal(size=5)), 1)
    ]
    return pd.DataFrame(rows, columns=["query", "voter", "item", "rank"])
