"""The logistic model tree (Landwehr, Hall and Frank 2005), which Weka calls LMT."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.columns import Bins, Standardiser
from samehand.classifiers.logitboost import working_response
from samehand.classifiers.splits import NO_FEATURE, entropy_table, gain_ratio_split, left_of
from samehand.runtime.compiler import cached

LEAST_TO_SPLIT = 15  # Both from Landwehr and others.
LEAST_TO_BOOST = 5


@dataclass
class ModelNode:
    """One node of a tree, with its regression. Trees are lists of nodes, parents first."""

    weights: np.ndarray  # One a feature, then the intercept.
    errors: int
    split: tuple[int, int, int] | None = None
    left: int = 0  # The right child follows the left.
    pruned_at: float = 0.0  # The node is a leaf once a leaf costs this many errors a training row.

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        return scores @ self.weights[:-1] + self.weights[-1]


class LogisticModelTree(BinaryClassifier):
    """A C4.5 tree with a logistic regression in each node, boosted onward from its parent's.

    Boosting stops at the first minimum of Akaike's criterion (Sumner, Frank and Hall 2005), or after `rounds`. The
    tree is pruned by CART's cost-complexity rule, with the cost chosen by cross-validation on `folds`.
    """

    def __init__(self, rounds: int = 200, folds: int = 5, random_state: int | None = None) -> None:
        self.rounds = rounds
        self.folds = folds
        self.random_state = random_state

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.bins_, self.standardiser_ = Bins.fit(values, labels), Standardiser.fit(values)
        codes, scores = self._forms(values)
        rows = np.arange(len(labels), dtype=np.uint32)
        self.nodes_ = _grow(codes, scores, labels, rows, self.rounds)

        steps = np.unique([0.0, *(node.pruned_at for node in self.nodes_)])
        costs = np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)
        errors = np.zeros(len(costs))
        if len(costs) > 1:
            shuffled = check_random_state(self.random_state).permutation(rows)
            by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
            for fold in range(self.folds):
                held = by_class[fold :: self.folds]
                nodes = _grow(codes, scores, labels, np.setdiff1d(rows, held), self.rounds)
                errors += ((_log_odds(nodes, codes, scores, held, costs) > 0) != labels[held]).sum(axis=1)
        self.cost_ = costs[errors == errors.min()][-1]

    def _probability(self, values: np.ndarray) -> np.ndarray:
        return expit(_log_odds(self.nodes_, *self._forms(values), np.arange(len(values)), np.array([self.cost_]))[0])

    def _forms(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.bins_.codes(values), np.ascontiguousarray(self.standardiser_.scores(values))


def _grow(
    codes: np.ndarray, scores: np.ndarray, labels: np.ndarray, sample: np.ndarray, rounds: int
) -> list[ModelNode]:
    table, nodes = entropy_table(len(labels)), []
    true = int(labels[sample].sum())
    prior_odds = (true + 0.5) / (len(sample) - true + 0.5)
    pending = [(sample, np.append(np.zeros(scores.shape[1]), np.log(prior_odds)))]
    for rows, inherited in pending:
        own_scores, own_labels = scores[rows], labels[rows]
        node = ModelNode(inherited.copy(), 0)
        if len(rows) >= LEAST_TO_BOOST:
            _boost(np.ascontiguousarray(own_scores.T), own_labels, node.log_odds(own_scores), node.weights, rounds)
        node.errors = int(((node.log_odds(own_scores) > 0) != own_labels).sum())
        nodes.append(node)
        if node.errors and len(rows) >= LEAST_TO_SPLIT:  # Pruning would undo any split of a faultless node.
            split = gain_ratio_split(codes, labels, rows, 2, table)
            if split[0] != NO_FEATURE:
                node.split, node.left = split, len(pending)
                left = left_of(codes, split, rows)
                pending += [(rows[left], node.weights), (rows[~left], node.weights)]
    mark_weakest_links(nodes, len(sample))
    return nodes


def mark_weakest_links(nodes: list[ModelNode], rows: int) -> None:
    """Sets each node's `pruned_at`: the cost of a leaf from which its subtree no longer pays for itself."""
    # For each subtree, the cuts that rising cost makes in it: (cost, errors added, leaves removed), cheapest first.
    cuts: list[list[tuple[float, int, int]]] = [[] for _ in nodes]
    for index, node in reversed(list(enumerate(nodes))):
        if node.split:
            below = sorted(cuts[node.left] + cuts[node.left + 1])
            added, removed = node.errors - nodes[node.left].errors - nodes[node.left + 1].errors, 1
            while below and below[-1][0] >= added / removed:
                _, errors, leaves = below.pop()
                added, removed = added + errors, removed + leaves
            cuts[index] = [*below, (added / removed, added, removed)]
            node.pruned_at = max(added / removed, 0) / rows


def _log_odds(
    nodes: list[ModelNode], codes: np.ndarray, scores: np.ndarray, rows: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """Returns (costs, rows): the answers of the tree as pruned at each cost."""
    answers = np.empty((len(costs), len(rows)))
    pending = [(nodes[0], np.arange(len(rows)), np.arange(len(costs)))]
    for node, places, reaching in pending:
        answers[reaching[:, None], places] = node.log_odds(scores[rows[places]])
        deeper = reaching[costs[reaching] < node.pruned_at]
        if node.split and len(deeper) and len(places):
            left = left_of(codes, node.split, rows[places])
            pending += [(nodes[node.left], places[left], deeper), (nodes[node.left + 1], places[~left], deeper)]
    return answers


@cached(fastmath=True)
def _boost(columns: np.ndarray, labels: np.ndarray, log_odds: np.ndarray, weights: np.ndarray, rounds: int) -> None:
    """Adds to `weights` one weighted regression on a single feature per round, while each pays for its parameter."""
    weight, pull = np.empty(len(labels), np.float32), np.empty(len(labels), np.float32)
    last_loss, chosen, slope, intercept = 0.0, 0, 0.0, 0.0
    for done in range(rounds + 1):
        loss = weight_sum = pull_sum = 0.0
        for row in range(len(labels)):
            log_odds[row] += intercept + slope * columns[chosen, row]
            response, row_weight, right = working_response(labels[row], log_odds[row])
            weight[row], pull[row] = row_weight, row_weight * response
            loss, weight_sum, pull_sum = loss - np.log(right), weight_sum + weight[row], pull_sum + pull[row]
        if done and loss + 1 > last_loss:
            return
        weights[chosen] += slope
        weights[-1] += intercept
        last_loss, best, slope, intercept = loss, 0.0, 0.0, pull_sum / weight_sum
        for feature in range(len(columns)):
            column = columns[feature]
            first = second = cross = np.float32(0)
            for row in range(len(labels)):
                first += weight[row] * column[row]
                second += weight[row] * column[row] * column[row]
                cross += pull[row] * column[row]
            mean = first / weight_sum
            variance, covariance = second - first * mean, cross - pull_sum * mean
            if variance > 1e-4 * second and covariance**2 > best * variance:  # Less is float32's rounding.
                best, chosen, slope = float(covariance**2 / variance), feature, float(covariance / variance)
                intercept = float(pull_sum / weight_sum - slope * mean)
