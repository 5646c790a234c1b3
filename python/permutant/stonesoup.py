"""A joint probabilistic data associator for Stone Soup. It needs the `stonesoup` extra."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.stats import chi2
from stonesoup.dataassociator import probability
from stonesoup.hypothesiser.probability import PDAHypothesiser
from stonesoup.types.array import StateVectors
from stonesoup.types.hypothesis import SingleProbabilityHypothesis
from stonesoup.types.multihypothesis import MultipleHypothesis
from stonesoup.types.numeric import Probability

from ._match_api import match

__all__ = ["JPDA"]

# The hypothesiser applies its own gate again, so this one is wider by more than a rounding error.
_GATE_MARGIN = 1.001


class JPDA(probability.JPDA):  # type: ignore[misc]
    """A replacement for Stone Soup's `JPDA` and `JPDAwithEHM2`, with the same `hypothesiser` and the same results.

    The marginals are exact where that is fast. A cluster that is too dense for that is sampled, to a standard error of
    0.01.
    """

    def associate(
        self, tracks: Collection[Any], detections: Collection[Any], timestamp: datetime, **kwargs: Any
    ) -> dict[Any, Any]:
        """Each track's hypotheses, with their marginal probabilities."""
        hypotheses = self.generate_hypotheses(tracks, detections, timestamp, **kwargs)
        marginals = _compute_marginals(hypotheses)
        return {
            track: MultipleHypothesis(
                [
                    SingleProbabilityHypothesis(
                        hypothesis.prediction,
                        hypothesis.measurement,
                        measurement_prediction=hypothesis.measurement_prediction,
                        probability=Probability(next(marginals)),
                    )
                    for hypothesis in track_hypotheses
                ]
            )
            for track, track_hypotheses in hypotheses.items()
        }

    def generate_hypotheses(
        self, tracks: Collection[Any], detections: Collection[Any], timestamp: datetime, **kwargs: Any
    ) -> Any:
        """As in Stone Soup, but a `PDAHypothesiser` is given only the detections in each track's gate."""
        hypothesiser = self.hypothesiser
        if type(hypothesiser) is not PDAHypothesiser or hypothesiser.include_all or hypothesiser.prob_gate >= 1:
            return super().generate_hypotheses(tracks, detections, timestamp, **kwargs)
        scans = defaultdict(list)
        for detection in detections:
            scans[detection.timestamp, detection.measurement_model].append(detection)
        gates = [_ScanGate(scan, hypothesiser) for scan in scans.values()]
        return {
            track: hypothesiser.hypothesise(
                track, [detection for gate in gates for detection in gate.select(track, kwargs)], timestamp, **kwargs
            )
            for track in tracks
        }


class _ScanGate:
    """The Mahalanobis gate, vectorised over detections that share a time and a measurement model."""

    def __init__(self, detections: list[Any], hypothesiser: Any) -> None:
        self._detections = detections
        self._hypothesiser = hypothesiser
        self._vectors = StateVectors([detection.state_vector for detection in detections])
        self._threshold = _GATE_MARGIN * chi2.ppf(float(hypothesiser.prob_gate), len(self._vectors))

    def select(self, track: Any, kwargs: Mapping[str, Any]) -> list[Any]:
        first = self._detections[0]
        prediction = self._hypothesiser.predictor.predict(track, timestamp=first.timestamp, **kwargs)
        measurement = self._hypothesiser.updater.predict_measurement(prediction, first.measurement_model, **kwargs)
        # Stone Soup's angles wrap in the subtraction.
        innovations = np.asarray(self._vectors - getattr(measurement, "mean", measurement.state_vector), dtype=float)
        squared_distances = (innovations * np.linalg.solve(np.asarray(measurement.covar), innovations)).sum(axis=0)
        return [self._detections[index] for index in np.flatnonzero(squared_distances <= self._threshold)]


def _compute_marginals(hypotheses: Mapping[Any, Any]) -> Iterator[float]:
    """The marginal probability of each hypothesis of each track, in order."""
    detection_indices: dict[Any, int] = {}
    rows = []
    columns = []
    log_weights = []
    for row, track_hypotheses in enumerate(hypotheses.values()):
        for hypothesis in track_hypotheses:
            rows.append(row)
            # A missed detection is falsy, and has the column -1.
            columns.append(
                detection_indices.setdefault(hypothesis.measurement, len(detection_indices)) if hypothesis else -1
            )
            log_weights.append(Probability(hypothesis.probability).log_value)
    row_array = np.array(rows, dtype=int)
    column_array = np.array(columns, dtype=int)
    values = np.array(log_weights, dtype=float)
    is_miss = column_array < 0
    marginals = np.ones(len(values))
    if detection_indices:
        miss_log_weights = np.full(len(hypotheses), -np.inf)
        miss_log_weights[row_array[is_miss]] = values[is_miss]
        pairs = row_array[~is_miss], column_array[~is_miss]
        scores = coo_array((values[~is_miss], pairs), shape=(len(hypotheses), len(detection_indices)))
        posterior = match(scores, scale="log", unmatched_row=miss_log_weights, progress=False)
        marginals[is_miss] = posterior.unmatched_rows[row_array[is_miss]]
        marginals[~is_miss] = posterior.pair_probabilities.tocsr()[pairs]
    return iter(marginals.tolist())
