"""The ways to read a text (one author, an intrusion, a mixture), each weighed on one scale."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import betaln

from samehand.authorship.annealing import anneal
from samehand.authorship.likeness import contrasts, hollow, likeness
from samehand.authorship.separation import Separation
from samehand.authorship.vocabulary import Vocabulary

_RUNS_WEIGHED = 10
# The gain for keeping a paragraph with the one before it: none, or enough to find authors who write in sections.
_STICKINESS = (0, 2.5)

# The terms of `support`: the weights of a conditional logit that picks the most accurate reading of texts mixed from
# known authors' paragraphs. docs/clustering.md says which.
_SEPARATION, _VOCABULARY = 11.1, 10.9
_INTRUSION, _RUN_LENGTH, _SEAM = -4.6, -3.5, -2.2
_MIXTURE, _ORDER, _FLOW = -7.1, 3.0, -11.2


class Reading(NamedTuple):
    kind: Literal["one author", "intrusion", "mixture"]
    labels: np.ndarray
    support: float
    """Against one author, whose support is 0. It ranks readings of one text, and is no probability."""

    @property
    def authors(self) -> int:
        return int(self.labels.max()) + 1


class Reader:
    """Needs four paragraphs or more."""

    def __init__(self, paragraphs: Sequence[str], seed: int) -> None:
        self._count, self._seed = len(paragraphs), seed
        self._vocabulary = Vocabulary(paragraphs)
        similarity = likeness(paragraphs, self._vocabulary)
        self._separation = Separation(similarity, [len(paragraph) for paragraph in paragraphs])
        self.contrast = contrast = contrasts(similarity)
        self._joins = np.diag(contrast, 1)
        # Convex, since a strong likeness says more than a strong unlikeness; below zero, so that no group swallows all.
        self._gains = hollow(contrasts(hollow(np.exp(0.2 * np.minimum(contrast, 3.5)))) - 0.15) / 2

    def intrusion(self) -> Reading:
        """The best run of at most half the paragraphs."""
        starts, stops = np.triu_indices(self._count + 1, 1)
        short = stops - starts <= self._count // 2
        starts, stops = starts[short], stops[short]
        place, readings = np.arange(self._count), []
        for run in np.argsort(-self._separation.of_runs(starts, stops), kind="stable")[:_RUNS_WEIGHED]:
            labels = ((place >= starts[run]) & (place < stops[run])).astype(int)
            smoothest_seam = self._joins[np.diff(labels) != 0].max()
            shape = _INTRUSION + _RUN_LENGTH * np.log(labels.sum()) + _SEAM * smoothest_seam
            readings.append(Reading("intrusion", labels, self._evidence(labels) + shape))
        return max(readings, key=lambda reading: reading.support)

    def mixture(self, authors: int) -> Reading:
        count, readings = self._count, []
        for stickiness in _STICKINESS:
            gains = self._gains + stickiness * (np.eye(count, k=1) + np.eye(count, k=-1))
            labels = anneal(gains, self._vocabulary, authors, self._seed)
            changes = np.count_nonzero(np.diff(labels))
            log_prior = betaln(changes + 1, count - changes) - changes * np.log(authors - 1)
            # A text whose paragraphs follow on from each other has scenes and subjects, which pass for authors.
            shape = _MIXTURE + _ORDER * log_prior / np.sqrt(count) + _FLOW * self._joins.mean()
            readings.append(Reading("mixture", labels, self._evidence(labels) + shape))
        return max(readings, key=lambda reading: reading.support)

    def _evidence(self, labels: np.ndarray) -> float:
        separation = self._separation.of_labels(labels) / np.sqrt(self._count)
        return _SEPARATION * separation + _VOCABULARY * self._vocabulary.log_ratio(labels) / self._count
