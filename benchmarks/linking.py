"""Fitted matching, the k best and Stone Soup, with default options, beside their peers.

Usage: python benchmarks/linking.py [STUDY ...] [--data DIRECTORY] [--binary PATH]

`records`, `frames`, `photographs` and `reviews` read labelled data from DIRECTORY/links and DIRECTORY/matching, and
are skipped without it. The other studies generate their inputs.
"""

import argparse
import heapq
import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
from scipy.optimize import linear_sum_assignment

LINKER_COLUMNS = ["unique_id_l", "unique_id_r", "match_weight"]


def measure(function: Callable[[], Any], min_seconds: float = 0.3) -> tuple[float, Any]:
    """The shortest time over `min_seconds` of repeats, and the result."""
    times: list[float] = []
    while not times or sum(times) < min_seconds:
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_header(title: str, columns: str) -> None:
    print(f"\n### {title}\n\n| {columns} |\n|{'---|' * len(columns.split(' | '))}")


def compute_f1(actual: set[Any], expected: set[Any]) -> float:
    return 2 * len(actual & expected) / (len(actual) + len(expected))


def time_command(binary: Path, name: str, tables: list[pd.DataFrame], flags: str, option: str | None = None) -> None:
    """Times the command from CSV files to a CSV of partners."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [f"{directory}/{index}.csv" for index in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False, float_format="%.3f")
        command = [binary, "match", *filter(None, [option]), *paths, *flags.split(), "--output", f"{directory}/out.csv"]
        seconds, process = measure(partial(subprocess.run, command, capture_output=True, text=True))
    outcome = process.stdout.rpartition(", and was ")[2].splitlines()[0] if process.returncode == 0 else process.stderr
    print(f"| {name} | {seconds:.2f} | {outcome.strip()} |", flush=True)


def study_records(arguments: argparse.Namespace) -> None:
    print_header("FEBRL4, from Splink's predictions", "offset | seconds | computation")
    edges = pd.read_csv(arguments.data / "links/febrl_full.csv.gz").iloc[:, :3].set_axis(LINKER_COLUMNS, axis=1)
    time_command(arguments.binary, "given", [edges], "--scale log2-odds --unmatched-row -7.7")
    time_command(arguments.binary, "fitted", [edges], "--scale log2-odds --sizes 5000,5000")


def study_random(arguments: argparse.Namespace) -> None:
    print_header("Three random candidates for each record", "records | seconds | computation")
    for count in 10_000, 200_000:
        rng = np.random.default_rng(0)
        columns = np.repeat(np.arange(count), 3), rng.integers(count, size=3 * count), rng.normal(2, 4, 3 * count)
        edges = pd.DataFrame(dict(zip(LINKER_COLUMNS, columns, strict=True))).drop_duplicates(LINKER_COLUMNS[:2])
        time_command(arguments.binary, f"{count:,}", [edges], "--scale log2-odds --unmatched-row 0")


def study_points(arguments: argparse.Namespace, count: int = 1_000_000) -> None:
    print_header("Points with unit noise, 10 apart, of which 90% are seen again", "points | seconds | computation")
    rng = np.random.default_rng(0)
    before, unrelated = rng.uniform(0, 10 * count**0.5, (2, count, 2))
    after = np.where(rng.random((count, 1)) < 0.9, before + rng.normal(size=(count, 2)), unrelated)
    tables = [pd.DataFrame(points, columns=["x", "y"]) for points in (before, rng.permutation(after))]
    time_command(arguments.binary, f"{count:,}", tables, "", "--points")


def link_with_permutant(points: pd.DataFrame) -> set[tuple[int, int]]:
    left, right = (points.loc[points["frame"] == frame, ["id", "scene", "x", "y"]] for frame in (0, 1))
    scenes = pm.match(points=(left, right), by="scene", progress=False)
    return {pair for scene in scenes.values() for pair in scene.decision.pairs}


def link_with_trackpy(points: pd.DataFrame, radius: float) -> set[tuple[int, int]]:
    import trackpy

    trackpy.quiet()
    pairs = set()
    for _, scene in points.groupby("scene"):
        frames = [scene[scene["frame"] == frame] for frame in (0, 1)]
        (_, before), (_, after) = trackpy.link_iter((frame[["x", "y"]].to_numpy() for frame in frames), radius)
        rows = dict(zip(before, frames[0]["id"], strict=True))
        pairs |= {(rows[track], column) for track, column in zip(after, frames[1]["id"], strict=True) if track in rows}
    return pairs


def link_with_laptrack(points: pd.DataFrame, radius: float) -> set[tuple[int, int]]:
    from laptrack import LapTrack

    tracker = LapTrack(cutoff=radius**2, gap_closing_cutoff=False)
    pairs = set()
    for _, scene in points.groupby("scene"):
        frames = [scene[scene["frame"] == frame] for frame in (0, 1)]
        rows, columns = (frame["id"].to_numpy() for frame in frames)
        edges = tracker.predict([frame[["x", "y"]].to_numpy() for frame in frames]).edges
        pairs |= {(rows[row], columns[column]) for (_, row), (_, column) in edges}
    return pairs


def study_frames(arguments: argparse.Namespace) -> None:
    from trackpy.linking import SubnetOversizeException

    print_header("Linking two frames, with each peer at its best radius", "data | linker | radius | F1 | ms")
    for name, radii in ("cells", [30, 40, 50, 60, 80, 100]), ("pedestrians", [0.8, 1.0, 1.2, 1.5, 2.0, 3.0]):
        points = pd.read_csv(arguments.data / f"links/{name}.csv.gz")
        points = points.assign(id=points.index, frame=(points["side"] == "right").astype(int))
        links = points[points["frame"] == 0].merge(points[points["frame"] == 1], on=["scene", "track"])
        expected = set(zip(links["id_x"], links["id_y"], strict=True))
        seconds, pairs = measure(partial(link_with_permutant, points))
        print(f"| {name} | Permutant | fitted | {compute_f1(pairs, expected):.3f} | {1e3 * seconds:.0f} |")
        for peer, link in ("trackpy", link_with_trackpy), ("laptrack", link_with_laptrack):
            scores = {}
            for radius in radii:
                try:
                    scores[radius] = compute_f1(link(points, radius), expected)
                except SubnetOversizeException:
                    break
            radius = max(scores, key=scores.__getitem__)
            seconds, _ = measure(partial(link, points, radius))
            print(f"| {name} | {peer} | {radius} | {scores[radius]:.3f} | {1e3 * seconds:.0f} |", flush=True)


def study_photographs(arguments: argparse.Namespace) -> None:
    print_header("The motorcycle pair", "options | seconds | rule | pairs scored | precision | recall")
    left, right = (pd.read_csv(arguments.data / f"matching/motorcycle_{side}_sift.csv") for side in ("left", "right"))
    features = left.filter(regex=r"^d\d").to_numpy(), right.filter(regex=r"^d\d").to_numpy()
    labels = left["true_right"].to_numpy()
    variants: list[Any] = [{}, {"sharpness": 0.05, "unmatched_row": 15}]
    for options in variants:
        seconds, posterior = measure(partial(pm.match, features=features, progress=False, **options))
        for rule in "map", "above:0.5", "above:0.9":
            rows, columns = np.array(posterior.decide(rule).pairs).T
            # An unlabelled keypoint may have a partner, so its pair is not scored if it fits the stereo geometry.
            dy, dx = (left[["row", "col"]].to_numpy()[rows] - right[["row", "col"]].to_numpy()[columns]).T
            scored_count = np.sum((labels[rows] >= 0) | ~((abs(dy) <= 1.5) & (dx > 0) & (dx < 70)))
            correct_count = np.sum(labels[rows] == columns)
            rates = f"{correct_count / scored_count:.3f} | {correct_count / np.sum(labels >= 0):.3f}"
            print(f"| {options or 'fitted'} | {seconds:.2f} | {rule} | {scored_count} | {rates} |", flush=True)


def compare_reviews(name: str, edges: pd.DataFrame, known_count: int, **options: Any) -> None:
    """Prints the wrong rows that 100 reviews remove, after `known_count` random rows have been reviewed."""
    links = edges[edges["is_true"] == 1].drop_duplicates("column").drop_duplicates("row")
    truth = dict.fromkeys(edges["row"].unique().tolist()) | dict(zip(links["row"], links["column"], strict=True))
    shuffled = np.random.default_rng(0).permutation(list(truth)).tolist()

    def solve(rows: list[int]) -> pm.Matching:
        known = {row: truth[row] for row in shuffled[:known_count] + rows} or None
        return pm.match(edges.iloc[:, :3], format="edges", known=known, progress=False, **options)

    def count_errors(posterior: pm.Matching) -> int:
        partners = dict(posterior.decision.pairs)
        return sum(partners.get(row) != partner for row, partner in truth.items())

    initial = solve([])
    suggested = [review.row for review in initial.suggest(100)]
    batches = suggested, initial.to_frame()["row"][:100].tolist(), shuffled[known_count:][:100]
    removed = " | ".join(str(count_errors(initial) - count_errors(solve(batch))) for batch in batches)
    print(f"| {name} | {count_errors(initial)} | {removed} |", flush=True)


def study_reviews(arguments: argparse.Namespace) -> None:
    print_header("Wrong rows removed by 100 reviews", "data | wrong before | suggested | most uncertain | random")
    people, products = (pd.read_csv(arguments.data / f"links/{name}.csv.gz") for name in ("febrl_full", "abt_buy"))
    compare_reviews("FEBRL4", people, 0, scale="log2-odds", sizes=(5000, 5000))
    compare_reviews("Abt-Buy", products, 100, scale="similarity")


def run_plain_murty(costs: np.ndarray, count: int) -> list[float]:
    """Murty's algorithm, with one `linear_sum_assignment` of the free rows and columns for each subproblem."""
    queue: list[Any] = []
    sequence_numbers = itertools.count()

    def push_subproblem(fixed_cost: float, matrix: np.ndarray) -> None:
        rows, columns = linear_sum_assignment(matrix)
        heapq.heappush(queue, (fixed_cost + matrix[rows, columns].sum(), next(sequence_numbers), matrix, columns))

    push_subproblem(0.0, costs)
    totals = []
    for _ in range(count):
        total, _, matrix, columns = heapq.heappop(queue)
        totals.append(total)
        matrix = matrix[:, columns]
        for row in range(len(matrix) - 1):
            child = matrix[row:, row:].copy()
            child[0, 0] = 1e9
            push_subproblem(total - np.trace(matrix[row:, row:]), child)
        queue[:] = heapq.nsmallest(count, queue)
    return totals


def study_best(_: argparse.Namespace, size: int = 200) -> None:
    print_header("The 200 best of a dense 200 by 200", "Permutant, ms | one assignment, ms | plain Murty, ms")
    costs = np.random.default_rng(0).random((size, size))
    seconds, best = measure(partial(pm.best_matchings, costs, size, scale="cost"))
    murty_seconds, totals = measure(partial(run_plain_murty, costs, size))
    np.testing.assert_allclose(-best.log_weights, totals)
    assignment_seconds = measure(partial(linear_sum_assignment, costs))[0]
    print(f"| {1e3 * seconds:.1f} | {1e3 * assignment_seconds:.2f} | {1e3 * murty_seconds:,.0f} |", flush=True)


def study_stonesoup(_: argparse.Namespace, track_count: int = 70) -> None:
    from permutant.stonesoup import JPDA
    from stonesoup.dataassociator.probability import JPDAwithEHM2
    from stonesoup.hypothesiser.probability import PDAHypothesiser
    from stonesoup.models.measurement.linear import LinearGaussian
    from stonesoup.models.transition.linear import CombinedLinearGaussianTransitionModel, RandomWalk
    from stonesoup.predictor.kalman import KalmanPredictor
    from stonesoup.types.detection import Detection
    from stonesoup.types.state import GaussianState
    from stonesoup.types.track import Track
    from stonesoup.updater.kalman import KalmanUpdater

    print_header("One association step on 70 tracks", "candidates each | Permutant, ms | JPDAwithEHM2, ms | ratio")
    start = datetime(2020, 1, 1)
    now = start + timedelta(seconds=1)
    model = LinearGaussian(2, (0, 1), 0.5 * np.eye(2))
    for extent in 45.0, 25.0, 20.0:
        rng = np.random.default_rng(0)
        positions = rng.uniform(0, extent, (track_count, 2))
        detected = (positions + rng.normal(size=positions.shape))[rng.random(track_count) < 0.9]
        vectors = np.vstack([detected, rng.uniform(0, extent, (track_count // 5, 2))])
        detections = {Detection(vector, timestamp=now, measurement_model=model) for vector in vectors}
        tracks = {Track([GaussianState(position, 0.3 * np.eye(2), timestamp=start)]) for position in positions}
        predictor = KalmanPredictor(CombinedLinearGaussianTransitionModel([RandomWalk(0.2)] * 2))
        hypothesiser = PDAHypothesiser(predictor, KalmanUpdater(model), track_count / 5 / extent**2, prob_detect=0.9)
        seconds, actual = measure(partial(JPDA(hypothesiser).associate, tracks, detections, now))
        peer_seconds, expected = measure(partial(JPDAwithEHM2(hypothesiser).associate, tracks, detections, now))
        for track in tracks:
            np.testing.assert_allclose(*(sorted(float(h.probability) for h in r[track]) for r in (actual, expected)))
        candidate_count = np.mean([len(hypotheses) - 1 for hypotheses in actual.values()])
        times = f"{1e3 * seconds:.0f} | {1e3 * peer_seconds:,.0f} | {peer_seconds / seconds:.0f}"
        print(f"| {candidate_count:.1f} | {times} |", flush=True)


def main() -> None:
    labelled = {
        "records": study_records,
        "frames": study_frames,
        "photographs": study_photographs,
        "reviews": study_reviews,
    }
    generated = {"random": study_random, "points": study_points, "best": study_best, "stonesoup": study_stonesoup}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(labelled | generated))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/permutant")
    arguments = parser.parse_args()
    studies: dict[str, Callable[[argparse.Namespace], None]] = {**(labelled if arguments.data else {}), **generated}
    if unknown := set(arguments.studies) - set(studies):
        parser.error(f"{', '.join(unknown)}: no such study, or it requires --data")
    for name in arguments.studies or studies:
        studies[name](arguments)


if __name__ == "__main__":
    main()
