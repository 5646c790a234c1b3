"""Data in memory is recognised as its file would be."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import permutant as pm
import polars as pl
import pytest
from conftest import ORDERS, command_json, enumerated, rank_table
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.testing import assert_allclose
from scipy import sparse

RANKS = pd.DataFrame([{item: order.index(item) + 1 for item in "abcd"} for order in ORDERS])
LONG = RANKS.rename_axis("voter").reset_index().melt("voter", var_name="item", value_name="rank")
EDGES = pd.DataFrame({"track": [7, 7, 8, 8], "detection": ["a", "b", "a", "b"], "weight": [3, 2, 2, 2.0]})


def to_polars(frame: pd.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(frame.to_dict("list")).fill_nan(None)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (np.array(ORDERS), {}),
        ([np.array(order) for order in ORDERS], {}),
        (pd.Series(ORDERS), {}),
        (pd.DataFrame(ORDERS), {}),
        (pd.DataFrame({"ranking": ORDERS}), {}),
        (pl.DataFrame({"ranking": ORDERS}), {}),
        (RANKS, {}),
        (RANKS.astype(float), {}),
        (RANKS.astype("Int8"), {}),
        (RANKS.T, {}),
        (RANKS.sample(frac=1, random_state=1), {}),
        (RANKS.to_dict("records"), {}),
        ([RANKS[:3], to_polars(RANKS[3:])], {}),
        (-0.5 * RANKS.assign(size=1.5), {"scores": "high", "items": list("abcd")}),
        (LONG, {}),
        (LONG.pivot(index="voter", columns="item"), {}),
        (LONG.astype({"item": "category"}), {}),
        (LONG.set_index(["voter", "item"]), {}),
        (LONG.set_index("voter", drop=False), {}),
        (LONG.set_index("voter", drop=False).set_index("item", append=True), {}),
        (LONG.set_index(["voter", "item"])["rank"], {}),
        (LONG.to_records(index=False), {}),
        (to_polars(LONG), {}),
        (to_polars(LONG).lazy(), {}),
    ],
)
def test_equivalent_inputs_give_equal_results(data: Any, options: Any) -> None:
    posterior = pm.rank(data, phi=0.7, **options)
    assert posterior.voters == 7
    assert_allclose(posterior.rank_probabilities[np.argsort(posterior.items)], rank_table(enumerated(0.7)), atol=1e-9)


def test_headerless_numbers_require_a_format() -> None:
    with pytest.raises(pm.InputError, match="format"):
        pm.rank(RANKS.to_numpy())
    posterior = pm.rank(RANKS.to_numpy(), format="ranks", phi=0.7)
    assert_allclose(posterior.rank_probabilities, rank_table(enumerated(0.7)), atol=1e-9)
    assert pm.rank([[2, 0, 1], [2, 1, 0]], format="orders", phi=0.5).decision.items == ["2"]


@pytest.mark.parametrize("names", [["x>5", "x>3"], ["k = 1", "k = 2"], ["a;b", "a"], ["a > b = c", "NA"]])
def test_names_are_never_split(names: list[str]) -> None:
    orders = [names, names[::-1], names]
    for data in orders, np.array(orders), pd.DataFrame({"ranking": orders}):
        assert pm.rank(data, phi=0.5).items == names


@pytest.mark.parametrize("tie", [list, tuple, set])
def test_nested_collection_is_a_tie(tie: Callable[[str], object], tmp_path: Path) -> None:
    (tmp_path / "ties.txt").write_text("a > b = c\nb > a > c\n")
    posterior = pm.rank([["a", tie("bc")], list("bac")], phi=0.5)
    assert_allclose(posterior.rank_probabilities, pm.rank(tmp_path / "ties.txt", phi=0.5).rank_probabilities)


@pytest.mark.parametrize(
    "convert",
    [pd.DataFrame, pd.DataFrame.convert_dtypes, pd.DataFrame.to_numpy, to_polars, lambda f: f.to_dict("records")],
)
def test_a_missing_rank_is_a_blank(convert: Callable[[pd.DataFrame], Any], tmp_path: Path) -> None:
    partial = RANKS.where(RANKS < 3).dropna(axis=1, how="all")
    partial.to_csv(tmp_path / "ranks.csv", index=False)
    expected = command_json("rank", tmp_path / "ranks.csv", "--unranked", "unseen", "--phi", 0.7)
    posterior = pm.rank(convert(partial), unranked="unseen", phi=0.7, format="ranks")
    assert_allclose(posterior.rank_probabilities, expected["rank_probabilities"])


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        to_polars,
        lambda edges: edges.set_index(["track", "detection"]),
        lambda edges: edges.set_index(["track", "detection"])["weight"],
        lambda edges: edges.set_index(["track", "detection"])["weight"].rename(None).rename_axis([None, None]),
        lambda edges: edges.to_dict("records"),
        lambda edges: list(edges.itertuples(index=False)),
    ],
)
def test_edge_list_is_read(convert: Callable[[pd.DataFrame], Any]) -> None:
    posterior = pm.match(convert(EDGES), scale="weight")
    assert posterior.decision.pairs == [("7", "a"), ("8", "b")]
    assert_allclose(posterior.pair_probabilities.toarray(), [[0.6, 0.4], [0.4, 0.6]])


def test_pivot_keeps_labels_and_forbids_missing_pairs() -> None:
    pivot = EDGES[1:].pivot(index="track", columns="detection", values="weight")
    for frame in pivot, pivot.rename_axis(index=None):
        assert pm.match(frame, scale="cost", format="matrix").decide("above:0.99").pairs == [("7", "b"), ("8", "a")]


@pytest.mark.parametrize("convert", [pd.DataFrame, to_polars])
def test_an_empty_row_of_scores_is_not_dropped(convert: Callable[[pd.DataFrame], Any]) -> None:
    costs = pd.DataFrame({"a": [1.5, 2.5, None], "b": [2.5, 1.5, None]})
    with pytest.raises(pm.InputError, match="position 2 is empty"):
        pm.match(convert(costs), scale="cost", unmatched_row=1)
    labelled = convert(costs.assign(name=list("xyz"))[["name", "a", "b"]])
    assert pm.match(labelled, scale="cost", unmatched_row=1, format="matrix").unmatched_rows[2] == 1


def test_an_index_of_numbers_is_never_a_score() -> None:
    frame = pd.DataFrame(
        {"a": [3, 1, 2], "b": [2, 1, 3], "c": [3, 2, 1], "d": [1, 1, 1]}, pd.Index([70, 80, 9], name="t")
    )
    matching = pm.match(frame, scale="cost")
    ranking = pm.rank(frame, judges="all", scores="high", phi=0.5)
    assert (matching.rows, matching.columns) == (["70", "80", "9"], list("abcd"))
    assert (ranking.items, ranking.voters) == (["70", "80", "9"], 4)
    assert pm.match(features=(frame, frame.rename(lambda t: 100 - t)), sharpness=1).decision.pairs[0] == ("70", "30")


@pytest.mark.parametrize("data", [7, {"ann": ["a", "b"]}, [{"a", "b"}], [["a", "b"], "ab"], [], np.arange(3)])
def test_invalid_input_is_rejected(data: Any) -> None:
    with pytest.raises((TypeError, pm.InputError)):
        pm.rank(data)


COSTS = np.array([[1.5, 4.0, 3.0], [2.0, 0.5, 5.0], [3.0, 2.5, 2.0]])


def test_view_of_a_structured_array_is_read_with_its_strides() -> None:
    records = np.zeros(3, dtype=[("x", "f8"), ("y", "f8"), ("z", "f8"), ("flag", "i4")])
    records["x"], records["y"], records["z"] = COSTS.T
    view = records.view({"names": ["costs"], "formats": [("f8", 3)], "itemsize": 28})["costs"]
    assert view.strides == (28, 8)
    expected = pm.match(COSTS, scale="cost").pair_probabilities
    for matrix in view, structured_to_unstructured(records[["x", "y", "z"]]):
        assert_allclose(pm.match(matrix, scale="cost").pair_probabilities, expected)
    assert_allclose(
        pm.match(features=(view, view), sharpness=0.1).pair_probabilities,
        pm.match(features=(COSTS, COSTS), sharpness=0.1).pair_probabilities,
    )
    edges = np.zeros(9, dtype=[("cost", "f8"), ("row", "i4"), ("column", "i4"), ("flag", "i1")])
    edges["cost"] = COSTS.ravel()
    edges["row"], edges["column"] = np.indices((3, 3)).reshape(2, 9)
    edge_matrix = sparse.coo_array((edges["cost"], (edges["row"], edges["column"])))
    assert_allclose(pm.match(edge_matrix, scale="cost").pair_probabilities.toarray(), expected)


def test_unnamed_integer_index_labels_a_numeric_frame() -> None:
    frame = pd.DataFrame({"x": [9.5, 1.5, 5.5], "y": [8.5, 2.5, 4.5]}, index=[30, 10, 20])
    options: Any = {"scores": "high", "judges": "all", "phi": 0.5}
    assert pm.rank(frame, **options).decision.items == ["30"]
    assert pm.rank(frame.assign(model=list("abc"))[["model", "x", "y"]], **options).decision.items == ["a"]
    assert pm.match(frame[:2], scale="cost").rows == ["30", "10"]


@pytest.mark.parametrize("missing", [None, pd.NA, pd.NaT, np.nan, np.float32("nan"), np.ma.masked])
def test_missing_value_is_not_an_item(missing: object) -> None:
    orders: list[Any] = [["a", "b", missing], ["b", "a", "c"], ["a", ["c", missing], "b"]]
    records = [dict(zip(["1st", "2nd", "3rd"], order, strict=True)) for order in orders[:2]]
    for data in orders, records, pd.DataFrame({"ranking": orders}):
        assert pm.rank(data, unranked="below", phi=0.5).items == ["a", "b", "c"]


def test_duplicate_coo_entries_are_summed() -> None:
    matrix = sparse.coo_array(([1.0, 2, 2, 2, 2], ([0, 0, 0, 1, 1], [0, 0, 1, 0, 1])))
    assert_allclose(pm.match(matrix, scale="weight").pair_probabilities.toarray(), [[0.6, 0.4], [0.4, 0.6]])
    assert matrix.nnz == 5


@pytest.mark.parametrize("convert", [lambda matrix: sparse.bsr_array(matrix, blocksize=(3, 3)), sparse.dia_array])
def test_zero_that_may_be_padding_is_never_a_score(convert: Callable[[Any], Any]) -> None:
    with_gap = np.where(COSTS == 4, 0, COSTS)
    with pytest.raises(pm.InputError, match="padding"):
        pm.match(convert(with_gap), scale="cost")
    scales: list[tuple[Any, Any]] = [(with_gap, "weight"), (COSTS, "cost")]
    for matrix, scale in scales:
        expected = pm.match(matrix, scale=scale).pair_probabilities
        assert_allclose(pm.match(convert(matrix), scale=scale).pair_probabilities.toarray(), expected)


def test_container_that_contains_itself_is_rejected() -> None:
    order: list[Any] = ["a", "b"]
    order += [order, order]
    record: dict[str, Any] = {"winner": "a", "loser": "b"}
    record["self"] = record
    for data in [order], pd.DataFrame({"ranking": pd.Series([order], dtype=object)}), [record]:
        with pytest.raises(pm.InputError, match="contains itself"):
            pm.rank(data)


@pytest.mark.parametrize("convert", [list, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("where", ["meta.language=en", ["meta.language!=de", "meta.language!=fr"]])
def test_where_selects_rows_by_a_nested_field(convert: Callable[[Any], Any], where: Any) -> None:
    languages = {"en": ("a", "b"), "de": ("c", "a"), "fr": ("d", "a")}
    records = [{"winner": pair[0], "loser": pair[1], "meta": {"language": key}} for key, pair in languages.items()]
    posterior = pm.rank(convert(records), where=where, phi=0.5)
    assert posterior.items == ["a", "b"]
    assert any("dropped 2 of 3 rows" in note for note in posterior.notes)


def test_floats_ignore_the_decimal_mark_of_text() -> None:
    frame = pd.DataFrame({"model": ["a", "b"], "size": ["1,5", "2,5"], "x": [1.234, 2.0]})
    assert pm.rank(frame, scores="high", judges="x", phi=0.5).decision.items == ["b"]


def test_polars_parquet_and_arrow_files_are_read(tmp_path: Path) -> None:
    frame = to_polars(LONG).with_columns(pl.col("item").cast(pl.Categorical))
    for write in frame.write_parquet, frame.write_ipc, frame.write_ipc_stream:
        write(tmp_path / "ranks")
        posterior = pm.rank(tmp_path / "ranks", phi=0.7)
        assert_allclose(posterior.rank_probabilities[np.argsort(posterior.items)], rank_table(enumerated(0.7)))
