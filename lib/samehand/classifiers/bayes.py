"""The two probabilistic classifiers: naive Bayes, and a Bayesian network over discretised features."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.columns import MISSING, Bins, Standardiser
from samehand.classifiers.splits import best_cut, bits, entropy_table
from samehand.runtime.compiler import cached


class NaiveBayes(BinaryClassifier):
    """One normal distribution per feature and class, each widened by `smoothing` of the feature's variance."""

    def __init__(self, smoothing: float = 1e-3) -> None:
        self.smoothing = smoothing

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.standardiser_ = Standardiser.fit(values)
        self.normals_ = GaussianNB(var_smoothing=self.smoothing).fit(self.standardiser_.scores(values), labels)
        self.normals_.var_[:, np.isinf(self.standardiser_.spread)] = 1  # A constant says nothing about either class.

    def _probability(self, values: np.ndarray) -> np.ndarray:
        return self.normals_.predict_proba(self.standardiser_.scores(values).astype(np.float64))[:, 1]


class BayesianNetwork(BinaryClassifier):
    """Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt 1997).

    Features are cut into intervals by Fayyad and Irani's rule; missing is one more state. Each depends on the class
    and, if `augmented`, on the neighbour that a maximum spanning tree of conditional mutual information gives it.
    `prior` is added to every count.
    """

    def __init__(self, augmented: bool = True, prior: float = 0.5) -> None:
        self.augmented = augmented
        self.prior = prior

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.bins_ = Bins.fit(values, labels)
        codes, table = self.bins_.codes(values), entropy_table(len(labels))
        self.intervals_ = np.array([intervals(column, labels, table) for column in codes])
        states, sizes = self._states(codes), self.intervals_[:, MISSING] + 1
        self.parents_ = _spanning_tree(states, sizes, labels) if self.augmented else np.full(len(states), -1)
        self.prior_odds_ = np.log((labels.sum() + self.prior) / ((labels == 0).sum() + self.prior))
        self.evidence_ = []
        for feature, parent in enumerate(self.parents_):
            shape = (2, sizes[parent] if parent >= 0 else 1, sizes[feature])
            cells = np.ravel_multi_index((labels, states[parent] if parent >= 0 else 0, states[feature]), shape)
            counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
            seen = counts.any(axis=(0, 1))
            smoothed = counts + self.prior
            chances = np.log(smoothed / smoothed[:, :, seen].sum(axis=2, keepdims=True))
            self.evidence_.append((chances[1] - chances[0]) * seen)  # A state never seen is no evidence.

    def _probability(self, values: np.ndarray) -> np.ndarray:
        states, log_odds = self._states(self.bins_.codes(values)), np.full(len(values), self.prior_odds_)
        for feature, parent in enumerate(self.parents_):
            log_odds += self.evidence_[feature][states[parent] if parent >= 0 else 0, states[feature]]
        return expit(log_odds)

    def _states(self, codes: np.ndarray) -> np.ndarray:
        return np.take_along_axis(self.intervals_, codes, axis=1)


def intervals(column: np.ndarray, labels: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Returns the interval of each of the 256 codes, by minimum description length (Fayyad and Irani 1993)."""
    false, true = (np.bincount(column[labels == label], minlength=MISSING + 1) for label in (0, 1))
    return np.cumsum(_interval_starts(false + (true << 32), table))


@cached()
def _interval_starts(votes: np.ndarray, table: np.ndarray) -> np.ndarray:
    starts, counts = np.zeros(MISSING + 1, np.int64), np.zeros(MISSING + 1, np.int64)
    identity, rows = np.empty(MISSING, np.uint8), np.empty(MISSING, np.uint32)
    for code in range(MISSING):
        identity[code], rows[code] = code, code
    starts[MISSING] = 1
    pending = [(0, MISSING)]
    while pending:
        low, high = pending.pop()
        total = votes[low:high].sum()
        gain, code, _, _, _ = best_cut(identity, rows[low:high], votes[low:high], total, np.int64(1), table, counts)
        if gain > 0:
            left = votes[low : code + 1].sum()
            size = (total >> 32) + (total & 0xFFFFFFFF)
            cost = np.log2(7 * (size - 1)) - _spread(total, table) + _spread(left, table) + _spread(total - left, table)
            if gain > cost:
                starts[code + 1] = 1
                pending.append((low, code + 1))
                pending.append((code + 1, high))
    return starts


@cached()
def _spread(votes: int, table: np.ndarray) -> float:
    """Returns the number of classes times their entropy, which is 0 for one class."""
    false, true = votes & 0xFFFFFFFF, votes >> 32
    return 2 * bits(table, false, true) / (false + true)


def _spanning_tree(states: np.ndarray, sizes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Returns each feature's parent, negative for the root and for a feature of one state."""
    parents = np.full(len(states), -1)
    varying = np.flatnonzero(states.min(axis=1) < states.max(axis=1))
    if len(varying) < 2:
        return parents
    starts = np.cumsum(sizes[varying]) - sizes[varying]
    indicators = np.zeros((len(labels), sizes[varying].sum()), np.float32)
    np.put_along_axis(indicators, states[varying].T + starts, 1, axis=1)
    information = np.zeros((len(varying), len(varying)))
    for label in (0, 1):
        members = indicators[labels == label]
        joint = members.T @ members
        alone = np.maximum(joint.diagonal(), 1)
        cells = joint * np.log(np.maximum(joint, 1) * len(members) / np.outer(alone, alone))
        information += np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)
    tree = minimum_spanning_tree(np.triu(information.max() + 1 - information, 1))
    before = breadth_first_order(tree, 0, directed=False)[1]
    parents[varying[1:]] = varying[before[1:]]
    return parents
