"""The review desk on a real run, with its index: checks, pushed posts, and the loop through `link`."""

import io
import re
from itertools import combinations
from types import SimpleNamespace
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from samehand import Index
from samehand.record.checks import LAPSE_DAYS
from samehand.record.store import Record
from samehand.report.wording import percent

ENDS = ["account_a", "account_b"]
NEW = "a_returner_with_a_long_name_088"


@pytest.fixture
def team(command, serve, out, later_posts):
    """A desk that watches six accounts, whose later posts stand for those of returners."""
    assert command("settings", out, "--set", "check.prior=0.1").status == 0  # All six come back, which is not rare.
    desk, later = serve(out), dict(list(later_posts.groupby("account")))
    for name in later:
        desk.client.post("/api/watch", json={"account": name})

    def push(name, posts):
        rows = posts.assign(account=name, time=posts.time.astype(str))[["account", "time", "text"]].to_dict("records")
        return desk.client.post("/api/posts", json={"posts": rows}).json["accounts"][0]

    return SimpleNamespace(desk=desk, later=later, push=push, record=Record(out))


def lines(posts):
    return [line for text in posts.text for line in text.splitlines() if line.strip()]


def check(page, text, name=""):
    """Returns the sentence of the answer."""
    page.get_by_role("link", name="Check new posts").click()
    page.fill("textarea", text)
    page.fill("[name=account]", name)
    page.get_by_role("button", name="Check", exact=True).click()
    return page.locator(".finding h2").inner_text()


def test_from_a_check_and_an_alert_through_link(samehand, team, visit, receiver, community, out, tmp_path):
    """On a phone. No run has read the returners when the verdicts are given."""
    desk, (checked, pushed, unseen) = team.desk, list(team.later)[:3]
    assert samehand("settings", out, "--set", f"webhook.url={receiver.url}").status == 0
    page = visit(f"{desk.address}?token={team.record.reviewers.add('kim')}", 390)
    assert check(page, "\n".join(lines(team.later[checked])), f"@{NEW} ").startswith(f"{NEW} is probably {checked}")
    page.locator(".candidates a").first.click()
    expect(page.locator("#pair .posts h4")).to_have_text([f"Posts by {checked}", f"Posts by {NEW}"])
    whole = "all => all.every(name => name.getClientRects().length === 1)"
    assert page.locator(".candidates .name, #pair h2 .name").evaluate_all(whole)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Same person").click()
    page.fill("#note", "the same typos")
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("the same typos")
    with page.expect_download() as download:
        page.click("#case")
    case = download.value.path().read_text()
    assert [words for words in ("same person", "the same typos", f"{NEW}</bdi></h4>") if words not in case] == []
    assert [name for name in set(community[0].account) - {checked} if name.startswith("demo") and name in case] == []
    colleague = visit(f"{desk.address}?token={team.record.reviewers.add('lee')}")
    colleague.goto(page.url)
    expect(colleague.locator("#standing")).to_have_text("Same person")
    colleague.get_by_role("link", name="Watch list").click()
    colleague.wait_for_url("**/watch*")
    colleague.go_back()
    expect(colleague.locator("#live")).to_contain_text("This check is kept")

    assert team.push("pushed", team.later[pushed])["alert"]["candidate"] == pushed
    assert (receiver.next()["account"], team.record.checks.recent()[0]["kept"]) == ("pushed", True)
    page.get_by_role("link", name="Inbox").click()
    page.locator("#list tbody tr", has_text="alert").click()
    expect(page.locator("#pair:not([aria-busy]) .posts h4")).to_have_text([f"Posts by {pushed}", "Posts by pushed"])
    page.keyboard.press("s")
    expect(page.locator("#standing-words")).to_contain_text("next run")
    first, second = (row["accounts"] for row in desk.client.get("/api/queue").json["pairs"][:2])
    desk.client.post("/api/decide-all", json={"pairs": [first, second], "verdict": "different"})
    colleague.request.post(f"{desk.address}api/decide", data={"a": second[0], "b": second[1], "verdict": "same"})

    names = {checked: NEW.title(), pushed: "pushed", unseen: "unseen"}
    returned = [team.later[earlier].assign(account=name) for earlier, name in names.items()]
    pd.concat([community[0], *returned]).to_parquet(tmp_path / "posts.parquet")
    desk.stop()  # So that `link` is the one to send.
    assert samehand("link", tmp_path / "posts.parquet", "--out", out, "--update").status == 0
    statuses = pd.read_parquet(out / "links.parquet").set_index(ENDS).status
    pairs = [(NEW.title(), checked), (pushed, "pushed"), tuple(first), tuple(second)]
    assert statuses[pairs].tolist() == ["confirmed", "confirmed", "ruled out", "disputed"]
    assert [body["account"] for body in receiver.taken] == ["pushed", "unseen"]
    assert [alert.account for alert in team.record.alerts.open()] == ["unseen"]
    assert receiver.url not in (out / "run.json").read_text()


def test_posts_get_one_answer_however_they_are_pasted_and_named(team, visit, out, community):
    (earlier, posts), (watched, others) = list(team.later.items())[:2]
    page, said = visit(f"{team.desk.address}?token={team.desk.token}"), lines(posts)
    rows = pd.DataFrame({"account": NEW, "text": said})
    best = Index.open(out).check(rows, watch=True).iloc[0]
    answer = f"is probably {earlier} ({percent(best.probability)})."

    assert check(page, "\n".join(said)).startswith(f"The unnamed account {answer}")
    expect(page.locator("#pair .posts h4")).to_have_count(2)
    expect(page.locator("[data-verdict]")).to_have_count(0)
    page.get_by_label("User name").fill(NEW)
    page.keyboard.press("Enter")
    expect(page.locator(".finding h2")).to_contain_text(f"{NEW} {answer}")
    assert check(page, rows.to_csv(index=False)).startswith(f"{NEW} {answer}")
    chat = [f"{NEW} — Today at 5:31 PM\n{line}" for line in said] + ["Bo Ek — Today at 5:40 PM\nthanks, all"]
    assert check(page, "\n".join(chat)).startswith(f"{NEW} {answer}")
    expect(page.locator(".answer")).to_contain_text("Bo Ek 1 post")
    check(page, "\n".join(chat), "somebody_else")
    expect(page.locator(".answer > .note")).to_contain_text("No writer of these posts has the name")
    assert not re.search(r"[÷×]|--[a-z]", page.inner_text(".finding"))
    page.get_by_role("link", name="Check new posts").click()
    page.fill("textarea", "\n".join(chat))
    expect(page.locator("#preview summary")).to_have_text([f"{NEW} said {len(said)} posts", "Bo Ek said 1 post"])

    assert "is itself on the watch list, and was left out" in check(page, "\n".join(lines(others)), watched)
    returner, banned = community[1].iloc[1][ENDS]  # The run has read both.
    for name in (banned, "passer-by"):
        team.desk.client.post("/api/watch", json={"account": name})
    read = "\n".join(lines(community[0][community[0].account == returner].head(30)))
    answers = []
    for name in (returner, f"@{returner.title()}", ""):
        check(page, read, name)
        answers.append(page.inner_text(".finding"))
    assert len(set(answers)) == 1
    expect(page.locator(".answer > .note").first).to_contain_text(f"These are {returner}’s posts")
    assert check(page, read, "copycat").startswith(f"These are {returner}’s posts")
    expect(page.locator(".answer > .note")).to_have_text(
        ["Watched, but with too few posts to compare before the next run: passer-by."]
    )
    page.goto(f"{team.desk.address}person?{urlencode({'account': returner})}")
    page.get_by_role("button", name="Check against the watch list").click()
    expect(page.locator(".finding")).to_contain_text(f"{returner}: {(community[0].account == returner).sum()} posts")
    expect(page.locator(".finding .candidates")).to_contain_text(banned)
    page.get_by_role("link", name="Watch list").click()
    expect(page.locator("#live li", has_text="too few posts").locator(".name")).to_have_text("passer-by")


def test_a_check_tells_of_changed_habits(team, command, out, tmp_path):
    earlier, posts = next(iter(team.later.items()))
    shouted = posts.assign(account=NEW, text=posts.text.str.upper().str.replace(r"[.,!?']", "", regex=True))
    shouted.to_parquet(file := tmp_path / "new.parquet")
    (tmp_path / "watch.txt").write_text(earlier)
    asked, form = ["check", out, file, "--watch", tmp_path / "watch.txt", "--prior", 0.5], {"watch": "true"}
    assert command(*asked, "--out", tmp_path / "answer").status == 0
    team.desk.client.post("/check", data=form | {"file": (file.open("rb"), file.name)})
    parts = team.desk.client.get("/api/parts", query_string={"a": NEW, "b": earlier, "check": 1}).json["html"]
    for shown in (command(*asked).out, (tmp_path / "answer/report.html").read_text(), parts["evidence"]):
        assert re.search("changed some habits .* what differs is .*(capitals|apostrophes)", " ".join(shown.split()))


def test_a_pushed_account_is_checked_once_it_has_written_enough(team):
    earlier, posts = next(iter(team.later.items()))
    steps = [team.push("back", posts[start:end]) for start, end in ((0, 2), (0, 2), (2, 11), (11, 12))]
    assert [(step["state"], step["posts"]) for step in steps] == [
        ("waiting", 2),
        ("waiting", 2),
        ("checked", 11),
        ("waiting", 12),
    ]
    assert [(alert.account, alert.candidate) for alert in team.record.alerts.open()] == [("back", earlier)]
    for known in (earlier, "finn1"):  # One is watched, and the other began long ago.
        assert (team.push(known, posts)["state"], team.record.pushed.of(known)) == ("not new", [])


def test_checks_lapse_unless_kept_and_forget_covers_them(team, out, forget):
    client, record, (earlier, posts) = team.desk.client, team.record, next(iter(team.later.items()))

    def checked(name):
        form = {"text": "\n".join([*lines(posts), f"ask Zorvath or {earlier}"]), "account": name, "watch": "true"}
        return client.post("/check", data=form, content_type="multipart/form-data").location

    old, kept = checked("oldtimer"), checked("keeper")
    client.post("/api/keep", json={"check": 2, "kept": True})
    record.database.change(f"UPDATE checks SET time = datetime('now', '-{LAPSE_DAYS} days', '-1 hour')")
    gone, nameless = checked("Zorvath"), checked("")
    team.push("Zorvath", posts[:2])
    team.push("other", posts[:1].assign(text="hello Zorvath"))
    assert [client.get(f"/{path}").status_code for path in (old, kept, gone, nameless)] == [404, 200, 200, 200]
    for name in ("Zorvath", earlier):
        forget(out, name)
    assert [client.get(f"/{path}").status_code for path in (old, kept, gone, nameless)] == [404, 200, 404, 404]
    stored = (out / "record.sqlite").read_bytes()
    assert [name for name in ("Zorvath", earlier, "oldtimer", "keeper") if name.encode() in stored] == ["keeper"]


def test_the_api_answers_as_the_index_does(serve, finished, later_posts):
    client, index = serve(finished).client, Index.open(finished)
    new = later_posts.assign(account="back " + later_posts.account, time=later_posts.time.astype(str))
    new = new[["account", "time", "text"]]
    expected = index.check(new, prior=0.3)
    rows = [*new.to_dict("records"), {"text": "by nobody"}]
    file = io.BytesIO(pd.DataFrame(rows).to_csv(index=False).encode()), "new.csv"
    for sent in ({"json": {"posts": rows, "prior": 0.3}}, {"data": {"file": file, "prior": "0.3"}}):
        answer = client.post("/api/check", **sent).json
        pd.testing.assert_frame_equal(pd.DataFrame(answer["matches"])[list(expected)], expected, check_dtype=False)
        assert [row["reason"] for row in answer["rejected"]] == ["no_account"]
    refused = client.post("/check", data={"text": "account,text"}, content_type="multipart/form-data")
    assert (refused.status_code, "The pasted text" in refused.text) == (400, True)

    listed = set(pd.read_parquet(finished / "links.parquet").set_index(ENDS).index)
    accounts = pd.read_parquet(finished / "accounts.parquet").sort_values("account")
    a, b = next(pair for pair in combinations(accounts.query("status == 'compared'").account, 2) if pair not in listed)
    answer = client.get("/api/compare", query_string={"a": b, "b": a}).json
    assert answer["probability"] == pytest.approx(index.compare(a, b).probability)
    assert client.get("/api/accounts?q=relay").json["pairs"]
