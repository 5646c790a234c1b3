"""`match`, `best_matchings` and `log_permanent`."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, Unpack, overload

import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series
from numpy.typing import NDArray

from . import _inputs, _permutant
from ._errors import InputError, OptionError
from ._matching import Matching
from ._options import MatchOptions
from ._permutant import Problems, Source
from ._solving import solve_problems


@overload
def match(
    scores: object = None,
    *,
    by: None = None,
    features: tuple[object, object] | None = None,
    points: tuple[object, object] | None = None,
    known: object = None,
    log_weight: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[MatchOptions],
) -> Matching: ...
@overload
def match(
    scores: object = None,
    *,
    by: str,
    features: tuple[object, object] | None = None,
    points: tuple[object, object] | None = None,
    known: object = None,
    log_weight: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[MatchOptions],
) -> dict[str, Matching]: ...
def match(
    scores: object = None,
    *,
    by: str | None = None,
    features: tuple[object, object] | None = None,
    points: tuple[object, object] | None = None,
    known: object = None,
    log_weight: Callable[[Any], float] | None = None,
    executor: Executor | None = None,
    batch_size: int | None = None,
    **options: Unpack[MatchOptions],
) -> Matching | dict[str, Matching]:
    """The probability of every pair in a one-to-one matching, and a decision.

    The rows and columns of an array are known by position, from 0; those of a file or a frame, by name.

    Args:
        scores: An array, a SciPy sparse matrix, or a path or data frame that holds a matrix or a list of edges.
            A pair that is not stored, is masked, or is missing from a frame is forbidden.
        by: A column. Each of its values is a problem, and the result is a dict.
        features: Two arrays or tables of descriptors, instead of `scores`. Their weights are fitted, unless
            `sharpness` is given.
        points: Two arrays or tables of coordinates, instead of `scores`. Their weights are fitted.
        known: Reviewed rows: a dict from each to its partner or None, a list of such pairs, or a path or data frame
            with the columns `row` and `column`.
        log_weight: Higher-order terms, added to a matching's log weight. `matching[row]` is a row's partner: in an
            array, with -1 for none; or for named rows in a dict, with None. Minus infinity forbids the matching.
        executor: Where to solve the groups. The result is that of a local run.
        batch_size: The number of groups in each of the executor's tasks.
        **options: The command's options, of which `scale` is required with `scores`; and `progress=False` to hide
            the progress bar. `unmatched_row` and `unmatched_column` take a number, a vector or a column's name.

    Raises:
        NotConvergedError: The sampler did not converge. The estimates are in its `result`.

    >>> match([[3, 2], [2, 2]], scale="weight").pair_probabilities.round(3)
    array([[0.6, 0.4],
           [0.4, 0.6]])
    """
    if (scores is None) + (features is None) + (points is None) != 2:
        raise TypeError("match() takes either scores or features or points")
    keywords: dict[str, object] = {**options} if by is None else {"by": by, **options}
    known_source = None if known is None else _convert_known(known)
    if (vectors := features if points is None else points) is not None:
        problems = _prepare_vectors(*vectors, points is not None, known_source, keywords)
    else:
        problems = _prepare_scores(scores, known_source, keywords)
    sparse_type = type(scores) if _is_sparse(scores) else None
    return solve_problems(problems, log_weight, lambda result: Matching(result, sparse_type), executor, batch_size)


def log_permanent(weights: object, **options: Unpack[MatchOptions]) -> float:
    """The log of the total weight of all matchings, exactly; minus infinity if there is none.

    It takes the scores and options of `match`, and the scale is `"weight"` unless another is given.

    >>> round(float(np.exp(log_permanent(np.ones((4, 4))))))
    24
    """
    return _prepare_scores(weights, None, {"scale": "weight", **options}).compute_log_permanent()


class BestMatchings(NamedTuple):
    """The likeliest matchings, likeliest first."""

    partners: NDArray[np.int64]
    """`[matching, row]`: the position of the row's column, or -1 for none."""
    log_weights: NDArray[np.float64]
    """The natural log of each matching's weight."""


def best_matchings(scores: object, count: int, **options: Unpack[MatchOptions]) -> BestMatchings:
    """The `count` likeliest matchings, or all if there are fewer. It computes no probabilities, and so is fast.

    It takes the scores and options of `match`.

    >>> best_matchings([[1, 2], [2, 5]], 3, scale="cost").log_weights
    array([-4., -6.])
    """
    if count < 1:
        raise OptionError(f"count must be at least 1, not {count}")
    return BestMatchings(**_permutant.list_best_matchings(_prepare_scores(scores, None, {**options}), count))


def _convert_known(known: Any) -> Source:
    if _inputs.is_table(known):
        return _inputs.source(known, "known")
    pairs = known.items() if hasattr(known, "items") else known
    return Source.table("known", ["row", "column"], [(row, column) for row, column in pairs])


def _is_sparse(data: object) -> bool:
    return hasattr(type(data), "tocoo")


def _prepare_scores(data: Any, known: Source | None, keywords: dict[str, object]) -> Problems:
    """The problems in a matrix or a table of scores."""
    if type(data) is np.ndarray:
        return _permutant.prepare_matrix(_inputs.align_array(data), known, keywords)
    if _inputs.is_table(data):
        return _prepare_score_table(data, known, keywords)
    if _is_sparse(data):
        edges = _inputs.convert_to_coo(data, keywords.get("scale"))
        return _prepare_edges(edges.shape, edges.row, edges.col, edges.data, known, keywords)
    if isinstance(data, np.ma.MaskedArray):
        rows, columns = np.nonzero(~np.ma.getmaskarray(data))
        return _prepare_edges(data.shape, rows, columns, data.compressed(), known, keywords)
    array = np.asarray(data)
    if array.dtype.kind == "U" or (array.ndim == 1 and array.dtype == object):
        return _permutant.prepare_score_table(_inputs.source(data, "the scores"), (None, None), known, keywords)
    return _permutant.prepare_matrix(_inputs.align_array(array), known, keywords)


def _prepare_score_table(data: Any, known: Source | None, keywords: dict[str, object]) -> Problems:
    axes: Sequence[Any] = (None, None)
    if is_pandas_dataframe(data):
        axes = data.index, data.columns
        could_be_edges = data.shape[1] == 2 or keywords.get("columns") is not None
        if keywords.get("format") == "matrix" or not could_be_edges:
            data = _inputs._as_grid(data, keywords, None)
    elif is_pandas_series(data) and keywords.get("format") is None:
        keywords = {**keywords, "format": "edges"}
    return _permutant.prepare_score_table(_inputs.source(data, "the scores", of_scores=True), axes, known, keywords)


def _prepare_edges(
    shape: tuple[int, ...], rows: Any, columns: Any, values: Any, known: Source | None, keywords: dict[str, object]
) -> Problems:
    # The extension would convert a vector of another type one element at a time.
    return _permutant.prepare_edges(
        shape, rows.astype(np.uint32), columns.astype(np.uint32), np.asarray(values, float), known, keywords
    )


def _prepare_vectors(
    rows: Any, columns: Any, are_points: bool, known: Source | None, keywords: dict[str, object]
) -> Problems:
    """The problems in two arrays or tables of descriptors or coordinates."""
    noun = "points" if are_points else "features"
    if _inputs.is_table(rows) or _inputs.is_table(columns):
        tables = [_inputs._as_grid(side, keywords, None) for side in (rows, columns)]
        row_source = _inputs.source(tables[0], f"the rows' {noun}")
        column_source = _inputs.source(tables[1], f"the columns' {noun}")
        axes = [table.index if is_pandas_dataframe(table) else None for table in tables]
        return _permutant.prepare_vector_tables(row_source, column_source, are_points, axes, known, keywords)
    arrays = [_inputs.align_array(np.ma.filled(np.ma.asarray(side, dtype=float), np.nan)) for side in (rows, columns)]
    if any(array.ndim != 2 or not np.isfinite(array).all() for array in arrays):
        raise InputError(f"{noun} must be two arrays of finite numbers, with a row for each item")
    return _permutant.prepare_vector_arrays(arrays[0], arrays[1], are_points, known, keywords)
