"""The default method's targets and the comparison with the paper, on real corpora. A missed target fails its test."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.long]


@cache
def tables(script, *arguments):
    """Runs a benchmark, and returns the cells of each table that it prints."""
    path = Path(__file__).parents[2] / "benchmarks" / f"{script}.py"
    done = subprocess.run([sys.executable, path, *arguments], capture_output=True, text=True)
    assert done.returncode == ("MISSED" in done.stdout), done.stdout + done.stderr
    return [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
        for table in done.stdout.strip().split("\n\n")
    ]


def contest(data, name):
    return tables("string_kernel_paper", data / "attribution", "--only", name)


def test_the_paper_is_reproduced(data):
    aaac, closed, open_sets, clustering = (contest(data, name)[0] for name in ("aaac", "closed", "open", "clustering"))
    assert [float(row[2]) for row in aaac[:-1]] == pytest.approx([float(row[1]) for row in aaac[:-1]], abs=0.11)
    assert [row[3] for row in closed] == [row[2] for row in closed]
    assert [row[4] for row in open_sets] == [row[2] for row in open_sets]  # With the threshold by the paper's recipe.
    assert [row[3] for row in clustering[4:]] == [row[2] for row in clustering[4:]]  # Problem F.
    assert int(open_sets[-1][6]) >= 34  # The style profile.


@pytest.mark.parametrize(
    ("table", "row", "floor"),
    [
        ("aaac", 0, 78),
        ("closed", 0, 27),
        ("open", 0, 35),
        ("clustering", 0, 86.5),  # The release's figure, which must hold while the target is missed.
        ("clustering", 0, 90),
        ("clustering", 1, 96.2),
    ],
)
def test_the_default_on_the_contests(data, table, row, floor):
    name, reached, _ = contest(data, table)[1][row]
    assert float(reached) >= floor, name


def test_the_authors_of_four_mixed_texts_in_five_are_counted_right(data):
    assert float(tables("mixtures", data / "attribution")[0][-1][-1]) >= 80


def test_a_disguised_text_seldom_gets_a_sure_wrong_name(data):
    for _, *cells in tables("disguise", data / "attribution")[0]:
        ordinary, *disguised = ([*map(int, cell.split(";"))] for cell in cells)
        assert sum(sure_and_wrong for *_, sure_and_wrong in disguised) <= 4
        assert ordinary[1] >= 15  # A method that is never sure would pass too.


def test_forum_writers_are_found_in_other_threads_and_years(data):
    [[(_, _, macro_f1)]] = tables("cross_validation", data, "--only", "f1", "--corpus", "other threads of the forum")
    assert float(macro_f1) >= 0.547 + 0.06  # The release's figure, and the gain aimed at.


@pytest.mark.parametrize(("place", "least", "most"), [(0, 0, 4), (1, 79, 100)], ids=["strangers", "returners"])
def test_the_share_of_texts_named_on_the_forum(data, place, least, most):
    [(_, _, shares)], _ = tables("cross_validation", data, "--only", "open", "--corpus", "forum", "--way", "default")
    assert least <= float(shares.split(";")[place]) <= most
