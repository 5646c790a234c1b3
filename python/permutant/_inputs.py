"""Python's kinds of data, as inputs for the library."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, is_pandas_dataframe, is_pandas_series

from ._errors import InputError
from ._permutant import Source

_MAX_DEPTH = 64
_MAX_NESTED_KEY_COUNT = 20_000
_LABEL_COLUMN = re.compile(r"(\b|_)(?i:id|item|winner)\b|[a-z]I[dD]\b")


def is_table(data: object) -> bool:
    """Whether this is a path, a data frame, or a pandas Series of numbers with a MultiIndex."""
    if is_pandas_series(data):
        return bool(data.index.nlevels > 1 and data.dtype.kind in "iuf")
    return isinstance(data, str | os.PathLike) or hasattr(type(data), "columns")


def source(data: Any, name: str, *, of_scores: bool = False) -> Source:
    """A path, a frame, an array, records or orders. Messages call what is in memory by its `name`."""
    if isinstance(data, str | os.PathLike):
        return Source.path(data)
    if is_table(data):
        return _convert_frame(data, name, of_scores)
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise TypeError(f"{name} must be a path, a data frame, an array or a list of orders, not {type(data).__name__}")
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return Source.table(name, list(data.dtype.names), data.tolist())
    rows = data.tolist() if isinstance(data, np.ndarray) else list(data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        records = [dict(_flatten_record(row, name)) for row in rows]
        keys = list(dict.fromkeys(key for record in records for key in record))
        return Source.table(name, keys, (map(record.get, keys) for record in records))
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | bytes) or not isinstance(row, Sequence | np.ndarray):
            raise InputError(f"{name}, line {number}: expected a list of items, best first, not {row!r}")
    return Source.orders(name, rows)


def _flatten_record(record: Mapping[Any, Any], name: str, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """The fields of a record, with nested ones named `a.b`, as in JSON."""
    if len(path) >= _MAX_DEPTH:
        raise InputError(f"{name}: a record contains itself, or exceeds the limit of {_MAX_DEPTH} levels of nesting")
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten_record(value, name, (*path, str(key)))
        else:
            yield ".".join((*path, str(key))), value


def _as_grid(data: Any, options: Mapping[str, object], heading: str | None) -> Any:
    """The data, where a pandas index can only label the rows. Under its own name, its numbers could pass for scores."""
    if not is_pandas_dataframe(data) or data.index.nlevels > 1 or data.index.name in (None, options.get("by")):
        return data
    return data.rename_axis(heading if options.get("by") is None else "")


def _is_row_labels(frame: Any, of_scores: bool) -> bool:
    """Whether a pandas index labels the rows, as the first column of the frame's CSV would."""
    index = frame.index
    if index.name is not None or index.dtype.kind not in "iu":
        return True
    # Sorting and filtering leave unnamed integers too, so these are labels only where no column can be. Scores take
    # their labels from the axes.
    if of_scores or index.equals(get_pandas().RangeIndex(len(index))) or _has_default_columns(frame):
        return False
    is_numeric = all(dtype.kind in "iuf" for dtype in frame.dtypes)
    return is_numeric and not any(_LABEL_COLUMN.search(str(column)) for column in frame.columns)


def _has_default_columns(frame: Any) -> bool:
    return bool(frame.columns.identical(get_pandas().RangeIndex(frame.shape[1])))


def _convert_frame(data: Any, name: str, of_scores: bool) -> Source:
    has_header = True
    if is_pandas_series(data):
        data = data.to_frame("score" if data.name is None else data.name)
    if is_pandas_dataframe(data):
        is_labelled = _is_row_labels(data, of_scores)
        has_header = is_labelled or not _has_default_columns(data)
        names = [" - ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in data.columns]
        data = data.set_axis(names, axis="columns")
        if is_labelled:
            data = data.rename_axis([level or " " * index for index, level in enumerate(data.index.names)])
            data = data.reset_index([level for level in data.index.names if level not in data.columns])
    frame = nw.from_native(data).lazy().collect()
    # A blank line of a file is skipped, but a blank row of scores may be a row whose pairs are all forbidden.
    if of_scores and np.any(blank := np.all([column.is_null().to_numpy() for column in frame.iter_columns()], axis=0)):
        raise InputError(f"{name}: the row at position {blank.argmax()} is empty; drop it, or label the rows with text")
    columns = [field for column in frame.iter_columns() for field in _flatten_column(column, name).items()]
    header = [column_name for column_name, _ in columns] if has_header else None
    return Source.table(name, header, zip(*(cells for _, cells in columns), strict=True))


def _flatten_column(column: nw.Series[Any], name: str) -> dict[str, list[Any]]:
    """A column's cells, or those of each field of a column of records."""
    cells = column.to_list()
    for row in column.is_null().arg_true():
        cells[row] = None
    if not all(isinstance(cell, dict) for cell in cells if cell is not None):
        return {column.name: cells}
    records = [dict(_flatten_record(cell or {}, name, (str(column.name),))) for cell in cells]
    keys = dict.fromkeys(key for record in records for key in record)
    if not 0 < len(keys) <= _MAX_NESTED_KEY_COUNT:
        return {column.name: cells}
    return {key: [record.get(key) for record in records] for key in keys}


def align_array(array: Any) -> Any:
    """The array, copied if its strides are not whole elements, as in a view of a structured array."""
    return array if array.flags.aligned else array.copy()


def convert_to_coo(matrix: Any, scale: object) -> Any:
    """A SciPy sparse matrix as COO, with one entry for each stored pair, and aligned values."""
    edges = matrix.tocoo()
    layout = getattr(matrix, "format", None)
    if layout in ("bsr", "dia") and scale not in (None, "weight", "probability") and _has_padding(matrix):
        raise InputError(
            f"a {layout.upper()} matrix stores its padding as 0, which is also a score on the scale {scale!r}; "
            "pass a COO or CSR matrix that stores exactly the allowed pairs"
        )
    # SciPy defines a repeated entry as the sum. The copy leaves the caller's matrix unchanged.
    if not getattr(edges, "has_canonical_format", True) or not edges.data.flags.aligned:
        edges = edges.copy()
        edges.sum_duplicates()
    return edges


def _has_padding(matrix: Any) -> bool:
    """Whether a BSR or DIA matrix stores a zero that could be padding."""
    return getattr(matrix, "blocksize", None) != (1, 1) and bool(matrix.nnz > matrix.count_nonzero())
