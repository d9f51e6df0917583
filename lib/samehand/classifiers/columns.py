"""Two forms of a feature matrix: one byte a value for trees, and standard scores for linear models."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from samehand.runtime.compiler import cached

MISSING = 255
CUTS = 254


@dataclass(frozen=True)
class Bins:
    """Up to 254 cut points a feature. A value's code is the number of cuts below it; NaN is `MISSING`."""

    cuts: np.ndarray  # (features, 255), ascending, padded with infinity

    @classmethod
    def fit(cls, values: np.ndarray, labels: np.ndarray) -> Self:
        """Places a cut between all distinct values if they fit, or else at quantiles of each class.

        Plain quantiles would put a class of 1 row in 200 into a single bin, just where the detail is needed.
        """
        rare, common = (np.sort(values.T[:, labels == label], axis=1) for label in (1, 0))
        return cls(_cuts(np.sort(np.ascontiguousarray(values.T), axis=1), *map(np.ascontiguousarray, (rare, common))))

    def codes(self, values: np.ndarray) -> np.ndarray:
        """Returns the values' codes as (features, rows), since a split search reads one feature at a time."""
        return _codes(np.require(values.T, np.float32, ["C", "W"]), self.cuts)


@dataclass(frozen=True)
class Standardiser:
    """Standard scores, with a missing value set to the mean."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        present = np.maximum((~np.isnan(values)).sum(axis=0), 1)
        mean = np.nansum(values, axis=0, dtype=np.float64) / present
        spread = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / present)
        return cls(mean, np.where(spread > 0, spread, np.inf))

    def scores(self, values: np.ndarray) -> np.ndarray:
        scores = ((values - self.mean) / self.spread).astype(np.float32)
        scores[np.isnan(scores)] = 0
        return scores


@cached()
def _cuts(ordered: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns each feature's cuts, from (features, rows) sorted with NaN last: of all rows, and of each class."""
    cuts = np.full((len(ordered), CUTS + 1), np.inf)
    half = CUTS // 2
    for feature, column in enumerate(ordered):
        gaps = 0
        for row in range(1, len(column)):
            gaps += column[row] > column[row - 1]
        a, b = first[feature], second[feature]
        in_a, in_b = _present(a), _present(b)
        passed_a = passed_b = made = 0
        for row in range(1, len(column)):
            below = column[row - 1]
            if not column[row] > below:
                continue
            # The next quantile of a class is at (passed + 1) / (half + 1) of its values.
            wanted = gaps <= CUTS
            while in_a and passed_a < half and a[(passed_a + 1) * in_a // (half + 1)] <= below:
                passed_a, wanted = passed_a + 1, True
            while in_b and passed_b < half and b[(passed_b + 1) * in_b // (half + 1)] <= below:
                passed_b, wanted = passed_b + 1, True
            if wanted:
                cuts[feature, made] = (np.float64(below) + np.float64(column[row])) / 2
                made += 1
    return cuts


@cached()
def _present(ordered: np.ndarray) -> int:
    count = len(ordered)
    while count and np.isnan(ordered[count - 1]):
        count -= 1
    return count


@cached()
def _codes(columns: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    codes = np.empty(columns.shape, np.uint8)
    for feature in range(len(columns)):
        edges = cuts[feature]
        for row, value in enumerate(columns[feature]):
            code = np.uint64(0)
            for power in range(7, -1, -1):  # Bisection without a branch to mispredict.
                code += np.uint64(edges[code + np.uint64((1 << power) - 1)] < value) << np.uint64(power)
            codes[feature, row] = np.uint64(MISSING) if np.isnan(value) else code
    return codes
