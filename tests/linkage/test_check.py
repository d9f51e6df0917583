"""`samehand check`, `explain` and `samehand.Index`, on the finished run of a generated community."""

import hashlib
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from samehand import Index, InputError
from samehand.demo.community import generate
from samehand.linkage.index import FORMAT

ENDS = ["account_a", "account_b"]


@pytest.fixture(scope="module")
def index(finished):
    return Index.open(finished)


@pytest.fixture(scope="module")
def new(later_posts):
    """Six who came back, each named after its earlier account, and strangers from another community."""
    others = generate(30, seed=8)[0].groupby("account").filter(lambda own: len(own) >= 12).groupby("account").head(12)
    renamed = [
        later_posts.assign(account="back " + later_posts.account),
        others.assign(account="new " + others.account),
    ]
    return pd.concat(renamed, ignore_index=True)


@pytest.fixture
def file(new, tmp_path):
    new[["account", "time", "text"]].to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "new.csv"


def contents(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def test_those_who_came_back_are_found_and_strangers_are_not(index, new):
    matches = index.check(new)
    best = matches[matches["rank"] == 1].set_index("account")
    back = best[best.index.str.startswith("back ")]
    assert ("back " + back.candidate == back.index).sum() >= 5
    assert back.probability.median() > 0.5 > 0.1 > best.drop(back.index).probability.median()
    assert matches.groupby("account").size().min() >= 10
    assert matches.filter(like="evidence_").sum(axis=1).tolist() == pytest.approx(
        matches.log10_likelihood_ratio.tolist()
    )


def test_with_a_watch_list_the_probabilities_are_bayes_rule_over_it(index, new, later_posts):
    watched = sorted(set(later_posts.account))[:4]
    with pytest.warns(UserWarning, match="1 watched accounts are not in the index, such as 'nobody'"):
        matches = index.check(new, watch=[*watched, "nobody"], prior=0.3)
    for _, own in matches.groupby("account"):
        assert sorted(own.candidate) == watched
        assert own["rank"].tolist() == [1, 2, 3, 4]
        odds = 10**own.log10_likelihood_ratio * 0.3 / 4
        assert own.probability.tolist() == pytest.approx((odds / (0.7 + odds.sum())).tolist())
        assert own.probability_none.tolist() == pytest.approx([1 - own.probability.sum()] * 4)


def test_an_answer_depends_on_neither_the_other_accounts_nor_order_nor_threads(index, new):
    together = index.check(new.sample(frac=1, random_state=0))
    with ThreadPoolExecutor(4) as pool:
        alone = pd.concat(pool.map(index.check, (own for _, own in new.groupby("account"))), ignore_index=True)
    pd.testing.assert_frame_equal(alone, together, check_exact=True)


def test_an_account_of_the_folder_is_not_its_own_match(index, later_posts):
    matches = index.check(later_posts, settings={"check.candidates": 1000})
    assert not (matches.account == matches.candidate).any()
    name = later_posts.account.iloc[0]
    assert name not in set(index.check(later_posts, watch=[name]).account)


@pytest.mark.parametrize(
    "texts", [["ok", "yes", "no"], ["a rather long post of well over ten words, but the only one"], ["> quoted"] * 5]
)
def test_too_little_text_is_told_plainly(command, index, finished, tmp_path, texts):
    posts = pd.DataFrame({"account": "shy", "text": texts})
    matches = index.check(posts)
    assert matches.caution.str.startswith("too little text to tell").all()
    assert (matches.log10_likelihood_ratio <= 0).all()
    posts.to_csv(tmp_path / "shy.csv", index=False)
    assert "too little to tell" in command("check", finished, tmp_path / "shy.csv").out


def test_pasting_somebody_s_posts_does_not_frame_them(index, community, later_posts):
    victim = later_posts.account.iloc[0]
    own = community[0].query("account == @victim")
    pasted = own.assign(account="forger")
    for watch, prior in ((None, 0.1), ([victim], 0.02)):
        match = index.check(pasted, watch=watch).iloc[0]
        assert (match.candidate, match.probability <= prior, "same passage" in match.caution) == (victim, True, True)


def test_the_command_starts_no_spark_and_changes_nothing(finished, file, tmp_path):
    before, out = contents(finished), tmp_path / "answer"
    with file.open("a") as rows:
        rows.write("=1+1,2024-05-01,<script>alert(2)</script>\n,2024-05-01,by nobody\n")
    script = (
        "import sys; from samehand.cli import main; assert main(sys.argv[1:]) == 0; assert 'pyspark' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, "check", finished, file, "--out", out], check=True)
    assert contents(finished) == before
    record = json.loads((out / "run.json").read_text())
    assert (record["spark"], record["rejected_by_reason"]) == (None, {"no_account": 1})
    assert pd.read_parquet(out / "rejected.parquet").text.tolist() == ["by nobody"]
    assert "\n'=1+1," in (out / "matches.csv").read_text()
    page = (out / "report.html").read_text()
    assert ("Rare habits they share" in page, "<script>" in page) == (True, False)
    with pytest.warns(UserWarning, match="1 no_account"):
        pd.testing.assert_frame_equal(pd.read_parquet(out / "matches.parquet"), Index.open(finished).check(file))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--watch"], "has no watch list"),
        (["--watch", "{file}"], "None of the"),
        (["--prior", "1"], "check.prior"),
        (["--set", "ingest.pseudonymise=true"], "link --pseudonymise"),
        (["--out", "{folder}/answer"], "changes nothing"),
        (["--out", "s3a://bucket/answer"], "starts no Spark"),
        (["--column", "text=body"], "body"),
    ],
)
def test_a_slip_gets_one_message(command, finished, file, options, cause):
    done = command("check", finished, file, *(option.format(file=file, folder=finished) for option in options))
    assert (done.status, cause in done.err, done.err.count("\n")) == (2, True, 1)


def test_any_two_accounts_can_be_compared(command, index, finished):
    links, accounts = (pd.read_parquet(finished / f"{name}.parquet") for name in ("links", "accounts"))
    best = links.loc[links.probability.idxmax()]
    assert index.compare(best.account_b, best.account_a).probability == best.probability
    listed = set(links[(links[ENDS] == best.account_a).any(axis=1)][ENDS].stack())
    other = min(set(accounts.query("status == 'compared'").account) - listed)
    assert 0 < index.compare(best.account_a, other).probability < 0.05
    assert "What spoke for and against" in command("explain", finished, best.account_a, other).out
    small = accounts.query("3 <= posts < 10").account.iloc[0]
    assert "Likeliest partners" in command("explain", finished, small).out
    assert "did not compare" in index.compare(small, other).caution
    with pytest.raises(InputError, match="fewer than 3 posts"):
        index.compare("passer-by", other)


def test_a_pair_scores_from_the_index_as_link_scored_it(finished):
    from samehand.review.any_pair import nearest_partners
    from samehand.review.finished_run import FinishedRun

    run, links = FinishedRun.open(finished), pd.read_parquet(finished / "links.parquet")
    again = pd.DataFrame(nearest_partners(run, links.account_a[links.probability.idxmax()])).merge(links, on=ENDS)
    assert len(again) >= 5  # A listed partner need not be among the nearest.
    assert np.abs(again.log10_likelihood_ratio_x - again.log10_likelihood_ratio_y + again.evidence_chain_y).max() < 1e-3


def test_an_open_index_outlives_its_files(out, index, new):
    opened = Index.open(out)
    shutil.rmtree(out / "stages")
    pd.testing.assert_frame_equal(opened.check(new), index.check(new))
    assert opened.compare("finn1", "finn2").equals(index.compare("finn1", "finn2"))


def test_an_index_of_a_later_format_is_refused(out):
    (manifest,) = out.glob("stages/pairs/*/index/index.json")
    manifest.write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(InputError, match="Upgrade"):
        Index.open(out)
