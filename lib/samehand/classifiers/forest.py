"""The paper's random forest, on binned features: the study fits it thousands of times."""

import numpy as np
from sklearn.utils import check_random_state

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.columns import MISSING, Bins
from samehand.classifiers.splits import NO_FEATURE, NOISE, best_cut, entropy_table, goes_left
from samehand.runtime.compiler import cached

FEATURE, CODE, MISSING_LEFT, LEFT_CHILD = range(4)  # The right child follows the left.


class RandomForest(BinaryClassifier):
    """Breiman's forest with Weka's choices: information gain, log2(features) + 1 tried per node, no depth limit."""

    def __init__(self, trees: int = 100, random_state: int | None = None) -> None:
        self.trees = trees
        self.random_state = random_state

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.bins_ = Bins.fit(values, labels)
        codes, table = self.bins_.codes(values), entropy_table(len(labels))
        tried = int(np.log2(values.shape[1])) + 1
        seeds = check_random_state(self.random_state).randint(1, 2**31, self.trees)
        self.trees_ = [_grow(codes, labels, tried, table, seed) for seed in seeds]

    def _probability(self, values: np.ndarray) -> np.ndarray:
        codes, total = self.bins_.codes(values), np.zeros(len(values))
        for nodes, shares in self.trees_:
            _add_votes(codes, nodes, shares, total)
        return total / len(self.trees_)


@cached(inline="always")
def _draw(state: np.ndarray, below: int) -> np.int64:
    """Returns a number under `below` from the high bits of Knuth's 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))


@cached()
def _grow(
    codes: np.ndarray, labels: np.ndarray, tried: int, table: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Grows one tree on a bootstrap sample. Returns its nodes, and the share of true rows in each."""
    state = np.full(1, seed, np.uint64)
    votes, rows, drawn = np.zeros(len(labels), np.int64), np.empty(len(labels), np.uint32), 0
    for _ in range(len(labels)):
        votes[_draw(state, len(labels))] += 1
    for row in range(len(labels)):
        vote = votes[row]
        rows[drawn], votes[drawn] = row, vote << (32 * np.int64(labels[row]))
        drawn += vote > 0

    nodes, shares = np.empty((2 * drawn, 4), np.int32), np.empty(2 * drawn)
    spans = np.empty((2 * drawn, 2), np.int64)
    features, counts = np.arange(len(codes)), np.zeros(MISSING + 1, np.int64)
    spans[0, 0], spans[0, 1] = 0, drawn
    node, made = 0, 1
    while node < made:
        start, end = spans[node, 0], spans[node, 1]
        own_rows, own_votes = rows[start:end], votes[start:end]
        total = own_votes.sum()
        false, true = total & 0xFFFFFFFF, total >> 32
        shares[node], nodes[node, FEATURE] = true / (false + true), NO_FEATURE
        best = NOISE
        for turn in range(len(features) if false and true else 0):
            if turn >= tried and best > NOISE:  # Like Weka, look further while no feature has helped.
                break
            other = turn + _draw(state, len(features) - turn)
            features[turn], features[other] = features[other], features[turn]
            cut = best_cut(codes[features[turn]], own_rows, own_votes, total, np.int64(1), table, counts)
            if cut[0] > best:
                best, nodes[node, CODE], nodes[node, MISSING_LEFT] = cut[0], cut[1], cut[2]
                nodes[node, FEATURE] = features[turn]
        if best > NOISE:
            middle = start + _partition(codes, nodes[node], own_rows, own_votes)
            nodes[node, LEFT_CHILD] = made
            spans[made, 0], spans[made, 1], spans[made + 1, 0], spans[made + 1, 1] = start, middle, middle, end
            made += 2
        node += 1
    return nodes[:made].copy(), shares[:made].copy()


@cached()
def _partition(codes: np.ndarray, node: np.ndarray, rows: np.ndarray, carried: np.ndarray) -> np.int64:
    """Moves the rows that go left to the front, and `carried` with them. Returns how many they are."""
    column, highest, missing_left = codes[node[FEATURE]], node[CODE], node[MISSING_LEFT]
    left = np.uint64(0)
    for place in range(len(rows)):
        row, value = rows[place], carried[place]
        rows[place], carried[place] = rows[left], carried[left]
        rows[left], carried[left] = row, value
        left += np.uint64(goes_left(column[row], highest, missing_left))
    return np.int64(left)


@cached()
def _add_votes(codes: np.ndarray, nodes: np.ndarray, shares: np.ndarray, total: np.ndarray) -> None:
    """Adds one tree's vote on each row to `total`. All rows go down together, which leaves no branch to mispredict."""
    rows, spans = np.empty(len(total), np.uint32), np.empty((len(nodes), 2), np.int64)
    for row in range(len(total)):
        rows[row] = row
    unused = np.empty(len(total), np.int64)
    spans[0, 0], spans[0, 1] = 0, len(total)
    for node in range(len(nodes)):
        start, end = spans[node, 0], spans[node, 1]
        if nodes[node, FEATURE] != NO_FEATURE:
            left, middle = nodes[node, LEFT_CHILD], start + _partition(codes, nodes[node], rows[start:end], unused)
            spans[left, 0], spans[left, 1], spans[left + 1, 0], spans[left + 1, 1] = start, middle, middle, end
        elif shares[node]:
            for row in rows[start:end]:
                total[row] += shares[node]
