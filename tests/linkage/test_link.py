"""`samehand link` and its stages, end to end, on a generated community with some awkward accounts added."""

import json
import shutil

import pandas as pd
import pytest

import samehand as package
from samehand.demo.community import generate
from samehand.evaluation.ranking import score_links
from samehand.linkage.scoring.probability import chance, pair_prior
from samehand.linkage.tables import EVIDENCE_COLUMNS
from samehand.record.store import Record

ENDS = ["account_a", "account_b"]
FORMULA = "=HYPERLINK(1)"
SCRIPT = "<script>alert(1)</script>"


def links_in(folder):
    return pd.read_parquet(folder / "links.parquet").set_index(ENDS).sort_index()


def record(folder):
    return json.loads((folder / "run.json").read_text())


def test_it_finds_the_planted_pairs(finished, community):
    assert score_links(links_in(finished).reset_index(), community[1])["mrr"] >= 0.8
    check = record(finished)["stages"]["train"]["facts"]["self_check"]
    assert check["mrr"] >= 0.7
    assert check["cllr"] <= 0.5


def test_every_compared_account_has_its_ten_best_partners_in_order(finished):
    links, accounts = links_in(finished).reset_index(), pd.read_parquet(finished / "accounts.parquet")
    assert (links.account_a < links.account_b).all()
    assert links[EVIDENCE_COLUMNS].sum(axis=1).tolist() == pytest.approx(links.log10_likelihood_ratio.tolist())
    seen = pd.concat(links.assign(account=links[f"account_{end}"], place=links[f"rank_{end}"]) for end in "ab")
    assert set(seen.account) == set(accounts.query("status == 'compared'").account)
    for _, own in seen.sort_values("place").groupby("account"):
        assert own.place[:10].tolist() == list(range(1, 11))
        assert own.probability.is_monotonic_decreasing


def test_bots_and_relays_are_set_apart(finished):
    accounts = pd.read_parquet(finished / "accounts.parquet").set_index("account")
    bots = accounts[accounts.status == "bot"].reason
    assert len(bots) == 2
    assert "passes on the words of 15 names" in bots["relay"]
    assert "open or end like an earlier one" in bots.drop("relay").iloc[0]
    assert accounts.status["passer-by"] == "too few posts"


def test_pasted_text_and_a_rare_language_make_no_likely_link(finished):
    links = links_in(finished)
    pasted = links.query("account_a == 'paster2' or account_b == 'paster2'")
    assert set(pasted.status) == {"not enough evidence"}
    assert pasted.probability.max() < 0.01
    assert "a language that few here use" in links.caution["finn1", "finn2"]
    assert chance(links.log10_likelihood_ratio["finn1", "finn2"], pair_prior(0.1, 65)) < 0.25


def test_users_text_stays_text(finished):
    assert f"'{FORMULA}," in (finished / "links.csv").read_text()
    page = (finished / "report.html").read_text()
    assert "alert(1)" in page
    assert SCRIPT not in page


def test_explain_reads_the_finished_run(finished, community, command):
    a, b = community[1].loc[1, ENDS]
    assert b in command("explain", finished, a).out
    assert "Choice of words" in command("explain", finished, a, b).out


def test_a_rerun_and_each_stage_alone_reuse_everything(samehand, export, out):
    for arguments in (["link", export], ["pairs"], ["train"], ["score"], ["report"]):
        assert samehand(*arguments, "--out", out).status == 0
        assert all(stage["reused"] for stage in record(out)["stages"].values())
        assert record(out)["rows_kept"] == len(pd.read_parquet(export))


def test_the_same_links_whatever_the_row_order_partitions_and_files(
    samehand, spark, community, later_posts, finished, tmp_path
):
    posts, usual = community[0].sample(frac=1, random_state=0), spark.conf.get("spark.sql.shuffle.partitions")
    posts[:700].to_parquet(tmp_path / "a.parquet")
    posts[700:].to_parquet(tmp_path / "b.parquet", row_group_size=499)
    spark.conf.set("spark.sql.shuffle.partitions", int(usual) + 1)
    try:
        assert samehand("score", tmp_path / "*.parquet", "--out", tmp_path / "out").status == 0
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", usual)
    pd.testing.assert_frame_equal(links_in(tmp_path / "out"), links_in(finished), rtol=1e-6, atol=1e-9)
    pd.testing.assert_frame_equal(*(package.Index.open(run).check(later_posts) for run in (tmp_path / "out", finished)))


def test_executors_that_see_no_folder_find_the_same_links(spark, community, finished, monkeypatch):
    """As in the Python API on a cluster, where Spark hands the files to the executors. They judge the pairs too."""
    monkeypatch.setattr("samehand.runtime.folder.memory_store.is_local", lambda _: False)
    monkeypatch.setattr("samehand.steps.linking.pairs._JUDGED_ON_THE_DRIVER", 0)
    found = package.link(spark.read.parquet(str(finished / "posts.parquet"))).toPandas().set_index(ENDS).sort_index()
    pd.testing.assert_frame_equal(found, links_in(finished).drop(columns="change"), check_dtype=False)


def test_tasks_weigh_verdicts_and_signals_as_the_driver_does(samehand, out, tmp_path, monkeypatch):
    first, second = links_in(out).index[:2]
    known = [(*first, True), (*second, False), (*sorted([first[0], "passer-by"]), True)]
    signals = [(name, "email", "one@example.org") for name in (*links_in(out).index[-1], "passer-by")]
    pd.DataFrame(known, columns=[*ENDS, "same"]).to_csv(tmp_path / "known.csv", index=False)
    pd.DataFrame(signals, columns=["account", "kind", "value"]).to_csv(tmp_path / "signals.csv", index=False)
    given, spread = ["--known", tmp_path / "known.csv", "--signals", tmp_path / "signals.csv"], tmp_path / "spread"
    shutil.copytree(out, spread)
    assert samehand("score", "--out", out, *given).status == 0
    monkeypatch.setattr("samehand.steps.linking.pairs._JUDGED_ON_THE_DRIVER", 0)
    assert samehand("score", "--out", spread, *given).status == 0
    assert links_in(out).status.value_counts()[["confirmed", "ruled out"]].tolist() == [2, 1]
    assert links_in(out).shared.count() == 3
    pd.testing.assert_frame_equal(links_in(spread), links_in(out))


def test_the_prior_is_estimated_unless_it_is_given(samehand, out, finished, community):
    told = record(finished)
    planted = 2 * len(community[1]) / told["stages"]["score"]["facts"]["accounts_compared"]
    assert (told["prior"]["source"], told["prior"]["share"]) == ("estimated", pytest.approx(planted, rel=0.5))
    assert samehand("score", "--out", out, "--prior", "0.01").status == 0
    assert record(out)["prior"] == told["prior"] | {"source": "given", "share": 0.01}


@pytest.mark.parametrize(
    ("arguments", "stage"),
    [
        (["pairs", "--since", "2024-01-01"], "ingest"),
        (["train", "--exclude", "some.txt"], "pairs"),
        (["score", "--model", "other.json"], "train"),
        (["report", "--prior", "0.5"], "score"),
    ],
)
def test_an_option_that_comes_too_late_is_refused(samehand, out, arguments, stage):
    done = samehand(*arguments, "--out", out)
    assert (done.status, f"takes effect in the `{stage}` stage" in done.err) == (2, True)
    assert samehand(arguments[0], "--out", out, "--set", "link.threshold=0.9").status == 0


def test_a_second_opinion_finds_the_pairs_and_moves_no_probability(samehand, out, finished, community):
    assert samehand("score", "--out", out, "--set", "link.second_opinion=c45").status == 0
    links = links_in(out)
    pd.testing.assert_series_equal(links.probability, links_in(finished).probability)
    planted = links.index.isin([tuple(sorted(pair)) for pair in community[1][ENDS].values])
    assert links.second_opinion[planted].mean() > 0.5 > 0.1 > links.second_opinion[~planted].mean()


def test_verdicts_settle_pairs_are_listed_as_changes_and_carry_over(samehand, out, tmp_path):
    before = links_in(out).sort_values("probability")
    wrong, missed = before.index[-1], before.index[0]
    rows = [[*wrong, "different"], [*missed, "same"], ["gone", "away", "same"]]
    pd.DataFrame(rows, columns=[*ENDS, "verdict"]).to_csv(tmp_path / "known.csv", index=False)
    done = samehand("score", "--out", out, "--known", tmp_path / "known.csv")
    assert "1 new, 0 changed, 1 gone" in done.out + done.err
    assert "1 of the 3 settled pairs" in done.out + done.err
    changes = pd.read_parquet(out / "changes.parquet").set_index(ENDS)
    assert changes.change.to_dict() == {wrong: "gone", missed: "new"}
    assert set(changes.reason) == {"a verdict"}

    assert samehand("score", "--out", out, "--prior", "0.01").status == 0
    after = links_in(out)
    assert after.loc[[wrong, missed], ["status", "probability"]].values.tolist() == [["ruled out", 0], ["confirmed", 1]]
    leads = after[after.status == "lead"].join(before, rsuffix="_before", how="inner")
    assert leads.log10_likelihood_ratio.equals(leads.log10_likelihood_ratio_before)
    assert (leads.probability < leads.probability_before).all()

    likely, unlisted = before.index[-2], ("finn1", "passer-by")
    rows = [[*wrong, "open"], *([*pair, said] for pair in (likely, unlisted) for said in ("same", "different"))]
    pd.DataFrame(rows, columns=[*ENDS, "verdict"]).to_csv(tmp_path / "known.csv", index=False)
    assert samehand("settings", out, "--unset", "link.prior").status == 0
    assert samehand("score", "--out", out, "--known", tmp_path / "known.csv").status == 0
    statuses = links_in(out).status[[wrong, missed, likely, unlisted]]
    assert statuses.tolist() == ["lead", "confirmed", "disputed", "disputed"]
    assert links_in(out).log10_likelihood_ratio[likely] == pytest.approx(before.log10_likelihood_ratio[likely])
    assert 0 < links_in(out).probability[likely] < 1


def test_verdicts_given_to_train_are_remembered(samehand, out, tmp_path):
    first, second = links_in(out).index[:2]
    for pair in (first, second):
        pd.DataFrame([pair], columns=ENDS).to_csv(tmp_path / "known.csv", index=False)
        assert samehand("train", "--out", out, "--known", tmp_path / "known.csv").status == 0
    assert samehand("score", "--out", out).status == 0
    assert links_in(out).query("status == 'confirmed'").index.tolist() == [first, second]


def test_a_new_prior_gets_the_self_check_that_training_would_give_it(samehand, out, finished):
    assert samehand("score", "--out", out, "--prior", "0.005").status == 0
    check = record(out)["stages"]["score"]["facts"]["self_check"]
    assert check != record(finished)["stages"]["score"]["facts"]["self_check"]
    assert samehand("train", "--out", out, "--prior", "0.005").status == 0
    assert check == record(out)["stages"]["train"]["facts"]["self_check"]


def test_a_plain_run_computes_only_what_its_answer_uses(finished):
    assert list(record(finished)["stages"]) == ["ingest", "encode", "pairs", "train", "score", "report"]


@pytest.mark.parametrize("stage", ["train", "score"])
def test_verdicts_on_nobody_are_refused_and_harm_nothing(samehand, out, finished, tmp_path, stage):
    (tmp_path / "known.csv").write_text("account_a,account_b\nx,y\n")
    done = samehand(stage, "--out", out, "--known", tmp_path / "known.csv")
    assert (done.status, "Spell the names" in done.err) == (2, True)
    assert links_in(out).equals(links_in(finished))
    assert Record(out).decisions.all() == []


def test_a_saved_model_scores_another_community_by_the_search_for_large_corpora(samehand, finished, tmp_path):
    posts, truth = generate(60, seed=4)
    posts.to_parquet(tmp_path / "posts.parquet")
    left_out = sorted(set(posts.account) - set(truth[ENDS].stack()))[0]
    (tmp_path / "exclude.txt").write_text(left_out)
    options = ["--model", finished / "model.json", "--exclude", tmp_path / "exclude.txt", "--set", "link.exact_up_to=0"]
    done = samehand("score", tmp_path / "posts.parquet", "--out", tmp_path / "out", *options)
    assert "not exhaustive" in done.out + done.err
    assert record(tmp_path / "out")["stages"]["pairs"]["facts"]["search_recall"]["nearest"] >= 0.9
    links = links_in(tmp_path / "out").reset_index()
    assert score_links(links, truth)["mrr"] >= 0.8
    assert left_out not in set(links[ENDS].stack())


def test_the_python_api_takes_bare_text_and_can_weigh_the_paper_s_features(spark, community):
    posts, truth = community
    known = truth[ENDS].head(1)
    bare = pd.concat([posts[["account", "text", "mentions"]], pd.DataFrame({"text": ["by nobody"]})])
    with pytest.warns(UserWarning, match="Rows left out: 1"):
        links = package.link(bare, known=known, settings={"link.paper_features": True})
    assert links.query("status == 'confirmed'")[ENDS].values.tolist() == [sorted(known.iloc[0])]
    assert score_links(links, truth)["mrr"] >= 0.7
    with pytest.warns(UserWarning, match="Rows left out: 1"):
        both = links.merge(package.link(bare, known=known), on=ENDS)
    assert (both.log10_likelihood_ratio_x - both.log10_likelihood_ratio_y).abs().median() > 0.01
    chain = pd.DataFrame({"account_a": ["a", "b"], "account_b": ["b", "c"], "probability": 0.95, "status": "lead"})
    assert package.groups(chain).account.tolist() == ["a", "b", "c"]
    assert package.groups(package.session().createDataFrame(chain)).count() == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("account,colour\nann,red\n", "no text column"),
        ("account,text\nann,one\nann,two\n", "a single account"),
        ("account,text\nann,one\nbob,two\n", "Too few accounts"),
    ],
)
def test_unusable_input_gets_one_message(samehand, tmp_path, content, cause):
    (tmp_path / "posts.csv").write_text(content)
    done = samehand("link", tmp_path / "posts.csv", "--out", tmp_path / "out")
    assert done.status == 2
    assert cause in done.err.splitlines()[-1]
    assert "Traceback" not in done.err
