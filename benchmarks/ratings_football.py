"""Forecasts of international football: Permutant against Elo and whole-history rating, both with home advantage.

Usage: python benchmarks/ratings_football.py DATA

DATA holds games/international_football.csv.gz. Each method is fitted to the games before a cutoff, and forecasts the
next two years with no further updates. The loss is the log loss of the expected score, with a draw worth a half. The
peers' parameters are tuned on two earlier cutoffs; Permutant has none to tune.
"""

import itertools
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import permutant
import whr
from numpy.typing import NDArray

TUNING_YEARS = [2009, 2011]
TEST_YEARS = [2013, 2015, 2017, 2019, 2021, 2023, 2025]
HORIZON_YEARS = 2
Forecaster = Callable[[pd.DataFrame, pd.DataFrame], NDArray[np.float64]]


def forecast_from_ratings(ratings: dict[str, float], advantage: float, games: pd.DataFrame) -> NDArray[np.float64]:
    differences = games.home_team.map(ratings) - games.away_team.map(ratings) + advantage * ~games.neutral
    return np.asarray(1 / (1 + 10 ** (-differences / 400)))


def forecast_elo(step: float, advantage: float, past: pd.DataFrame, future: pd.DataFrame) -> NDArray[np.float64]:
    ratings: dict[str, float] = defaultdict(float)
    for home, away, is_neutral, score in past[["home_team", "away_team", "neutral", "score"]].to_numpy().tolist():
        difference = ratings[home] - ratings[away] + advantage * (not is_neutral)
        change = step * (score - 1 / (1 + 10 ** (-difference / 400)))
        ratings[home] += change
        ratings[away] -= change
    return forecast_from_ratings(ratings, advantage, future)


def forecast_whr(variance: float, advantage: float, past: pd.DataFrame, future: pd.DataFrame) -> NDArray[np.float64]:
    """`variance` is that of a rating's change in a day, in squared Elo points."""
    base = whr.Base(w2=variance)
    rows = past.assign(day=(past.date - past.date.min()).dt.days)[["home_team", "away_team", "neutral", "score", "day"]]
    for home, away, is_neutral, score, day in rows.to_numpy().tolist():
        base.create_game(home, away, {1: "B", 0.5: "D", 0: "W"}[score], day, advantage * (not is_neutral))
    base.iterate(100)
    return forecast_from_ratings({name: days[-1][1] for name, days in base.get_ordered_ratings()}, advantage, future)


def forecast_permutant(time: str | None, past: pd.DataFrame, future: pd.DataFrame) -> NDArray[np.float64]:
    games = past[["date", "home_team", "away_team", "home_score", "away_score", "neutral"]]
    result = permutant.rank(games, neutral="neutral", time=time, progress=False)
    prediction = result.predict(future.home_team, future.away_team, neutral=future.neutral)
    return prediction.win + prediction.tie / 2


def compute_losses(forecast: Forecaster, games: pd.DataFrame, years: list[int]) -> NDArray[np.float64]:
    """The log loss of each test game between teams that played before its cutoff."""
    losses = []
    for year in years:
        past = games[games.date.dt.year < year]
        teams = {*past.home_team, *past.away_team}
        future = games[games.date.dt.year.between(year, year + HORIZON_YEARS - 1)]
        future = future[future.home_team.isin(teams) & future.away_team.isin(teams)]
        expected = forecast(past, future)
        losses.append(-future.score * np.log(expected) - (1 - future.score) * np.log(1 - expected))
    return np.concatenate(losses)


def main(path: Path) -> None:
    games = pd.read_csv(path, parse_dates=["date"]).dropna(subset=["home_score", "away_score"])
    games["score"] = (np.sign(games.home_score - games.away_score) + 1) / 2
    forecasters: dict[str, Forecaster] = {
        "Permutant, `--time`": partial(forecast_permutant, "date"),
        "Permutant, no time": partial(forecast_permutant, None),
    }
    for name, forecast, grid in [
        ("Elo, K = {}, advantage {}", forecast_elo, itertools.product([20, 30, 40, 50, 60], [60, 80, 100, 120])),
        ("whr, w2 = {}, advantage {}", forecast_whr, itertools.product([1, 2, 4, 8], [80, 100, 120])),
    ]:
        best = min(grid, key=lambda point: compute_losses(partial(forecast, *point), games, TUNING_YEARS).mean())
        forecasters[name.format(*best)] = partial(forecast, *best)

    losses = {name: compute_losses(forecast, games, TEST_YEARS) for name, forecast in forecasters.items()}
    reference = next(iter(losses.values()))
    print(f"| Method | Log loss on {len(reference):,} games | Excess, with its standard error |\n|---|---|---|")
    for name, values in losses.items():
        excess = values - reference
        print(f"| {name} | {values.mean():.4f} | {excess.mean():.4f} ± {excess.std() / np.sqrt(len(excess)):.4f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "games" / "international_football.csv.gz")
