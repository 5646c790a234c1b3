"""Results that earlier versions pickled open with the same attributes and kept draws."""

import json
import pickle
import zipfile
from pathlib import Path
from typing import Any

import permutant as pm
import pytest
from permutant import _permutant
from pickle_fixtures import CASES, FIXTURE_DIRECTORY, take_snapshot


def read_fixture(version: str, name: str) -> bytes:
    with zipfile.ZipFile(FIXTURE_DIRECTORY / f"{version}.zip") as archive:
        return archive.read(name)


def remove_added_keys(actual: Any, expected: Any) -> Any:
    """`actual` without the keys that were added since `expected` was written."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: remove_added_keys(actual[key], expected[key]) for key in actual if key in expected}
    return actual


def list_fixtures() -> list[tuple[str, str]]:
    """The version and the name of each case in each archive."""
    archives = sorted(FIXTURE_DIRECTORY.glob("*.zip"))
    members = [(path, Path(member.name)) for path in archives for member in zipfile.Path(path).iterdir()]
    return [(path.stem, member.stem) for path, member in members if member.suffix == ".pickle"]


@pytest.mark.parametrize(("version", "case"), list_fixtures())
def test_an_old_pickle_opens_unchanged(version: str, case: str) -> None:
    expected = json.loads(read_fixture(version, f"{case}.json"))
    migrated = pickle.loads(read_fixture(version, f"{case}.pickle"))
    for result in migrated, pickle.loads(pickle.dumps(migrated)):
        assert remove_added_keys(take_snapshot(result), expected) == expected


@pytest.mark.parametrize("case", CASES)
def test_a_new_pickle_round_trips(case: str) -> None:
    result = CASES[case]()
    assert take_snapshot(pickle.loads(pickle.dumps(result))) == take_snapshot(result)


@pytest.mark.parametrize("case", ["mallows-exact", "mallows-bagged", "condorcet-exact", "bradley-terry"])
def test_an_old_ranking_supports_new_queries(case: str) -> None:
    post = pickle.loads(read_fixture("0.1.0", f"{case}.pickle"))
    assert sorted(post.decide("ranking").items) == sorted(post.items)
    assert post.draws(5000).mean(axis=0) == pytest.approx(post.mean_ranks, abs=0.25)
    assert post.items[0] in post._repr_html_() and len(post.to_frame()) == len(post.items)


@pytest.mark.parametrize("result_type", [_permutant.Ranking, _permutant.Matching])
def test_an_unknown_version_and_a_corrupt_payload_are_rejected(result_type: Any) -> None:
    with pytest.raises(ValueError, match=f"format version 99.*{pm.__version__}"):
        result_type(b"", 99)
    with pytest.raises(ValueError, match="invalid Permutant pickle"):
        result_type(b"\x80", 2)
