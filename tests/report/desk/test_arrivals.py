"""Pushed and checked posts: repeated requests, and threads, which hold no name that the folder must not."""

import pytest

from samehand.privacy.terms import Privacy
from samehand.record.checks import Checked
from samehand.record.store import Record
from samehand.review.findings import finding
from samehand.steps.erasing import clear_record

POSTS = [
    {"account": "Zorvath", "text": f"Zorvath here, with question {number} on builds", "thread": "help/Zorvath asks"}
    for number in range(10)
]


@pytest.fixture
def client(serve, out, leads):
    client = serve(out).client
    client.post("/api/watch", json={"account": leads[0]["a"]})
    return client


def check(client, **form):
    assert client.post("/check", data=form, content_type="multipart/form-data").status_code == 303


def test_threads_outlast_a_push_and_a_new_name_but_not_forget(client, out, forget):
    record, rows = Record(out), [f'other,"{post["text"]}",{post["thread"]}' for post in POSTS]
    client.post("/api/posts", json={"posts": [POSTS[0] | {"account": "pushed"}]})
    check(client, text="\n".join(["account,text,thread", *rows]))
    check(client, again=1, earlier_name="other", account="renamed")

    def threads():
        checked = record.checks.get(2).accounts[0].excerpts
        return {record.pushed.of("pushed")[0][3], *(post["thread"] for post in checked)}

    assert threads() == {"help/Zorvath asks"}
    forget(out, "Zorvath")
    assert [thread[:5] for thread in threads()] == ["help/"]
    assert b"Zorvath" not in record.database.file.read_bytes()


def test_pseudonyms_cover_the_threads_that_were_pushed_before(client, out, monkeypatch):
    client.post("/api/posts", json={"posts": POSTS[:1]})
    monkeypatch.setenv("SAMEHAND_KEY", "a key for these tests")
    privacy = Privacy(record := Record(out), pseudonymise=True)
    clear_record(record, privacy)
    pseudonym = privacy.stored_name("Zorvath")
    assert record.pushed.of(pseudonym)[0][3] == f"help/{pseudonym} asks"
    assert b"Zorvath" not in record.database.file.read_bytes()


def test_a_repeated_push_tells_of_the_alert_again_and_a_new_post_does_not(client, out, alert, leads):
    def alerted(post):
        return client.post("/api/posts", json={"posts": [post]}).json["accounts"][0]["alert"]

    assert alerted(POSTS[0]) is None
    Record(out).alerts.add([row := alert({"a": "Zorvath", "b": leads[0]["a"]}, 0.9)])
    assert [alerted(post) for post in POSTS[:2]] == [row, None]


@pytest.mark.parametrize(
    ("probability", "opening"), [(0.02, "No watched account is a likely"), (0.2, "new may be old")]
)
def test_a_finding_opens_with_its_answer(alert, probability, opening):
    match = alert({"a": "new", "b": "old"}, probability) | {"probability_none": 1 - probability}
    checked = Checked("new", "", 10, 120, [], [match], [], [], too_little=False, watching=True, is_watched=False)
    assert finding(checked)["outcome"].startswith(opening)
    assert "No watched account" not in finding(checked._replace(is_watched=True))["outcome"]
