import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from samehand.classifiers.bayes import BayesianNetwork, intervals
from samehand.classifiers.splits import entropy_table


def test_intervals_follow_the_classes_and_ignore_noise():
    codes, table = np.arange(120, dtype=np.uint8), entropy_table(120)
    middle = ((codes >= 40) & (codes < 80)).astype(np.uint8)
    assert intervals(codes, middle, table)[[0, 39, 40, 79, 80, 254, 255]].tolist() == [0, 0, 1, 1, 2, 2, 3]
    assert intervals(codes, codes % 2, table)[:255].max() == 0


def test_without_the_tree_it_is_categorical_naive_bayes():
    random = np.random.default_rng(0)
    linked = random.random(400) < 0.3
    values = (linked[:, None] ^ (random.random((400, 3)) < 0.2)).astype(int)
    ours = BayesianNetwork(augmented=False).fit(values, linked).predict_proba(values)
    assert ours == pytest.approx(CategoricalNB(alpha=0.5).fit(values, linked).predict_proba(values), abs=1e-3)


def test_the_tree_counts_a_repeated_feature_once():
    random = np.random.default_rng(0)
    linked = np.arange(2000) % 2 == 0
    values = np.tile((linked ^ (random.random(2000) < 0.2))[:, None], 5).astype(float)
    assert BayesianNetwork().fit(values, linked).predict_proba([[1] * 5])[0, 1] == pytest.approx(0.8, abs=0.03)
    assert BayesianNetwork(augmented=False).fit(values, linked).predict_proba([[1] * 5])[0, 1] > 0.99


def test_the_tree_joins_the_features_that_depend_on_each_other():
    random = np.random.default_rng(0)
    linked = np.arange(2000) % 2 == 0
    sources = linked[:, None] ^ (random.random((2000, 2)) < 0.25)
    values = np.tile(sources, 2) ^ (random.random((2000, 4)) < 0.03)
    parents = BayesianNetwork().fit(values, linked).parents_
    assert {frozenset([0, 2]), frozenset([1, 3])} < {frozenset(edge) for edge in enumerate(parents)}
