"""What rankings and matchings share: reports, frames, files, and decisions under any loss."""

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, get_args, overload

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from . import _permutant
from ._errors import OptionError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Backend = Literal["pandas", "polars", "pyarrow"]
Decision = TypeVar("Decision")
Option = TypeVar("Option")

MAX_REPR_ROWS = 20


@dataclass(frozen=True)
class Choice(Generic[Option]):
    """The choice with the least expected loss."""

    choice: Option
    expected_loss: float
    """Its mean loss over the draws."""
    error: float
    """The standard error of that mean."""
    tied: bool
    """Whether another choice is within two standard errors of their difference."""
    expected_losses: list[float]
    """The mean loss of every choice, in the order given."""


class DrawVariable(NamedTuple):
    """The draws of one variable of the posterior."""

    name: str
    dimension: tuple[str, Iterable[object]] | None
    """The name of the components' dimension, and the label of each; None for a scalar."""
    draws: NDArray[Any]
    """`[draw, component]`, chain after chain."""


class Posterior(ABC, Generic[Decision]):
    """A solved problem. It pickles, prints as the command's output, and shows its report in a notebook."""

    _result: _permutant.Ranking | _permutant.Matching

    @property
    @abstractmethod
    def _metadata(self) -> Mapping[str, Any]:
        """Keys of the JSON, including all that this class exposes."""

    @abstractmethod
    def _decide(self, rule: str) -> Decision:
        """The decision under a built-in rule."""

    @abstractmethod
    def _list_variables(self) -> list[DrawVariable]:
        """`draws()`, and the draws of the model's parameters."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None, *, most: int = 30) -> "Axes":
        """Draw the posterior with Matplotlib."""

    def _sample_batch(self, count: int | None) -> NDArray[Any]:
        """The argument of a batched loss."""
        return self.draws(count)

    def _list_index_columns(self) -> Container[str]:
        """The columns of tables whose text is an array index, with a blank for none."""
        return ()

    @property
    def group(self) -> str | None:
        """The value of `by`, or the TREC topic."""
        return self._metadata.get("group")

    @property
    def method(self) -> str | None:
        """`"exact"`, or the sampler."""
        return self._metadata.get("method")

    @property
    def log_partition(self) -> float | None:
        """The log of the total weight, where it is known exactly."""
        return self._metadata.get("log_partition")

    @property
    def error(self) -> float:
        """The largest standard error of a probability."""
        return float(self._metadata["error"])

    @property
    def converged(self) -> bool:
        """True, except in the `result` of an exception."""
        return self._result.convergence_error is None

    @property
    def diagnostics(self) -> dict[str, Any]:
        """The sampler's convergence diagnostics: `rhat`, `ess`, `draws` and more."""
        diagnostics = self._metadata["diagnostics"]
        return {**diagnostics, "failure": diagnostics["failure"] and _permutant.render_keywords(diagnostics["failure"])}

    @property
    def read(self) -> dict[str, Any] | None:
        """The detected format, and each column's role."""
        return self._metadata.get("read")

    @property
    def notes(self) -> list[str]:
        """Observations about the input and the run, one sentence each."""
        return [_permutant.render_keywords(note) for note in self._metadata["notes"]]

    @property
    def tables(self) -> list[str]:
        """The names of the tables that `to_frame` and `save` can give, starting with `"main"`."""
        return self._result.report.table_names

    def draws(self, count: int | None = None) -> NDArray[np.int64]:
        """Posterior draws, one a row: each item's rank from 1, or each row's column from 0, with -1 for none.

        The default is those that the sampler kept, chain after chain, or 3,200 exact ones.
        """
        return self._result.sample_draws(check_draw_count(count))

    @overload
    def decide(self, rule: str) -> Decision: ...
    @overload
    def decide(
        self,
        *,
        loss: Callable[[Any, Option], Any],
        among: Iterable[Option],
        batched: bool = False,
        draws: int | None = None,
    ) -> Choice[Option]: ...
    def decide(
        self,
        rule: str | None = None,
        *,
        loss: Callable[[Any, Option], Any] | None = None,
        among: Iterable[Option] | None = None,
        batched: bool = False,
        draws: int | None = None,
    ) -> Decision | Choice[Option]:
        """The best choice under one of the command's rules, such as `"top:3"`, or under any loss.

        Args:
            rule: A value of the command's `--decide`.
            loss: `loss(truth, choice)`, where the truth has the form that `log_prior` or `log_weight` is given.
            among: The choices, which may be anything.
            batched: Call the loss once a choice, on the whole array of `draws()`, for an array of losses. In
                Condorcet's model the array is that of `tournaments()`.
            draws: The number of draws to average over.
        """
        if rule is not None and loss is None and among is None:
            return self._decide(rule)
        if rule is not None or loss is None or among is None:
            raise TypeError("decide() takes either a rule, or both loss and among")
        truths = self._sample_batch(draws) if batched else self._result.sample_truths(check_draw_count(draws))
        for array in [truths] if batched else truths:
            # Every choice is evaluated on the same draws, so the loss must not modify them.
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

        def compute_losses(choice: Option) -> Any:
            losses = np.asarray(loss(truths, choice) if batched else [loss(truth, choice) for truth in truths], float)
            if losses.shape != (len(truths),):
                raise OptionError(f"loss must give one number for each of {len(truths)} draws, not {losses.shape}")
            return losses.tolist()

        return Choice(**_permutant.choose_by_losses(list(among), compute_losses))

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON. Infinities stay infinite, where JSON has `null`."""
        return self._result.to_dict()

    def to_frame(self, backend: Backend = "pandas", *, table: str = "main") -> Any:
        """One of `tables` as a data frame. The main one has a row for each item, or for each row of a matching."""
        return to_frame(self, backend, table=table)

    def to_arviz(self) -> Any:
        """The draws and the model's parameters as ArviZ data, with each chain's log weight as `lp`.

        Exact and bagged draws form one chain. All variables are thinned to the length of the shortest.
        """
        import arviz

        variables = self._list_variables()
        chain_count = self.diagnostics["chains"] or 1
        if self.diagnostics["bags"] or any(len(variable.draws) % chain_count for variable in variables):
            chain_count = 1
        length = min(len(variable.draws) for variable in variables) // chain_count
        groups: dict[str, Any] = {"posterior": {}}
        coordinates = {}
        dimensions = {}
        for name, dimension, draws in variables:
            chains = draws.reshape(chain_count, -1, draws.shape[1])
            thinned = chains[:, np.arange(length) * chains.shape[1] // length]
            groups["posterior"][name] = thinned if dimension else thinned[..., 0]
            if dimension:
                coordinates[dimension[0]] = list(dimension[1])
                dimensions[name] = [dimension[0]]
        if traces := self._result.report.traces:
            groups["sample_stats"] = {"lp": np.array(traces)}
        convert = functools.partial(arviz.from_dict, coords=coordinates, dims=dimensions)
        # ArviZ 1 needs Python 3.12, so 3.11 still has the earlier signature.
        return convert(**groups) if arviz.__version__.startswith("0.") else convert(groups)

    def save(self, path: str | os.PathLike[str], *, table: str | None = None) -> None:
        """Write what the command's `--output` would: `.html`, `.json`, `.trec`, or `table` as `.csv` or `.parquet`."""
        save(self, path, table=table)

    def __repr__(self) -> str:
        return "\n".join([self._result.report.format_text(MAX_REPR_ROWS), *self.notes])

    def _repr_html_(self) -> str:
        return self._result.report.render_html()


Results = Posterior[Any] | Mapping[str, Posterior[Any]]


def check_draw_count(count: int | None) -> int | None:
    """Return `count`, which must be positive or None."""
    if count is not None and count < 1:
        raise OptionError(f"the number of draws must be at least 1, not {count}")
    return count


def to_frame(results: Results, backend: Backend = "pandas", *, table: str = "main") -> Any:
    """A table of a result as a data frame. Those of a dict of groups are concatenated, after a `group` column."""
    if backend not in get_args(Backend):
        raise OptionError(f"backend must be pandas, polars or pyarrow, not {backend!r}; give a table's name as table=")
    by_group: dict[Any, Posterior[Any]] = dict(results) if isinstance(results, Mapping) else {None: results}
    reports = [(None if group is None else str(group), result._result.report) for group, result in by_group.items()]
    values = {}
    casts = []
    for column in _permutant.concatenate_tables(reports, table):
        name = column["name"]
        type_name = column["type_name"]
        values[name] = column["values"]
        if type_name == "str" and all(name in result._list_index_columns() for result in by_group.values()):
            values[name] = [int(index or -1) for index in values[name]]
            type_name = "int"
        if type_name != "str":
            # pandas' default integers cannot hold a blank.
            casts.append(nw.col(name).cast(nw.Int64 if type_name == "int" and None not in values[name] else nw.Float64))
        elif backend != "pandas":
            casts.append(nw.col(name).cast(nw.String))
    return nw.from_dict(values, backend=backend).with_columns(casts).to_native()


def save(results: Results, path: str | os.PathLike[str], *, table: str | None = None) -> None:
    """Write a result, or a dict of groups, as the command's `--output` would."""
    reports = [result._result.report for result in (results.values() if isinstance(results, Mapping) else [results])]
    Path(path).write_bytes(_permutant.render_file(reports, path, table))
