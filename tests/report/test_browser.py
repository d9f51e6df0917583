"""The report of `link` in real Chromium."""

import re
from itertools import pairwise

import pandas as pd
import pytest
from playwright.sync_api import expect

from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.spreadsheet import unguard
from samehand.sources.settings import IngestSettings
from samehand.sources.side.side_tables import read_judgements

pytestmark = pytest.mark.slow


@pytest.fixture
def report(links_html, tmp_path):
    (tmp_path / "report.html").write_text(links_html, encoding="utf-8")
    return tmp_path / "report.html"


@pytest.fixture
def page(visit, report):
    return visit(report.as_uri())


def opened(page):
    return tuple(page.locator("#pair h2 .name").all_text_contents())


def exported(page, tmp_path):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "verdicts.csv")
    return {row.pair: row.same for row in read_judgements(LocalPlace(tmp_path / "verdicts.csv"), IngestSettings())}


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
        """async () => {
            const labels = [];
            for (const row of document.querySelectorAll("#list tbody tr")) {
                row.click();
                await panel.opening;
                labels.push(document.querySelector(".label").textContent);
            }
            return labels;
        }"""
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
    page.get_by_role("button", name="Same person").dblclick()
    for key in "jsdjsu":  # The second pair ends as different; the third verdict is taken back.
        page.keyboard.press(key)
    page.reload()
    judged = names_of([scored.links[place] for place in (0, 1, -3, -1)])
    assert exported(page, tmp_path) == dict(zip(judged, [True, False, True, False], strict=True))

    cells = pd.read_csv(tmp_path / "verdicts.csv")
    assert list(cells) == ["account_a", "account_b", "verdict"]
    assert f"'{awkward.formula}" in set(cells.account_b)
    assert awkward.formula in set(map(unguard, cells.account_b))


def test_two_tabs_and_a_new_run_lose_no_mark_and_the_last_verdict_can_be_withdrawn(page, report, scored, tmp_path):
    other = page.context.new_page()
    other.goto(report.as_uri())
    page.keyboard.press("s")
    for key in "jd":
        other.keyboard.press(key)
    report.write_text(report.read_text().replace('"runs":["fixture"]', '"runs":["fixture","later"]'))
    released = [[*names_of(scored.links)[2], "same"]]  # As an earlier samehand's report stored a mark.
    page.evaluate("marks => localStorage.setItem('samehand-verdicts-fixture', JSON.stringify(marks))", released)
    page.reload()
    page.select_option("#filter", "judged")
    judged = names_of([scored.links[place] for place in (0, 1, 2, -3, -1)])
    assert listed(page) == judged
    page.locator("#list tbody tr").first.click()
    for key in "ujujujuju":
        page.keyboard.press(key)
    assert exported(page, tmp_path) == dict.fromkeys(judged[3:])


def test_a_key_marks_the_row_that_has_the_focus(page):
    page.focus("[data-sort=probability] button")
    for key in ("Tab", "ArrowDown", "ArrowDown", "s"):
        page.keyboard.press(key)
    expect(page.locator("#list tr:focus-within .judged")).to_have_text("same")
    assert opened(page) == listed(page)[2]


def test_a_search_without_pairs_gives_the_reason(page, scored):
    bot = next(account["account"] for account in scored.accounts if account["status"] == "bot")
    page.fill("#search", f"@{bot}")
    expect(page.locator("#found")).to_contain_text("not compared: bot (repeats itself)")
    page.fill("#search", "zzz")
    expect(page.locator("#tally")).to_contain_text("No account in this run has such a name")
    page.fill("#search", f'"{bot[:-1]}"')  # As a group's node searches.
    expect(page.locator("#found li")).to_have_count(0)


def test_a_group_leads_to_its_pairs_and_a_runner_up_keeps_the_place(page, awkward):
    page.get_by_role("link", name="Groups").click()
    expect(page.locator("#pairs-view")).to_be_hidden()
    page.locator(".node circle").first.click()
    expect(page.locator("#pairs-view")).to_be_visible()
    rows, place = listed(page), opened(page)
    assert all(awkward.markup in pair for pair in rows)
    runner_up = page.locator(".partners a").last
    name = runner_up.text_content()
    runner_up.click()
    assert set(opened(page)) == {awkward.formula, name}
    page.keyboard.press("Escape")
    assert (listed(page), opened(page)) == (rows, place)


def test_a_printed_pair_has_its_verdict_and_dates(page):
    page.keyboard.press("d")
    page.emulate_media(media="print")
    printed = page.inner_text("#pair")
    assert "Different people" in printed
    assert "Same person" not in printed
    assert re.search(r"Scored on 2024-06-01 .* Printed on 20\d\d-", printed)


def test_on_a_dark_phone_a_tap_opens_the_pair_and_nothing_is_cut_or_overprinted(visit, report):
    page = visit(report.as_uri(), 390, color_scheme="dark", has_touch=True)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 22, 29)"
    fits = "all => all.every(one => one.scrollWidth <= one.clientWidth)"
    assert page.locator("html, #list .name").evaluate_all(fits)
    page.locator("#list tbody tr").nth(1).tap()
    expect(page.locator("#pair h2")).to_be_in_viewport()
    assert opened(page) == listed(page)[1]
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("html, #pair").evaluate_all(fits)
        boxes = sorted((label.bounding_box() for label in page.locator(".axis small").all()), key=lambda box: box["x"])
        assert len(boxes) > 1
        assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
