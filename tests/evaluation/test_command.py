"""`samehand evaluate` from end to end, on a small generated community."""

import json

import pandas as pd

from samehand.evaluation.methods import ABLATION, METHODS


def flags(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]


def test_the_whole_study_as_its_notebook_runs_it(samehand, notebook):
    left = notebook("linkage_study")
    out = left.OUT
    assert any("syntax was left out" in note for note in json.loads((out / "run.json").read_text())["notes"])

    table = pd.read_csv(out / "table.csv").set_index(["classifier", "method"])
    assert list(table.loc["forest"].index) == list(table.loc["bayes_net"].index) == list(METHODS)
    assert set(zip(table["users"], table["false_pairs"], table["folds"], strict=True)) == {(20, 180, 3)}
    assert table.loc[("forest", "samehand"), "auc"] > 0.9 > table.loc[("forest", "activity"), "auc"]
    sweeps = pd.read_csv(out / "sweeps.csv")
    assert set(zip(sweeps["users"], sweeps["false_pairs"], strict=True)) == {(20, 180), (30, 270), (20, 380)}
    ranking = pd.read_csv(out / "ranking.csv").set_index(["protocol", "method"])
    for protocol in ("strict", "truth"):
        assert list(ranking.loc[protocol].index) == [*ABLATION, "link"]
        assert ranking.loc[(protocol, "link"), "mrr"] > 0.3
        assert ranking.loc[(protocol, "samehand"), "mrr"] > 0.3  # Chance is under 0.1.
    page = (out / "report.html").read_text()
    assert page.count("<svg") == len(list(out.glob("*.svg"))) == 5
    assert f"{100 * table.loc[('bayes_net', 'network'), 'auc']:.2f}" in page

    arguments = ["evaluate", left.POSTS, "--truth", left.TRUTH, "--out", out]
    assert samehand(*arguments, *flags(left.SMALL | {"evaluate.classifiers": '["forest", "c45"]'})).status == 0
    stages = json.loads((out / "run.json").read_text())["stages"]
    assert {name for name, stage in stages.items() if not stage["reused"]} == {"table-c45", "study"}


def test_what_the_corpus_cannot_give_is_refused_before_the_long_stages(samehand, tmp_path):
    rows = [(f"u{number % 12}", f"post {number}") for number in range(120)]
    pd.DataFrame(rows, columns=["account", "text"]).to_csv(tmp_path / "posts.csv", index=False)
    (tmp_path / "truth.csv").write_text("account_a,account_b\nu0,nobody\n")
    refusals = {
        "needs 10 accounts with 11 or more posts": flags({"evaluate.min_posts": 11}),
        "12 true pairs cannot fill 13 folds": flags({"evaluate.folds": 13}),
        "needs the posts' times": flags({"evaluate.split": "interleaved"}),
        "no true pair of which both accounts have 10 posts": ["--truth", tmp_path / "truth.csv"],
    }
    for cause, arguments in refusals.items():
        done = samehand("evaluate", tmp_path / "posts.csv", "--out", tmp_path / "out", *arguments)
        assert (done.status, cause in done.err, "halves" in done.err) == (2, True, False), done.err
