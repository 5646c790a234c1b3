"""Groups give one result here, on threads, on processes and on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
import pytest
from distributed import Client, LocalCluster


def convert_to_dicts(results: Any) -> list[tuple[str, Any]]:
    return [(group, result.to_dict()) for group, result in results.items()]


def test_a_group_is_solved_as_it_would_be_alone(queries: pd.DataFrame) -> None:
    results = pm.rank(queries, by="query", seed=4)
    alone = pm.rank(queries[queries["query"] == "q7"].drop(columns="query"), seed=4)
    assert list(results) == list(queries["query"].unique()) and results["q7"].group == "q7"
    assert (results["q7"].rank_probabilities == alone.rank_probabilities).all()


def test_an_exception_in_a_prior_ends_all_groups(queries: pd.DataFrame) -> None:
    with pytest.raises(ZeroDivisionError):
        pm.rank(queries, by="query", phi=0.7, log_prior=lambda order: 1 / order.index("doc 0"))


@pytest.mark.parametrize("start", [None, *multiprocessing.get_all_start_methods()[:2]])
def test_threads_and_processes_give_the_local_result(start: str | None, queries: pd.DataFrame) -> None:
    edges = queries.assign(rank=queries["rank"] / 2)
    options: Any = {"by": "query", "scale": "cost", "columns": ["voter", "item", "rank"], "method": "mcmc"}
    # These come first, so that a fork inherits a pool whose threads have run.
    rankings = pm.rank(queries, by="query")
    matchings = pm.match(edges, **options)
    executor: Executor = ProcessPoolExecutor(2, multiprocessing.get_context(start)) if start else ThreadPoolExecutor(2)
    with executor:
        assert convert_to_dicts(pm.rank(queries, by="query", executor=executor, batch_size=5)) == convert_to_dicts(
            rankings
        )
        assert convert_to_dicts(pm.match(edges, executor=executor, **options)) == convert_to_dicts(matchings)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_a_failed_group_does_not_discard_the_others(executor: Executor | None) -> None:
    edges = pd.DataFrame(
        [("bad", "x", "a", 1), ("bad", "y", "a", 1), ("bad", "y", "b", np.inf), ("good", "x", "a", 1)],
        columns=["frame", "row", "column", "cost"],
    )
    with pytest.raises(pm.InfeasibleError, match="group 'bad'") as caught:
        pm.match(edges, by="frame", scale="cost", executor=executor)
    assert list(caught.value.failures) == ["bad"]
    assert caught.value.result["good"].decision.pairs == [("x", "a")]


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_a_prior_that_does_not_fit_one_group_fails_only_that_group(
    executor: Executor | None, queries: pd.DataFrame
) -> None:
    renamed = queries.copy()
    renamed.loc[(queries["query"] == "q3") & (queries["item"] == "doc 0"), "item"] = "another"
    with pytest.raises(pm.InputError, match="doc 0") as caught:
        pm.rank(renamed, by="query", phi=0.7, prior=[[f"doc {doc}" for doc in range(5)]], executor=executor)
    assert list(caught.value.failures) == ["q3"] and len(caught.value.result) == 23


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
def test_a_dask_cluster_survives_the_loss_of_a_worker(queries: pd.DataFrame, tmp_path: Path) -> None:
    def log_prior(directory: Path | None, order: tuple[str, ...]) -> float:
        """The first worker to be called records its process ID, and blocks until it is killed."""
        if directory and not (directory / "worker_pid").is_symlink():
            try:
                (directory / "worker_pid").symlink_to(str(os.getpid()))
                time.sleep(60)
            except FileExistsError:
                pass
        return -0.5 * order.index("doc 0")

    solve = partial(pm.rank, queries[queries["query"] < "q14"], by="query", phi=0.7, precision=0.03)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        ThreadPoolExecutor() as background,
    ):
        workers = client.run(os.getpid).values()
        run = background.submit(solve, log_prior=partial(log_prior, tmp_path), executor=client.get_executor())
        while not (tmp_path / "worker_pid").is_symlink() and not run.done():
            time.sleep(0.01)
        worker_pid = int(os.readlink(tmp_path / "worker_pid"))
        assert worker_pid in workers and not run.done()
        os.kill(worker_pid, signal.SIGKILL)
        assert convert_to_dicts(run.result(timeout=50)) == convert_to_dicts(solve(log_prior=partial(log_prior, None)))
        assert worker_pid not in client.run(os.getpid).values()
        assert convert_to_dicts(pm.rank(queries, by="query", executor=client.get_executor())) == convert_to_dicts(
            pm.rank(queries, by="query")
        )
