"""The result of `rank`. Pickles refer to its classes by this module's name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _permutant
from ._errors import OptionError
from ._posterior import DrawVariable, Posterior, check_draw_count
from ._ratings import RatingResults

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Interval(NamedTuple):
    """A posterior mean with its credible interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class RankDecision:
    """What a rule chose, and what that is expected to cost."""

    rule: str
    items: list[str]
    """The chosen items, best first."""
    expected_loss: float | None
    """None where there is no posterior."""
    tied: bool
    """Whether another choice is as good, exactly or within the sampling error."""
    rivals: list[str]
    """The omitted items that are as good as the last one chosen."""
    disagreements: float | None
    """For a whole order, its distance to the ballots."""
    proven: bool | None
    """For a whole order, whether it is known to be optimal."""
    gap: float | None
    """For a whole order, an upper bound on its distance from the optimum."""


class Ranking(Posterior[RankDecision], RatingResults):
    """The posterior over the true order.

    Ranks count from 1, and arrays follow `items`. An array that the model or the options do not give raises
    `OptionError` when it is accessed.
    """

    _result: _permutant.Ranking

    def __init__(self, result: _permutant.Ranking) -> None:
        self._result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return Ranking, (self._result,)

    @cached_property
    def _metadata(self) -> Mapping[str, Any]:
        return self.to_dict()

    def _get_array(self, name: str) -> NDArray[Any]:
        if self._metadata.get(name) is None:
            cause = f"the {self.model} model on {len(self.items)} items" if self.method else "order_only"
            raise OptionError(f"{cause} gives no {name}")
        return np.array(self._metadata[name])

    @property
    def items(self) -> list[str]:
        """The items' names, in the order of the input."""
        return list(self._metadata["items"])

    @property
    def voters(self) -> float:
        """The number of voters."""
        return float(self._metadata["voters"])

    @property
    def model(self) -> str:
        """The model that was used."""
        return str(self._metadata["model"])

    @property
    def phi(self) -> Interval | None:
        """The dispersion, learned or fixed, in the models that have one."""
        phi = self._metadata["phi"]
        return Interval(**phi) if phi else None

    @cached_property
    def rank_probabilities(self) -> NDArray[np.float64]:
        """`[item, rank - 1]`, for up to 1,000 items and outside Condorcet's model."""
        return self._get_array("rank_probabilities")

    @cached_property
    def first_probabilities(self) -> NDArray[np.float64]:
        """The probability that each item is first."""
        return self._get_array("first_probabilities")

    @cached_property
    def log_top_probabilities(self) -> NDArray[np.float64]:
        """The log of the probability that each item is in the top K, where K is the decision's, or else 1."""
        return self._get_array("log_top_probabilities")

    @cached_property
    def mean_ranks(self) -> NDArray[np.float64]:
        """Each item's mean rank; in Condorcet's model, 1 plus its expected number of defeats."""
        return self._get_array("mean_ranks")

    @cached_property
    def rank_intervals(self) -> NDArray[np.int64]:
        """Each item's credible interval of rank, as `[low, high]`."""
        return self._get_array("rank_intervals")

    @cached_property
    def worths(self) -> NDArray[np.float64]:
        """In Plackett-Luce, each item's `[mean, low, high]`: Elo ratings for a pair log, or else shares."""
        return np.array([Interval(**worth) for worth in self._get_array("worths")])

    @property
    def decision(self) -> RankDecision:
        """The decision that the `decide` keyword asked for."""
        if error := self._result.convergence_error:
            raise error
        return RankDecision(**self._metadata["decision"])

    @cached_property
    def pairwise_probabilities(self) -> NDArray[np.float64]:
        """`[a, b]`: the probability that item `a` ranks above item `b`."""
        return self._result.compute_pairwise_probabilities()

    def tournaments(self, count: int | None = None) -> NDArray[np.bool_]:
        """Posterior draws of who beats whom, as `[draw, winner, loser]`. Only Condorcet's have cycles."""
        return self._result.sample_tournaments(check_draw_count(count))

    def plot(self, ax: "Axes | None" = None, *, most: int = 30) -> "Axes":
        """Draw the mean ranks and rank intervals of the `most` best items, and return the axes."""
        from ._plots import plot_rank_intervals

        leaders = np.argsort(self.mean_ranks, kind="stable")[:most]
        return plot_rank_intervals(
            ax, np.array(self.items)[leaders], self.mean_ranks[leaders], self.rank_intervals[leaders]
        )

    def _decide(self, rule: str) -> RankDecision:
        return RankDecision(**self._result.decide(rule))

    def _sample_batch(self, count: int | None) -> NDArray[Any]:
        return self.tournaments(count) if self._result.has_tournament_truth else self.draws(count)

    def _list_variables(self) -> list[DrawVariable]:
        parameters = [DrawVariable(**fields) for fields in self._result.list_parameters()]
        return [DrawVariable("rank", ("item", self.items), self.draws()), *parameters]
