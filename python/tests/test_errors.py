"""Invalid input, exceptions in callbacks, Ctrl-C, progress and the GIL."""

import io
import math
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
import pytest
from conftest import ORDERS, run_command
from permutant import _permutant

COSTS = np.random.default_rng(1).uniform(0, 3, (30, 30))


def test_typed_keywords_equal_the_librarys() -> None:
    typed = [{"by", *options.__annotations__} for options in (pm.RankOptions, pm.MatchOptions)]
    assert typed == [set(_permutant.list_rank_keywords()), set(_permutant.list_match_keywords())]


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"unrankd": "below"}, TypeError, 'did you mean "unranked"'),
        ({"unranked": "last"}, pm.OptionError, "unranked='last'.*below.*unseen"),
        ({"phi": "high"}, pm.OptionError, "phi='high'"),
        ({"seed": -1}, pm.OptionError, "seed=-1"),
        ({"phi": np.float32(2)}, pm.OptionError, "phi must be above 0 and at most 1, not 2"),
        ({"threads": np.int64(0)}, pm.OptionError, "threads must be"),
        ({"decide": "best"}, pm.OptionError, " decide must be"),
        ({"phi": 0.5, "log_prior": lambda order: math.nan}, ValueError, "is NaN for"),
        ({"phi": 0.5, "log_prior": lambda order: None}, TypeError, "NoneType"),
    ],
)
def test_invalid_rank_options(options: Any, kind: type[Exception], message: str) -> None:
    with pytest.raises(kind, match=message):
        pm.rank(ORDERS, **options)


@pytest.mark.parametrize(
    ("scores", "options", "kind", "message"),
    [
        (COSTS, {"scale": None}, pm.OptionError, "scale is required"),
        (COSTS, {"by": "frame"}, pm.OptionError, "not to arrays"),
        (COSTS, {"unmatched_row": [1, 2]}, pm.OptionError, "30"),
        (COSTS, {"unmatched_row": pd.Series(COSTS[0])}, pm.OptionError, "takes no labels"),
        (COSTS[0], {}, pm.OptionError, "two dimensions"),
        ([[1, math.nan]], {}, pm.InputError, "not a number"),
        ([[1, math.inf], [1, math.inf]], {}, pm.InfeasibleError, "row"),
        (np.broadcast_to(1, (10**6, 10**6)), {}, pm.TooLargeError, "exceeds the limit"),
    ],
)
def test_invalid_matching_input(scores: Any, options: Any, kind: type[Exception], message: str) -> None:
    with pytest.raises(kind, match=message):
        pm.match(scores, **{"scale": "cost", **options})


def test_messages_spell_options_as_keywords(tmp_path: Path) -> None:
    path = tmp_path / "costs.csv"
    np.savetxt(path, COSTS, delimiter=",")
    with pytest.raises(pm.OptionError, match='method="sequential"') as caught:
        pm.match(path, scale="cost", temperature=1)
    assert "--" not in str(caught.value)
    assert ("method", "sequential") in pickle.loads(pickle.dumps(caught.value)).options
    assert "--method sequential" in run_command("match", path, "--scale", "cost", "--temperature", 1).stderr


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("`--time-limit 20`", "time_limit=20"),
        ("`--phi 1e-3`", "phi=1e-3"),
        ("`--order-only`", "order_only"),
        ("`--decide top:3`", 'decide="top:3"'),
        ('`--columns "a b"`', 'columns="a b"'),
        ("`--sheet inf`", 'sheet="inf"'),
    ],
)
def test_each_kind_of_value_is_spelled_as_a_python_literal(mention: str, expected: str) -> None:
    assert _permutant.render_keywords(f"use {mention}.") == f"use {expected}."


@pytest.mark.parametrize(
    "solve",
    [
        lambda: pm.rank(pm.simulate(60, 3, 0.9), phi=0.9, method="adjacent", time_limit=1e-4),
        lambda: pm.match(20 * COSTS, scale="cost", method="gibbs", time_limit=1e-4),
    ],
)
def test_an_unconverged_run_raises_with_its_estimates(solve: Any) -> None:
    with pytest.raises(pm.NotConvergedError, match="time.limit") as caught:
        solve()
    post = pickle.loads(pickle.dumps(caught.value)).result
    estimates = post.rank_probabilities if isinstance(post, pm.Ranking) else post.pair_probabilities
    assert not post.converged and np.allclose(estimates.sum(axis=1), 1)
    for query in post.draws, lambda: post.decision:
        with pytest.raises(pm.NotConvergedError):
            query()


@pytest.mark.parametrize(
    "use",
    [
        lambda callback: pm.rank(ORDERS, log_prior=callback),
        lambda callback: pm.rank(ORDERS, phi=0.7, model="condorcet", log_prior=callback),
        lambda callback: pm.rank(ORDERS, phi=0.7).decide(loss=callback, among="ab"),
        lambda callback: pm.match(COSTS[:4, :4], scale="cost", log_weight=callback),
        lambda callback: pm.match(COSTS, scale="cost", log_weight=callback),
    ],
)
def test_an_exception_in_a_callback_propagates_unchanged(use: Callable[[Any], object]) -> None:
    exception = LookupError("from the callback")
    calls = []

    def fail_on_third_call(*arguments: object) -> float:
        calls.append(arguments)
        if len(calls) == 3:
            raise exception
        return 0.0

    with pytest.raises(LookupError) as caught:
        use(fail_on_third_call)
    assert caught.value is exception and len(calls) == 3
    assert traceback.extract_tb(caught.tb)[-1].name == "fail_on_third_call"


def test_a_callback_may_use_permutant() -> None:
    post = pm.match(COSTS[:2, :2], scale="cost", log_weight=lambda matching: pm.log_permanent(np.ones((3, 3))))
    assert post.log_partition == pytest.approx(pm.log_permanent(COSTS[:2, :2], scale="cost") + math.log(6))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "call",
    [
        "pm.rank(ballots, **unbounded)",
        "pm.match(costs, scale='cost', method='mcmc', **unbounded)",
        "pm.match(costs, scale='cost', log_weight=lambda matching: -matching[0], **unbounded)",
        "pm.log_permanent(costs)",
    ],
)
def test_ctrl_c_raises_and_stops_the_worker_threads(call: str) -> None:
    """Uninterrupted, each call would run for minutes or for ever. The timeout only keeps a failure from hanging."""
    script = f"""
import os, signal, threading, time, numpy as np, permutant as pm
signal.signal(signal.SIGINT, signal.default_int_handler)
ballots = pm.simulate(100, 20, 0.9)
costs = np.random.default_rng(1).random((35, 35))
unbounded = dict(precision=1e-9, time_limit=np.inf)

def is_idle():
    cpu_seconds = time.process_time()
    time.sleep(0.2)
    return time.process_time() - cpu_seconds < 0.002

try:
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    {call}
except KeyboardInterrupt:
    while not is_idle():
        pass
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=30) == "stopped\n"


class MockTerminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_run_shows_progress_and_releases_the_gil(progress: bool, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "stderr", terminal := MockTerminal())
    observation_count = 0
    with ThreadPoolExecutor() as threads:
        run = threads.submit(pm.rank, ORDERS, phi=0.7, method="mcmc", precision=1e-6, time_limit=2, progress=progress)
        while not run.done():
            time.sleep(0.01)
            observation_count += any(
                frame.f_code.co_name == "solve_problems" for frame in sys._current_frames().values()
            )
    # If the extension held the GIL, this thread could see its caller only just before and just after the call.
    assert run.result().converged and observation_count > 2
    assert ("%|" in terminal.getvalue()) == progress
