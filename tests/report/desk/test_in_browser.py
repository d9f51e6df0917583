"""The review desk in real Chromium. tests/linkage/test_desk.py has the checks, and the loop through `link`."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from samehand.record.reviewers import READER
from samehand.record.store import Record
from samehand.review.desk import chores, following

pytestmark = pytest.mark.slow
FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture
def record(out):
    return Record(out)


@pytest.fixture
def desk(serve, out):
    return serve(out)


@pytest.fixture
def enter(desk, visit, record):
    """Opens a page as a new reviewer."""

    def entered(name, path="", width=1280, **role):
        return visit(
            f"{desk.address}{path}{'&' if '?' in path else '?'}token={record.reviewers.add(name, **role)}", width
        )

    return entered


def expect_open(page, pair):
    expect(page.locator("#pair:not([aria-busy]) h2 .name")).to_have_text(list(pair.values()))
    expect(page.locator("#pair h2")).to_be_in_viewport()
    page.wait_for_function("() => panel.pair")


def row(page, pair):
    return page.locator("#list tbody tr").filter(has_text=pair["a"]).filter(has_text=pair["b"])


def decide(desk, pair, verdict, **more):
    assert desk.client.post("/api/decide", json=pair | {"verdict": verdict, **more}).status_code == 200


def logged(record):
    return [(*row.pair, row.reviewer, row.verdict, row.note) for row in record.decisions.all()]


def slow_double_click(page, button):
    box = button.bounding_box()
    page.mouse.click(*(point := (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)))
    expect(button).to_be_hidden()
    page.mouse.click(*point)


def test_the_inbox_has_what_waits_in_order_and_its_counts_follow(desk, enter, record, leads, alert):
    record.alerts.add([alert(leads[-1], 0.7), alert(leads[-2], 0.9)])
    decide(desk, leads[3], "same")
    page = enter("kim", f"pair?{urlencode(leads[3])}")
    expect_open(page, leads[3])
    page.keyboard.press("d")
    expect(page.locator("#tally")).to_contain_text("2 alerts, 1 dispute, ")
    first = [name for pair in (leads[-2], leads[-1], leads[3], leads[0]) for name in pair.values()]
    assert page.locator("#list tbody .name").all_text_contents()[:8] == first
    waiting = page.locator("#list tbody tr").count() - 3
    expect(page.locator("#tally")).to_contain_text(f" {waiting} leads.")

    page.select_option("#filter", "alerts")
    expect(page.locator("#tally")).to_have_text("2 alerts.")
    expect_open(page, leads[-2])
    assert dict(parse_qsl(urlsplit(page.url).query)) == leads[-2]
    page.get_by_role("button", name="Same person").click()
    expect(page.locator("#tally")).to_have_text("1 alert.")
    page.keyboard.press("j")
    expect_open(page, leads[-1])
    slow_double_click(page, page.get_by_role("button", name="Dismiss the alert"))
    expect(page.locator("#empty")).to_be_visible()
    page.reload()
    expect(page.locator("#tally")).to_contain_text(f"1 dispute, {waiting} leads.")
    assert record.alerts.open() == []
    decide(desk, leads[-2], "open")
    expect(row(page, leads[-2])).to_contain_text("alert")
    row(page, leads[-2]).click()
    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.locator(".step.for b").first).to_have_text("×320 billion")
    assert page.locator("html, .step b").evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")


def test_a_verdict_that_the_run_took_in_can_be_overturned_or_withdrawn(desk, enter, scored):
    pair = {"a": scored.links[-3]["account_a"], "b": scored.links[-3]["account_b"]}
    decide(desk, pair, "same")
    page = enter("kim", f"pair?{urlencode(pair)}")
    expect(page.locator("#pair .label")).to_have_text("confirmed")
    page.locator("#threshold").fill("0")
    expect(page.locator("#list tbody tr").first).to_be_visible()
    expect(row(page, pair)).to_have_count(0)
    decide(desk, pair, "withdrawn")
    row(page, pair).click()
    expect(page.locator("#pair .label")).to_have_text("<1%")
    expect_open(page, pair)
    page.keyboard.press("d")
    expect(page.locator("#pair .label")).to_have_text("ruled out")
    with page.expect_download() as download:
        page.click("#case")
    case = download.value.path().read_text()
    assert (">ruled out</div>" in case, "confirmed" in case.partition("<body")[2]) == (True, False)


def test_a_key_judges_nothing_while_a_pair_loads_or_is_off_the_screen(enter, record, leads):
    page = enter("kim", width=390)
    expect(page.locator("#list tr[aria-current]")).to_be_visible()
    page.wait_for_function("() => panel.pair")
    page.keyboard.press("s")
    # A route that is set on an open page can miss the very next request.
    page.evaluate("() => { window.answering = source.pair; source.pair = () => new Promise(() => {}); }")
    for key in "jsdu":
        page.keyboard.press(key)
    expect(page.locator("#pair")).to_have_attribute("aria-busy", "true")
    page.evaluate("() => { source.pair = window.answering; }")
    page.keyboard.press("j")
    expect_open(page, leads[2])
    page.keyboard.press("d")
    expect(page.locator("#standing")).to_have_text("Different people")
    assert logged(record) == [(*leads[2].values(), "kim", "different", "")]


def test_a_note_is_saved_whenever_it_is_written(enter, record, leads, awkward):
    page = enter("kim")
    expect_open(page, leads[0])
    page.keyboard.type("nasked\n sue, just dunno")  # Enter before any verdict, and then the letters of verdicts.
    expect(page.locator("#note-words")).to_contain_text("will be saved with your verdict")
    page.reload()
    expect(page.locator("#note")).to_have_value("asked sue, just dunno")
    assert logged(record) == []
    page.get_by_role("button", name="Same person").click()
    expect(page.locator("#history .post")).to_have_text("asked sue, just dunno")

    page.keyboard.press("j")
    expect_open(page, leads[1])
    page.keyboard.type("dnit was")
    expect(page.locator("#history .post")).to_have_text("it was")  # By a pause alone.
    page.keyboard.insert_text(f" {awkward.post}")
    page.get_by_role("link", name="Watch list").click()
    page.wait_for_function("() => page.tab === 'watch' && !outbox.waiting.length")
    page.go_back()
    expect(page.locator("#history .post")).to_have_text([f"it was {awkward.post}"])
    assert logged(record)[-1] == (*leads[1].values(), "kim", "different", f"it was {awkward.post}")
    assert page.evaluate("window.hacked") is None


def test_a_verdict_outlasts_a_stopped_desk(serve, desk, enter, out, record, leads):
    page = enter("kim")
    expect_open(page, leads[0])
    desk.stop()
    expect(page.locator("#trouble")).to_have_text("The desk cannot be reached.")
    page.fill("#note", "admitted it")
    page.get_by_role("button", name="Same person").click()
    page.get_by_role("button", name="Try again").click()
    with page.expect_event("requestfailed", lambda request: request.url.endswith("api/run")):
        pass
    expect(page.locator("#unsent")).to_contain_text("Not saved: “same person”")
    expect(page.locator("#standing")).to_have_text("No verdict")
    serve(out, port=urlsplit(desk.address).port)
    expect(page.locator("#standing")).to_have_text("Same person")
    expect(page.locator("#unsent")).to_be_hidden()
    assert logged(record) == [(*leads[0].values(), "kim", "same", "admitted it")]


def test_a_search_shows_the_confirmed_partner_and_its_address_is_the_open_pair(desk, enter, scored, leads):
    name, bot = leads[1]["a"], next(own["account"] for own in scored.accounts if own["status"] == "bot")
    pair = dict(zip("ab", sorted([name, bot]), strict=True))  # The run does not list it.
    decide(desk, pair, "same")
    page = enter("kim")
    expect_open(page, leads[0])
    page.fill("#search", f"@{name} ")
    expect(page.locator("#found")).to_contain_text(f"the same person as {bot}")
    expect_open(page, pair)
    expect_open(enter("lee", page.url.rpartition("/")[2]), pair)


def test_withdrawing_all_and_unwatching_happen_once_and_can_be_undone(desk, enter, record, scored, leads):
    decide(desk, leads[1], "same", note="admitted it")
    page = enter("kim", f"pair?{urlencode(leads[1])}")
    expect_open(page, leads[1])
    page.keyboard.press("s")
    slow_double_click(page, page.get_by_role("button", name="Withdraw mine"))  # "Withdraw all" takes its place.
    expect(page.locator("#standing")).to_have_text("Same person")
    page.mouse.move(0, 0)
    page.get_by_role("button", name="Withdraw all").press("Enter")
    expect(page.locator("#standing")).to_have_text("No verdict")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#standing")).to_have_text("Same person")
    assert [row[3] for row in logged(record)] == ["same", "same", "withdrawn", "open", "same"]
    assert logged(record)[-1][2:] == (desk.owner.name, "same", "admitted it (put back by kim)")

    page.get_by_role("link", name="Watch list").click()
    names = sorted(scored.samples)[2:5]
    for name in names:  # As from another browser.
        desk.client.post("/api/watch", json={"account": name})
    expect(page.locator("#live .name")).to_have_text(names)
    slow_double_click(page, page.get_by_label(f"Stop watching {names[0]}"))
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Stop watching")).to_have_count(3)
    assert [(own.account, own.change) for own in record.watch.log()[3:]] == [(names[0], "removed"), (names[0], "added")]


def test_a_person_is_decided_at_once_loses_an_account_and_is_watched(desk, enter, record, scored, leads, alert):
    (a, b), c = leads[1].values(), leads[-1]["a"]
    record.alerts.add([alert({"a": c, "b": b}, 0.95)])
    groups, page = enter("lee", "groups"), enter("kim", f"person?account={a}", 390)
    expect(page.locator(".rows .name")).to_have_count(page.locator(".rows svg").count())
    for box in page.get_by_role("checkbox").all():
        box.set_checked(box.get_attribute("value") in (a, b, c))
    page.fill("#group-note", "one typo")
    page.get_by_role("button", name="The ticked are one person").click()
    expect(page.locator("#live")).to_contain_text("confirmed 2 other accounts")
    assert {row[:2] for row in logged(record) if row[3:] == ("same", "one typo")} == {
        tuple(sorted(pair)) for pair in ((a, b), (a, c), (b, c))
    }
    expect(groups.locator(".group", has_text=c)).to_contain_text("confirmed")

    slow_double_click(page, page.get_by_label(f"Take {c} out"))
    expect(page.locator("#live")).to_contain_text("confirmed 1 other account")
    expect(groups.locator(".group", has_text=c).filter(has_text=a)).to_have_count(0)
    page.get_by_role("button", name="Watch the ticked").click()
    expect(page.locator(".rows .tag")).to_have_count(2)
    assert (record.watch.accounts(), len(logged(record))) == ([a, b], 5)
    assert page.evaluate(FITS)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#live")).to_contain_text("confirmed 2 other accounts")


def test_a_lone_account_is_offered_no_verdict_on_a_group(enter, scored):
    lone = next(account["account"] for account in scored.accounts if account["status"] == "bot")
    page = enter("kim", f"person?{urlencode({'account': lone})}", 390)
    expect(page.get_by_role("button", name="Watch the ticked")).to_be_visible()
    expect(page.get_by_text("The ticked are one person")).to_be_hidden()


def test_a_reader_sees_all_and_is_offered_no_change(desk, enter, record, leads):
    desk.client.post("/api/watch", json={"account": leads[1]["a"]})
    page = enter("auditor", role=READER)
    expect_open(page, leads[0])
    page.keyboard.type("sj")
    expect_open(page, leads[1])
    for path in ("pairs", "watch", "check", f"person?account={leads[1]['a']}"):
        page.goto(desk.address + path)
        expect(page.locator("[data-verdict], [data-action], #note, textarea")).to_have_count(0)
    assert logged(record) == []


def test_slips_get_a_sentence_and_no_page_speaks_of_flags_or_paths(desk, enter, out, leads):
    page, (a, b) = enter("kim", "watch"), leads[1].values()
    page.get_by_role("button", name="Watch").click()
    expect(page.locator("#problem")).to_have_text("Type the name of the account to watch.")
    page.fill("[name=account]", "nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_have_text("This run has no account 'nobody'.")
    page.fill("[name=account]", f"{a} ")
    page.keyboard.press("Enter")
    expect(page.locator("#live .name")).to_have_text(a)
    page.goto(f"{desk.address}check")
    page.get_by_role("button", name="Check").click()
    expect(page.locator("#check-form .note")).to_contain_text("Paste some of the new account’s posts first")
    for path, words in {
        f"pair?a={a}+&b=+{b}": "Rare habits they share",
        f"pair?a=nobody&b={b}": "This run has no account 'nobody'.",
        "pair?a=+&b=": "Give the names of two accounts.",
        "person": "Give an account’s name.",
        "check?id=7": "There is no such check.",
        "check?id=x": "This is not the address of a check.",
        "trust": "how much doubt",
    }.items():
        page.goto(desk.address + path)
        expect(page.locator("main")).to_contain_text(words)
        assert not re.search(rf"--[a-z]|Cllr|\^|`|{out}", page.inner_text("body"))


def test_the_desk_says_that_it_cannot_follow_and_recovers(desk, enter, monkeypatch, caplog):
    page = enter("kim", "watch")
    monkeypatch.setattr(chores, "PAUSE_SECONDS", 0.1)
    with monkeypatch.context() as broken:
        broken.setattr(following.Follower, "prepare", lambda *_: 1 / 0)
        expect(page.locator("#trouble")).to_contain_text("could not open the latest run")
    expect(page.locator("#trouble")).to_be_hidden()
    assert caplog.text.count("ZeroDivisionError") == 1


def test_by_keyboard_on_a_phone_from_a_pair_s_address_to_forgetting(serve, visit, out, leads, forget):
    desk, pair = serve(out, queue_length=5), leads[-1]
    page = visit(f"{desk.address}pair?{urlencode(pair)}", 390)
    keyboard = page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {selector}")

    expect(page.get_by_label("Your token")).to_be_focused()
    keyboard.insert_text(desk.token)
    keyboard.press("Enter")
    expect_open(page, pair)
    assert page.evaluate(FITS)
    tab_to("[data-verdict=different]")
    expect(page.locator("#standing")).to_have_text("Different people")
    keyboard.press("u")
    expect(page.locator("#standing")).to_have_text("No verdict")

    keyboard.press("/")
    keyboard.insert_text(f"@{pair['b']}")
    expect(page.locator("#found .name")).to_have_text([pair["b"]])
    tab_to("#found button")
    expect(page.locator("#found .tag")).to_have_text("watched")
    tab_to("#list tbody button")
    expect(page.locator("#pair h2")).to_contain_text(pair["b"])
    page.reload()
    expect(page.locator("#pair h2")).to_contain_text(pair["b"])

    page.goto(f"{desk.address}pair?{urlencode(pair)}")
    expect_open(page, pair)
    forget(out, pair["a"])
    expect(page.locator("#no-pair")).to_contain_text("has no")
    expect(page.locator("#list tbody tr").first).to_be_attached()
    assert pair["a"] not in page.locator("#list").text_content()
