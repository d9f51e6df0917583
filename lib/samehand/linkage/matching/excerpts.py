"""Excerpts: an account's latest posts, or some of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.encoding.daily import Counted, DailyCounts, Subsets, Timeline
from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.linkage.matching.hours import hour_votes
from samehand.linkage.measures.registry import MATCH_MEASURES

MOST_POSTS = 300
"""Of an account, only so many of the latest posts are read."""


@dataclass(frozen=True)
class Excerpt(Timeline):
    features: dict[str, Features]
    """By measure, of all posts that were read."""
    dated: bool
    _subsets: dict[float | None, Subsets] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, history: History) -> Excerpt:
        """Reads an account's latest posts that have words of its own."""
        written = history.once(History.lengths) > 0
        latest = written & (np.cumsum(written[::-1])[::-1] <= MOST_POSTS)
        part = history if latest.all() else history.part(history.account, latest)
        if len(history) > 2 * MOST_POSTS:  # Reading the part afresh is then less work than cutting it from the whole.
            part = replace(part, split_from=None)
        features = {name: entry.model.view.features(part) for name, entry in MATCH_MEASURES.items()}
        return cls(**vars(Timeline.of(part)), features=features, dated=part.seconds() is not None)

    def __len__(self) -> int:
        return len(self.lengths)

    def only(self, chosen: np.ndarray) -> Excerpt:
        return replace(self, chosen=chosen)

    def counts(self, name: str, gap: float | None = None) -> DailyCounts:
        """Counts the features of the measure `name`; with a `gap`, in halves too."""
        if gap not in self._subsets:
            self._subsets[gap] = self.subsets(gap)
        return DailyCounts.of(self.features[name], self._subsets[gap])


def counted(excerpts: Sequence[Excerpt], name: str, codebook: Codebook) -> Counted:
    return Counted.of([(excerpt.counts(name), 0) for excerpt in excerpts], codebook)


def characters(excerpts: Sequence[Excerpt]) -> np.ndarray:
    return np.array([excerpt.lengths @ excerpt.chosen for excerpt in excerpts])


def active_hours(excerpts: Sequence[Excerpt]) -> np.ndarray:
    """Returns (excerpts, 24): their `hour_votes`."""
    return np.array([hour_votes(excerpt.seconds[excerpt.chosen & excerpt.dated]) for excerpt in excerpts])
