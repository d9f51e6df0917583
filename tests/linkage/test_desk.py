"""The review desk on a real run, with its index."""

import io
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

from samehand import Index
from samehand.record.store import Record

ENDS = ["account_a", "account_b"]


def test_from_a_decision_through_link_to_the_changed_status(samehand, serve, visit, export, out, later_posts):
    """All by keyboard, at the width of a phone, and with the page left open."""
    desk = serve(out)
    page = visit(f"{desk.address}?token={Record(out).reviewers.add('kim')}", 390)
    first, second, third = (tuple(row["accounts"]) for row in desk.client.get("/api/queue").json["pairs"][:3])
    expect(page.locator("#list tr[aria-current]")).to_be_visible()
    for key in "sjsjd":
        page.keyboard.press(key)
    expect(page.locator("#standing")).to_have_text("Different people")
    expect(page.locator("#standing-words")).to_contain_text("next run")
    desk.client.post("/api/decide", json={"a": second[0], "b": second[1], "verdict": "different"})

    assert samehand("link", export, "--out", out).status == 0
    statuses = pd.read_parquet(out / "links.parquet").set_index(ENDS).status
    assert statuses[[first, second, third]].tolist() == ["confirmed", "disputed", "ruled out"]
    expect(page.locator("#pair .label")).to_have_text("ruled out")
    expect(page.locator("#standing-words")).to_be_empty()

    earlier, posts = next(iter(later_posts.groupby("account")))
    page.goto(f"{desk.address}check")
    page.focus("textarea")
    page.keyboard.insert_text("\n".join(text.replace("\n", " ") for text in posts.text))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".answer td a").first).to_have_text(earlier)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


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
    refused = client.post("/check", data={"text": "no table"}, content_type="multipart/form-data")
    assert (refused.status_code, "The pasted text" in refused.text) == (400, True)

    listed = set(pd.read_parquet(finished / "links.parquet").set_index(ENDS).index)
    accounts = pd.read_parquet(finished / "accounts.parquet").sort_values("account")
    a, b = next(pair for pair in combinations(accounts.query("status == 'compared'").account, 2) if pair not in listed)
    answer = client.get("/api/compare", query_string={"a": b, "b": a}).json
    assert answer["probability"] == pytest.approx(index.compare(a, b).probability)
    assert client.get("/api/accounts?q=relay").json["pairs"]
