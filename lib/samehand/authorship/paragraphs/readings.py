"""Proposes and measures readings of a text as more than one author's: an intrusion, or a mixture."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import betaln

from samehand.authorship.paragraphs.annealing import anneal
from samehand.authorship.paragraphs.likeness import contrasts, hollow, likeness
from samehand.authorship.paragraphs.separation import Separation
from samehand.authorship.paragraphs.support import Reading
from samehand.authorship.paragraphs.vocabulary import Vocabulary

_RUNS_WEIGHED = 10
# The gain for keeping a paragraph with the one before it: none, or enough to find authors who write in sections.
_STICKINESS = (0, 2.5)


class Reader:
    """Proposes and measures readings of a text of four paragraphs or more."""

    def __init__(self, paragraphs: Sequence[str], seed: int) -> None:
        self._count, self._seed = len(paragraphs), seed
        self._vocabulary = Vocabulary(paragraphs)
        similarity = likeness(paragraphs, self._vocabulary)
        self._separation = Separation(similarity, [len(paragraph) for paragraph in paragraphs])
        self.contrast = contrast = contrasts(similarity)
        self._joins = np.diag(contrast, 1)
        # Convex, since a strong likeness says more than a strong unlikeness; below zero, so that no group swallows all.
        self._gains = hollow(contrasts(hollow(np.exp(0.2 * np.minimum(contrast, 3.5)))) - 0.15) / 2

    def intrusions(self) -> Iterator[Reading]:
        """Yields the runs of at most half the paragraphs that stand out most."""
        starts, stops = np.triu_indices(self._count + 1, 1)
        short = stops - starts <= self._count // 2
        starts, stops = starts[short], stops[short]
        place = np.arange(self._count)
        for run in np.argsort(-self._separation.of_runs(starts, stops), kind="stable")[:_RUNS_WEIGHED]:
            labels = ((place >= starts[run]) & (place < stops[run])).astype(int)
            separation = self._scaled_separation(labels)
            smoothest_seam = self._joins[np.diff(labels) != 0].max()
            terms = {
                "separation": separation,
                "intrusion": 1,
                "run separation": separation,
                "seam": smoothest_seam,
                "vocabulary": self._own_vocabulary(labels),
                "run length": np.log(labels.sum()),
                "flow": self._joins.mean(),
            }
            yield Reading("intrusion", labels, terms)

    def mixtures(self, authors: int) -> Iterator[Reading]:
        count = self._count
        for stickiness in _STICKINESS:
            gains = self._gains + stickiness * (np.eye(count, k=1) + np.eye(count, k=-1))
            labels = anneal(gains, self._vocabulary, authors, self._seed)
            changes = np.count_nonzero(np.diff(labels))
            turnover, in_sections = changes / (count - 1), changes == authors - 1
            terms = {
                "separation": self._scaled_separation(labels),
                "mixture": 1,
                "order": (betaln(changes + 1, count - changes) - changes * np.log(authors - 1)) / np.sqrt(count),
                "authors": np.log(authors - 1),
                # A few scattered paragraphs that are alike are more often a scene than an author.
                "smallest share": turnover * np.log(np.bincount(labels).min()),
                # If paragraphs follow on from each other, their authors do not keep changing.
                "broken flow": turnover * self._joins.mean(),
                "flow": self._joins.mean(),
                "vocabulary": self._own_vocabulary(labels),
                "mixture seam": self._joins[np.diff(labels) != 0].max(),
                "sections": float(in_sections),
                "section authors": in_sections * np.log(authors - 1),
                "silhouette": silhouette(self.contrast, labels),
            }
            yield Reading("mixture", labels, terms)

    def beats_chance(self, reading: Reading) -> bool:
        """Tells whether words keep to a reading's groups more than by chance. A search finds groups in noise too."""
        return reading.terms["vocabulary"] > 0

    def _own_vocabulary(self, labels: np.ndarray) -> float:
        return float(np.arcsinh(self._vocabulary.log_ratio(labels) / self._count))

    def _scaled_separation(self, labels: np.ndarray) -> float:
        return self._separation.of_labels(labels) / np.sqrt(self._count)


def silhouette(contrast: np.ndarray, labels: np.ndarray) -> float:
    """Returns how much more the average paragraph is like the rest of its group than like the nearest other."""
    members = labels[:, None] == np.arange(labels.max() + 1)
    means = contrast @ members / np.maximum(members.sum(axis=0) - members, 1)
    return float(np.mean(means[members] - np.where(members, -np.inf, means).max(axis=1)))
