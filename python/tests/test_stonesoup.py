"""The Stone Soup associator, in a tracker, against Stone Soup's own JPDA."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("stonesoup")

from permutant.stonesoup import JPDA
from stonesoup.dataassociator.probability import JPDA as ReferenceJPDA
from stonesoup.deleter.time import UpdateTimeStepsDeleter
from stonesoup.hypothesiser.probability import PDAHypothesiser
from stonesoup.initiator.simple import SinglePointInitiator
from stonesoup.models.measurement.linear import LinearGaussian
from stonesoup.models.measurement.nonlinear import CartesianToBearingRange
from stonesoup.models.transition.linear import CombinedLinearGaussianTransitionModel, RandomWalk
from stonesoup.predictor.kalman import KalmanPredictor
from stonesoup.tracker.simple import MultiTargetMixtureTracker
from stonesoup.types.detection import Detection
from stonesoup.types.state import GaussianState, State
from stonesoup.types.track import Track
from stonesoup.updater.kalman import ExtendedKalmanUpdater

START = datetime(2020, 1, 1)
# The bearings of these targets lie on both sides of the angle's discontinuity.
POSITIONS = np.array([[-30.0, 0.5], [-31.0, -0.5], [-29.0, -1.0], [-60.0, 20.0]])
MODELS = {
    "linear": LinearGaussian(2, (0, 1), np.eye(2)),
    "polar": CartesianToBearingRange(2, (0, 1), np.diag([1e-3, 1.0])),
}


def run_tracker(associator_type: Any, model: Any, **hypothesiser_options: Any) -> list[Any]:
    """The mean and covariance of each initial track after each scan."""
    rng = np.random.default_rng(0)
    scans = []
    for step in range(1, 6):
        time = START + timedelta(seconds=step)
        # The third scan is empty, and the others miss one target.
        positions = [] if step == 3 else np.delete(POSITIONS, step % 4, axis=0) + rng.normal(size=(3, 2))
        vectors = [model.function(State(position)) for position in positions]
        scans.append((time, {Detection(vector, timestamp=time, measurement_model=model) for vector in vectors}))
    predictor = KalmanPredictor(CombinedLinearGaussianTransitionModel([RandomWalk(0.3)] * 2))
    updater = ExtendedKalmanUpdater(model)
    hypothesiser = PDAHypothesiser(predictor, updater, clutter_spatial_density=0.01, **hypothesiser_options)
    tracker = MultiTargetMixtureTracker(
        initiator=SinglePointInitiator(GaussianState([0.0, 1.0], 1e4 * np.eye(2)), model),
        deleter=UpdateTimeStepsDeleter(10),
        detector=scans,
        data_associator=associator_type(hypothesiser),
        updater=updater,
    )
    tracks = [Track([GaussianState(position, np.eye(2), timestamp=START)]) for position in POSITIONS]
    tracker.tracks.update(tracks)
    return [[np.hstack([track.mean, track.covar]) for track in tracks] for _ in tracker]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("include_all", [False, True])
def test_a_tracker_gives_the_same_tracks_as_with_stone_soups_jpda(model: str, include_all: bool) -> None:
    expected = run_tracker(ReferenceJPDA, MODELS[model], include_all=include_all)
    # Stone Soup's numerical Jacobian magnifies rounding errors.
    assert_allclose(run_tracker(JPDA, MODELS[model], include_all=include_all), expected, atol=1e-5)
    assert not np.allclose(expected[0], expected[-1], atol=0.1)


def test_no_tracks_give_no_associations() -> None:
    hypothesiser = PDAHypothesiser(KalmanPredictor(RandomWalk(1.0)), ExtendedKalmanUpdater(MODELS["linear"]))
    assert JPDA(hypothesiser).associate(set(), {Detection([0.0, 0.0], timestamp=START)}, START) == {}
