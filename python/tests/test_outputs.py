"""Results as the command's answers, and as frames, pickles, ArviZ data and plots."""

import json
import pickle
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import pandas as pd
import permutant as pm
import polars as pl
import pytest
from conftest import ORDERS, command_json, run_command
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from polars.testing import assert_frame_equal

COSTS = np.random.default_rng(1).uniform(0, 3, (6, 7))


@pytest.fixture
def ballots(tmp_path: Path) -> Path:
    (tmp_path / "ballots.txt").write_text("\n".join(map(" > ".join, ORDERS)))
    return tmp_path / "ballots.txt"


@pytest.mark.parametrize("suffix", ["json", "csv", "trec", "parquet"])
def test_a_sampled_ranking_saves_the_commands_files(ballots: Path, suffix: str) -> None:
    python_path = ballots.with_name(f"python.{suffix}")
    command_path = ballots.with_name(f"command.{suffix}")
    process = run_command("rank", ballots, "--seed", 5, "--decide", "top:2", "--output", command_path)
    post = pm.rank(ballots, seed=5, decide="top:2")
    post.save(python_path)
    assert python_path.read_bytes() == command_path.read_bytes()
    assert repr(post).split() == process.stdout.split()


def test_a_sampled_matching_is_the_commands(tmp_path: Path) -> None:
    np.savetxt(tmp_path / "costs.csv", COSTS, delimiter=",")
    expected = command_json("match", tmp_path / "costs.csv", "--scale", "cost", "--method", "mcmc")
    assert json.loads(json.dumps(pm.match(tmp_path / "costs.csv", scale="cost", method="mcmc").to_dict())) == expected
    probabilities = pm.match(COSTS, scale="cost", method="mcmc").pair_probabilities
    for pair in expected["pairs"]:
        assert probabilities[int(pair["row"]) - 1, int(pair["column"]) - 1] == pair["probability"]


def test_the_command_gives_its_exit_status(ballots: Path) -> None:
    assert (run_command("rank", ballots).returncode, run_command("rank", ballots, "--phi", 7).returncode) == (0, 2)


@pytest.mark.parametrize("backend", ["pandas", "polars"])
def test_frames(backend: Any, queries: pd.DataFrame) -> None:
    post = pm.rank(ORDERS, phi=0.7)
    frame = post.to_frame(backend)
    assert type(frame).__module__.startswith(backend) and list(frame["item"]) == list("abcd")
    assert_allclose(frame["p_first"], post.first_probabilities)
    assert_array_equal(frame[["rank_low", "rank_high"]], post.rank_intervals)
    assert list(pm.rank(ORDERS, order_only=True).to_frame(backend)["item"]) == list("abcd")
    groups = pm.to_frame(pm.rank(queries, by="query", phi=0.5), backend)
    assert list(groups["group"]) == [f"q{query}" for query in range(24) for _ in range(5)]


@pytest.mark.parametrize(
    "solve",
    [
        lambda: pm.rank(ORDERS),
        lambda: pm.rank(ORDERS, phi=0.7, method="adjacent", time_limit=np.inf),
        lambda: pm.rank(ORDERS, model="condorcet"),
        lambda: pm.rank(ORDERS, model="plackett-luce"),
        lambda: pm.rank(ORDERS, bags=20, log_prior=lambda order: -order.index("d")),
        lambda: pm.match(COSTS, scale="cost", unmatched_row=2),
        lambda: pm.match(COSTS, scale="cost", method="mcmc"),
    ],
)
def test_results_pickle(solve: Any) -> None:
    post = solve()
    copy = pickle.loads(pickle.dumps(post))
    assert (copy.to_dict(), copy.decision) == (post.to_dict(), post.decision)
    assert_array_equal(copy.draws(50), post.draws(50))


def test_arviz_sees_the_chains() -> None:
    post = pm.rank(ORDERS, phi=0.7, method="mcmc")
    data = post.to_arviz()
    assert data.posterior.sizes["chain"] == data.sample_stats.sizes["chain"] == post.diagnostics["chains"]
    summary: Any = arviz.summary(data)
    assert list(summary.index) == [f"rank[{item}]" for item in "abcd"] and summary["r_hat"].max() < 1.02
    assert_allclose(summary["mean"], post.mean_ranks, atol=0.1)
    assert pm.match(COSTS, scale="cost").to_arviz().posterior["partner"].shape == (1, 3200, 6)


def test_arviz_sees_the_models_parameters() -> None:
    post = pm.rank(ORDERS, bags=0, method="mcmc")
    phi = post.to_arviz().posterior["phi"]
    assert phi.dims == ("chain", "draw") and post.phi
    assert float(phi.mean()) == pytest.approx(post.phi.mean, abs=0.02)

    post = pm.rank(ORDERS, model="plackett-luce", bags=0)
    posterior = post.to_arviz().posterior
    assert posterior["log_worth"].dims == posterior["rank"].dims == ("chain", "draw", "item")
    assert_array_equal(np.argsort(-posterior["log_worth"].mean(["chain", "draw"]).values), np.argsort(post.mean_ranks))


def test_plots_show_the_numbers() -> None:
    post = pm.rank([["$\\oops$", "b", "c"]] * 2, phi=0.5)
    figure = Figure()
    axes = post.plot(figure.add_subplot(1, 2, 1), most=2)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["$\\oops$", "b"]
    assert_allclose(np.asarray(axes.lines[0].get_xdata()), post.mean_ranks[:2])
    matching = pm.match(COSTS, scale="cost")
    image = matching.plot(figure.add_subplot(1, 2, 2)).images[0]
    assert_allclose(np.asarray(image.get_array()), matching.pair_probabilities)
    figure.draw_without_rendering()


def test_a_notebook_shows_names_as_text() -> None:
    html = pm.rank([["<img Tea", "Coffee"]] * 2, phi=0.5)._repr_html_()
    assert "&lt;img Tea" in html and "<img Tea" not in html


def test_named_tables_become_frames_and_files(queries: pd.DataFrame, tmp_path: Path) -> None:
    groups = pm.rank(queries, by="query", phi=0.5)
    assert {"main", "rank_probabilities"} <= set(groups["q0"].tables)
    frame = pm.to_frame(groups, "polars", table="rank_probabilities")
    assert frame.columns == ["group", "item", "rank", "probability"]
    assert_array_equal(frame["probability"], np.ravel([post.rank_probabilities for post in groups.values()]))
    pm.save(groups, tmp_path / "ranks.parquet", table="rank_probabilities")
    assert_frame_equal(pl.read_parquet(tmp_path / "ranks.parquet"), frame)
    with pytest.raises(pm.OptionError, match='no table "ranks"; its tables are main, '):
        groups["q0"].to_frame(table="ranks")


def test_the_tables_of_an_array_have_integer_indices(tmp_path: Path) -> None:
    post = pm.match(COSTS, scale="cost")
    pairs = post.to_frame("polars", table="pairs")
    assert_array_equal(post.pair_probabilities[pairs["row"], pairs["column"]], pairs["probability"])
    post.save(tmp_path / "pairs.parquet", table="pairs")
    assert_frame_equal(pl.read_parquet(tmp_path / "pairs.parquet"), pairs)
