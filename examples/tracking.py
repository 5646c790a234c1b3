"""One step of joint probabilistic data association (JPDA), with Permutant in the place of pyehm."""

import numpy as np
import permutant as pm
from numpy.typing import NDArray


def associate(likelihoods: NDArray[np.float64]) -> NDArray[np.float64]:
    """What pyehm's `EHM2.run(likelihoods > 0, likelihoods)` gives: a row for each track, and column 0 for a miss."""
    post = pm.match(likelihoods[:, 1:], scale="weight", unmatched_row=likelihoods[:, 0])
    return np.column_stack([post.unmatched_rows, post.pair_probabilities])


def main() -> None:
    predicted = np.array([[0.0, 0.0], [1.5, 0.5], [9.0, 9.0]])
    detections = np.array([[0.6, 0.1], [1.1, 0.9], [8.4, 9.3], [20.0, 3.0]])
    detection_rate, clutter_density, gate, gain = 0.9, 0.01, 9.21, 0.6

    # The innovations have unit covariance, and a detection outside a track's gate cannot be its own.
    innovations = detections - predicted[:, None]
    distances = (innovations**2).sum(axis=2)
    hits = (distances < gate) * detection_rate * np.exp(-distances / 2) / (2 * np.pi * clutter_density)
    misses = np.full(len(predicted), 1 - detection_rate)

    shares = associate(np.column_stack([misses, hits]))
    updated = predicted + gain * np.einsum("td,tdx->tx", shares[:, 1:], innovations)
    for track, (position, share) in enumerate(zip(updated, shares, strict=True)):
        print(f"Track {track} moves to {position.round(2)}; P(miss, then each detection) = {share.round(3)}")


if __name__ == "__main__":
    main()
