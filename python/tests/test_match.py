"""Matchings: results against enumeration, for every kind of array."""

import itertools
import math
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
import pytest
from numpy.testing import assert_allclose
from numpy.typing import NDArray
from scipy import sparse

WEIGHTS = np.array([[3.0, 2, 0, 1], [1, 4, 2, 0], [0, 1, 5, 2]])


def enumerate_posterior(log_weight: Callable[[Any], float] = lambda matching: 0.0) -> tuple[NDArray[np.float64], float]:
    """The pair probabilities of WEIGHTS, and their total weight."""
    sums = np.zeros((3, 4))
    for matching in itertools.permutations(range(4), 3):
        sums[range(3), matching] += WEIGHTS[range(3), matching].prod() * math.exp(log_weight(matching))
    return sums / sums[0].sum(), sums[0].sum()


@pytest.mark.parametrize(
    "weights",
    [
        WEIGHTS,
        WEIGHTS.tolist(),
        WEIGHTS.astype(np.float32),
        WEIGHTS.astype(np.uint8),
        WEIGHTS.astype(">f8"),
        np.asfortranarray(WEIGHTS),
        np.repeat(WEIGHTS, 2, axis=1)[:, ::2],
        np.ma.MaskedArray(np.where(WEIGHTS > 0, WEIGHTS, 9), WEIGHTS == 0),
    ],
)
def test_any_dense_array(weights: Any) -> None:
    post = pm.match(weights, scale="weight")
    probabilities, total = enumerate_posterior()
    assert_allclose(post.pair_probabilities, probabilities, atol=1e-12)
    assert_allclose(post.unmatched_columns, 1 - probabilities.sum(axis=0))
    assert post.log_partition == pytest.approx(math.log(total)) == pm.log_permanent(weights)
    assert post.decision.pairs == [(0, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_matrix])
def test_sparse_in_and_the_same_kind_out(kind: Any) -> None:
    probabilities = pm.match(kind(WEIGHTS), scale="weight").pair_probabilities
    assert type(probabilities) is kind
    assert_allclose(probabilities.toarray(), enumerate_posterior()[0], atol=1e-12)


def test_a_stored_zero_is_a_cost() -> None:
    rows, columns = np.nonzero(WEIGHTS)
    costs = sparse.csr_array((-np.log(WEIGHTS[rows, columns]), (rows, columns)))
    assert_allclose(pm.match(costs, scale="cost").pair_probabilities.toarray(), enumerate_posterior()[0], atol=1e-12)


def test_each_row_has_its_own_unmatched_weight() -> None:
    post = pm.match([[2.0], [3.0]], scale="weight", unmatched_row=np.array([1, 4]))
    assert_allclose(post.unmatched_rows, [7 / 15, 12 / 15])
    assert_allclose((post.draws(4000) == -1).mean(axis=0), post.unmatched_rows, atol=0.035)
    assert post.to_frame().set_index("row")["partner"].to_dict() == {0: 0, 1: -1}


@pytest.mark.parametrize(("method", "tolerance"), [("auto", 1e-12), ("mcmc", 0.045), ("sequential", 0.045)])
def test_higher_order_terms(method: Any, tolerance: float) -> None:
    def reward_crossing(matching: Any) -> float:
        return 2.0 if matching[0] > matching[1] else 0.0

    post = pm.match(WEIGHTS, scale="weight", log_weight=reward_crossing, method=method)
    assert_allclose(post.pair_probabilities, enumerate_posterior(reward_crossing)[0], atol=tolerance)


def test_a_table_is_addressed_by_name() -> None:
    frame = pd.DataFrame(WEIGHTS, index=list("xyz"), columns=list("abcd"))
    post = pm.match(frame, scale="weight", log_weight=lambda matching: 3.0 * (matching["x"] == "d"))
    exact = enumerate_posterior(lambda matching: 3.0 * (matching[0] == 3))[0]
    assert_allclose(post.pair_probabilities, exact, atol=1e-12)
    assert post.decide("map").pairs == [("x", "d"), ("y", "b"), ("z", "c")]
    assert post.pairs().set_index(["row", "column"])["probability"]["x", "d"] == pytest.approx(exact[0, 3])
    assert post.decide(loss=lambda matching, column: matching["x"] != column, among=post.columns).choice == "d"


def test_any_loss_plain_or_batched() -> None:
    post = pm.match(WEIGHTS, scale="weight")
    best = post.decide(loss=lambda matching, column: matching[2] != column, among=range(4))
    assert_allclose(best.expected_losses, 1 - enumerate_posterior()[0][2], atol=0.04)
    assert best == post.decide(loss=lambda draws, column: draws[:, 2] != column, among=range(4), batched=True)


def test_features() -> None:
    left, right = np.random.default_rng(1).normal(size=(2, 5, 3))
    expected = pm.match(2 * ((left[:, None] - right) ** 2).mean(axis=2), scale="cost").pair_probabilities
    assert_allclose(pm.match(features=(left, right), sharpness=2).pair_probabilities, expected)
    frames = pd.DataFrame(left, columns=list("xyz")), pd.DataFrame(right[:, ::-1], columns=list("zyx"))
    assert_allclose(pm.match(features=frames, sharpness=2).pair_probabilities, expected)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0)])
def test_a_frame_with_no_tracks_or_no_detections(shape: tuple[int, int]) -> None:
    post = pm.match(np.ones(shape), scale="weight", unmatched_row=np.full(shape[0], 0.1))
    assert post.pair_probabilities.shape == shape and post.decision.pairs == []
    assert post.unmatched_rows.tolist() == [1] * shape[0]
    assert post.draws(2).tolist() == [[-1] * shape[0]] * 2


def test_the_best_matchings_are_those_of_enumeration() -> None:
    partners = np.array(list(itertools.permutations(range(4), 3)))
    weights = WEIGHTS[range(3), partners].prod(axis=1)
    expected = np.sort(weights[weights > 0])[::-1]
    best = pm.best_matchings(WEIGHTS, 100, scale="weight")
    assert_allclose(np.exp(best.log_weights), expected)
    assert_allclose(WEIGHTS[range(3), best.partners].prod(axis=1), expected)
    listed = pm.match(WEIGHTS, scale="weight", best=2).best
    assert [matching.pairs for matching in listed] == [list(enumerate(row)) for row in best.partners[:2]]
    assert listed[0].probability == pytest.approx(expected[0] / expected.sum())


def test_points_are_fitted_from_arrays_and_from_frames() -> None:
    rng = np.random.default_rng(0)
    before = rng.uniform(0, 500, (200, 2))
    after = before + rng.normal(0, 0.5, before.shape)
    post = pm.match(points=(before, after))
    assert post.fit["sigma_1"] == pytest.approx(0.5, rel=0.25)
    assert sum(row == column for row, column in post.decision.pairs) >= 196
    frames = [pd.DataFrame(side, columns=["x", "y"]).assign(scene=np.arange(200) % 2) for side in (before, after)]
    scenes = pm.match(points=(frames[0], frames[1]), by="scene")
    assert scenes["0"].fit == scenes["1"].fit
    assert scenes["0"].fit["links"] > 190


def test_a_linkers_frame_keeps_its_integer_ids_and_gets_probabilities() -> None:
    edges = pd.DataFrame({"unique_id_l": [0, 7, 9], "unique_id_r": [3, 3, 4], "match_weight": [2.0, 1.0, -3.0]})
    with pytest.raises(pm.InputError, match="sizes"):
        pm.match(edges, scale="log2-odds")
    assert pm.match(edges, scale="log2-odds", sizes=(4, 4)).fit["log2_offset"] > 0
    post = pm.match(edges, scale="log2-odds", unmatched_row=0, keep_input=True, best=2, next=1)
    assert post.decision.pairs == [(0, 3)]
    assert sorted(post.to_frame()["row"]) == [0, 7, 9]
    pd.testing.assert_frame_equal(post.to_frame(table="input"), edges.assign(probability=[4 / 7, 2 / 7, 1 / 9]))
    copy = pickle.loads(pickle.dumps(post))
    assert (copy.to_dict(), copy.rows) == (post.to_dict(), post.rows)
    assert copy.to_frame(table="input").equals(post.to_frame(table="input"))

    (review,) = post.suggest(1)
    assert review.candidates == pytest.approx({3: 4 / 7, None: 3 / 7})
    assert pm.match(edges, scale="log2-odds", unmatched_row=0, known={review.row: None}).decision.pairs == [(7, 3)]


def test_known_rows_of_an_array_and_of_an_unlabelled_frame() -> None:
    assert pm.match(WEIGHTS, scale="weight", known=[(0, 3)]).pair_probabilities[0, 3] == 1
    frame = pd.DataFrame(WEIGHTS, index=[30, 20, 1])
    assert pm.match(frame, scale="weight", known={1: 3}).pair_probabilities[2, 3] == 1
