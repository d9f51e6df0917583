"""A decision tree after Quinlan's C4.5, which Weka calls J48."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.columns import Bins
from samehand.classifiers.splits import NO_FEATURE, entropy_table, gain_ratio_split, left_of


@dataclass
class C45Node:
    """One node of a tree. Trees are lists of nodes, parents first, so that no depth can overflow the stack."""

    rows: int
    true: int
    split: tuple[int, int, int] | None = None
    left: int = 0  # The right child follows the left.


class C45Tree(BinaryClassifier):
    """Splits by gain ratio, then replaces each subtree whose pessimistic error is no better than a leaf's.

    `confidence` is C4.5's pruning factor: smaller prunes more. A leaf holds at least `least_rows`.
    """

    def __init__(self, confidence: float = 0.25, least_rows: int = 2) -> None:
        self.confidence = confidence
        self.least_rows = least_rows

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.bins_ = Bins.fit(values, labels)
        codes, table = self.bins_.codes(values), entropy_table(len(labels))
        members = [np.arange(len(labels), dtype=np.uint32)]
        self.nodes_: list[C45Node] = []
        for rows in members:
            node = C45Node(len(rows), int(labels[rows].sum()))
            self.nodes_.append(node)
            if 0 < node.true < node.rows:
                split = gain_ratio_split(codes, labels, rows, self.least_rows, table)
                if split[0] != NO_FEATURE:
                    node.split, node.left = split, len(members)
                    left = left_of(codes, split, rows)
                    members += [rows[left], rows[~left]]
        self._prune()

    def _prune(self) -> None:
        errors = [pessimistic_errors(node.rows, node.true, self.confidence) for node in self.nodes_]
        for index, node in reversed(list(enumerate(self.nodes_))):
            if node.split:
                below = errors[node.left] + errors[node.left + 1]
                if errors[index] <= below + 0.1:  # C4.5's margin in favour of the smaller tree.
                    node.split = None
                else:
                    errors[index] = below

    def _probability(self, values: np.ndarray) -> np.ndarray:
        codes, shares = self.bins_.codes(values), np.empty(len(values))
        pending = [(self.nodes_[0], np.arange(len(values)))]
        for node, rows in pending:
            if node.split:
                left = left_of(codes, node.split, rows)
                pending += [(self.nodes_[node.left], rows[left]), (self.nodes_[node.left + 1], rows[~left])]
            else:
                shares[rows] = (node.true + 1) / (node.rows + 2)  # Laplace's rule, or pure leaves would all tie.
        return shares


def pessimistic_errors(rows: int, true: int, confidence: float) -> float:
    """Returns a leaf's errors at the upper confidence limit of the binomial distribution."""
    wrong = min(true, rows - true)
    return rows * float(betaincinv(wrong + 1, rows - wrong, 1 - confidence))
