import subprocess
import sys

import pytest

from samehand.linkage.tables import EVIDENCE
from samehand.record.store import Record
from samehand.report.wording import factor, percent


@pytest.fixture
def explain(command, finished, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *accounts: command("explain", finished, *accounts)


def test_an_account_lists_its_partners_likeliest_first(explain, scored):
    name = scored.links[2]["account_b"]
    own = [link for link in scored.links if name in (link["account_a"], link["account_b"])]
    partners = [link["account_a" if link["account_b"] == name else "account_b"] for link in own]
    printed = explain(name).out.partition("Likeliest partners")[2]
    places = [printed.index(partner) for partner in partners[:10]]
    assert len(places) > 2
    assert places == sorted(places)
    assert explain(f"@{name.upper()}").out == explain(name).out


def test_a_pair_shows_its_probability_and_each_kind_of_evidence(explain, scored):
    link = scored.links[1]
    lines = explain(link["account_b"], link["account_a"]).out.splitlines()
    assert any(f"One person? {percent(link['probability'])}." in line for line in lines)
    assert f"Caution: {link['caution']}" in lines
    assert not any(EVIDENCE["chain"] in line for line in lines)  # This pair has none.
    for key, words in ((key, words) for key, words in EVIDENCE.items() if key != "chain"):
        assert any(words in line and line.rstrip().endswith(factor(link[f"evidence_{key}"])) for line in lines)


def test_an_open_alert_is_told_beside_the_link(command, out, leads, alert, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    a, b = leads[-1].values()
    Record(out).alerts.add([alert(leads[-1], 0.75)])
    told = f"Open alert: {a} may be the watched account {b} (75%)."
    asked = [(a,), (b, a), tuple(leads[1].values())]
    assert [told in command("explain", out, *names).out for names in asked] == [True, True, False]


def test_posts_cannot_drive_the_terminal(explain, awkward):
    printed = explain(awkward.formula, awkward.markup).out
    assert "\x1b" not in printed
    assert awkward.markup in printed
    assert awkward.post.replace("\x1b", "\ufffd") in printed


def test_too_little_text_gets_no_number(explain, scored):
    link = scored.links[-2]
    printed = explain(link["account_a"], link["account_b"]).out
    assert "One person? not enough evidence." in printed
    assert "×" not in printed


def test_a_pair_that_was_not_listed_is_scored_on_the_spot(explain, scored):
    linked = {(link["account_a"], link["account_b"]) for link in scored.links}
    pair = next((a, b) for a in scored.samples for b in scored.samples if "demo" < a < b and (a, b) not in linked)
    printed = explain(*pair).out
    assert "What spoke for and against" in printed
    assert "How they type" in printed


def test_an_account_that_was_not_compared_says_why(explain, awkward):
    for others in ([], [awkward.formula]):
        assert "not compared: bot (repeats itself)" in explain("demo_helper_bot", *others).out


@pytest.mark.parametrize(
    ("accounts", "message"),
    [
        (["demo_helper_bto"], "Did you mean 'demo_helper_bot'"),
        (["zzz"], "has no account 'zzz'"),
        (["demo_helper_bot", "DEMO_helper_bot"], "is given twice"),
    ],
)
def test_a_wrong_name_is_the_users_fault(explain, accounts, message):
    result = explain(*accounts)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_folder_without_a_run_is_named(command, tmp_path):
    result = command("explain", tmp_path, "anyone")
    assert result.status == 2
    assert f"{tmp_path} holds no finished" in result.err


@pytest.mark.slow
def test_nothing_heavy_is_imported(finished, awkward):
    script = "import sys; from samehand.cli import main; assert main(sys.argv[1:]) == 0; print(*sys.modules)"
    arguments = [sys.executable, "-c", script, "explain", finished, awkward.formula, awkward.markup]
    modules = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert not {"pyspark", "matplotlib", "sklearn"} & set(modules)
