"""Checks and pushed posts at the desk of a folder that is pseudonymised already."""

import io
import shutil
from types import SimpleNamespace

import pytest

from samehand.privacy.terms import Privacy
from samehand.record.store import Record


@pytest.fixture
def desk(pseudonymised, serve, scored, tmp_path, monkeypatch):
    def push(account, *texts, **cells):
        answer = client.post(
            "/api/posts", json={"posts": [{"account": account, "text": own, **cells} for own in texts]}
        )
        assert answer.status_code == 200
        return answer.json

    def check(**form):
        answer = client.post("/check", data=form, content_type="multipart/form-data")
        assert client.get(f"/{answer.location}").status_code == 200
        return record.checks.get(int(answer.location.partition("=")[2]))

    def holds(*names):
        return [name for name in names if name.lower().encode() in record.database.file.read_bytes().lower()]

    monkeypatch.setenv("SAMEHAND_KEY", pseudonymised.key.secret)
    out = shutil.copytree(pseudonymised.folder, tmp_path / "out")
    client, record, hidden, old = (
        serve(out).client,
        Record(out),
        pseudonymised.key.pseudonym,
        scored.posts[0]["account"],
    )
    return SimpleNamespace(**locals())


def test_a_pushed_name_is_replaced_in_others_posts_before_and_after(desk):
    desk.push("Quibble", f"hello Zorvath and {desk.old.upper()}", thread="help/Zorvath")
    desk.push("Zorvath", "thanks, quibble")
    desk.push("Mirabel", "**ZORVATH**: ask Quibble")
    zorvath, quibble = map(desk.hidden, ["Zorvath", "Quibble"])
    assert desk.record.pushed.of(quibble) == [
        (f"hello {zorvath} and {desk.hidden(desk.old)}", None, [], f"help/{zorvath}")
    ]
    assert not desk.holds("Zorvath", "Quibble", "Mirabel", desk.old)
    desk.push("Quibble", f"hello Zorvath and {desk.old.upper()}", thread="help/Zorvath")
    assert len(desk.record.pushed.of(quibble)) == 1


def test_a_name_that_is_an_ordinary_word_stays_in_others_posts(desk):
    desk.push("the", "hello")
    desk.push("Quibble", "the cat")
    assert desk.record.pushed.of(desk.hidden("Quibble"))[0][0] == "the cat"


def test_a_run_that_was_at_work_meanwhile_keeps_the_pushed_names(desk):
    running = Privacy(desk.record)
    assert running.spellings
    desk.push("Zorvath", "hello")
    running.save()
    assert Privacy(desk.record).disguise([]).text("Zorvath") == desk.hidden("Zorvath")


def test_no_kind_of_check_stores_a_new_account_s_name(desk):
    unnamed = desk.check(text="I am Zorvath and this is my post\nand Quibble is a friend")
    desk.check(again=unnamed.id, earlier_name=unnamed.accounts[0].account, account="Zorvath")
    desk.check(account="Quibble", text="[10:01] Diego Vega: I am Diego Vega\n[10:02] Diego Vega: indeed I am")
    desk.check(file=(io.BytesIO(b"account,text,thread\nMirabel,Mirabel writes,Mirabel's room\n"), "Mirabel.csv"))
    assert not desk.holds("Zorvath", "Quibble", "Diego", "Mirabel")
    assert (
        desk.record.checks.get(unnamed.id).accounts[0].excerpts[0]["text"].startswith(f"I am {desk.hidden('Zorvath')}")
    )


def test_the_check_of_the_api_learns_nothing(desk):
    before = desk.record.revision()
    answer = desk.client.post("/api/check", json={"posts": [{"account": "Zorvath", "text": "hello all"}]})
    assert (answer.status_code, "Zorvath" in answer.text, desk.record.revision()) == (200, False, before)


def test_a_checked_account_is_found_decided_and_watched_by_its_real_name(desk):
    client, new, pair = desk.client, desk.hidden("Zorvath"), {"a": "Zorvath", "b": desk.old}
    desk.check(account="Zorvath", text="my first post is this\nand this is my second")
    assert [own["name"] for own in client.get("/api/accounts?q=Zorvath").json["accounts"]] == [new]
    decided = client.post("/api/decide", json=pair | {"verdict": "same", "note": "Zorvath said so"}).json
    assert decided["decisions"][0]["note"] == f"{new} said so"
    assert client.post("/api/undo", json={"pairs": [list(pair.values())]}).status_code == 200
    assert client.post("/api/watch", json={"account": "Zorvath"}).json["accounts"] == [new]
    assert client.get("/person?account=Zorvath").status_code == 200
    assert desk.check(account=f"@{desk.old}").accounts[0].account == desk.hidden(desk.old)
    assert not desk.holds("Zorvath", desk.old)


def test_a_pushed_account_can_be_forgotten(desk, forget):
    desk.push("Zorvath", "a secret")
    desk.push("Quibble", "hello Zorvath")
    forget(desk.out, desk.hidden("Zorvath"))
    assert desk.push("Zorvath", "a secret")["rejected"][0]["reason"] == "forgotten"
    desk.push("Quibble", "bye Zorvath")
    assert {post[0] for post in desk.record.pushed.of(desk.hidden("Quibble"))} == {"hello forgotten", "bye forgotten"}
    assert not desk.holds("secret", "Zorvath", desk.hidden("Zorvath"))
