"""The record through `settings`, `watch`, `backup` and `restore`, and on a remote store. None needs Spark."""

import csv
import sqlite3
import threading
import tomllib
from contextlib import closing

import pytest

from samehand import InputError
from samehand.privacy.terms import Privacy
from samehand.record import database
from samehand.record.decisions import Decision
from samehand.record.store import Record
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.settings import load_settings
from samehand.steps.decisions.entries import settled
from samehand.steps.linking.side_files import linking, remember
from samehand.steps.run import Run

MATCH = {"account": "=new", "candidate": "banned", "probability": 0.91239, "caution": None}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    Record(tmp_path / "out").decisions.append([Decision("a", "b", "same", "kim", time="2024-01-01T00:00:00+00:00")])
    return tmp_path / "out"


def opened(out, given=(), inputs=("posts.csv",), command="link"):
    return Run(command, out, load_settings(overrides=dict(given).items()), inputs).opened()


def test_settings_last_until_they_are_replaced_or_unset(out, command):
    with opened(out, {"link.threshold": 0.8, "seed": 3, "ingest.columns.text": "body", "link.update": True}):
        pass
    with opened(out, {"seed": 0, "spark.conf.spark.secret": "x", "ingest.spark_options.password": "x"}) as run:
        assert (run.settings.link.threshold, run.settings.seed, run.settings.link.update) == (0.8, 0, False)
    assert tomllib.loads(command("settings", out).out) == {
        "ingest": {"columns": {"text": "body"}},
        "link": {"threshold": 0.8},
        "seed": 0,
    }
    done = command("settings", out, "--unset", "seed", "--unset", "ingest.columns", "--set", "link.threshold=0.7")
    assert done.out == "link.threshold = 0.7\n"
    for faulty in (["--unset", "seed"], ["--set", "link.threshold=7"], ["--set", "link.update=true"]):
        assert command("settings", out, *faulty).status == 2


def test_a_remembered_secret_is_used_and_never_printed(out, command, capsys):
    assert "s3cret" not in command("settings", out, "--set", "webhook.url=http://127.0.0.1/s3cret").out
    with opened(out) as run:
        assert run.settings.webhook.url.endswith("s3cret")
    assert 'webhook.url = "(hidden)"' in capsys.readouterr().err


def test_a_failed_run_and_a_study_leave_the_settings(out):
    with pytest.raises(ZeroDivisionError), opened(out, {"seed": 3}):
        raise ZeroDivisionError
    with opened(out, {"seed": 4}, command="evaluate"):
        pass
    assert Record(out).settings.all() == {}


def test_until_holds_for_the_stored_posts_and_not_for_new_exports(out):
    with opened(out, {"ingest.until": "2024-01-01"}):
        pass
    for inputs, until in [((), "2024-01-01T00:00:00"), (["posts.csv"], None), ((), None)]:
        with opened(out, inputs=inputs) as run:
            assert run.settings.ingest.until == until


def test_a_list_is_read_again_from_anywhere_and_outlives_its_file(out, tmp_path, monkeypatch):
    def excluded(given=()):
        with opened(out, given) as run:
            return linking(run).excluded

    monkeypatch.chdir(tmp_path)
    (tmp_path / "staff.txt").write_text("ana\n")
    assert excluded({"link.exclude": "staff.txt"}) == ["ana"]
    monkeypatch.chdir(out)
    (tmp_path / "staff.txt").write_text("ana\nbo\n")
    assert excluded() == ["ana", "bo"]
    (tmp_path / "staff.txt").unlink()
    assert excluded() == ["ana", "bo"]
    Record(out).settings.set({"link.exclude": "/absent.txt"})
    with pytest.raises(InputError, match=r"--unset link\.exclude"):
        excluded()


def test_an_alert_is_open_until_it_is_decided_or_dismissed(out):
    record = Record(out)

    def listed():
        return list(csv.DictReader((out / "alerts.csv").read_text().splitlines()))

    (alert,) = record.alerts.add([MATCH])
    assert listed() == [MATCH | {"account": "'=new", "probability": "0.9124", "caution": "", "raised": alert.raised}]
    assert record.alerts.add([MATCH | {"probability": 0.5}], "later") == []
    assert (listed()[0]["probability"], listed()[0]["raised"]) == ("0.5", alert.raised)
    for verdict, count in [("same", 0), ("withdrawn", 1)]:
        record.decisions.append([Decision(*alert.pair, verdict, "kim")])
        assert len(listed()) == count
    record.alerts.dismiss(alert.id, "kim")
    assert (record.alerts.add([MATCH]), listed()) == ([], [])
    record.alerts.reopen(alert.id)
    assert len(listed()) == 1


def test_a_removal_is_logged_and_a_slip_is_refused(out, command):
    assert "Check the spelling" in command("watch", out, "add", "ana", "bo").err
    assert command("watch", out, "remove", "ana", "Bo").status == 2
    assert command("watch", out, "remove", "ana").status == 0
    assert command("watch", out).out == "bo\n"
    changes = [line.split("\t")[1:3] for line in command("watch", out, "log").out.splitlines()]
    assert changes == [["added", "ana"], ["added", "bo"], ["removed", "ana"]]
    assert command("watch", out.parent / "absent").status == 2


def test_a_backup_beside_a_writer_is_whole_and_fills_a_new_folder(out, command, tmp_path):
    def write():
        while not done.is_set():
            Record(out).decisions.append([Decision("c", "d", "same", "lee")] * 2)

    done = threading.Event()
    (writer := threading.Thread(target=write)).start()
    with opened(out):
        statuses = [
            command("backup", out, tmp_path / "backup").status,
            command("restore", tmp_path / "backup", out).status,
        ]
    done.set()
    writer.join()
    assert statuses == [0, 2]
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    assert command("restore", tmp_path / "backup", tmp_path / "new").status == 0
    restored = Record(tmp_path / "new").decisions.all()
    assert (len(restored) % 2, restored) == (1, Record(out).decisions.all()[: len(restored)])


def test_a_restore_can_be_undone_and_mends_a_damaged_record(out, command, tmp_path):
    command("backup", out, tmp_path / "backup")
    Record(out).decisions.append([Decision("c", "d", "same", "lee")])
    for file, count in [(tmp_path / "backup", 1), (out / "record.replaced.sqlite", 2)]:
        assert command("restore", file, out).status == 0
        assert len(Record(out).decisions.all()) == count
    (out / "record.sqlite").write_bytes((out / "record.sqlite").read_bytes()[:5000])
    assert "damaged" in command("backup", out, tmp_path / "backup").err
    assert command("restore", tmp_path / "backup", out).status == 0
    assert len(Record(out).decisions.all()) == 1


def test_what_is_no_backup_is_neither_restored_nor_written_over(out, command, tmp_path, monkeypatch):
    (tmp_path / "posts.csv").write_text("account,text\n" * 50)
    (tmp_path / "empty").touch()
    with closing(sqlite3.connect(tmp_path / "other.sqlite")) as connection:
        connection.executescript("CREATE TABLE decisions (id); PRAGMA user_version = 1")
    for name in ("posts.csv", "empty", "other.sqlite", "absent"):
        assert command("restore", tmp_path / name, out).status == 2
    for name in ("posts.csv", "other.sqlite", "out/record.sqlite", "out", "absent/backup"):
        assert command("backup", out, tmp_path / name).status == 2
    assert len(Record(out).decisions.all()) == 1

    command("backup", out, tmp_path / "backup")
    monkeypatch.setenv("SAMEHAND_KEY", "a key for these tests")
    Privacy(Record(out), pseudonymise=True).save()
    assert "is pseudonymised" in command("restore", tmp_path / "backup", out).err


def test_a_record_and_a_backup_of_an_earlier_version_are_migrated(out, command, tmp_path, monkeypatch):
    command("backup", out, tmp_path / "backup")
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, "ALTER TABLE watch_file ADD later TEXT"))
    assert Record(out).database.rows("SELECT later FROM watch_file") == []
    assert command("restore", tmp_path / "backup", out).status == 0


def test_readmitting_lets_the_forgotten_back(out, command):
    with opened(out) as run:
        run.privacy.forget("ana")
        run.clear(None)
    assert command("watch", out, "add", "ana").status == 2
    assert command("forget", out, "--readmit").status == 0
    assert command("watch", out, "add", "ana").status == 0


class Remote(Place):
    """A folder that is not known to be local."""

    def __init__(self, path):
        self._local, self.uri = LocalPlace(path), f"store://{path}"

    def __truediv__(self, name):
        return Remote(self._local.path / name)

    def children(self):
        return [self / child.name for child in self._local.children()]

    def __getattribute__(self, name):
        if name in ("copy_to", "move_to"):
            return lambda target: getattr(self._local, name)(target._local)
        is_plain = name in ("exists", "is_folder", "size", "modified", "read_bytes", "write_bytes", "remove")
        return getattr(self._local, name) if is_plain else super().__getattribute__(name)


def test_a_remote_folder_keeps_the_same_record_disputes_included(tmp_path, monkeypatch):
    monkeypatch.setattr(Remote, "__abstractmethods__", frozenset())
    monkeypatch.setattr(
        Run, "place", lambda _, path: (Remote if path == tmp_path / "out" else LocalPlace)(tmp_path / path)
    )
    (tmp_path / "known.csv").write_text("account_a,account_b,verdict,reviewer\na,b,same,kim\na,b,different,lee\n")
    for given in ({"link.known": "known.csv", "seed": 3}, {}):
        with opened(tmp_path / "out", given) as run:
            remember(run, job := linking(run))
            assert (job.disputed, run.settings.seed) == ([("a", "b")], 3)
    assert settled(Record(tmp_path / "out").decisions.all()) == ([], [("a", "b")])
    with pytest.raises(InputError, match="took over"), opened(tmp_path / "out") as run:
        (tmp_path / "out/stages/.leases").rename(tmp_path / "lost")
        run.record.watch.add(["ana"], "kim")
    assert Record(tmp_path / "out").watch.accounts() == []
