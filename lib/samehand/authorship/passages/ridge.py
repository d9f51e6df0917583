"""Kernel ridge regression of each author against all others, with exact scores from fits that leave passages out."""

from typing import Self

import numpy as np
from scipy import linalg

from samehand.authorship.passages.cutting import KnownPassages

_RIDGE = 0.05
# A long work would put its subject into the centre, and every text that lacks it would be held against its author.
# So in the centre a work counts by this power of its length.
_WORK_POWER = 0.6


class Ridge:
    """Learns from the passages' parts. Scores are on the scale of ±1 targets.

    The intercept is fitted, and then left out of every score. A new passage earns only a share of the score that a
    training passage does, so a whole intercept would drown it in favour of authors with many passages.
    """

    def __init__(self, parts: np.ndarray, passages: np.ndarray, passage_of: np.ndarray, known: KnownPassages) -> None:
        """Takes the kernels of the parts and of the passages against the parts, and each part's passage."""
        authors = known.authors[passage_of]
        inverse = linalg.inv(parts + _RIDGE * np.eye(len(parts)), overwrite_a=True)
        sums = inverse.sum(axis=0)
        self._inverse = inverse - np.outer(sums, sums / sums.sum())
        self._parts, self.passages, self.passage_of = parts, passages, passage_of
        self._shares = np.bincount(known.works)[known.works] ** (_WORK_POWER - 1)
        targets = 2.0 * (authors[:, None] == np.arange(authors.max() + 1))
        self._weights = self._inverse @ targets
        # An author with little text has short weights and low scores. Undoing half of that did best.
        lengths = np.sqrt(np.sum(self._weights * targets, axis=0))
        self.scales = np.sqrt(np.exp(np.log(lengths).mean()) / lengths)

    @classmethod
    def of(cls, kernel: np.ndarray, known: KnownPassages) -> Self:
        """Takes a kernel against the parts, whose first rows are the parts and then the joined passages."""
        sizes, count = np.array([len(parts) for parts in known.parts]), kernel.shape[1]
        rows = np.where(sizes > 1, count + np.cumsum(sizes > 1), np.cumsum(sizes)) - 1
        return cls(kernel[:count], kernel[rows], np.repeat(np.arange(len(sizes)), sizes), known)

    def scores(self, kernel: np.ndarray) -> np.ndarray:
        """Returns (texts, authors), from the texts' kernel against the parts."""
        offsets = self._centre(np.zeros(len(self.passages), bool)) @ self._weights
        return (kernel @ self._weights - offsets) * self.scales

    def held_out(self, is_held: np.ndarray) -> np.ndarray:
        """Returns the scores that the marked passages get from a fit without them, at the cost of a small solve."""
        parts = np.flatnonzero(is_held[self.passage_of])
        undone = linalg.solve(self._inverse[np.ix_(parts, parts)], self._weights[parts], assume_a="sym")
        weights = self._weights - self._inverse[:, parts] @ undone
        return (self.passages[is_held] - self._centre(is_held)) @ weights * self.scales

    def _centre(self, is_held: np.ndarray) -> np.ndarray:
        """Returns the kernel of a text that scores zero: halfway between the mean part and the mean passage."""
        shares = self._shares * ~is_held
        of_parts = shares[self.passage_of]
        return (of_parts @ self._parts / of_parts.sum() + shares @ self.passages / shares.sum()) / 2
