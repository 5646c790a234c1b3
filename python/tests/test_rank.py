"""Rankings: results against enumeration, any prior and any loss."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import permutant as pm
import pytest
from conftest import ORDERS, compute_kendall_distance, enumerated, rank_table
from numpy.testing import assert_allclose
from numpy.typing import NDArray


def test_the_posterior_is_that_of_enumeration() -> None:
    post = pm.rank(ORDERS, phi=0.7)
    table = np.array(rank_table(enumerated(0.7)))
    assert (post.items, post.voters, post.model, post.method) == (list("abcd"), 7, "mallows", "exact")
    assert post.phi == (0.7, 0.7, 0.7)
    assert_allclose(post.rank_probabilities, table, atol=1e-9)
    assert_allclose(post.mean_ranks, table @ [1, 2, 3, 4])
    assert post.decision.items == ["a"]
    assert post.decide("set:2").expected_loss == pytest.approx(2 - table[:2, :2].sum())
    assert_allclose((post.draws(4000) == 1).mean(axis=0), table[:, 0], atol=0.035)


def test_any_prior() -> None:
    def log_prior(order: Sequence[str]) -> float:
        return -math.inf if order[0] == "a" else -1.5 * order.index("d")

    post = pm.rank(ORDERS, phi=0.7, log_prior=log_prior)
    assert_allclose(post.rank_probabilities, rank_table(enumerated(0.7, log_prior)), atol=0.04)
    # More draws than were kept need the prior again.
    assert (post.draws(6000)[:, 0] > 1).all()


def test_a_prior_from_ballots() -> None:
    post = pm.rank(ORDERS, phi=0.7, prior=[list("dcba")], prior_phi=0.2)
    exact = enumerated(0.7, lambda order: math.log(0.2) * compute_kendall_distance(order, "dcba"))
    assert_allclose(post.rank_probabilities, rank_table(exact), atol=1e-9)


def test_a_prior_and_a_loss_on_tournaments() -> None:
    post = pm.rank(ORDERS, phi=0.7, model="condorcet", log_prior=lambda wins: 3.0 * (("d", "a") in wins))
    odds = math.exp(3) * 0.7**5
    assert post.tournaments()[:, 3, 0].mean() == pytest.approx(odds / (1 + odds), abs=0.04)
    plain = post.decide(loss=lambda wins, item: (item, "a") not in wins, among="bcd")
    batched = post.decide(loss=lambda beats, item: ~beats[:, post.items.index(item), 0], among="bcd", batched=True)
    assert plain == batched and plain.choice == "d"


def test_any_loss_plain_or_batched() -> None:
    post = pm.rank(ORDERS, phi=0.7)
    pairs = [("c", "d"), ("a", "b"), ("a", "d")]
    calls = []

    def batched(ranks: NDArray[np.int64], pair: tuple[str, str]) -> Any:
        calls.append(ranks.shape)
        return ranks[:, [post.items.index(item) for item in pair]].max(axis=1) - 1

    best = post.decide(loss=lambda order, pair: max(map(order.index, pair)), among=iter(pairs), draws=5000)
    exact = [sum(p * max(map(order.index, pair)) for order, p in enumerated(0.7).items()) for pair in pairs]
    assert (best.choice, best.tied) == (("a", "b"), False)
    assert_allclose(best.expected_losses, exact, atol=0.05)
    assert post.decide(loss=batched, among=pairs, batched=True, draws=5000) == best
    assert calls == [(5000, 4)] * 3


@pytest.mark.parametrize("loss", [lambda ranks, item: ranks.mean(), lambda ranks, item: ranks * math.nan])
def test_a_loss_must_give_a_number_for_each_draw(loss: Any) -> None:
    with pytest.raises(pm.OptionError):
        pm.rank(ORDERS, phi=0.7).decide(loss=loss, among="ab", batched=True)


def test_a_loss_cannot_change_the_draws() -> None:
    with pytest.raises(ValueError, match="read-only"):
        pm.rank(ORDERS, phi=0.7).decide(loss=lambda ranks, item: ranks.sort(), among="ab", batched=True)


def test_worths_and_what_a_model_does_not_give() -> None:
    post = pm.rank([{"winner": "a", "loser": "b"}] * 30 + [{"winner": "b", "loser": "a"}] * 10)
    assert post.model == "plackett-luce" and post.phi is None
    assert post.worths[0, 0] - post.worths[1, 0] == pytest.approx(400 * math.log10(3), abs=30)
    with pytest.raises(pm.OptionError, match="order_only gives no mean_ranks"):
        _ = pm.rank(ORDERS, order_only=True).mean_ranks


def test_simulated_ballots_recover_their_phi() -> None:
    post = pm.rank(pm.simulate(6, 500, 0.5, seed=3), decide="ranking")
    assert post.voters == 500 and post.decision.items == [f"Item {item}" for item in range(1, 7)]
    assert post.phi and post.phi.mean == pytest.approx(0.5, abs=0.04)


def test_repeatable_options_and_lists_of_columns_take_lists() -> None:
    games = [
        {"judge": f"j{index % 4}", "round": index, "venue": venue, "winner": winner, "loser": loser}
        for index, (winner, loser, venue) in enumerate(map(list, ["abx", "bax", "aby", "cbx", "cay", "bcx"]))
    ]
    options: Any = {"phi": 0.5, "unranked": "unseen"}
    assert pm.rank(games, where="venue=y", voter="none", **options).voters == 2
    assert pm.rank(games, where=("venue=x", "round!=0"), voter="none", **options).voters == 3
    assert pm.rank(games, voter=["judge"], **options).voters == 4


def test_pairwise_probabilities_follow_the_odds():
    post = pm.rank([["Tea", "Coffee"], ["Tea", "Coffee"]], phi=0.5)
    assert post.pairwise_probabilities.ravel().tolist() == pytest.approx([0, 0.8, 0.2, 0])
