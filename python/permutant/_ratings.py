"""What Plackett-Luce and Bradley-Terry give beside ranks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _permutant
from ._errors import OptionError
from ._posterior import check_draw_count

Probability = TypeVar("Probability", float, NDArray[np.float64])


class Prediction(NamedTuple, Generic[Probability]):
    """The probability of each outcome for the item listed first."""

    win: Probability
    tie: Probability
    loss: Probability


class RatingResults(ABC):
    """The attributes and methods of `Ranking` that need `model="plackett-luce"`, the default for a pair log."""

    _result: _permutant.Ranking

    @abstractmethod
    def _get_array(self, name: str) -> NDArray[Any]: ...

    @cached_property
    def comparison_counts(self) -> NDArray[np.float64]:
        """The number of games or ballots that list each item."""
        return self._get_array("comparison_counts")

    @property
    def coefficients(self) -> dict[str, NDArray[np.float64]]:
        """`[mean, low, high]` for each covariate, and for `side` if it was fitted, in Elo points a unit."""
        terms = self._get_array("coefficients")
        return {term["name"]: np.array([term["mean"], term["low"], term["high"]]) for term in terms}

    def worth_draws(self, count: int | None = None) -> NDArray[np.float64]:
        """Posterior draws of `worths`, as `[draw, item]`: those that were retained, or `count` of them."""
        return _permutant.sample_worths(self._result, check_draw_count(count))

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, a: str, b: str, *, neutral: bool = False, covariates: Mapping[str, float] | None = None
    ) -> Prediction[float]: ...
    @overload
    def predict(
        self,
        a: Sequence[str] | ArrayLike,
        b: Sequence[str] | ArrayLike,
        *,
        neutral: ArrayLike = False,
        covariates: Mapping[str, ArrayLike] | None = None,
    ) -> Prediction[NDArray[np.float64]]: ...
    def predict(
        self, a: Any, b: Any, *, neutral: ArrayLike = False, covariates: Mapping[str, ArrayLike] | None = None
    ) -> Prediction[Any]:
        """The probabilities that `a` beats, ties with and loses to `b`, at the end of the log.

        The arguments broadcast, so columns of a frame give arrays.

        Args:
            a: The item on the first side, which has the side advantage if one was fitted.
            b: Its opponent.
            neutral: Whether the game has no side advantage.
            covariates: Values by the names in `coefficients`. Those omitted are 0.
        """
        names = _permutant.list_covariates(self._result)
        values = dict.fromkeys(names, 0.0) | dict(covariates or {})
        if unknown := [name for name in values if name not in names]:
            raise OptionError(f"unknown covariates {unknown}; the model has {names}")
        if np.asarray(neutral).dtype.kind not in "biu":
            raise OptionError(f"neutral must be true or false in each game, not of type {np.asarray(neutral).dtype}")
        columns = np.broadcast_arrays(a, b, neutral, *(np.asarray(value, dtype=float) for value in values.values()))
        rows = zip(*(column.ravel().tolist() for column in columns), strict=True)
        matchups = [(str(first), str(second), not is_neutral, rest) for first, second, is_neutral, *rest in rows]
        probabilities = _permutant.predict_matchups(self._result, matchups).T.reshape(3, *columns[0].shape)
        return Prediction(*(probabilities.tolist() if probabilities.ndim == 1 else probabilities))
