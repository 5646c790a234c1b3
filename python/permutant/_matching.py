"""The result of `match`. Pickles refer to its classes by this module's name."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from . import _permutant
from ._errors import OptionError
from ._posterior import Backend, DrawVariable, Posterior

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class MatchDecision:
    """The pairs that a rule chose."""

    rule: str
    pairs: list[tuple[Any, Any]]
    """Each chosen row with its column: positions for an array, and names for a table."""
    expected_loss: float
    """The expected number of rows given the wrong partner, where having none is a partner too."""


@dataclass(frozen=True)
class RankedMatching:
    """One of the likeliest matchings."""

    pairs: list[tuple[Any, Any]]
    log_weight: float
    """The natural log of the product of its weights, including those of unmatched rows and columns."""
    probability: float | None
    """None if the sampler did not converge."""


@dataclass(frozen=True)
class Review:
    """A row whose true partner is worth finding out."""

    row: Any
    candidates: dict[Any, float]
    """The probability of each of its likeliest partners, likeliest first. None stands for having no partner."""
    gain: float
    """The expected number of wrong rows that its answer corrects, beyond the reviews before it."""


class Matching(Posterior[MatchDecision]):
    """The posterior over matchings. Arrays follow `rows` and `columns`."""

    _result: _permutant.Matching

    def __init__(self, result: _permutant.Matching, sparse_type: type[Any] | None) -> None:
        self._result = result
        self._sparse_type = sparse_type

    def __reduce__(self) -> tuple[Any, ...]:
        return Matching, (self._result, self._sparse_type)

    @cached_property
    def _metadata(self) -> Mapping[str, Any]:
        return self._result.metadata

    @cached_property
    def _labels(self) -> Sequence[Sequence[Any]]:
        return self._result.names or [range(count) for count in self._result.shape]

    @property
    def rows(self) -> Sequence[Any]:
        """The rows' names, or for an array their positions."""
        return self._labels[0]

    @property
    def columns(self) -> Sequence[Any]:
        """The columns' names, or for an array their positions."""
        return self._labels[1]

    @cached_property
    def pair_probabilities(self) -> Any:
        """`[row, column]`: an array for a matrix, and a SciPy sparse matrix for a sparse one or a list of edges."""
        if self._sparse_type is None and not self._result.is_from_edges:
            matrix = np.zeros(self._result.shape)
            self._result.fill_matrix(matrix)
            return matrix
        from scipy.sparse import coo_array, csr_array

        pairs = self._result.list_pairs()
        edges = coo_array((pairs["probability"], (pairs["row"], pairs["column"])), shape=self._result.shape)
        return (self._sparse_type or csr_array)(edges)

    @cached_property
    def unmatched_rows(self) -> NDArray[np.float64]:
        """The probability that each row has no partner."""
        return self._result.unmatched_rows

    @cached_property
    def unmatched_columns(self) -> NDArray[np.float64]:
        """The probability that each column has no partner."""
        return self._result.unmatched_columns

    @property
    def decision(self) -> MatchDecision:
        """The decision that the `decide` keyword asked for."""
        return self._label_decision(**self._result.decision)

    @property
    def log_partition_error(self) -> float | None:
        """The error of `log_partition`: 0 where it is exact."""
        error: float | None = self._metadata["log_partition_error"]
        return error

    @property
    def fit(self) -> dict[str, float]:
        """The parameters of the weight model, by name. It is empty if none was fitted."""
        return dict(self._metadata["fit"])

    @cached_property
    def best(self) -> list[RankedMatching]:
        """The matchings that the `best` keyword asked for, likeliest first."""
        return [
            RankedMatching(self._label_pairs(fields["pairs"]), fields["log_weight"], fields["probability"])
            for fields in self._result.best
        ]

    def suggest(self, count: int) -> list[Review]:
        """Up to `count` rows whose review would remove the most expected errors. Pass the answers back as `known`."""
        if count < 1:
            raise OptionError(f"count must be at least 1, not {count}")
        rows, columns = self._labels
        return [
            Review(
                rows[fields["row"]],
                {None if column is None else columns[column]: value for column, value in fields["candidates"]},
                fields["gain"],
            )
            for fields in self._result.suggest(count)
        ]

    def pairs(self, backend: Backend = "pandas") -> Any:
        """A data frame of every pair that is possible: `row`, `column` and `probability`."""
        pairs = self._result.list_pairs()
        labels = {"row": np.array(self.rows)[pairs["row"]], "column": np.array(self.columns)[pairs["column"]]}
        return nw.from_dict({**labels, "probability": pairs["probability"]}, backend=backend).to_native()

    def plot(self, ax: "Axes | None" = None, *, most: int = 30) -> "Axes":
        """Draw the pair probabilities of the `most` rows that are most uncertain, and return the axes."""
        from ._plots import plot_pair_probabilities

        pairs = self._result.list_pairs()
        max_probabilities = self.unmatched_rows.copy()
        np.maximum.at(max_probabilities, pairs["row"], pairs["probability"])
        rows = np.sort(np.argsort(max_probabilities, kind="stable")[:most])
        is_shown = np.isin(pairs["row"], rows)
        column_totals = np.bincount(pairs["column"][is_shown], pairs["probability"][is_shown], len(self.columns))
        columns = np.sort(np.argsort(-column_totals, kind="stable")[: min(2 * most, np.count_nonzero(column_totals))])
        is_shown &= np.isin(pairs["column"], columns)
        matrix = np.zeros((len(rows), len(columns)))
        cells = np.searchsorted(rows, pairs["row"][is_shown]), np.searchsorted(columns, pairs["column"][is_shown])
        matrix[cells] = pairs["probability"][is_shown]
        row_labels = [self.rows[row] for row in rows]
        return plot_pair_probabilities(ax, row_labels, [self.columns[column] for column in columns], matrix)

    def _label_pairs(self, pairs: list[tuple[int, int]]) -> list[tuple[Any, Any]]:
        rows, columns = self._labels
        return [(rows[row], columns[column]) for row, column in pairs]

    def _label_decision(self, rule: str, pairs: list[tuple[int, int]], expected_loss: float) -> MatchDecision:
        return MatchDecision(rule, self._label_pairs(pairs), expected_loss)

    def _decide(self, rule: str) -> MatchDecision:
        return self._label_decision(**self._result.decide(rule))

    def _list_index_columns(self) -> Container[str]:
        names_by_side = ["row"], ["column", "partner", "runner_up", "candidate_1", "candidate_2", "candidate_3"]
        are_integers = [isinstance(labels[0], int) if labels else self.read is None for labels in self._labels]
        return [
            name for names, is_integer in zip(names_by_side, are_integers, strict=True) if is_integer for name in names
        ]

    def _list_variables(self) -> list[DrawVariable]:
        return [DrawVariable("partner", ("row", self.rows), self.draws())]
