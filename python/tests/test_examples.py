"""The examples, and the Python in the README and the manual, run as written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("leaderboard.py", "Could be first: Aster, Birch\n"),
        ("committee.py", "Fund Clinic and Library"),
        ("tracking.py", "Track 0 moves to"),
    ],
)
def test_an_example_prints_its_result(example: str, expected: str) -> None:
    assert expected in subprocess.check_output([sys.executable, ROOT / "examples" / example], text=True)


def extract_python_blocks(page: Path) -> list[str]:
    """The blocks marked `python`. Those marked `py` need a cluster or the reader's own data."""
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf8"))


PAGES = [page for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]) if extract_python_blocks(page)]


def test_the_main_pages_have_python_blocks() -> None:
    assert {ROOT / "README.md", ROOT / "docs" / "python.md"} <= set(PAGES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run_in_sequence(page: Path, tmp_path: Path) -> None:
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    subprocess.run([sys.executable, "-c", "\n".join(extract_python_blocks(page))], cwd=tmp_path, check=True)
