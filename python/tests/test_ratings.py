"""Coefficients, predictions, history and draws of worths."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import permutant as pm
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SEASON_PATH = Path(__file__).parents[2] / "examples" / "season.csv"
ELO_SCALE = 400 / np.log(10)


@pytest.fixture(scope="module")
def season() -> pm.Ranking:
    return pm.rank(SEASON_PATH, neutral="neutral", covariates="rest", anchor="Ashby=1500")


def test_a_prediction_is_the_expected_score_of_the_linear_predictor(season: pm.Ranking) -> None:
    ratings = dict(zip(season.items, season.worths[:, 0], strict=True))
    difference = ratings["Ashby"] - ratings["Fenwick"]
    side, rest = (season.coefficients[name][0] for name in ("side", "rest"))
    for prediction, expected_difference in [
        (season.predict("Ashby", "Fenwick", neutral=True), difference),
        (season.predict("Ashby", "Fenwick"), difference + side),
        (season.predict("Ashby", "Fenwick", covariates={"rest": -3}), difference + side - 3 * rest),
    ]:
        expected = 1 / (1 + np.exp(-expected_difference / ELO_SCALE))
        assert prediction.win + prediction.tie / 2 == pytest.approx(expected, abs=0.01)
        assert sum(prediction) == pytest.approx(1) and prediction.tie > 0.05


def test_columns_broadcast_and_agree_with_the_predict_keyword(season: pm.Ranking) -> None:
    games = pd.read_csv(SEASON_PATH)
    prediction = season.predict(games.home, games.away, neutral=games.neutral, covariates={"rest": games.rest})
    result = pm.rank(SEASON_PATH, neutral="neutral", covariates="rest", predict=games)
    assert_allclose(result.to_frame(table="predictions")[["win", "tie", "loss"]].T, prediction)
    assert prediction.tie.mean() == pytest.approx((games.home_score == games.away_score).mean(), abs=0.01)
    assert season.predict("Ashby", ["Fenwick", "Corby"]).win.shape == (2,)


def test_worth_draws_are_on_the_scale_of_worths(season: pm.Ranking) -> None:
    draws = season.worth_draws()
    assert_allclose(draws.mean(axis=0), season.worths[:, 0])
    assert_array_equal(draws[:, season.items.index("Ashby")], 1500)
    assert season.worth_draws(len(draws) + 10).shape == (len(draws) + 10, len(season.items))
    shares = pm.rank([["a", "b", "c"], ["b", "a", "c"]], model="plackett-luce").worth_draws(5)
    assert_allclose(shares.sum(axis=1), 1)


def test_an_unpickled_result_predicts_and_draws_the_same(season: pm.Ranking) -> None:
    restored = pickle.loads(pickle.dumps(season))
    assert restored.predict("Ashby", "Corby", covariates={"rest": 2}) == season.predict(
        "Ashby", "Corby", covariates={"rest": 2}
    )
    assert_array_equal(restored.worth_draws(), season.worth_draws())
    assert_array_equal(restored.comparison_counts, season.comparison_counts)


def test_history_ends_at_the_current_ratings() -> None:
    result = pm.rank(SEASON_PATH, time="date")
    last_points = result.to_frame(table="history").groupby("item").last().loc[result.items]
    assert_allclose(last_points[["elo", "elo_low", "elo_high"]], result.worths)
    assert set(last_points.date) == {pd.read_csv(SEASON_PATH).date.max()}
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_invalid_predictions_name_their_cause(season: pm.Ranking) -> None:
    with pytest.raises(pm.OptionError, match="Nowhere"):
        season.predict("Ashby", "Nowhere")
    with pytest.raises(pm.OptionError, match="altitude"):
        season.predict("Ashby", "Corby", covariates={"altitude": 1})
    with pytest.raises(pm.OptionError, match="finite"):
        season.predict("Ashby", "Corby", covariates={"rest": np.nan})
    with pytest.raises(pm.OptionError, match="neutral"):
        season.predict("Ashby", ["Corby"], neutral=["FALSE"])
    with pytest.raises(pm.OptionError, match="plackett-luce"):
        pm.rank([["a", "b"]]).predict("a", "b")
