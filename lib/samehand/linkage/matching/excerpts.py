"""Excerpts: some of an account's posts, and their features counted so that one busy day weighs little."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.linkage.measures.registry import MATCH_MEASURES
from samehand.runtime.compiler import cached

HOUR, DAY = 3600, 86_400
MOST_POSTS = 300
"""Of an account, only so many of the latest posts are read."""

_HOURS_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_BLUR = np.exp(-((_HOURS_APART / 1.5) ** 2) / 2)
BLUR = _BLUR / _BLUR.sum(1)
"""(24, 24): spreads an active hour over its neighbours."""


@dataclass(frozen=True)
class Excerpt:
    features: dict[str, Features]
    """By measure, of all posts that were read."""
    lengths: np.ndarray
    seconds: np.ndarray
    """In order. Undated posts are put a month apart, so that each is a sitting of its own."""
    dated: bool
    chosen: np.ndarray
    """Which of the posts count."""

    @classmethod
    def of(cls, history: History) -> Excerpt:
        """Reads an account's latest posts that have words of its own."""
        written = history.once(History.lengths) > 0
        latest = written & (np.cumsum(written[::-1])[::-1] <= MOST_POSTS)
        part = history if latest.all() else history.part(history.account, latest)
        if len(history) > 2 * MOST_POSTS:  # Reading the part afresh is then less work than cutting it from the whole.
            part = replace(part, split_from=None)
        seconds = part.seconds()
        features = {name: entry.view.features(part) for name, entry in MATCH_MEASURES.items()}
        times = np.arange(len(part)) * 30 * DAY if seconds is None else seconds
        return cls(features, part.lengths(), times, seconds is not None, np.ones(len(part), bool))

    def __len__(self) -> int:
        return len(self.lengths)

    def only(self, chosen: np.ndarray) -> Excerpt:
        return Excerpt(self.features, self.lengths, self.seconds, self.dated, chosen)

    def breaks(self, gap: float) -> tuple[np.ndarray, np.ndarray]:
        """Returns the chosen posts that open a sitting, and how many lie at least `gap` seconds before each."""
        seconds = self.seconds[self.chosen]
        starts = np.flatnonzero(np.diff(seconds) > min(6 * HOUR, gap)) + 1
        return starts, np.searchsorted(seconds, seconds[starts] - gap)


def counted(excerpts: Sequence[Excerpt], name: str, codes: np.ndarray) -> np.ndarray:
    """Returns (excerpts, codes) for the measure `name`: over the days, the sum of the root of the posts with each."""
    counts = np.zeros((len(excerpts), len(codes)), np.float32)
    for row, excerpt in zip(counts, excerpts, strict=True):
        _count(*excerpt.features[name], excerpt.seconds // DAY, excerpt.chosen, codes, row)
    return counts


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


@cached()
def _count(
    codes: np.ndarray, posts: np.ndarray, days: np.ndarray, chosen: np.ndarray, known: np.ndarray, counts: np.ndarray
) -> None:
    column = that_day = 0
    for at, code in enumerate(codes):
        while column < len(known) and known[column] < code:
            column += 1
        if column < len(known) and known[column] == code:
            that_day += chosen[posts[at]]
            if at + 1 == len(codes) or codes[at + 1] != code or days[posts[at + 1]] != days[posts[at]]:
                counts[column] += np.sqrt(np.float32(that_day))
                that_day = 0
