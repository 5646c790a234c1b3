"""Ratings against arena-rank on real logs, and the command on large generated ones.

`arena` needs --data, a directory with games/arena_four_judges.csv.gz, games/alpaca_eval2.csv.gz and
games/alpaca_official_leaderboard.csv. Both libraries start from the same data frame, and end with 90% intervals.
arena-rank's first call compiles it, so that call is timed apart. `scale` times the whole process.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

ROOT = Path(__file__).resolve().parents[1]
REPEAT_COUNT = 3
# Players, games, and the standard deviation of the gap between opponents in log odds (None: random pairing).
SCALE_JOBS = {
    "small": (2_000, 20_000, None),
    "battles": (250, 2_000_000, None),
    "players": (100_000, 2_000_000, None),
    "matchmaking": (100_000, 2_000_000, 0.6),
}


def measure_call(function: Callable[[], pd.DataFrame]) -> tuple[float, pd.DataFrame]:
    start = time.perf_counter()
    intervals = function()
    return time.perf_counter() - start, intervals


def fit_permutant(games: pd.DataFrame, has_covariate: bool) -> pd.DataFrame:
    import permutant

    result = permutant.rank(games, covariates="length" if has_covariate else None, progress=False)
    return pd.DataFrame(result.worths, result.items, ["mean", "low", "high"])


def fit_arena_rank(games: pd.DataFrame, has_covariate: bool) -> pd.DataFrame:
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
    from arena_rank.utils.data_utils import ContextualPairDataset, PairDataset

    model: Any
    if has_covariate:
        dataset = ContextualPairDataset.from_pandas(games, ["length"], reweighted=False)
        model = ContextualBradleyTerry(dataset.n_competitors, 1)
    else:
        dataset = PairDataset.from_pandas(games)
        model = BradleyTerry(dataset.n_competitors)
    result = model.compute_ratings_and_cis(dataset, significance_level=0.1)
    columns = {"mean": "ratings", "low": "rating_lower", "high": "rating_upper"}
    return pd.DataFrame({name: np.asarray(result[key]) for name, key in columns.items()}, result["competitors"])


def compare_with_arena_rank(directory: Path) -> None:
    columns = ["model_a", "model_b", "winner"]
    arena = pd.read_csv(directory / "arena_four_judges.csv.gz").query("judge == 'human'").reset_index()
    # This log has no lengths, so its covariate is noise.
    arena["length"] = np.random.default_rng(1).uniform(-1, 1, len(arena))
    alpaca = pd.read_csv(directory / "alpaca_eval2.csv.gz")
    alpaca["length"] = (alpaca.len_a - alpaca.len_b) / (alpaca.len_a + alpaca.len_b)
    official = pd.read_csv(directory / "alpaca_official_leaderboard.csv", index_col=0).length_controlled_winrate

    print("| Log | Covariate | Permutant | arena-rank | Ratio | Its first call | Ratio | Width ratio | Kendall's tau |")
    print("|---" * 9 + "|")
    for name, log in {"Arena": arena, "AlpacaEval": alpaca}.items():
        for has_covariate in False, True:
            games = log[columns + ["length"] * has_covariate]
            fits = [partial(fit, games, has_covariate) for fit in (fit_permutant, fit_arena_rank)]
            fits[0]()
            # Imports are not part of the peer's compilation.
            import arena_rank.models.contextual_bradley_terry  # noqa: F401

            first_seconds, peer = measure_call(fits[1])
            rounds = [[measure_call(fit)[0] for fit in fits] for _ in range(REPEAT_COUNT)]
            seconds, peer_seconds = np.min(rounds, axis=0)
            ratings = fits[0]()
            width_ratio = (ratings.high - ratings.low).mean() / (peer.high - peer.low).mean()
            shared = official.dropna().index.intersection(ratings.index)
            tau = kendalltau(official[shared], ratings["mean"][shared]).statistic if log is alpaca else None
            print(
                f"| {name} | {'yes' if has_covariate else 'no'} | {seconds:.3f} s | {peer_seconds:.2f} s "
                f"| {peer_seconds / seconds:.0f} | {first_seconds:.2f} s | {first_seconds / seconds:.0f} "
                f"| {width_ratio:.2f} | {'' if tau is None else f'{tau:.3f}'} |",
                flush=True,
            )


def generate_games(path: Path, player_count: int, game_count: int, gap_deviation: float | None) -> pd.Series:
    """Write a log with no side advantage, and return the true ratings."""
    rng = np.random.default_rng(1)
    log_worths = np.sort(rng.normal(0, 1 if gap_deviation is None else 2, player_count))
    first = rng.integers(player_count, size=game_count)
    if gap_deviation is None:
        second = (first + rng.integers(1, player_count, game_count)) % player_count
    else:
        # A step of an autoregression that leaves the distribution of the players unchanged.
        correlation = 1 - gap_deviation**2 / 8
        targets = rng.normal(correlation * log_worths[first], 2 * np.sqrt(1 - correlation**2))
        second = np.searchsorted(log_worths, targets).clip(1, player_count - 1)
        second -= second == first
    first_wins = rng.logistic(size=game_count) < log_worths[first] - log_worths[second]
    names = np.char.add("p", rng.permutation(player_count).astype(str))
    games = {"model_a": names[first], "model_b": names[second], "winner": np.where(first_wins, "model_a", "model_b")}
    pd.DataFrame(games).to_csv(path, index=False)
    return pd.Series(1000 + 400 / np.log(10) * (log_worths - log_worths.mean()), names)


def measure_scale(binary: Path, job_names: list[str]) -> None:
    print("| Players | Games | Pairing | Seconds | Peak MiB | Converged | Coverage of 90% intervals |")
    print("|---" * 7 + "|")
    for player_count, game_count, gap_deviation in map(SCALE_JOBS.__getitem__, job_names):
        with tempfile.TemporaryDirectory() as directory:
            games_path = Path(directory, "games.csv")
            result_path = Path(directory, "result.json")
            truth = generate_games(games_path, player_count, game_count, gap_deviation)
            start = time.perf_counter()
            command = [binary, "rank", games_path, "--output", result_path]
            _, _, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            seconds = time.perf_counter() - start
            result = json.loads(result_path.read_text())
        ratings = pd.DataFrame(result["worths"], result["items"])
        coverage = truth[ratings.index].between(ratings.low, ratings.high).mean()
        print(
            f"| {player_count:,} | {game_count:,} | {'random' if gap_deviation is None else 'by strength'} "
            f"| {seconds:.2f} | {usage.ru_maxrss / 1024:.0f} | {'yes' if result['converged'] else 'no'} "
            f"| {coverage:.3f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    suites = parser.add_subparsers(dest="suite", required=True)
    suites.add_parser("arena").add_argument("--data", type=Path, required=True)
    scale = suites.add_parser("scale")
    scale.add_argument("--binary", type=Path, default=ROOT / "target" / "release" / "permutant")
    scale.add_argument("--job", action="append", choices=SCALE_JOBS, help="run only this job; may be repeated")
    arguments = parser.parse_args()
    if arguments.suite == "arena":
        compare_with_arena_rank(arguments.data / "games")
    else:
        measure_scale(arguments.binary, arguments.job or list(SCALE_JOBS))


if __name__ == "__main__":
    main()
