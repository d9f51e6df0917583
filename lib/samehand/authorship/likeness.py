"""How alike a text's paragraphs are, and how strongly that supports a grouping of them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from samehand.kernel.dense import count_grams, unit_rows

_GRAM_LENGTHS = (3, 4, 5, 6)
# A paragraph may resemble all others more, or less, for reasons besides its author; that counts at this weight.
_LEVEL_WEIGHT = 0.6


def likeness(paragraphs: Sequence[str]) -> np.ndarray:
    """(n, n), with a zero diagonal: TF-IDF cosines over 3- to 6-grams and over words, each scaled alike and summed."""
    padded = [f" {paragraph} " for paragraph in paragraphs]
    views = [count_grams(padded, p).counts for p in _GRAM_LENGTHS]
    words = CountVectorizer(analyzer=lambda text: re.findall(r"\w+|[^\w\s]", text.lower()), dtype=np.float64)
    views.append(sparse.csr_array(words.fit_transform(paragraphs)))
    total = np.zeros((len(paragraphs), len(paragraphs)))
    for counts in views:
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        # What one paragraph alone holds links it to nothing, and would only swell its norm.
        shared = np.flatnonzero(holders > 1)
        rarity = np.log((len(paragraphs) + 1) / holders[shared])
        vectors = unit_rows(counts[:, shared].sqrt().multiply(rarity).tocsr())
        cosines = _hollow((vectors @ vectors.T).toarray())
        total += cosines / max(_spread(cosines - _levels(cosines)), 1e-3)
    return total


def contrasts(similarity: np.ndarray) -> np.ndarray:
    """What is left when each paragraph's general level is removed, in units of its spread."""
    left = similarity - _levels(similarity)
    return left / max(_spread(left), 1e-6)


class Support(NamedTuple):
    t: np.ndarray
    """How many standard errors more alike paragraphs are within groups than across them."""
    lift: np.ndarray
    """The same difference, as a share of the mean likeness."""


class Evidence:
    """Regresses each pair's likeness on "same group", allowing for lengths, for levels, and for nearness in the text.

    Nearness matters most: neighbouring paragraphs share a subject, so that any one author's text has sections.
    """

    def __init__(self, similarity: np.ndarray, lengths: Sequence[int]) -> None:
        self._count = count = len(similarity)
        self._mean = max(similarity.sum() / (count * (count - 1)), 1e-9)
        size, place = np.log(lengths), np.arange(count)
        nearness = 1 / np.maximum(np.abs(place - place[:, None]), 1)
        # Gram-Schmidt under the inner product <a, b> = sum(weighted(a) * b).
        self._allowed: list[tuple[np.ndarray, np.ndarray]] = []
        for covariate in (np.ones((count, count)), size + size[:, None], nearness):
            left, weighted, norm = self._residual(_hollow(covariate))
            if norm > 1e-6:
                self._allowed.append((left / norm, weighted / norm))
        _, self._weighted, self._norm = self._residual(similarity)

    def for_labels(self, labels: np.ndarray) -> Support:
        apart = (labels != labels[:, None]).astype(float)
        rows = apart.sum(axis=1)
        return self._support(lambda matrix: np.sum(matrix * apart), rows.sum(), rows @ rows)

    def for_runs(self, starts: np.ndarray, stops: np.ndarray) -> Support:
        """For each run [start, stop) against the rest, in constant time a run."""

        def across(matrix: np.ndarray) -> np.ndarray:
            sums = np.pad(matrix.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
            within = sums[stops, stops] - 2 * sums[starts, stops] + sums[starts, starts]
            return 2 * (sums[stops, -1] - sums[starts, -1] - within)

        pairs = (stops - starts) * (self._count - (stops - starts))
        return self._support(across, 2.0 * pairs, 1.0 * pairs * self._count)

    def _support(
        self, across: Callable[[np.ndarray], np.ndarray], total: np.ndarray, row_squares: np.ndarray
    ) -> Support:
        """`across` sums a matrix over the cells that part two groups; the rest describes that pattern's row sums."""
        count = self._count
        in_levels = 2 * (row_squares - total**2 / (2 * count - 2)) / (count - 2)
        square = total - (1 - _LEVEL_WEIGHT**2) * in_levels - sum(across(unit) ** 2 for _, unit in self._allowed)
        leverage = np.sqrt(np.maximum(square, 1e-6))
        correlation = np.clip(-across(self._weighted) / leverage / max(self._norm, 1e-3), -0.999, 0.999)
        freedom = max(count * (count - 1) / 2 - len(self._allowed) - 1, 0)
        t = correlation * np.sqrt(freedom / (1 - correlation**2))
        return Support(t, correlation * self._norm / leverage / self._mean)

    def _residual(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        for unit, weighted_unit in self._allowed:
            matrix = matrix - np.sum(weighted_unit * matrix) * unit
        weighted = matrix - (1 - _LEVEL_WEIGHT**2) * _levels(matrix)
        return matrix, weighted, float(np.sqrt(max(np.sum(weighted * matrix), 0)))


def _levels(matrix: np.ndarray) -> np.ndarray:
    """The least-squares fit of level[i] + level[j] to the cells off the diagonal."""
    count = len(matrix)
    level = (matrix.sum(axis=1) - matrix.sum() / (2 * count - 2)) / (count - 2)
    return _hollow(level + level[:, None])


def _hollow(matrix: np.ndarray) -> np.ndarray:
    np.fill_diagonal(matrix, 0)
    return matrix


def _spread(matrix: np.ndarray) -> float:
    return float(np.sqrt(np.sum(matrix**2) / (matrix.size - len(matrix))))
