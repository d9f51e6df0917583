"""The case file: what it holds, and that it names no third account."""

import html
import re

import pandas as pd
import pytest

from samehand.linkage.tables import DISGUISE_COLUMNS
from samehand.privacy.local_names import LocalNames
from samehand.record.decisions import Decision
from samehand.record.store import Record
from samehand.review.case_file import wrong_in_a_hundred
from samehand.review.third_parties import STAND_IN, ThirdParties
from samehand.runtime.folder.places import LocalPlace


def test_it_has_the_whole_case_and_no_third_name(command, out, scored, leads, tmp_path):
    pair = tuple(leads[1].values())
    others = [row["account"] for row in scored.accounts if row["account"] not in pair]
    posts = pd.DataFrame(scored.posts).rename(columns={"contacts": "mentions"})
    room = posts.account.map({pair[0]: "lobby", pair[1]: others[-1].upper()})
    posts.assign(url="https://chat.example/" + room + "/" + posts.post_id).to_parquet(out / "posts.parquet")
    said = [("kim", "same", f"both quote {others[-2]} <b>"), (others[-3], "different", "")]
    Record(out).decisions.append(
        Decision(*pair, verdict, name, note, time="2024-06-02T09:15:00+00:00") for name, verdict, note in said
    )

    assert command("case", out, *reversed(pair), "--out", tmp_path).status == 0
    page = (tmp_path / "case-{}-{}.html".format(*pair)).read_text()
    assert [name for name in others if name.lower() in html.unescape(page).lower()] == []
    assert "<script" not in page
    for words in ("disputed", "kim", "reviewer 2", "2024-06-02 09:15", f"both quote {STAND_IN} &lt;b&gt;", "1 in 500"):
        assert words in page
    for words in (
        f"expect about {100 - int(100 * scored.links[1]['probability'])} to be two",
        "2024-06-01 02:30 UTC by samehand 0.1.0",
        "they talk to",
    ):
        assert words in page
    quoted = posts.set_index("post_id").loc[re.findall(r"post <bdi>(\w+)</bdi>", page)]
    assert set(quoted.account) == set(pair)
    assert all(f"{time:%Y-%m-%d %H:%M} UTC" in page for time in quoted.time)
    own = quoted.index[quoted.account == pair[0]]
    assert re.findall(r'href="(http[^"]*)"', page) == [f"https://chat.example/lobby/{post}" for post in own]


def test_names_are_found_however_they_are_written(tmp_path):
    pd.DataFrame({"account": ["zorro"], "name": ["Diego Vega"]}).to_parquet(tmp_path / "profiles.parquet")
    third = ThirdParties(("ana_b", "Bo"), ["ana", "bo", "42"], LocalNames(LocalPlace(tmp_path)), [])
    text = "ana_b, Bo, bo, ANA, diego vega, @outsider, anon_0123456789abcdef: 42"
    assert third.hidden(text).replace(STAND_IN, "X") == "ana_b, Bo, X, X, X, @X, X: 42"
    assert third.hidden("42: hello", ["42"]) == f"{STAND_IN}: hello"
    assert ("jdoe" in third.label("1234.jdoe@laptop"), third.label("zorro/help")) == (False, f"{STAND_IN}/help")
    assert [third.are_in(f"https://chat.example/{path}") for path in ("ana_b/7", "Diego%20Vega/7")] == [False, True]


@pytest.mark.parametrize(("probability", "wrong"), [(0, 99), (0.5, 50), (0.8, 30), (0.93, 13), (0.9999, 1)])
def test_the_one_error_rate_allows_for_a_self_check_that_was_too_sure(probability, wrong):
    bands = [(0.001, 0.001), (0.5, 0.6), (0.8, 0.7), (0.96, 0.9), (0.997, 1)]
    reliability = [{"predicted": given, "observed": right} for given, right in bands]
    assert wrong_in_a_hundred({"reliability": reliability}, probability) == wrong
    assert wrong_in_a_hundred(None, 0.93) == 7


def test_changed_habits_are_told_wherever_a_pair_or_a_match_is_shown(serve, command, out, scored, leads, alert):
    said = "changed some habits (87%): what differs is “capitals”, “commas and spaces”; what is still alike is “words”."
    disguised = {column: scored.links[2][column] for column in DISGUISE_COLUMNS}
    Record(out).alerts.add([alert(leads[3], 0.9) | disguised, alert(leads[4], 0.9)])  # The second is an older one.
    client = serve(out).client
    for page in ("/pair", "/case"):
        assert [said in client.get(page, query_string=pair).text for pair in leads[1:5]] == [False, True, True, False]
    assert said in " ".join(command("explain", out, *leads[2].values()).out.split())


def test_a_pair_that_is_held_back_without_a_caution_is_not_said_to_have_written_too_little(serve, out, leads, alert):
    Record(out).alerts.add([alert(leads[3], 0.9) | {"evidence_guard": -3.18}])
    page = serve(out).client.get("/case", query_string=leads[3]).text
    assert re.search(r"this much writing cannot make it surer.*÷1,500", page)
    assert "too little" not in page.partition("<body")[2]
