"""The review desk in real Chromium. tests/linkage/test_desk.py has the loop through `link`."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from samehand.record.store import Record
from samehand.settings import Settings
from samehand.steps.run import Run

pytestmark = pytest.mark.slow


def expect_open(page, pair):
    expect(page.locator("#pair h2 .name")).to_have_text(list(pair.values()))
    expect(page.locator("#pair h2")).to_be_in_viewport()


def test_two_reviewers_at_once_lose_nothing(serve, visit, out, leads, awkward):
    address = serve(out).address
    pages = {
        name: visit(f"{address}?token={Record(out).reviewers.add(name)}", width)
        for name, width in (("kim", 1280), ("lee", 390))
    }
    for page in pages.values():
        expect(page.locator("#list tr[aria-current]")).to_be_visible()
    for keys in zip("sjsjsjd", "djsjdjd", strict=True):  # Neither waits for an answer.
        for page, key in zip(pages.values(), keys, strict=True):
            page.keyboard.press(key)
    pages["kim"].keyboard.press("n")
    pages["kim"].keyboard.insert_text(awkward.post)
    pages["kim"].keyboard.press("Enter")
    for page in pages.values():
        expect(page.locator("#list .judged:not(:empty)")).to_have_text(["disputed", "same", "disputed", "different"])
        expect(page.locator("#history .post")).to_have_text(awkward.post)
        assert page.evaluate("window.hacked") is None
    logged = Record(out).decisions.all()
    for name, keys in (("kim", "sssd"), ("lee", "dsdd")):
        own = [(row.pair, row.verdict[0]) for row in logged if row.reviewer == name and not row.note]
        assert own == [(tuple(pair.values()), key) for pair, key in zip(leads, keys, strict=False)]


def test_by_keyboard_on_a_phone_from_a_pair_s_address_to_forgetting(serve, visit, out, leads):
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
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    tab_to("[data-verdict=different]")
    expect(page.locator("#standing")).to_have_text("Different people")
    with page.expect_download() as download:
        tab_to("#case")
    assert "decisions: different people" in download.value.path().read_text()
    keyboard.press("u")
    expect(page.locator("#standing")).to_have_text("No verdict")

    keyboard.press("/")
    keyboard.insert_text(f"@{pair['b']}")
    expect(page.locator("#found .name")).to_have_text([pair["b"]])
    tab_to("#found button")
    expect(page.locator("#found button")).to_have_text("Stop watching")
    expect(page.locator("#found button")).to_be_focused()
    tab_to("#list tbody button")
    expect(page.locator("#pair h2")).to_contain_text(pair["b"])
    page.reload()
    expect(page.locator("#pair h2")).to_contain_text(pair["b"])
    page.goto(f"{desk.address}watch")
    tab_to("#watched button")
    expect(page.locator("#watched")).to_have_text("Nobody is watched yet.")

    page.goto(f"{desk.address}pair?{urlencode(pair)}")
    expect_open(page, pair)
    with Run("forget", out, Settings()).opened() as run:
        run.privacy.forget(pair["a"])
        run.clear(None)
    expect(page.locator(".refusal")).to_contain_text("Results are withdrawn")
    assert pair["a"] not in page.content()
