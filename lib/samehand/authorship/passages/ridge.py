"""Kernel ridge regression of each author against all others, with exact scores for passages that are held out."""

import numpy as np
from scipy import linalg

_RIDGE = 0.05


class Ridge:
    """Takes the passages' kernel (n, n) and their authors' numbers (n). Scores are on the scale of ±1 targets.

    The intercept is fitted, and then left out of every score. A new passage earns only a part of the score that a
    training passage does, so a whole intercept would drown it in favour of authors with many passages.
    """

    def __init__(self, kernel: np.ndarray, authors: np.ndarray) -> None:
        inverse = linalg.inv(kernel + _RIDGE * np.eye(len(kernel)), overwrite_a=True)
        sums = inverse.sum(axis=0)
        self._inverse = inverse - np.outer(sums, sums / sums.sum())
        self._targets = 2 * (authors[:, None] == np.arange(authors.max() + 1)).astype(float)
        self._weights = self._inverse @ self._targets
        self._offsets = kernel.mean(axis=0) @ self._weights
        # An author with little text has short weights and low scores. Undoing half of that did best.
        lengths = np.sqrt(np.sum(self._weights * self._targets, axis=0))
        self.scales = np.sqrt(np.exp(np.log(lengths).mean()) / lengths)

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """From (m, n) to (m, authors)."""
        return (kernel @ self._weights - self._offsets) * self.scales

    def held_out(self, passages: np.ndarray) -> np.ndarray:
        """Returns the scores that these passages would get from a fit without them, at the cost of a small solve."""
        targets = self._targets[passages]
        residuals = linalg.solve(self._inverse[np.ix_(passages, passages)], self._weights[passages], assume_a="sym")
        intercept = (self._targets.sum(axis=0) - targets.sum(axis=0)) / (len(self._targets) - len(passages))
        return (targets - residuals - intercept) * self.scales
