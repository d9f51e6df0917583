"""LogitBoost (Friedman, Hastie and Tibshirani 2000), and the alternating decision tree grown with it."""

import numpy as np
from scipy.special import expit

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.columns import MISSING, Bins
from samehand.classifiers.splits import NO_FEATURE, left_of
from samehand.runtime.compiler import cached

LARGEST_RESPONSE = 3.0  # The authors advise a limit between 2 and 4.


@cached(inline="always")
def working_response(label: int, log_odds: float) -> tuple[float, float, float]:
    """Returns a row's Newton step as a regression target, its weight, and the probability now given to its label."""
    sign = 1.0 if label else -1.0
    right = 1 / (1 + np.exp(min(-sign * log_odds, 30.0)))
    response = min(1 / right, LARGEST_RESPONSE)
    return sign * response, max((1 - right) / response, 1e-12), right


class LogitBoostTree(BinaryClassifier):
    """An alternating decision tree (Holmes and others 2002), which Weka calls LADTree.

    Each of the `rounds` hangs one test under any earlier outcome. A row's log odds are the sum over all the
    outcomes that it reaches.
    """

    def __init__(self, rounds: int = 10) -> None:
        self.rounds = rounds

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        self.bins_ = Bins.fit(values, labels)
        codes, log_odds = self.bins_.codes(values), np.zeros(len(labels))
        outcomes = [np.arange(len(labels), dtype=np.uint32)]
        self.tests_: list[tuple[int, tuple[int, int, int], float, float]] = []
        for _ in range(self.rounds):
            stumps = [_best_stump(codes, labels, log_odds, rows) for rows in outcomes]
            parent = int(np.argmax([stump[0] for stump in stumps]))
            _, split, if_left, if_right = stumps[parent]
            if split[0] == NO_FEATURE:
                break
            self.tests_.append((parent, split, if_left, if_right))
            _apply(self.tests_[-1], codes, outcomes, log_odds)
        # With nothing to split on, the classes' shares are all that is known.
        self.prior_ = 0.0 if self.tests_ else float(np.log(labels.mean() / (1 - labels.mean())))

    def _probability(self, values: np.ndarray) -> np.ndarray:
        codes, log_odds = self.bins_.codes(values), np.full(len(values), self.prior_)
        outcomes = [np.arange(len(values))]
        for test in self.tests_:
            _apply(test, codes, outcomes, log_odds)
        return expit(log_odds)


def _apply(
    test: tuple[int, tuple[int, int, int], float, float],
    codes: np.ndarray,
    outcomes: list[np.ndarray],
    log_odds: np.ndarray,
) -> None:
    parent, split, if_left, if_right = test
    rows = outcomes[parent]
    left = left_of(codes, split, rows)
    log_odds[rows] += np.where(left, if_left, if_right)
    outcomes += [rows[left], rows[~left]]


@cached()
def _best_stump(
    codes: np.ndarray, labels: np.ndarray, log_odds: np.ndarray, rows: np.ndarray
) -> tuple[float, tuple[int, int, int], float, float]:
    """Returns the weighted least-squares stump on `rows`: (error removed, split, left value, right value)."""
    # Weight and weighted response ride in one complex number, so that one addition counts both.
    terms, total = np.empty(len(rows), np.complex128), 0j
    for place, row in enumerate(rows):
        response, weight, _ = working_response(labels[row], log_odds[row])
        terms[place] = complex(weight, weight * response)
        total += terms[place]
    sums = np.zeros(MISSING + 1, np.complex128)
    best, split, if_left, if_right = 0.0, (NO_FEATURE, 0, 0), 0.0, 0.0
    for feature in range(len(codes)):
        column = codes[feature]
        for place, row in enumerate(rows):
            sums[column[row]] += terms[place]
        missing, sums[MISSING] = sums[MISSING], 0
        seen, previous = 0j, -1
        for current in range(MISSING):
            if sums[current].real == 0:
                continue
            for with_missing in range(0 if previous < 0 else 2 if missing.real else 1):
                left = seen + missing if with_missing else seen
                right = total - left
                if right.real <= 1e-9:
                    continue
                removed = left.imag**2 / left.real + right.imag**2 / right.real
                if removed > best:
                    missing_left = with_missing if missing.real else int(left.real > right.real)
                    best, split = removed, (feature, (previous + current - 1) // 2, missing_left)
                    if_left, if_right = left.imag / left.real, right.imag / right.real
            seen, previous, sums[current] = seen + sums[current], current, 0
    return best, split, if_left, if_right
