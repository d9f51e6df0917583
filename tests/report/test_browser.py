"""The report of `link` in real Chromium."""

import io
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from samehand.runtime.places import LocalPlace
from samehand.runtime.spreadsheet import unguard
from samehand.sources.side_tables import read_pairs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, links_html, tmp_path):
    """The open report. Whatever a test does, the page may neither raise an error nor fetch anything."""
    report = tmp_path / "report.html"
    report.write_text(links_html, encoding="utf-8")
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page, errors, requests = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
        page.goto(report.as_uri())
        yield page
    assert errors == []
    assert requests == {report.as_uri()}


def listed(page):
    names = page.locator("#list tbody .name").all_text_contents()
    return list(zip(names[::2], names[1::2], strict=True))


def names_of(links):
    return [(link["account_a"], link["account_b"]) for link in links]


def test_posts_and_names_stay_text(page, awkward):
    assert page.locator("#pair h2 .name").all_text_contents() == [awkward.markup, awkward.formula]
    assert awkward.post in page.locator("#pair .post").all_text_contents()
    assert awkward.markup in page.locator(".node title").all_text_contents()
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, .name b").count() == 0


def test_the_policy_stops_a_script_that_got_into_the_page(browser, links_html):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_content(links_html.replace("<main>", "<main><script>window.hacked = 1</script>"))
        assert page.evaluate("window.hacked") is None
        assert listed(page)


def test_right_to_left_posts_start_on_the_right(page):
    post = page.locator("#pair .post", has_text="مرحبا").first
    first, last = post.evaluate(
        """post => [post.firstChild, post.lastChild].map(node => {
            const range = document.createRange();
            range.selectNode(node);
            return range.getBoundingClientRect().right;
        })"""
    )
    box = post.bounding_box()
    assert first == pytest.approx(box["x"] + box["width"], abs=2)
    assert last < first


def test_the_slider_search_and_sorting(page, scored):
    leads = [link for link in scored.links if link["status"] == "lead"]
    for level in (90, 10):
        page.locator("#threshold").fill(str(level))
        reaching = [link for link in leads if link["probability"] >= level / 100]
        assert listed(page) == names_of([*reaching, scored.links[-3]])  # The confirmed pair stays.
        expect(page.locator("#tally")).to_contain_text(f"{len(reaching)} leads")
    page.click("[data-sort=probability]")
    assert listed(page)[-1] == names_of(leads)[0]
    page.click("[data-sort=posts]")
    smaller = [min(scored.samples[name]["posts"] for name in pair) for pair in listed(page)]
    assert smaller == sorted(smaller, reverse=True)

    name = leads[-1]["account_a"]
    page.fill("#search", name.upper())
    assert set(listed(page)) == {pair for pair in names_of(scored.links) if name in pair}
    page.fill("#search", "nobody at all")
    expect(page.locator("#empty")).to_be_visible()


def test_every_pair_opens_and_only_leads_show_a_number(page, scored):
    page.locator("#threshold").fill("0")
    standings = page.evaluate(
        """[...document.querySelectorAll("#list tbody tr")].map(row => {
            row.click();
            return document.querySelector(".label").textContent;
        })"""
    )
    assert len(standings) == len(scored.links)
    assert all(label.endswith("%") for label in standings[:-3])
    assert standings[-3:] == ["confirmed", "not enough evidence", "ruled out"]


def test_the_waterfall_runs_from_the_prior_to_the_probability(page):
    page.keyboard.press("j")
    expect(page.locator("#pair .note")).to_have_count(2)
    start, end = (point.bounding_box()["x"] for point in page.locator(".waterfall .point").all())
    widths = {
        side: sum(bar.bounding_box()["width"] for bar in page.locator(f".{side} .bar").all())
        for side in ("for", "against")
    }
    assert widths["for"] - widths["against"] == pytest.approx(end - start, abs=4)


def test_verdicts_survive_a_reload_and_export_as_known_pairs(page, scored, awkward, tmp_path):
    page.get_by_role("button", name="Same person").click()
    for key in "jsdjss":  # The second pair ends as different; the third verdict is taken back.
        page.keyboard.press(key)
    page.reload()
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "verdicts.csv")

    cells = pd.read_csv(io.BytesIO((tmp_path / "verdicts.csv").read_bytes()))
    assert list(cells) == ["account_a", "account_b", "verdict"]
    assert f"'{awkward.formula}" in set(cells.account_b)
    assert awkward.formula in set(map(unguard, cells.account_b))
    known = read_pairs(LocalPlace(tmp_path / "verdicts.csv"))
    judged = names_of([scored.links[place] for place in (0, 1, -3, -1)])
    assert {(row.account_a, row.account_b): row.same for row in known.itertuples()} == dict(
        zip(judged, [True, False, True, False], strict=True)
    )


def test_a_group_leads_to_its_pairs_and_a_runner_up_to_its_own(page, awkward):
    page.get_by_role("link", name="Groups").click()
    expect(page.locator("#pairs-view")).to_be_hidden()
    page.locator(".node circle").first.click()
    expect(page.locator("#pairs-view")).to_be_visible()
    assert all(awkward.markup in pair for pair in listed(page))
    runner_up = page.locator(".partners button").first
    name = runner_up.text_content()
    runner_up.click()
    assert page.locator("#pair h2 .name").all_text_contents() == [awkward.markup, name]


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("#pair").evaluate("pair => pair.scrollWidth <= pair.clientWidth")
