import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from samehand.errors import InputError
from samehand.evaluation.self_check import cllr, self_check
from samehand.linkage.comparing.measures import LINK_MEASURES
from samehand.linkage.model import NEW_HOURS, NEW_TYPING, Curve, Model
from samehand.linkage.scoring.chains import chains, with_chains
from samehand.linkage.scoring.prior import estimated_shares
from samehand.linkage.scoring.probability import judge, pair_prior, with_probability
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import EVIDENCE_COLUMNS
from samehand.linkage.training import regression
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained, without_likely_pairs
from samehand.linkage.writers.parts import PARTS
from samehand.report.comparison import evidence
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.spark.table_parts import TableParts

CURVES = {"overall": {"values": [0, 1], "weights": [-1, 5]}, "rooms": {"values": [0, 1], "weights": [1, 2]}}


def stored(curves=CURVES, intercept=0, lasting=None):
    same = {"curves": curves, "intercept": intercept}
    scorer = {"same_typing": same, "new_typing": same | {"curves": lasting or curves}}
    return {"format": 4, "link": scorer, "check": scorer, "accounts": 101}


MODEL = Model.model_validate(stored())


def judged(accounts=101, prior=0.1, model=MODEL, **measures):
    usual = {"account_a": "a", "account_b": "b", "overall": 0.5, "rooms": np.nan, "oddness": 0}
    usual |= {"words_a": 1e12, "words_b": 1e12, "addressed": 0, "turns": 0}
    links = judge(pd.DataFrame([usual | measures]), model, accounts, LinkSettings())
    return with_probability(links, pair_prior(prior, accounts)).iloc[0]


def examples_of(pairs, real=None, known=()):
    return Examples.of(pairs, pairs, TableParts.of(pairs[:0] if real is None else real), known)


def ratios(model, **measures):
    asked = pd.DataFrame(measures).assign(oddness=0)
    same = model.link.same_typing
    return same.intercept + sum(curve.weigh(asked[name]) for name, curve in same.curves.items() if name in asked)


def test_a_probability_is_bayes_rule_on_the_evidence():
    link = judged()
    assert link.log10_likelihood_ratio == pytest.approx(2)
    assert link.probability == pytest.approx(100 / (100 + 999))
    assert (link[EVIDENCE_COLUMNS].sum(), link.status, link.caution) == (pytest.approx(2), "lead", None)
    assert judged(prior=1).probability == pytest.approx(100 / (100 + 99))


def test_the_weight_of_the_overall_fit_goes_to_the_kinds_that_fit():
    model = Model.model_validate(stored({"overall": {"values": [-5, 5], "weights": [-10, 10]}}))
    fits = {part.name: 3.0 * (part.evidence == "words") for part in PARTS}
    overall = sum(share * fits[part.name] for part, share in LINK_MEASURES["overall"].sums)
    link = judged(model=model, overall=overall, **fits)
    assert (link.evidence_words, link.evidence_style) == pytest.approx((2 * overall, 0), abs=1e-6)


def test_a_handover_alone_makes_no_link():
    model = Model.model_validate(stored({"handover": {"values": [0, 7], "weights": [7, 0]}}))
    assert [judged(model=model, handover=own).log10_likelihood_ratio for own in (0, 6)] == pytest.approx([2, 1])


def test_a_corpus_larger_than_any_in_training_adds_no_confidence():
    assert judged(accounts=10**6).log10_likelihood_ratio == pytest.approx(judged().log10_likelihood_ratio)
    assert judged(accounts=10**6).probability < judged().probability / 1000


def test_a_curve_is_level_beyond_its_ends():
    assert Curve(values=[0, 1], weights=[1, 2]).weigh(pd.Series([-9, 0.5, 9, np.nan])).tolist() == [1, 1.5, 2, 0]


def test_a_habit_that_anyone_can_change_counts_only_a_little_against_a_pair():
    line = {"values": [-5, 5], "weights": [-10, 10]}
    model = Model.model_validate(
        stored(dict.fromkeys(("capitals", "words", "hours"), line), 0, {"words": line, "hours": line})
    )
    plain = judged(model=model, words=1.5, capitals=0, hours=0)
    typed, moved = (
        judged(model=model, words=1.5, capitals=-5, hours=0),
        judged(model=model, words=1.5, capitals=0, hours=-5),
    )
    nocturnal = judged(model=model, words=1.5, capitals=1, hours=-5)
    assert plain.log10_likelihood_ratio == pytest.approx(3)
    assert typed.log10_likelihood_ratio == pytest.approx(3 + np.log10(NEW_TYPING))
    assert moved.log10_likelihood_ratio == pytest.approx(3 + np.log10(np.dot(NEW_HOURS, [1 - NEW_TYPING, NEW_TYPING])))
    assert (typed.probability_disguised, moved.probability_disguised) == pytest.approx((1, 1))
    assert (typed.habits_changed, typed.habits_lasted) == ("capitals", "everyday words")
    assert nocturnal.habits_changed == "hours of the day, and weekends"
    assert typed[EVIDENCE_COLUMNS].sum() == pytest.approx(typed.log10_likelihood_ratio)
    alike = judged(model=model, words=1.5, capitals=1, hours=1)
    assert (alike.log10_likelihood_ratio > 4, alike.probability_disguised < 0.01, alike.habits_changed) == (
        True,
        True,
        None,
    )


def test_no_mismatch_clears_someone_who_may_have_changed_their_words_too():
    curves = {"shapes": {"values": [-1, 1], "weights": [-6, 6]}, "rooms": {"values": [-1, 1], "weights": [-2, 2]}}
    scorer = Model.model_validate(stored(curves)).check.model_copy(update={"new_words_share": 0.2})
    fits = np.array([-1, 0, 1])
    weighed = scorer.weigh({"shapes": fits, "rooms": fits, "oddness": 0 * fits}, LINK_MEASURES)
    assert 10 ** sum(weighed.evidence.values()) == pytest.approx(0.2 + 0.8 * 10.0 ** (8 * fits))
    assert weighed.evidence["style"][0] == pytest.approx(3 * weighed.evidence["places"][0])
    assert weighed.new_words == pytest.approx([1, 0.2, 0], abs=1e-6)


def test_guards_hold_a_strong_pair_back():
    assert judged(overall=1).probability > 0.98
    assert 0.8 < judged(overall=1, words_a=150).probability < 0.9
    short, foreign = judged(overall=1, words_b=29), judged(overall=1, oddness=0.9)
    assert (short.status, short.log10_likelihood_ratio <= 0) == ("not enough evidence", True)
    assert foreign.probability < 0.2
    assert foreign[EVIDENCE_COLUMNS].sum() == pytest.approx(foreign.log10_likelihood_ratio)
    assert "conversation" in judged(addressed=1).caution


def test_a_likely_link_of_a_short_account_carries_a_caution():
    assert "under 300 words" in judged(overall=1, words_b=299).caution
    assert judged(overall=1, words_b=300).caution is None
    assert judged(overall=0.5, words_b=299).caution is None


def test_a_stored_model_opens(tmp_path):
    (tmp_path / "model.json").write_text(MODEL.dump())
    assert Model.read(LocalPlace(tmp_path / "model.json")) == MODEL


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is not a model.json"),
        ("[" * 100_000, "is not a model.json"),
        (json.dumps({"format": 1}), "is not a model.json"),
        (json.dumps(stored(intercept=float("nan"))), "is not a model.json"),
        (json.dumps(stored({"overall": {"values": [1, 0], "weights": [0, 0]}})), "is not a model.json"),
        (json.dumps(stored({"luck": CURVES["rooms"]})), "luck"),
        (json.dumps({"format": 5}), "Upgrade"),
    ],
    ids=range(7),
)
def test_a_bad_model_is_refused(tmp_path, content, cause):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        Model.read(LocalPlace(tmp_path / "model.json"))


def test_training_recovers_a_known_likelihood_ratio_in_any_row_order(measured_pairs, monkeypatch):
    monkeypatch.setattr(regression, "_LABELLED_SHARE", 1 - 1e-9)
    pairs, asked = measured_pairs(3000), np.array([1.0, 1.5, 2.0])
    model = trained(examples_of(pairs))
    # Among candidates the ratio is that of two normal curves; every true pair is a candidate, and few false ones are.
    expected = (3 * asked - 4.5) / np.log(10) + np.log10(6000 * 5999 / 2 / 30_000)
    assert ratios(model, overall=asked, lasting=asked) == pytest.approx(expected, abs=0.25)
    assert trained(examples_of(pairs.sample(frac=1, random_state=0))) == model


def test_regression_equals_scikit_learn_s_when_every_true_pair_is_labelled(monkeypatch):
    monkeypatch.setattr(regression, "_LABELLED_SHARE", 1 - 1e-9)
    rng = np.random.default_rng(0)
    design, weights = rng.normal(size=(2000, 3)), rng.integers(1, 4, 2000)
    design /= design.std(0)
    labelled = rng.random(2000) < expit(design @ [2, -1, 0] - 2)
    found = regression.regress(design, labelled, weights, regression.Line(np.zeros(3), -2))
    expected = LogisticRegression(C=1 / regression._PULL, tol=1e-9).fit(design, labelled, weights)
    assert [*found.slopes, found.intercept] == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-3)


def test_regression_sees_through_positives_that_are_not_labelled():
    rng = np.random.default_rng(0)
    positive = rng.random(60_000) < 0.1
    labelled, usual = positive & (rng.random(60_000) < 0.9), regression.Line(np.zeros(1), 0)
    found = regression.regress(rng.normal(3 * positive)[:, None], labelled, np.ones(60_000), usual)
    assert [*found.slopes, found.intercept] == pytest.approx([3, np.log(1 / 9) - 4.5], rel=0.12)


def test_the_parts_of_two_confirmed_accounts_are_no_examples_of_strangers(measured_pairs):
    pairs = examples_of(measured_pairs(30), known=[("p0", "p1", True), ("p0", "p2", False)]).pairs
    assert pairs[pairs.weight == 0][["owner_a", "owner_b"]].values.tolist() == [["p0", "p1"]]


def test_a_few_wrong_verdicts_hardly_move_the_model_and_many_right_ones_teach_it(measured_pairs):
    pairs = measured_pairs(60)
    real = pairs[:400].assign(training_copy=0, account_a=[f"x{n:03}" for n in range(400)], account_b="y")
    real = real.assign(owner_a=real.account_a, owner_b="y", overall=4.0, lasting=4.0)

    def taught(*verdicts):
        known = [(f"x{n:03}", "y", same) for n, same in enumerate(verdicts)]
        return ratios(trained(examples_of(pairs, real, known)), overall=[3.0], lasting=[3.0])[0]

    assert taught(*[True] * 13, *[False] * 5) == pytest.approx(taught(), abs=0.05)
    assert taught(*[False] * 400) < taught() - 0.5


def test_the_self_check_leaves_out_likely_pairs_but_for_its_worst_case(measured_pairs):
    pairs = measured_pairs(300)
    pairs.loc[(pairs.owner_a == "p0") & (pairs.owner_b == "p1"), "overall"] = 9
    examples = examples_of(pairs).without([("p0", "p1")])
    top = self_check(examples, trained(examples), LinkSettings(), 0.1)["reliability"][-1]
    assert top["observed"] == 1 > top["at_worst"]


def test_the_self_check_tells_a_good_measure_from_noise(measured_pairs):
    pairs = measured_pairs(300)
    noise = pairs.assign(**{name: np.random.default_rng(1).permutation(pairs[name]) for name in ("overall", "lasting")})
    good, bad = (self_check(own, trained(own), LinkSettings(), 0.1) for own in map(examples_of, (pairs, noise)))
    assert (good["true_pairs"], good["pairs"]) == (300, 600 * 599 // 2)
    assert good["mrr"] > 0.9 > 0.5 > bad["mrr"]
    assert good["cllr"] < bad["cllr"]
    assert good["by_text"][0]["recall"] > bad["by_text"][0]["recall"]


def test_cllr_is_1_for_a_system_that_says_nothing():
    same = pd.Series([True, False, False])
    assert cllr(pd.Series([0.0, 0, 0]), same, 1, 2) == pytest.approx(1)
    assert cllr(pd.Series([9.0, -9, -9]), same, 1, 2) == pytest.approx(0, abs=1e-6)


def test_too_few_split_accounts_give_the_built_in_weights(measured_pairs):
    pairs = measured_pairs(30)
    few = [pairs[(pairs.owner_a != pairs.owner_b) | pairs.owner_a.isin(names)] for names in (["p1", "p2"], ["p3"])]
    one, other, learnt = (trained(examples_of(own)) for own in (*few, pairs))
    assert one.link == other.link != learnt.link
    assert ratios(one, overall=[1.0])[0] == pytest.approx(0, abs=1e-5)


def test_a_year_s_silence_weighs_no_more_than_a_month_s(measured_pairs):
    pairs = measured_pairs(60)
    pairs["gap"] = np.random.default_rng(0).uniform(0, np.where(pairs.owner_a == pairs.owner_b, 2, 7))
    day, month, year = trained(examples_of(pairs)).link.same_typing.curves["gap"].weigh(np.log1p([1, 30, 365]))
    assert day > month == pytest.approx(year)


def test_evidence_beyond_the_text_lifts_the_cap_for_a_short_account():
    alone, placed = (judged(overall=1, words_a=100, rooms=rooms) for rooms in (np.nan, 1))
    assert alone.probability < 0.85 < 0.9 < placed.probability < 0.95


@pytest.mark.parametrize(
    ("measures", "cause"),
    [
        ({"words_a": 50}, "this much writing"),
        ({"oddness": 0.9}, "a language"),
        ({"words_a": 50, "oddness": 0.9}, "a language"),
        ({"words_a": 50, "oddness": 0.36}, "this much writing"),
    ],
)
def test_the_guard_names_the_one_cause_that_held_a_pair_back(measures, cause):
    held = [item["words"] for item in evidence(judged(overall=1, **measures)) if "Held back" in item["words"]]
    assert [cause in words for words in held] == [True]


def test_the_corpus_s_own_second_accounts_are_no_examples_of_strangers(measured_pairs):
    pairs = measured_pairs(900)
    numbers = pairs[["owner_a", "owner_b"]].map(lambda name: int(name[1:]))
    hidden = (numbers.owner_a != numbers.owner_b) & (numbers.owner_a // 2 == numbers.owner_b // 2)
    pairs.loc[hidden, "overall"] += 4
    owners = np.sort(pairs[["owner_a", "owner_b"]].to_numpy(), axis=1)
    real = pairs.assign(
        training_copy=0, account_a=owners[:, 0], account_b=owners[:, 1], overall=np.where(hidden, 8.0, 0)
    )
    examples = examples_of(pairs, real[pairs.owner_a != pairs.owner_b].assign(lasting=real.overall))
    cleaned = without_likely_pairs(examples, 900)
    assert (cleaned.pairs.weight == 0).sum() == hidden.sum() == 450
    shy, found, right = (
        ratios(trained(own), overall=[3.0], lasting=[3.0])[0]
        for own in (examples, cleaned, examples_of(pairs[~hidden]))
    )
    assert found == pytest.approx(right, abs=0.05)
    assert found > shy


@pytest.mark.parametrize("share", [0, 0.05, 0.4])
def test_the_share_of_second_accounts_is_recovered_from_honest_ratios(share):
    """Of 2,000 accounts' true pairs, nine in ten are candidates, as are the false ones that reach a ratio of 0.1."""
    rng, accounts = np.random.default_rng(0), 2000
    true, false = rng.normal(6, size=round(0.9 * share * accounts / 2)), rng.normal(size=accounts * (accounts - 1) // 2)
    ratios = (6 * np.append(true, false) - 18) / np.log(10)
    found, _ = estimated_shares(ratios[ratios > -1], accounts)
    assert found == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(("hiding", "expected"), [(0, 0.05), (0.3, 0.3), (0.8, 0.76)])
def test_the_share_of_those_who_type_differently_is_recovered_too(hiding, expected):
    """One person's words fit by N(5, 1), and so does their typing unless they hide. A stranger's fit by N(0, 1)."""
    rng, accounts, true = np.random.default_rng(0), 2000, 360
    words, typing = rng.normal(size=(2, accounts * (accounts - 1) // 2))
    words[:true] += 5
    typing[round(hiding * true) : true] += 5
    new, same = NEW_TYPING * np.exp(5 * words - 12.5), (1 - NEW_TYPING) * np.exp(5 * (words + typing) - 25)
    kept = new + same > 0.1
    found = estimated_shares(np.log10(new + same)[kept], accounts, (new / (new + same))[kept])
    assert found == pytest.approx((0.4, expected), abs=0.04)


@pytest.mark.parametrize(("own", "low", "high"), [(2.0, 0.8, 0.99), (-2.0, 0, 0.01)])
def test_a_chain_lifts_a_pair_unless_its_own_evidence_is_against_it(own, low, high):
    rows = [("a", "b", 6.0), ("b", "c", 6.0), ("a", "c", own), ("c", "d", own)]
    pairs = pd.DataFrame(rows, columns=["account_a", "account_b", "log10_likelihood_ratio"])
    pairs = pairs.assign(status="lead", caution=None, fewer_words=1000)
    found = with_probability(with_chains(pairs, chains(TableParts.of(pairs), 1001), 1001), pair_prior(0.1, 1001))
    assert low < found.probability[2] < high
    assert found.evidence_chain[[0, 1, 3]].tolist() == [0, 0, 0]


def test_a_chain_follows_the_reviewers_verdicts():
    rows = [("a", "b", 6.0), ("b", "c", 6.0), ("c", "d", -3.0)]
    pairs = pd.DataFrame(rows, columns=["account_a", "account_b", "log10_likelihood_ratio"]).assign(status="lead")
    found = chains(TableParts.of(pairs), 1001, [("a", "b", False), ("c", "d", True), ("d", "nobody", True)])
    assert found[["account_a", "account_b"]].values.tolist() == [["b", "d"]]
