"""Every Python name, JSON key and CSV column that the manual of version 0.1.0 shows keeps its spelling."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
import pytest
from conftest import ORDERS, run_command
from matplotlib.figure import Figure

SHARED_KEYWORDS = "columns sheet by precision time_limit seed threads decide method format"
RANK_KEYWORDS = "model distance phi bags normalize prior_phi order_only unranked scores judges items voter count"
MATCH_KEYWORDS = "scale unmatched_row unmatched_column sharpness temperature"
SHARED_KEYS = "read method error converged diagnostics notes log_partition decision"
SAMPLER_KEYS = "failure rhat log_weight_rhat ess draws chains replicas bags bag_sweeps"
WEIGHTS = np.array([[3.0, 2.0], [2.0, 2.0]])


def assert_has_keys(mapping: Any, names: str) -> None:
    assert set(names.split()) - set(mapping) == set()


@pytest.mark.parametrize(
    ("subcommand", "keywords", "other_flags"),
    [("rank", RANK_KEYWORDS, "prior"), ("match", MATCH_KEYWORDS, "features")],
)
def test_keywords_and_flags(subcommand: str, keywords: str, other_flags: str) -> None:
    names = f"{SHARED_KEYWORDS} {keywords}".split()
    defaults: Any = dict.fromkeys([*names, "progress"])
    if subcommand == "rank":
        assert pm.rank(ORDERS, **{**defaults, "phi": 0.5}).decision.items == ["a"]
    else:
        assert pm.match(WEIGHTS, **{**defaults, "scale": "weight"}).decision.pairs == [(0, 0), (1, 1)]
    flags = " ".join(f"--{name.replace('_', '-')}" for name in [*names, other_flags])
    assert_has_keys(run_command(subcommand, "-h").stdout.split(), f"{flags} --json --output -o, --draws --draw-count")


def test_ranking_attributes() -> None:
    post: pm.Ranking = pm.rank([["Tea", "Coffee"]] * 2, phi=0.5, prior=None, log_prior=None)
    assert (post.items, post.voters, post.model, post.method) == (["Tea", "Coffee"], 2, "mallows", "exact")
    assert post.phi == pm.Interval(mean=0.5, low=0.5, high=0.5)
    assert post.first_probabilities == pytest.approx([0.8, 0.2])
    assert post.rank_probabilities[0] == pytest.approx([0.8, 0.2])
    assert post.log_top_probabilities == pytest.approx(np.log([0.8, 0.2]))
    assert post.mean_ranks == pytest.approx([1.2, 1.8])
    assert post.rank_intervals.tolist() == [[1, 2], [1, 2]]
    assert post.log_partition == pytest.approx(np.log(1.25))
    assert post.converged and post.error < 1e-6 and post.group is None and post.notes == []
    assert post.read and post.read["format"] == "orders" and post.diagnostics["draws"] == 0
    assert post.draws(count=7).shape == (7, 2) and post.tournaments(count=7).shape == (7, 2, 2)
    assert pm.rank(ORDERS, model="plackett-luce").worths.shape == (4, 3)

    decision: pm.RankDecision = post.decide("ranking")
    assert (decision.rule, decision.items, decision.tied) == ("ranking:kendall", ["Tea", "Coffee"], False)
    assert (decision.rivals, decision.disagreements, decision.proven, decision.gap) == ([], 0, True, 0)
    assert post.decision.expected_loss == pytest.approx(0.2)

    best: pm.Choice[int] = post.decide(loss=lambda ranks, item: ranks[:, item], among=[0, 1], batched=True, draws=900)
    assert (best.choice, best.tied, best.expected_losses[0]) == (0, False, best.expected_loss) and best.error > 0


def test_matching_attributes() -> None:
    post: pm.Matching = pm.match(scores=WEIGHTS, scale="weight", features=None, log_weight=None)
    assert list(post.rows) == list(post.columns) == [0, 1]
    assert post.pair_probabilities[0] == pytest.approx([0.6, 0.4])
    assert post.unmatched_rows.tolist() == post.unmatched_columns.tolist() == [0, 0]
    assert post.log_partition == pytest.approx(pm.log_permanent(weights=WEIGHTS))
    assert list(post.pairs(backend="polars").columns) == ["row", "column", "probability"]
    assert post.draws(count=7).shape == (7, 2)
    decision: pm.MatchDecision = post.decide("map")
    assert (decision.rule, decision.pairs) == ("map", [(0, 0), (1, 1)])
    assert decision.expected_loss == pytest.approx(0.8)


def test_json_keys() -> None:
    ranking = pm.rank(pd.DataFrame(ORDERS, columns=["first", "second", "third", "fourth"]), phi=0.7, method="adjacent")
    keys = ranking.to_dict()
    assert_has_keys(keys, f"{SHARED_KEYS} items voters model distance bagged phi rank_probabilities worths")
    assert_has_keys(keys, "first_probabilities log_top_probabilities mean_ranks rank_intervals")
    assert_has_keys(keys["read"], "format columns unranked")
    assert_has_keys(keys["read"]["columns"][0], "name role")
    assert_has_keys(keys["phi"], "mean low high")
    assert_has_keys(keys["decision"], "rule items expected_loss tied rivals disagreements proven gap")
    assert_has_keys(keys["diagnostics"], f"{SAMPLER_KEYS} k_max k_max_exact d_max log10_d_max d_max_exact")
    assert_has_keys(keys["diagnostics"], "log10_mixing_steps")

    keys = pm.match(WEIGHTS, scale="weight").to_dict()
    assert_has_keys(keys, f"{SHARED_KEYS} rows columns pairs unmatched_rows unmatched_columns")
    assert_has_keys(keys["pairs"][0], "row column probability")
    assert_has_keys(keys["decision"], "rule pairs expected_loss")
    assert_has_keys(keys["diagnostics"], SAMPLER_KEYS)


def test_table_columns() -> None:
    ranks = "place item p_first mean_rank rank_low rank_high"
    worths = pm.rank(ORDERS, model="plackett-luce", decide="top:2").to_frame()
    assert_has_keys(worths.columns, f"{ranks} p_top worth worth_low worth_high")
    ratings = pm.rank([{"winner": "a", "loser": "b"}, {"winner": "b", "loser": "a"}] * 3).to_frame("polars")
    assert_has_keys(ratings.columns, f"{ranks} elo elo_low elo_high")
    partners = pm.match(WEIGHTS, scale="weight").to_frame(backend="pandas")
    assert_has_keys(partners.columns, "row partner probability runner_up runner_up_probability")


def test_functions_and_outputs(queries: pd.DataFrame, tmp_path: Path) -> None:
    assert pm.simulate(size=2, voters=3, phi=1e-9, seed=2) == [("Item 1", "Item 2")] * 3
    diagnosis: pm.Diagnosis | None = pm.diagnose(chains=np.random.default_rng(1).normal(size=(4, 500)))
    assert diagnosis and diagnosis.rhat < 1.05 and diagnosis.ess > 500

    with ThreadPoolExecutor(1) as executor:
        groups = pm.rank(data=queries, by="query", phi=0.5, executor=executor, batch_size=9)
    assert pm.to_frame(groups)["group"][0] == groups["q0"].to_dict()["group"] == "q0"
    pm.save(groups, tmp_path / "groups.json")
    assert len((tmp_path / "groups.json").read_text().splitlines()) == len(groups)

    post: pm.Posterior[Any] = groups["q0"]
    post.save(path=tmp_path / "report.html")
    assert "doc 0" in (tmp_path / "report.html").read_text(encoding="utf8")
    assert post.to_arviz().posterior["rank"].dims == ("chain", "draw", "item")
    assert len(post.plot(ax=Figure().add_subplot(), most=3).get_yticklabels()) == 3


def test_exception_classes() -> None:
    for error_type in pm.InputError, pm.OptionError, pm.TooLargeError, pm.InfeasibleError:
        assert issubclass(error_type, pm.Error) and issubclass(error_type, ValueError)
    error = pm.NotConvergedError()
    assert isinstance(error, pm.Error) and isinstance(error, RuntimeError)
    assert error.result is None and error.failures == {}
