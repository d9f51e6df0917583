"""`neighbours` leaves posts.parquet to the first later command that needs it."""

import json

import pandas as pd
import pytest

from samehand.steps.ingesting import pending_rows, reading

CHAT = """post_id,account,text,time,reply_to
1,Ana,"bo: hello there, and @CY and @stranger",2024-01-01T10:00Z,
2,bo,hello there yourself,2024-01-02T10:00Z,1
3,cy,"ANA, a secret of mine",2024-01-03T10:00Z,1
3,cy,"ANA, a secret of mine",2024-01-03T10:00Z,1
2,bo,a secret edit,2024-01-04T10:00Z,
5,,nobody wrote this,2024-01-04T10:00Z,
"""
MENTIONS = {"1": ["bo", "cy", "stranger"], "2": [], "3": ["Ana"]}


@pytest.fixture
def export(tmp_path):
    (tmp_path / "chat.csv").write_text(CHAT)
    return tmp_path / "chat.csv"


@pytest.fixture
def out(samehand, export, tmp_path):
    assert samehand("neighbours", export, "--out", tmp_path / "out").status == 0
    return tmp_path / "out"


def record(folder):
    return json.loads((folder / "run.json").read_text())


def stage_of(folder):
    return folder / "stages/ingest" / json.loads((folder / "stages/published.json").read_text())["stages"]["ingest"]


def table(file):
    read = pd.read_parquet(file)
    return read.sort_values(list(read.columns[:3]), ignore_index=True)


def mentions(file):
    return table(file).set_index("post_id").mentions.map(list).to_dict()


def test_either_order_of_commands_gives_the_same_folder(samehand, export, out, tmp_path):
    assert not (stage_of(out) / "posts.parquet").exists()
    assert record(out)["rejected_by_reason"] == dict.fromkeys(["duplicate", "no_account", "repeated_post_id"], 1)
    assert len(table(stage_of(out) / "rejected.parquet")) == 3

    other = tmp_path / "other"
    for command, folder in [("ingest", out), ("ingest", other), ("neighbours", other), ("neighbours", out)]:
        assert samehand(command, export, "--out", folder).status == 0
    for name in ("posts.parquet", "rejected.parquet", "neighbours.parquet"):
        pd.testing.assert_frame_equal(table(out / name), table(other / name))
    assert all(stage["reused"] for stage in record(out)["stages"].values())
    assert stage_of(out).name == stage_of(other).name
    late, at_once = (json.loads((stage_of(folder) / "stage.json").read_text()) for folder in (out, other))
    assert late == at_once
    assert not list(tmp_path.rglob("rows"))


def test_a_later_stage_needs_no_export_and_survives_a_failed_try(samehand, export, out, monkeypatch):
    export.unlink()
    before = table(out / "neighbours.parquet"), record(out)
    with monkeypatch.context() as broken:
        broken.setattr(pending_rows, "described", lambda posts: 1 / 0)
        assert samehand("graph", "--out", out).status == 1
    pd.testing.assert_frame_equal(table(out / "neighbours.parquet"), before[0])
    assert record(out) == before[1]

    assert samehand("graph", "--out", out).status == 0
    assert mentions(stage_of(out) / "posts.parquet") == MENTIONS


def test_a_pending_stage_is_finished_through_hadoop_too(samehand, spark, out):
    spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.pending.link./o", out.parent.as_uri())
    assert samehand("graph", "--out", "viewfs://pending/o/out").status == 0
    assert mentions(stage_of(out) / "posts.parquet") == MENTIONS


def test_forgetting_leaves_none_of_the_rows(samehand, out):
    assert samehand("forget", out, "cy").status == 0
    assert list(table(stage_of(out) / "posts.parquet").account) == ["Ana", "bo"]
    assert not list(out.rglob("rows"))


def test_watched_posts_are_taken_over(samehand, export, out, tmp_path):
    export.write_text("account,text\nbo,only me now\n")
    (tmp_path / "watch.txt").write_text("cy\n")
    assert samehand("ingest", export, "--watch", tmp_path / "watch.txt", "--out", out).status == 0
    assert list(table(out / "watched.parquet").mentions.map(list)) == [["Ana"]]


def test_published_posts_are_renewed_at_once(samehand, export, out):
    (other := export.with_name("other.csv")).write_text("account,text\nbo,only me now\n")
    for command, source in [("ingest", other), ("neighbours", export)]:
        assert samehand(command, source, "--out", out).status == 0
    assert mentions(out / "posts.parquet") == MENTIONS


def test_real_names_are_never_stored_in_a_pseudonymised_folder(samehand, export, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", "0123456789abcdef" * 4)
    monkeypatch.setattr(reading, "rows_folder", lambda *_: pytest.fail("the rows were stored as they were read"))
    assert samehand("neighbours", export, "--pseudonymise", "--out", tmp_path / "out").status == 0
    assert set(table(tmp_path / "out/neighbours.parquet").account).isdisjoint(["Ana", "bo", "cy"])
