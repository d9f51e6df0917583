"""The decision log, and what `--known`, `forget` and `--pseudonymise` do to it. None needs Spark."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

from samehand import InputError
from samehand.privacy.pseudonyms import Key
from samehand.record.decisions import Decision, time_after
from samehand.record.store import Record
from samehand.settings import load_settings
from samehand.steps.linking import side_files
from samehand.steps.run import Run

KEY = Key("a key for these tests")
SAME, DIFFERENT, DISPUTED, NOTHING = ([("a", "b", True)], []), ([("a", "b", False)], []), ([], [("a", "b")]), ([], [])


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def decide(out):
    def append(verdict, reviewer, note="", pair=("a", "b")):
        log = Record(out).decisions
        log.append([Decision(*pair, verdict, reviewer, note, time=time_after(log.history(pair)))])

    return append


@pytest.fixture
def link(out, tmp_path):
    """Reads and remembers the side files as a run does, and returns the settled and the disputed pairs."""

    def run(*rows, meanwhile=lambda: None):
        (tmp_path / "known.csv").write_text("\n".join(["account_a,account_b,verdict,reviewer,note", *rows]))
        given = [("link.known", str(tmp_path / "known.csv"))] if rows else []
        with Run("link", out, load_settings(overrides=given)).opened() as opened:
            job = side_files.linking(opened)
            meanwhile()
            side_files.remember(opened, job)
        return job.known, job.disputed

    return run


def test_reviewers_who_disagree_make_a_dispute_until_one_withdraws(decide, link):
    decide("same", "kim")
    decide("different", "kim")
    assert link() == DIFFERENT
    decide("same", "lee")
    assert link() == DISPUTED
    decide("withdrawn", "kim")
    assert link() == SAME
    decide("open", "kim")
    assert link() == NOTHING


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([["a,b,same,,"], ["b,a,different,,"]], DIFFERENT),
        ([["a,b,same,kim,"], ["a,b,different,,"]], DIFFERENT),
        ([["a,b,same,,"], ["a,b,different,kim,"], ["a,b,same,,"]], SAME),
        ([["a,b,same,kim,"], ["a,b,open,,"]], NOTHING),
        ([["a,b,same,,"], ["a,b,open,kim,"]], NOTHING),
        ([["a,b,same,,"], ["a,b,open,,"], ["a,b,same,,"], ["a,b,open,,"]], NOTHING),
        ([["a,b,same,kim,", "a,b,open,lee,"]], SAME),
        ([["a,b,same,,"], ["a,b,same,kim,", "a,b,different,lee,"]], DISPUTED),
        ([["a,b,same,,"], ["a,b,same,,", "a,b,different,,"]], DISPUTED),
    ],
)
def test_files_in_turn(link, files, expected):
    assert [link(*rows) for rows in files][-1] == expected
    assert link(*files[-1]) == expected
    assert link() == expected


def test_a_nightly_file_is_logged_once_and_undoes_nothing(link, decide, out):
    rows = ["a,b,same,kim,'=one typo in both", "c,d,open,,"]
    link(*rows)
    first = Record(out).decisions.all()
    assert first[0][:6] == ("a", "b", "same", "kim", "=one typo in both", "--known")
    assert (link(*rows), Record(out).decisions.all()) == (SAME, first)
    decide("different", "kim")
    decide("same", "lee", pair=("c", "d"))
    assert link(*rows, "a,b,different,max,") == ([("a", "b", False), ("c", "d", True)], [])


def test_a_decision_made_during_a_run_outlasts_that_run_s_file(link, decide):
    assert link("a,b,open,,", meanwhile=lambda: decide("same", "kim")) == NOTHING
    assert link() == SAME


def test_a_later_or_damaged_record_is_refused(decide, link, out):
    decide("same", "kim")
    with closing(sqlite3.connect(out / "record.sqlite", isolation_level=None)) as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(InputError, match="Upgrade"):
        link()
    (out / "record.sqlite").write_text("not a database" * 20)
    with pytest.raises(InputError, match="damaged"):
        link()


@pytest.mark.slow
def test_what_was_acknowledged_survives_other_writers_and_a_kill(out):
    script = """import itertools, pathlib, sys
from samehand.record.decisions import Decision
from samehand.record.store import Record
for number in itertools.count():
    Record(pathlib.Path(sys.argv[1])).decisions.append([Decision("a", "b", "same", sys.argv[2], str(number))])
    print(number, flush=True)"""
    command = [sys.executable, "-c", script, out]
    writers = {name: subprocess.Popen([*command, name], stdout=subprocess.PIPE, text=True) for name in ("kim", "lee")}
    acknowledged = set()
    for name, writer in writers.items():
        acknowledged |= {(name, writer.stdout.readline().strip()) for _ in range(20)}
        writer.kill()
        acknowledged |= {(name, number) for number in writer.communicate()[0].split()}
    assert len(acknowledged) >= 40
    assert acknowledged <= {(decision.reviewer, decision.note) for decision in Record(out).decisions.all()}


def cleared(out, forgotten=(), **settings):
    """Changes the folder's terms as `forget` and `ingest` do, and returns every byte of the log."""
    with Run("forget", out, load_settings(overrides=settings.items())).opened() as run:
        for name in forgotten:
            run.privacy.forget(name)
        run.clear(None)
    return b"".join(file.read_bytes() for file in out.glob("record.*")).decode(errors="replace").lower()


def test_forgetting_clears_pairs_notes_and_free_pages(decide, link, out):
    for number in range(8):
        decide("same", "kim", f"a secret {number} " * 500, pair=("a", "wynne"))
    decide("same", "kim", "types just like @Wynne")
    link("c,wynne,same,,")
    content = cleared(out, ["wynne"])
    assert ("wynne" in content, "secret" in content) == (False, False)
    assert link("c,wynne,same,,", "a,b,same,lee,WYNNE said so") == SAME
    assert [row.note for row in Record(out).decisions.all()] == ["types just like @forgotten", "forgotten said so"]


def test_pseudonymising_clears_names_and_display_names_but_not_ordinary_words(decide, link, out, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    names = ["Quilla", "zorro", "McWynne", "Old Tom", "help", *(f"writer{number}" for number in range(20))]
    posts = pd.DataFrame({"account": names, "text": "can anyone help me", "mentions": [["nobody"]] * len(names)})
    posts.to_parquet(out / "posts.parquet")
    pd.DataFrame({"account": ["zorro"], "name": ["Diego Vega"]}).to_parquet(out / "profiles.parquet")
    decide("same", "kim", "QUILLA is Diego Vega; mcwynne and @outsider could help", pair=("Quilla", "zorro"))
    link("McWynne,zorro,different,,")
    content = cleared(out, **{"ingest.pseudonymise": True})
    assert not [name for name in ("quilla", "zorro", "diego", "wynne", "outsider") if name in content]
    quilla, zorro, wynne, tom, outsider = map(KEY.pseudonym, [*names[:4], "outsider"])
    assert Record(out).decisions.all()[0].note == f"{quilla} is {zorro}; {wynne} and @{outsider} could help"

    # From now on the folder knows only pseudonyms, while files and notes may hold real names.
    posts.assign(account=list(map(KEY.pseudonym, names))).to_parquet(out / "posts.parquet")
    (out / "profiles.parquet").unlink()
    for _ in range(2):
        known, _ = link("McWynne,zorro,different,,", "Quilla,zorro,same,lee,ask Old Tom.")
        assert known == sorted([(*sorted([quilla, zorro]), True), (*sorted([wynne, zorro]), False)])
    assert [decision.note for decision in Record(out).decisions.all()][1:] == ["", f"ask {tom}."]
