"""The precision-recall curve of cross-validated scores, and the point on it at which to flag."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.metrics import precision_recall_curve


class Point(NamedTuple):
    threshold: float
    precision: float
    recall: float


class PrecisionRecall(NamedTuple):
    """What flagging every score of at least each threshold gives. Thresholds ascend."""

    thresholds: np.ndarray
    precisions: np.ndarray
    recalls: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Self:
        precisions, recalls, thresholds = precision_recall_curve(labels, scores, sample_weight=weights)
        return cls(thresholds, precisions[:-1], recalls[:-1])

    @property
    def average_precision(self) -> float:
        return float(-np.diff(self.recalls, append=0) @ self.precisions)

    @property
    def chance(self) -> float:
        return float(self.precisions[0])

    def best(self, beta: float) -> Point:
        """Returns the point of highest F-beta; of several, the one that flags fewest.

        It lies halfway down to the next score, since new cases often fall just short of the weakest known one.
        """
        both = np.maximum(beta**2 * self.precisions + self.recalls, np.finfo(float).tiny)
        measures = np.where(self.thresholds > 0, self.precisions * self.recalls / both, -1)[::-1]  # 0 is never flagged.
        place = len(measures) - 1 - int(measures.argmax())
        return self.at(self.thresholds[max(place - 1, 0) : place + 1].mean())

    def at(self, threshold: float) -> Point:
        """Returns the point at `threshold`. Above every score, recall is 0 and precision that of the highest."""
        place = int(np.searchsorted(self.thresholds, threshold))
        recall = self.recalls[place] if place < len(self.recalls) else 0
        return Point(float(threshold), float(self.precisions[min(place, len(self.recalls) - 1)]), float(recall))
