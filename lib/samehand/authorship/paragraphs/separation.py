"""How much more alike paragraphs are within groups than across them."""

from collections.abc import Callable, Sequence

import numpy as np

from samehand.authorship.paragraphs.likeness import hollow


class Separation:
    """The t statistic of "same group" in a regression of each pair's likeness, allowing for lengths and nearness.

    Nearness matters most: neighbouring paragraphs share a subject, so that any one author's text has sections.
    """

    def __init__(self, similarity: np.ndarray, lengths: Sequence[int]) -> None:
        self._count = count = len(similarity)
        size, place = np.log(lengths), np.arange(count)
        nearness = 1 / np.maximum(np.abs(place - place[:, None]), 1)
        self._allowed: list[np.ndarray] = []
        for covariate in (np.ones((count, count)), size + size[:, None], nearness):
            left = self._residual(hollow(covariate))
            if (norm := np.linalg.norm(left)) > 1e-6:
                self._allowed.append(left / norm)
        left = self._residual(similarity)
        self._unexplained = left / max(float(np.linalg.norm(left)), 1e-3)

    def of_labels(self, labels: np.ndarray) -> float:
        apart = labels != labels[:, None]
        return float(self._t(lambda matrix: matrix[apart].sum(), apart.sum()))

    def of_runs(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Returns the separation of each run [start, stop) from the rest, in constant time a run."""

        def across(matrix: np.ndarray) -> np.ndarray:
            sums = np.pad(matrix.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
            within = sums[stops, stops] - 2 * sums[starts, stops] + sums[starts, starts]
            return 2 * (sums[stops, -1] - sums[starts, -1] - within)

        return self._t(across, 2 * (stops - starts) * (self._count - (stops - starts)))

    def _t(self, across: Callable[[np.ndarray], np.ndarray], cells: np.ndarray) -> np.ndarray:
        """Returns the t statistic. `across` sums a matrix over the `cells` pairs that are in different groups."""
        leverage = np.sqrt(np.maximum(cells - sum(across(unit) ** 2 for unit in self._allowed), 1e-6))
        correlation = np.clip(-across(self._unexplained) / leverage, -0.999, 0.999)
        freedom = self._count * (self._count - 1) / 2 - len(self._allowed) - 1
        return correlation * np.sqrt(freedom / (1 - correlation**2))

    def _residual(self, matrix: np.ndarray) -> np.ndarray:
        for unit in self._allowed:
            matrix = matrix - np.sum(unit * matrix) * unit
        return matrix
