import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from samehand.errors import InputError
from samehand.evaluation.self_check import cllr, self_check
from samehand.linkage.scoring.model import Curve, LinkModel
from samehand.linkage.scoring.prior import likeliest_share
from samehand.linkage.scoring.probability import judge
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import EVIDENCE_COLUMNS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained
from samehand.linkage.training.regression import regress
from samehand.linkage.training.suspects import without_suspects
from samehand.report.comparison import evidence
from samehand.runtime.folder.places import LocalPlace

STORED = {
    "format": 1,
    "curves": {"likeness": {"values": [0, 1], "weights": [-1, 5]}, "rooms": {"values": [0, 1], "weights": [1, 2]}},
    "intercept": -2,
    "accounts": 101,
}
MODEL = LinkModel.model_validate(STORED)


def judged(accounts=101, prior=0.1, model=MODEL, **measures):
    usual = {
        "likeness": 0.5,
        "rooms": np.nan,
        "oddness": 0,
        "words_a": 1e12,
        "words_b": 1e12,
        "addressed": 0,
        "turns": 0,
    }
    return judge(pd.DataFrame([usual | measures]), model, accounts, LinkSettings(prior=prior)).iloc[0]


def test_a_probability_is_bayes_rule_on_the_evidence():
    link = judged()
    assert link.log10_likelihood_ratio == pytest.approx(2)
    assert link.probability == pytest.approx(100 / (100 + 999))
    assert (link.evidence_style, link.evidence_places, link.status, link.caution) == (2, 0, "lead", None)
    assert judged(prior=1).probability == pytest.approx(100 / (100 + 99))


def test_a_corpus_larger_than_any_in_training_adds_no_confidence():
    assert judged(accounts=10**6).log10_likelihood_ratio == pytest.approx(judged().log10_likelihood_ratio)
    assert judged(accounts=10**6).probability < judged().probability / 1000


def test_a_curve_is_level_beyond_its_ends():
    assert Curve(values=[0, 1], weights=[1, 2]).weigh(pd.Series([-9, 0.5, 9, np.nan])).tolist() == [1, 1.5, 2, 0]


def test_guards_hold_a_strong_pair_back():
    assert judged(likeness=1).probability > 0.98
    assert 0.8 < judged(likeness=1, words_a=150).probability < 0.9
    short, foreign = judged(likeness=1, words_b=29), judged(likeness=1, oddness=0.9)
    assert (short.status, short.log10_likelihood_ratio <= 0) == ("not enough evidence", True)
    assert foreign.probability < 0.2
    assert foreign[EVIDENCE_COLUMNS].sum() == pytest.approx(foreign.log10_likelihood_ratio)
    assert "conversation" in judged(addressed=1).caution


def test_a_likely_link_of_a_short_account_carries_a_caution():
    model = LinkModel.model_validate(STORED | {"format": 2})
    assert "under 300 words" in judged(model=model, likeness=1, words_b=299).caution
    assert judged(model=model, likeness=1, words_b=300).caution is None
    assert judged(model=model, likeness=0.5, words_b=299).caution is None


def test_a_model_of_format_1_opens(tmp_path):
    for content in (json.dumps(STORED), MODEL.dump()):
        (tmp_path / "model.json").write_text(content)
        assert LinkModel.read(LocalPlace(tmp_path / "model.json")) == MODEL


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is not a model.json"),
        ("[" * 100_000, "is not a model.json"),
        (json.dumps(STORED | {"intercept": float("nan")}), "is not a model.json"),
        (json.dumps(STORED | {"curves": {"likeness": {"values": [1, 0], "weights": [0, 0]}}}), "is not a model.json"),
        (json.dumps(STORED | {"curves": {"luck": STORED["curves"]["rooms"]}}), "luck"),
        (json.dumps({"format": 3}), "Upgrade"),
        (json.dumps(STORED | {"curves": {"rooms": STORED["curves"]["rooms"] | {"version": 9}}}), "rooms as another"),
    ],
    ids=range(7),
)
def test_a_bad_model_is_refused(tmp_path, content, cause):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        LinkModel.read(LocalPlace(tmp_path / "model.json"))


def test_training_recovers_a_known_likelihood_ratio_in_any_row_order(measured_pairs):
    pairs = measured_pairs(3000)
    model = trained(Examples.of(pairs))
    asked = pd.DataFrame({"likeness": [1.0, 1.5, 2.0]})
    # Among candidates the ratio is that of two normal curves; every true pair is a candidate, and few false ones are.
    expected = (3 * asked.likeness - 4.5) / np.log(10) + np.log10(6000 * 5999 / 2 / 30_000)
    assert model.evidence(asked, 6000).sum(axis=1).tolist() == pytest.approx(expected.tolist(), abs=0.25)
    assert trained(Examples.of(pairs.sample(frac=1, random_state=0))) == model


def test_regression_equals_scikit_learn_s_when_every_label_is_certain():
    rng = np.random.default_rng(0)
    design, weights = rng.normal(size=(2000, 3)), rng.integers(1, 4, 2000)
    labelled = rng.random(2000) < expit(design @ [2, -1, 0] - 2)
    found = regress(design, labelled, np.full(2000, True), weights, 10)
    expected = LogisticRegression(C=0.1, tol=1e-9).fit(design, labelled, weights)
    assert [*found.slopes, found.intercept] == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-3)


@pytest.mark.parametrize("share", [0.4, 0.95])
def test_regression_sees_through_positives_that_are_not_labelled(share):
    rng = np.random.default_rng(0)
    positive = rng.random(20_000) < 0.1
    labelled = positive & (rng.random(20_000) < share)
    found = regress(rng.normal(3 * positive)[:, None], labelled, np.full(20_000, False), np.ones(20_000), 0.1)
    assert found.share == pytest.approx(share, abs=0.05)
    assert [*found.slopes, found.intercept] == pytest.approx([3, np.log(1 / 9) - 4.5], rel=0.12)


@pytest.mark.parametrize("same", [True, False])
def test_a_verdict_on_two_accounts_holds_for_their_parts(measured_pairs, same):
    pairs = Examples.of(measured_pairs(30), [("p0", "p1", same)]).pairs
    assert pairs[pairs.settled][["owner_a", "owner_b", "same"]].values.tolist() == [["p0", "p1", same]]


def test_the_self_check_leaves_out_suspects_but_for_its_worst_case(measured_pairs):
    pairs = measured_pairs(300)
    pairs.loc[(pairs.owner_a == "p0") & (pairs.owner_b == "p1"), "likeness"] = 9
    top = self_check(Examples.of(pairs), [("p1", "p0")], LinkSettings())["reliability"][-1]
    assert top["observed"] == 1 > top["at_worst"]


def test_the_self_check_tells_a_good_measure_from_noise(measured_pairs):
    pairs = measured_pairs(300)
    noise = pairs.assign(likeness=np.random.default_rng(1).permutation(pairs.likeness))
    good, bad = (self_check(Examples.of(table), [], LinkSettings()) for table in (pairs, noise))
    assert (good["true_pairs"], good["pairs"]) == (300, 600 * 599 // 2)
    assert good["mrr"] > 0.9 > 0.5 > bad["mrr"]
    assert good["cllr"] < bad["cllr"]
    assert good["by_text"][0]["recall"] > bad["by_text"][0]["recall"]


def test_cllr_is_1_for_a_system_that_says_nothing():
    same = pd.Series([True, False, False])
    assert cllr(pd.Series([0.0, 0, 0]), same, 1, 2) == pytest.approx(1)
    assert cllr(pd.Series([9.0, -9, -9]), same, 1, 2) == pytest.approx(0, abs=1e-6)


def test_too_few_split_accounts_are_refused(measured_pairs):
    pairs = measured_pairs(30)
    few = pairs[(pairs.owner_a != pairs.owner_b) | pairs.owner_a.isin(["p1", "p2"])]
    with pytest.raises(InputError, match=r"Too few accounts to train on.*found: 2"):
        Examples.of(few).check(10)


def test_a_year_s_silence_weighs_no_more_than_a_month_s(measured_pairs):
    pairs = measured_pairs(60)
    pairs["gap"] = np.random.default_rng(0).uniform(0, np.where(pairs.owner_a == pairs.owner_b, 2, 7))
    day, month, year = trained(Examples.of(pairs)).curves["gap"].weigh(pd.Series(np.log1p([1, 30, 365])))
    assert day > month == pytest.approx(year)


def test_evidence_beyond_the_text_lifts_the_cap_for_a_short_account_in_a_model_of_today():
    today = MODEL.model_copy(update={"format": 2})
    alone, placed = (judged(model=today, likeness=1, words_a=100, rooms=rooms) for rooms in (np.nan, 1))
    assert alone.probability < 0.85 < 0.9 < placed.probability < 0.95
    assert judged(likeness=1, words_a=100, rooms=1).probability < 0.85


@pytest.mark.parametrize(
    ("measures", "cause"),
    [
        ({"words_a": 50}, "wrote too little"),
        ({"oddness": 0.9}, "a language"),
        ({"words_a": 50, "oddness": 0.9}, "a language"),
        ({"words_a": 50, "oddness": 0.36}, "wrote too little"),
    ],
)
def test_the_guard_names_the_one_cause_that_held_a_pair_back(measures, cause):
    held = [item["words"] for item in evidence(judged(likeness=1, **measures)) if "Held back" in item["words"]]
    assert [cause in words for words in held] == [True]


def test_the_corpus_s_own_second_accounts_are_no_examples_of_strangers(measured_pairs):
    pairs = measured_pairs(900)
    numbers = pairs[["owner_a", "owner_b"]].map(lambda name: int(name[1:]))
    hidden = (numbers.owner_a != numbers.owner_b) & (numbers.owner_a // 2 == numbers.owner_b // 2)
    pairs.loc[hidden, "likeness"] += 4
    owners = np.sort(pairs[["owner_a", "owner_b"]].to_numpy(), axis=1)
    real = pairs.assign(account_a=owners[:, 0], account_b=owners[:, 1], likeness=np.where(hidden, 6.0, 0))
    examples = replace(Examples.of(pairs), real=real[pairs.owner_a != pairs.owner_b])
    cleaned = without_suspects(examples, 900)
    assert cleaned.pairs.doubtful.sum() == hidden.sum() == 450
    asked = pd.DataFrame({"likeness": [3.0]})
    shy, found, right = (
        trained(own).evidence(asked, 900).sum(axis=1)[0] for own in (examples, cleaned, Examples.of(pairs[~hidden]))
    )
    assert found == pytest.approx(right)
    assert found > shy


@pytest.mark.parametrize("share", [0, 0.05, 0.4])
def test_the_share_of_second_accounts_is_recovered_from_honest_ratios(share):
    rng = np.random.default_rng(0)
    ratios = np.exp(3 * rng.normal(3 * (rng.random(5000) < share)) - 4.5)
    assert likeliest_share(ratios, np.ones(5000)) == pytest.approx(share, abs=0.015)
