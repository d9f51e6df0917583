"""`--pseudonymise` and `forget`, judged by every byte of the output folder."""

import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from samehand.privacy.disguise import Disguise
from samehand.privacy.pseudonyms import Key
from samehand.record.store import Record
from samehand.sources.cells.identifiers import digest

KEY = Key("a key for these tests")
CHAT = """post_id,account,text,time,thread,reply_to
1,Quilla,"zorro: hello, and @WYNNE and @outsider",2024-01-01T10:00Z,tea,
wynne-2,wynne,"QUILLA, a secret of mine",2024-01-02T10:00Z,dm-quilla-wynne,1
wynne-2,wynne,"QUILLA, a secret of mine",2024-01-02T10:00Z,dm-quilla-wynne,1
3,zorro,I told Wynne so,2024-01-03T10:00Z,dm-wynne-zorro,wynne-2
4,zorro,a secret time,ask wynne,tea,
5,help,zorro: thanks,2024-01-04T10:00Z,tea,
6,wynne,"a secret cut sh"""
CROWD = "account,text\n" + "".join(f"writer{number},can anyone help me\n" for number in range(20))


@pytest.fixture
def arguments(tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/with-wynne.csv").write_text(CHAT)
    (tmp_path / "in/crowd.csv").write_text(CROWD)
    (tmp_path / "in/quilla.md").write_text("Our export\n")
    (tmp_path / "profiles.csv").write_text(
        "account,name,bio,avatar\nwynne,Wynne Doe,a secret,\nzorro,Diego Vega,friend of wynne,zorro.png\n"
    )
    return [tmp_path / "in", "--profiles", tmp_path / "profiles.csv"]


def found_in(folder, *words):
    """Parquet is compressed, so it is searched both as it lies and as it reads."""
    held = []
    for path in folder.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        held += [str(path.relative_to(folder)), content.decode(errors="replace")]
        if content.startswith(b"PAR1"):
            held.append(str(pq.ParquetFile(path).read().to_pylist()))
    return [word for word in words if word.lower() in "\n".join(held).lower()]


def test_forget_leaves_nothing_even_after_a_crash_and_keeps_the_account_out(
    samehand, ingest, ingested, arguments, tmp_path, monkeypatch
):
    out = tmp_path / "out"
    ingest(*arguments)
    assert samehand("graph", "--out", out).status == 0
    (out / "verdicts.json").write_text('{"format": 1, "pairs": [["wynne", "zorro", true], ["help", "zorro", false]]}')
    (out / "mine.txt").write_text("notes")
    assert found_in(out, "wynne", "secret") == ["wynne", "secret"]

    misspelt = samehand("forget", out, "Wynne")
    assert (misspelt.status, "Did you mean 'wynne'" in misspelt.err) == (2, True)
    assert (out / "graph.parquet").exists()

    with monkeypatch.context() as crash:
        crash.setattr("samehand.steps.run.withdraw", None)
        assert samehand("forget", out, "wynne").status == 1
    assert "still hold names" in samehand("graph", "--out", out).err

    done = samehand("forget", out, "wynne")
    assert done.status == 0
    assert "mine.txt" in done.err
    assert not found_in(out, "wynne", "secret")
    assert not (out / "graph.parquet").exists()
    assert [row[:3] for row in Record(out).decisions.all()] == [("help", "zorro", "different")]
    purged, _, record = ingested()
    assert record["rejected_by_reason"] == {"bad_time": 1, "forgotten": 2, "malformed": 1}
    assert (purged.text["3"], purged.mentions["1"]) == ("I told forgotten so", ["zorro", "outsider"])
    assert "Already forgotten" in samehand("forget", out, "wynne").err

    again, _, rerun = ingest(*arguments)
    pd.testing.assert_frame_equal(again, purged)
    assert rerun["rejected_by_reason"] == record["rejected_by_reason"]
    assert not found_in(out, "wynne", "secret")


def test_pseudonymising_a_folder_leaves_no_name_and_lasts(samehand, ingest, ingested, arguments, tmp_path, monkeypatch):
    out, (quilla, zorro, wynne) = tmp_path / "out", map(KEY.pseudonym, ["Quilla", "zorro", "wynne"])
    ingest(*arguments)
    (out / "forgotten.json").write_text(json.dumps({"format": 1, "accounts": [digest("writer0")]}))
    (out / "verdicts.json").write_text('{"format": 1, "pairs": [["Quilla", "zorro", true]]}')
    posts, _, record = ingest(*arguments, "--pseudonymise")
    names = ["quilla", "zorro", "wynne", "outsider", "writer1", "diego"]
    assert not found_in(out, *names, KEY.secret, digest("writer0"))
    assert record["rejected_by_reason"]["forgotten"] == 1
    assert posts.text["1"] == f"{zorro}: hello, and @{wynne} and @{KEY.pseudonym('outsider')}"
    assert posts.mentions["1"] == [zorro, wynne, KEY.pseudonym("outsider")]
    assert posts.account[posts.reply_to["3"]] == wynne
    assert (posts.text == "can anyone help me").sum() == 19
    assert [row[:3] for row in Record(out).decisions.all()] == [(*sorted([quilla, zorro]), "same")]

    assert ingest(*arguments)[2]["stages"]["ingest"]["reused"]
    assert samehand("forget", out, "wynne").status == 0
    assert not found_in(out, *names, wynne, "secret")
    assert wynne not in set(ingested()[0].account)

    monkeypatch.setenv("SAMEHAND_KEY", "another key for these tests")
    assert "another key" in samehand("ingest", *arguments, "--out", out).err


def test_forgetting_ana_leaves_the_mentions_of_her_namesake(samehand, ingest, ingested, tmp_path):
    (tmp_path / "chat.csv").write_text("id,account,text\n1,Ana,hi\n2,ana,hi\n3,bo,@ana and @Ana\n")
    ingest(tmp_path / "chat.csv")
    assert samehand("forget", tmp_path / "out", "Ana").status == 0
    for posts, _, _ in (ingested(), ingest(tmp_path / "chat.csv")):
        assert (posts.text["3"], posts.mentions["3"]) == ("@ana and @forgotten", ["ana"])


def test_the_order_of_pseudonymised_posts_does_not_follow_the_export(ingest, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY.secret)
    names = [f"writer{number:02}" for number in range(40)]
    pd.DataFrame({"post_id": names, "account": names, "text": "hello"}).to_csv(tmp_path / "by-name.csv", index=False)
    ingest(tmp_path / "by-name.csv", "--pseudonymise")
    stored = pq.read_table(tmp_path / "out/posts.parquet")["account"].to_pylist()
    assert sorted(stored) == sorted(map(KEY.pseudonym, names))
    assert stored != list(map(KEY.pseudonym, names))


def test_the_key_is_never_made_within_the_folder(command, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    assert "would hold the key" in command("ingest", "posts.csv", "--pseudonymise", "--out", tmp_path).err
    assert not (tmp_path / ".config").exists()


def test_a_display_name_that_is_an_ordinary_word_is_replaced_where_its_owner_is_addressed():
    disguise = Disguise(KEY, ["dpetrov"], [("Will", "dpetrov")])
    disguise.spare(["will"])
    assert disguise.text("it will do") == "it will do"
    assert disguise.text("thanks Will", ["dpetrov"]) == f"thanks {KEY.pseudonym('dpetrov')}"
    assert disguise.text("@Will") == f"@{KEY.pseudonym('dpetrov')}"
