import numpy as np
import pandas as pd
import pytest

from samehand.errors import InputError
from samehand.evaluation.design import (
    FIRST,
    SECOND,
    paper_design,
    sample_pairs,
    stratified_order,
    strict_design,
    truth_design,
)

NAMES = [f"u{number}" for number in range(600)]


def whole(halves):
    return {half.removesuffix(FIRST).removesuffix(SECOND) for half in halves}


def test_every_sample_size_is_stratified():
    counts = pd.Series(np.repeat([10, 14, 15, 60, 61, 900], [150, 150, 150, 90, 30, 30]), NAMES)
    order = stratified_order(counts, seed=0)
    for size in (20, 200):
        strata = np.histogram(counts[order[:size]], [10, 15, 20, 61, 1000])[0]
        assert strata.tolist() == [size * share for share in (0.5, 0.25, 0.15, 0.1)]
    assert order == stratified_order(counts.sample(frac=1, random_state=0), seed=0) != stratified_order(counts, seed=1)


def test_200_users_give_the_papers_39800_false_pairs():
    pairs = sample_pairs(NAMES[:200], 1_000_000, seed=0)
    assert pairs["linked"].value_counts().to_dict() == {False: 39_800, True: 200}
    assert not pairs.duplicated(["account_a", "account_b"]).any()
    assert (pairs["linked"] == (pairs["account_a"].str[:-1] == pairs["account_b"].str[:-1])).all()


def test_each_sample_has_one_true_pair_in_ten():
    sampled = paper_design(NAMES, [20, 50], 300, seed=0).sampled
    assert sampled[sampled["draw"] < 9 * sampled["users"]].groupby("users")["linked"].mean().tolist() == [0.1, 0.1]
    assert (sampled["users"] == 20).sum() == 320


def test_strict_training_accounts_are_never_tested_and_all_others_are_candidates():
    design = strict_design(NAMES, 50, 30, seed=0)
    trained = whole([*design.sampled["account_a"], *design.sampled["account_b"]])
    assert len(trained) == 50
    assert whole(design.queries) < whole(design.candidates) == set(NAMES) - trained


def test_known_accounts_are_never_trained_on_and_are_asked_from_both_ends():
    truth = pd.DataFrame({"account_a": ["quiet", "u1"], "account_b": ["u0", "u2"]})
    design = truth_design(NAMES, truth, 50, 30, seed=0)
    assert not {"u0", "u1", "u2"} & set(design.split)
    assert sorted(design.answers) == [("quiet", "u0"), ("u0", "quiet"), ("u1", "u2"), ("u2", "u1")]
    assert set(design.candidates) == {"quiet", *NAMES} - set(design.split)
    with pytest.raises(InputError, match="leaves 9 accounts"):
        truth_design(NAMES[:12], truth, 50, 30, seed=0)
