"""What a team put into a released folder reaches the record, whichever command opens it first. None needs Spark."""

import json
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.record.reviewers import token_digest
from samehand.record.store import Record
from samehand.runtime.folder.places import LocalPlace
from samehand.steps.decisions.entries import settled
from samehand.steps.migration import SIDE_FILES, migrate


def migrated(out):
    migrate(record := Record(out))
    return record


def rows(record):
    tables = ("decisions", "alerts", "kept_posts", "signals", "reviewers", "settings")
    return [record.database.rows(f"SELECT * FROM {table}") for table in tables] + [record.watch.accounts()]


def test_all_that_the_team_gave_is_in_the_record(team, command):
    with closing(sqlite3.connect(team.out / "decisions.sqlite")) as connection:
        logged = connection.execute("SELECT * FROM decisions").fetchall()
    alerts, hidden = pd.read_csv(team.out / "alerts.csv"), Key(team.key).pseudonym
    assert command("settings", team.out).out.splitlines() == [
        "check.alert_probability = 0.2",
        "link.prior = 0.02",
        f'link.signals = "{team.folder / "signals.csv"}"',
    ]
    record = Record(team.out)
    assert not [name for name in SIDE_FILES if (team.out / name).exists()]
    assert [(number, *decision) for number, decision in record.decisions.numbered().items()] == logged
    assert settled(record.decisions.all())[1] == [tuple(sorted(map(hidden, team.disputed)))]
    assert {own.name: own.digest for own in record.reviewers.listed()} == {
        name: token_digest(token) for name, token in team.tokens.items()
    }
    watched = sorted(map(hidden, [team.banned, team.watched_at_the_desk]))
    assert record.watch.accounts() == watched
    assert pd.DataFrame(record.watch.posts()).account.value_counts().to_dict() == dict.fromkeys(watched, 50)
    assert (hidden(team.banned), "device") in [row[:2] for row in record.signals.in_use(Key(team.key).identity)]
    pd.testing.assert_frame_equal(pd.read_csv(team.out / "alerts.csv").drop(columns="raised"), alerts)
    privacy = Privacy(record)
    assert (privacy.key, privacy.is_met, privacy.shows_real_names) == (Key(team.key), True, False)
    assert privacy.stored_names([team.forgotten, team.banned]) == [hidden(team.banned)]
    assert json.loads((team.out / "stages/published.json").read_text())["format"] == 2


def test_it_needs_neither_the_key_nor_the_stages(team, monkeypatch):
    monkeypatch.delenv("SAMEHAND_KEY")
    shutil.rmtree(team.out / "stages")
    record = migrated(team.out)
    assert (len(record.watch.posts()), len(record.alerts.open())) == (100, 2)
    assert record.settings.all()["link.prior"] == 0.02


def test_a_migration_that_is_cut_short_at_each_file_adds_nothing_twice(team, tmp_path, monkeypatch):
    whole, remove = rows(migrated(shutil.copytree(team.out, tmp_path / "whole"))), LocalPlace.remove
    with monkeypatch.context() as patch:
        patch.setattr(LocalPlace, "remove", lambda place: remove(place) or 1 / 0)
        for _ in range(6):
            with pytest.raises(ZeroDivisionError):
                migrate(Record(team.out))
    assert rows(migrated(team.out)) == whole


@pytest.mark.parametrize("pairs", [None, [], [["a", "b", False]]])
def test_a_deleted_or_edited_verdicts_json_still_withdraws_what_files_gave(team, pairs):
    (file := team.out / "verdicts.json").unlink()
    if pairs is not None:
        file.write_text(json.dumps({"format": 1, "pairs": pairs}))
    ruled_out = (*sorted(map(Key(team.key).pseudonym, team.ruled_out)), False)
    assert settled(migrated(team.out).decisions.all())[0] == [*map(tuple, pairs or ()), ruled_out]


def test_a_copied_forgotten_json_still_keeps_its_accounts_out(team, tmp_path):
    (new := tmp_path / "new").mkdir()
    shutil.copy(team.out / "forgotten.json", new)
    assert Privacy(migrated(new), pseudonymise=True).is_forgotten(team.forgotten)


def test_the_first_release_s_folder_remembers_no_default(released):
    record = migrated(released / "out")
    assert (record.settings.all(), len(settled(record.decisions.all())[0])) == ({}, 2)
