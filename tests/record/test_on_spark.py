"""The record with the real ingest stage and the real linker."""

import json
import shutil

import pandas as pd
import pytest

from samehand.privacy.pseudonyms import Key
from samehand.privacy.terms import Privacy
from samehand.record.store import Record

KEY = Key("a key for these tests")
HEADER = "account,text,time\n"
BANNED = 'banned,"as Diego Vega said, é\n""ZORRO""",2024-01-01T10:00:00.123456Z\nbanned,no time,\n'
OTHERS = "ana,thanks diego vega and Alex and McWynne,2024-01-02T10:00Z\nbo,hi,2024-01-03T10:00Z\n"
ZORRO = "zorro,a secret,2024-01-04T10:00Z\nMcWynne,hello,2024-01-04T10:00Z\n"


@pytest.fixture
def ingest(samehand, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "watch.txt").write_text("banned\n")
    (tmp_path / "profiles.csv").write_text("account,name\nzorro,Diego Vega\nMcWynne,Alex\nbo,alex\n")

    def ingest(content, *flags):
        (tmp_path / "posts.csv").write_text(HEADER + content)
        done = samehand("ingest", "posts.csv", *flags)
        assert done.status == 0, done.err
        return json.loads((tmp_path / "out/run.json").read_text())["stages"]["ingest"]

    return ingest


def texts(name):
    return sorted(pd.read_parquet(f"out/{name}.parquet").text)


def test_forget_without_stages_keeps_a_watched_account_s_posts_and_takes_out_a_display_name(samehand, ingest, tmp_path):
    ingest(BANNED + OTHERS + ZORRO, "--watch", "watch.txt", "--profiles", "profiles.csv")
    assert ingest(BANNED + OTHERS + ZORRO)["reused"]
    shutil.rmtree("out/stages")
    (tmp_path / "out/posts.parquet").unlink()
    ingest(OTHERS + ZORRO)
    shutil.rmtree("out/stages")
    assert samehand("forget", "out", "zorro", "McWynne").status == 0
    assert texts("posts") == ["hi", "thanks forgotten and Alex and forgotten"]
    kept = ['as forgotten said, é\n"forgotten"', "no time"]
    assert texts("watched") == sorted(post["text"] for post in Record(tmp_path / "out").watch.posts()) == kept
    assert pd.read_parquet("out/watched.parquet").time.max() == pd.Timestamp("2024-01-01T10:00:00.123456Z")


@pytest.mark.long
def test_a_pseudonymised_folder_finds_the_names_of_accounts_that_have_left_the_exports(samehand, ingest, tmp_path):
    ingest(BANNED + OTHERS + ZORRO, "--watch", "watch.txt", "--profiles", "profiles.csv")
    ingest(OTHERS + ZORRO, "--pseudonymise")
    zorro, wynne = map(KEY.pseudonym, ["zorro", "McWynne"])
    assert texts("watched") == [f'as {zorro} said, é\n"{zorro}"', "no time"]
    assert not [
        name
        for name in (b"zorro", b"diego", b"banned")
        if name in (tmp_path / "out/record.sqlite").read_bytes().lower()
    ]
    assert Privacy(Record(tmp_path / "out")).disguise([]).text("MCWYNNE or Diego Vega?") == f"{wynne} or {zorro}?"

    assert samehand("forget", "out", zorro).status == 0
    assert samehand("settings", "out", "--unset", "ingest.profiles").status == 0
    ingest("ana,zorro is diego vega but not mcWYNNE,\n")
    assert texts("posts") == [f"forgotten is forgotten but not {wynne}"]
    assert texts("watched") == ['as forgotten said, é\n"forgotten"', "no time"]
    assert zorro.encode() not in (tmp_path / "out/record.sqlite").read_bytes()
