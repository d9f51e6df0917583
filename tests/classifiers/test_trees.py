"""The binned routines against plain references."""

import itertools

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from samehand.classifiers.c45 import C45Tree, pessimistic_errors
from samehand.classifiers.columns import MISSING, Bins
from samehand.classifiers.forest import RandomForest
from samehand.classifiers.logitboost import LogitBoostTree
from samehand.classifiers.model_tree import LogisticModelTree, ModelNode, mark_weakest_links
from samehand.classifiers.splits import best_cut, entropy_table, left_of


def information(labels):
    return len(labels) * entropy(np.bincount(labels), base=2)


def test_codes_count_the_cuts_below():
    random = np.random.default_rng(0)
    values = np.c_[random.normal(size=900), random.integers(0, 4, 900)].astype(np.float32)
    values[::7] = np.nan
    bins = Bins.fit(values, random.integers(0, 2, 900))
    for column, cuts, codes in zip(values.T, bins.cuts, bins.codes(values), strict=True):
        assert (codes == np.where(np.isnan(column), MISSING, np.searchsorted(cuts, column))).all()
    assert bins.cuts[1, :4].tolist() == [0.5, 1.5, 2.5, np.inf]


def test_a_rare_class_keeps_its_detail():
    values = np.arange(20_000, dtype=np.float32)[:, None]
    labels = values[:, 0] >= 19_950
    assert len(set(Bins.fit(values, labels).codes(values)[0, labels])) == 50


@pytest.mark.parametrize("seed", range(10))
def test_best_cut_equals_trying_every_cut(seed):
    random = np.random.default_rng(seed)
    codes = random.choice([0, 3, 4, 90, 254, MISSING], size=(1, 60)).astype(np.uint8)
    labels, rows = random.integers(0, 2, 60), np.arange(60, dtype=np.uint32)
    votes, counts = np.where(labels, 1 << 32, 1), np.zeros(256, np.int64)

    def gain(code, missing_left):
        left = left_of(codes, (0, code, missing_left), rows)
        return information(labels) - information(labels[left]) - information(labels[~left])

    found, code, missing_left, *_ = best_cut(codes[0], rows, votes, votes.sum(), 1, entropy_table(60), counts)
    assert found == pytest.approx(max(itertools.starmap(gain, itertools.product([0, 3, 4, 90], [0, 1]))))
    assert found == pytest.approx(gain(code, missing_left))
    assert not counts.any()


def test_forest_agrees_with_scikit_learns():
    random = np.random.default_rng(0)
    values = random.normal(size=(1200, 8))
    linked = values[:, 0] * values[:, 1] + values[:, 2] + random.normal(0, 0.5, 1200) > 1.5
    reference = RandomForestClassifier(criterion="entropy", max_features=4, random_state=0)
    ours, theirs = (
        forest.fit(values[:600], linked[:600]).predict_proba(values[600:])[:, 1]
        for forest in (RandomForest(random_state=0), reference)
    )
    assert np.corrcoef(ours, theirs)[0, 1] > 0.97
    assert roc_auc_score(linked[600:], ours) == pytest.approx(roc_auc_score(linked[600:], theirs), abs=0.015)


def test_pessimistic_errors_are_quinlans():
    # The upper limits U(0, 6), U(0, 9) and U(0, 1) of a binomial at 25%, which are 1 - 0.25 ** (1 / rows).
    limits = [pessimistic_errors(rows, 0, 0.25) / rows for rows in (6, 9, 1)]
    assert limits == pytest.approx([0.206, 0.143, 0.750], abs=1e-3)


def test_c45_finds_the_rule_and_prunes_the_noise():
    random = np.random.default_rng(0)
    values = random.integers(0, 2, (800, 6)).astype(float)
    rule = (values[:, 0] > 0) & (values[:, 1] > 0)
    tree = C45Tree().fit(values, rule ^ (random.random(800) < 0.1))
    assert (tree.predict(values) == rule).all()
    assert len(set(tree.predict_proba(values)[:, 1])) == 3 < len(tree.nodes_) // 2


def test_logitboosts_first_test_is_the_least_squares_stump():
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 4)).astype(np.float32)
    linked = values[:, 2] + random.normal(size=200) > 0.5
    stump = DecisionTreeRegressor(max_depth=1).fit(values, np.where(linked, 2.0, -2.0))
    answer = LogitBoostTree(rounds=1).fit(values, linked).predict_proba(values)[:, 1]
    assert answer == pytest.approx(expit(stump.predict(values)))


def test_logitboost_nests_tests_where_a_sum_of_stumps_would_fail():
    values = np.random.default_rng(0).uniform(-1, 2, (400, 2))
    linked = (values[:, 0] > 0) ^ (values[:, 1] > 0)
    assert LogitBoostTree().fit(values, linked).score(values, linked) > 0.98


def test_model_tree_is_a_logistic_regression_where_one_is_enough():
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 3))
    linked = random.random(1500) < expit(values @ [2, -1, 0] - 1)
    ours = LogisticModelTree(random_state=0).fit(values, linked).predict_proba(values)
    assert np.abs(ours - LogisticRegression(C=1e6).fit(values, linked).predict_proba(values)).mean() < 0.03


def test_model_tree_splits_where_the_slope_turns():
    values = np.random.default_rng(0).uniform(-1, 2, (1200, 2))
    linked = np.where(values[:, 0] > 0, values[:, 1] > 0, values[:, 1] < 0)
    assert LogisticRegression().fit(values[:600], linked[:600]).score(values[600:], linked[600:]) < 0.8
    assert LogisticModelTree(random_state=0).fit(values[:600], linked[:600]).score(values[600:], linked[600:]) > 0.95


def test_weakest_links_are_scikit_learns():
    random = np.random.default_rng(0)
    values, labels = random.normal(size=(80, 3)), random.integers(0, 2, 80)
    grown = DecisionTreeClassifier(random_state=0).fit(values, labels)
    tree, order, nodes = grown.tree_, [0], []
    for index in order:
        nodes.append(ModelNode(np.zeros(1), tree.impurity[index] * tree.n_node_samples[index]))
        if tree.children_left[index] >= 0:
            nodes[-1].split, nodes[-1].left = (0, 0, 0), len(order)
            order += [tree.children_left[index], tree.children_right[index]]
    mark_weakest_links(nodes, 80)

    def leaves(node, cost):
        return leaves(nodes[node.left], cost) + leaves(nodes[node.left + 1], cost) if cost < node.pruned_at else 1

    for cost in grown.cost_complexity_pruning_path(values, labels).ccp_alphas + 1e-9:
        pruned = DecisionTreeClassifier(random_state=0, ccp_alpha=cost).fit(values, labels)
        assert leaves(nodes[0], cost) == pruned.get_n_leaves()
