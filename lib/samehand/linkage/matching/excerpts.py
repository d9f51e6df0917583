"""Excerpts: an account's latest posts, or some of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samehand.linkage.encoding.daily import HOUR, Counted, DailyCounts, Timeline
from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.linkage.measures.registry import MATCH_MEASURES

MOST_POSTS = 300
"""Of an account, only so many of the latest posts are read."""

_HOURS_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_BLUR = np.exp(-((_HOURS_APART / 1.5) ** 2) / 2)
BLUR = _BLUR / _BLUR.sum(1)
"""(24, 24): spreads an active hour over its neighbours."""


@dataclass(frozen=True)
class Excerpt(Timeline):
    features: dict[str, Features]
    """By measure, of all posts that were read."""
    dated: bool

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
        return DailyCounts.of(self.features[name], self.subsets(gap))


def counted(excerpts: Sequence[Excerpt], name: str, codes: np.ndarray) -> Counted:
    return Counted.of([(excerpt.counts(name), 0) for excerpt in excerpts], codes)


def characters(excerpts: Sequence[Excerpt]) -> np.ndarray:
    return np.array([excerpt.lengths @ excerpt.chosen for excerpt in excerpts])


def active_hours(excerpts: Sequence[Excerpt]) -> np.ndarray:
    """Returns (excerpts, 24). Each active day has one vote, which its active hours share."""
    table = np.zeros((len(excerpts), 24), np.float32)
    for row, excerpt in zip(table, excerpts, strict=True):
        if excerpt.dated:
            active = np.unique(excerpt.seconds[excerpt.chosen] // HOUR)
            _, day, busy = np.unique(active // 24, return_inverse=True, return_counts=True)
            np.add.at(row, active % 24, 1 / busy[day])
    return table
