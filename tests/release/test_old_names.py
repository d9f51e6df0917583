"""Whoever was forgotten, watched or decided on under a name that a release's readers gave stays so."""

import json
from pathlib import Path

import pandas as pd
import pytest

from samehand.privacy.forgetting import Forgetting
from samehand.privacy.identities import settle
from samehand.privacy.inheritance import inherit
from samehand.privacy.terms import Privacy
from samehand.record.store import Record
from samehand.sources.cells.identifiers import digest
from samehand.sources.cells.user_names import Sighting
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows, sightings
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings
from samehand.steps.decisions.entries import settled
from samehand.steps.migration import migrate

FOLDERS = pytest.mark.parametrize("out", ["plain", "pseudonymised"])
FORGOTTEN = ["4711", "Ana (Tea News)", "Cy (Tea News)", "zorro@example.org", "~Quilla"]
MAIL = "From x@example.org Mon Jan  1 10:00:00 2024\nFrom: {}\n\nhello\n"


def rows_of(*files, **settings):
    chosen = IngestSettings(**settings)
    exports = [(Export(name, content, chosen), True, "") for name, content in files]
    return [row for row in read_rows(exports, Rules(chosen), "", discreet=False)[0] if row.kind == "post"]


def migrated(out):
    migrate(record := Record(Path(out)))
    return Privacy(record)


def read_into(privacy, *seen):
    """Takes in exports as ingest does, without Spark. Returns the accounts that are kept out, and the heirs."""
    found = settle(seen, privacy.identities, privacy.key, privacy.forgotten)
    privacy.identities, heirs = inherit(seen, privacy.identities, found, privacy.key, [privacy.stored_name("Wynne")])
    privacy.save()
    return sorted(
        own.account for own in seen if digest(privacy.stored_name(own.account)) in found.forgotten.accounts
    ), heirs


def sender(name):
    return Sighting("", None, name, None, 0, 0, name[1:] if name[0] == "~" else None)


@pytest.mark.parametrize(
    ("name", "content", "settings", "was", "now"),
    [
        ("a.jsonl", '{"account": "12.0", "text": "hi"}', {}, "12.0", "12"),
        ("a.json", '[{"account": 12.00, "text": "hi"}]', {}, "12.00", "12"),
        ("a.csv", "account,text\n12,hi\n", {}, None, "12"),
        ("a.csv", "\ufeffid,account,text\n1,José,hi\n", {"encoding": "cp1252"}, "JosÃ©", "José"),
        ("a.mbox", MAIL.format("Ana <noreply@example.org>"), {}, "noreply@example.org", "Ana <noreply@example.org>"),
        ("a.mbox", MAIL.format("ana bei example.org (Ana)"), {}, "ana bei example.org (Ana)", "ana@example.org"),
        ("a.mbox", MAIL.format("Ana <ana@example.org>"), {}, None, "ana@example.org"),
    ],
)
def test_a_reader_tells_the_name_that_the_release_gave(name, content, settings, was, now):
    assert [(row.former_name, row.account) for row in rows_of((name, content.encode()), **settings)] == [(was, now)]


@FOLDERS
def test_the_forgotten_are_known_under_their_new_names(old_names, out):
    rows = rows_of(*((file.name, file.read_bytes()) for file in Path("exports").iterdir()))
    assert read_into(migrated(out), *sightings(rows))[0] == FORGOTTEN


def test_a_mention_of_the_forgotten_goes_when_they_have_left_the_exports(old_names):
    forgetting = Forgetting(migrated("plain").forgotten)
    assert forgetting.mentions(["~Quilla", "4711", "~Wynne"]) == ["~Wynne"]
    assert "Quilla" not in forgetting.text("thanks @\u2068~Quilla\u2069", ["~Quilla"])


@FOLDERS
def test_only_what_was_said_before_the_exports_were_read_again_is_passed_on(old_names, out):
    privacy = migrated(out)
    privacy.forget(privacy.stored_name("Yusuf"))
    assert read_into(privacy, sender("~Yusuf"), sender("Bo"), sender("Sam")) == (["~Yusuf"], {})
    privacy.forget(privacy.stored_name("Bo"))
    privacy = migrated(out)
    assert read_into(privacy, *map(sender, ["~Yusuf", "~Bo", "~Sam", "~Wynne"])) == (["~Yusuf"], {})
    assert privacy.stored_name("Sam") != privacy.stored_name("~Sam")
    assert privacy.stored_name("Wynne") == privacy.stored_name("~Wynne")
    read_into(privacy, sender("Wynne"))
    assert privacy.stored_name("Wynne") != privacy.stored_name("~Wynne")


@pytest.mark.parametrize(
    ("out", "flags"),
    [
        ("plain", []),
        pytest.param("pseudonymised", [], marks=pytest.mark.long),
        pytest.param("plain", ["--pseudonymise"], marks=pytest.mark.long),
    ],
)
def test_a_released_folder_holds_through_ingest(samehand, old_names, out, flags):
    def ingest():
        done = samehand("ingest", "exports", "--out", out, "--watch", "watch.txt", *flags)
        assert done.status == 0, done.err
        return done.err

    told, record = ingest(), Record(old_names / out)
    hidden = key.pseudonym if (key := Privacy(record).key) else str
    posts = pd.read_parquet(f"{out}/posts.parquet")
    assert (len(posts), posts.text.str.contains("secret|Quilla").any()) == (11, False)
    watched = [
        "~Wynne",
        "Sam",
        "~Sam",
        "Dee (Jam News)",
        "Eli (Jam News)",
        "Flo (Fig News)",
        "vashti@example.org",
        "815",
    ]
    assert record.watch.accounts() == sorted(map(hidden, [*watched, "Jam News"]))
    assert {post["account"] for post in record.watch.posts()} == set(map(hidden, watched))
    same, ruled_out = [("~Wynne", "815"), ("Sam", "Flo (Fig News)")], ["~Ximena", "Jam News", *watched[3:5]]
    verdicts = [(*pair, True) for pair in same] + [(name, "Bo", False) for name in ruled_out]
    assert settled(record.decisions.all())[0] == sorted((*sorted(map(hidden, own[:2])), own[2]) for own in verdicts)
    assert f"confirmed with {hidden('Flo (Fig News)')}" in told

    assert samehand("watch", out, "remove", "~Sam").status == 0
    assert samehand("forget", out, "Wynne").status == 0
    ingest()
    assert record.watch.accounts() == sorted(map(hidden, {*watched, "Jam News"} - {"~Sam", "~Wynne"}))
    assert json.loads(Path(out, "run.json").read_text())["rows_kept"] == 10
    assert [word for word in (b"Wynne", hidden("Wynne").encode()) if word in record.database.file.read_bytes()] == []
