import json
import shutil

import pandas as pd
import pytest

from samehand import Index, InputError
from samehand.cli import main
from samehand.linkage.tables import ENDS, IDENTITY_COLUMNS, LITTLE_TEXT
from samehand.settings import load_settings
from samehand.steps.linking.signals import given_signals, under_latest_names
from samehand.steps.run import Run

KEY = "a key for these tests"
ADDRESS, MAIL = "198.51.100.77", "secret.person@example.org"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SAMEHAND_KEY", KEY)


@pytest.fixture(scope="module")
def strangers(finished):
    """Two compared accounts that were no candidates for each other."""
    pairs = pd.read_parquet(finished / "pairs.parquet", columns=["training_copy", *ENDS]).query("training_copy == 0")
    names, measured = sorted({*pairs.account_a}), {*zip(pairs.account_a, pairs.account_b, strict=True)}
    return next((a, b) for a in names[3:] for b in names if a < b and (a, b) not in measured)


@pytest.fixture(scope="module")
def signalled(finished, community, strangers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signalled")
    out, names = shutil.copytree(finished, folder / "out"), sorted({*community[0].account})
    rows = [(name, "ip", f"10.0.{n}.1") for n, name in enumerate(names)]
    rows += [(name, "ip", ADDRESS) for name in strangers]
    rows += [(strangers[0], "email", MAIL), ("passer-by", "E-mail", MAIL.replace("@", "+2@"))]
    pd.DataFrame(rows, columns=["account", "kind", "value"]).to_csv(folder / "signals.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAMEHAND_KEY", KEY)
        assert main(["score", "--out", str(out), "--signals", str(folder / "signals.csv")]) == 0
    return out


def links_in(folder):
    return pd.read_parquet(folder / "links.parquet").set_index(ENDS).sort_index()


def test_signals_are_added_to_the_writing_which_stays_as_it_was(signalled, finished):
    links, before = links_in(signalled), links_in(finished)
    assert not {*IDENTITY_COLUMNS} & {*before}
    both = links.index.intersection(before.index)
    assert links.probability_writing[both].equals(before.probability[both])
    assert links.filter(like="evidence_").sum(axis=1).tolist() == pytest.approx(links.log10_likelihood_ratio.tolist())
    assert (links.probability != links.probability_writing).sum() == 2


def test_a_rare_value_makes_a_candidate_even_with_little_text(signalled, finished, strangers):
    links = links_in(signalled)
    alone = Index.open(finished).compare(*strangers)
    assert links.loc[strangers].probability_writing == pytest.approx(alone.probability)
    short = links.loc[tuple(sorted([strangers[0], "passer-by"]))]
    assert (short.status, short.caution, short.shared) == (
        "lead",
        LITTLE_TEXT,
        "an e-mail address that no other account has",
    )


def test_scoring_again_keeps_the_signals(signalled, tmp_path):
    out = shutil.copytree(signalled, tmp_path / "out")
    assert main(["score", "--out", str(out)]) == 0
    assert links_in(out).evidence_signals.equals(links_in(signalled).evidence_signals)


def test_no_value_is_stored(unpacked, signalled):
    stored = pd.concat(map(pd.read_parquet, signalled.glob("stages/score/*/signals.parquet")))
    assert stored.value.str.fullmatch("[0-9a-f]{24}").all()
    files = [unpacked(file) for file in signalled.rglob("*") if file.is_file()]
    assert not [value for value in (ADDRESS, "secret.person", KEY) for content in files if value.encode() in content]


def test_explain_and_the_case_file_show_them_apart(signalled, strangers, command, tmp_path):
    assert command("case", signalled, *strangers, "--out", tmp_path / "case.html").status == 0
    for shown in (command("explain", signalled, *strangers).out, (tmp_path / "case.html").read_text()):
        assert "From the writing alone: " in shown
        assert "an IP address that no other account has" in shown


def test_check_finds_an_account_of_one_post_by_its_mail(signalled, finished, community, command, tmp_path, monkeypatch):
    known = community[0].account.value_counts().index[5]
    posts = pd.DataFrame({"account": ["new"], "text": ["hello"]})
    signals = pd.DataFrame({"account": ["new", known], "kind": "email", "value": ["b+x@example.org", "b@example.org"]})
    best = Index.open(signalled).check(posts, signals=signals).iloc[0]
    assert (best.candidate, best.caution) == (known, LITTLE_TEXT)
    assert best.filter(like="evidence_").sum() == pytest.approx(best.log10_likelihood_ratio)
    assert best.probability > 10 * best.probability_writing

    posts.to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "signals.json").write_text(json.dumps([{"account": "new", "kind": "ip", "value": ADDRESS}]))
    asked = ["check", signalled, tmp_path / "new.csv", "--signals", tmp_path / "signals.json"]
    assert "an IP address that 1 other account has" in " ".join(command(*asked).out.split())
    assert command(*asked, "--out", tmp_path / "answer").status == 0
    assert "an IP address that 1 other account has" in (tmp_path / "answer" / "report.html").read_text()
    with pytest.warns(UserWarning, match="holds no signals"):
        Index.open(finished).check(posts, signals=tmp_path / "signals.json")
    monkeypatch.setenv("SAMEHAND_KEY", "another key for these tests")
    with pytest.raises(InputError, match="another key"):
        Index.open(signalled).check(posts, signals=signals)


def test_the_desk_shows_them_and_takes_them_with_a_check(signalled, strangers, serve):
    client = serve(signalled).client
    shown = client.get("/api/compare", query_string=dict(zip("ab", strangers, strict=True))).json
    assert shown["identity"]["shared"] == ["an IP address that no other account has"]
    assert shown["identity"]["probability_writing"] < shown["probability"]
    asked = {
        "posts": [{"account": "new", "text": "hi"}],
        "signals": [{"account": "new", "kind": "email", "value": MAIL}],
    }
    assert client.post("/api/check", json=asked).json["matches"][0]["candidate"] == strangers[0]


def test_forget_removes_them(signalled, strangers, tmp_path):
    out = shutil.copytree(signalled, tmp_path / "out")
    assert main(["forget", str(out), strangers[0], "--at-once"]) == 0
    assert not list(out.rglob("signals.parquet"))
    (signalled.parent / "signals.csv").rename(tmp_path / "signals.csv")
    for given in ([], [("link.signals", str(tmp_path / "signals.csv"))]):
        with Run("job", out, load_settings(overrides=given)).opened() as run:
            assert {*strangers} & {*under_latest_names(run, given_signals(run)).table.account} == {strangers[1]}
    (tmp_path / "signals.csv").rename(signalled.parent / "signals.csv")
