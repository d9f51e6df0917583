"""An account's features, counted so that one busy day weighs little: over all its posts, and over halves of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.history import History
from samehand.runtime.compiler import cached

HOUR, DAY = 3600, 86_400
APART = 14 * DAY
"""Posts that lie so many seconds apart are taken to be on other subjects."""
_FEWEST_HALVES, _MOST_HALVES, _FEWEST_POSTS_IN_HALF = 100, 1500, 3
_NEAR_POSTS = 3
_POSTS, _REPEATS = -2, -1
# Compiled loops know no float16, so they look its bits up here.
_FLOAT16 = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def apart_within(span: float) -> float:
    """Returns APART, or less for a corpus whose `span` of seconds is short. Without times, it is 0."""
    return min(APART, span / 20) or APART


@dataclass(frozen=True)
class Timeline:
    """Some of an account's posts."""

    lengths: np.ndarray
    seconds: np.ndarray
    """In order. Undated posts are put a month apart, so that each is a sitting of its own."""
    chosen: np.ndarray
    """Which of the posts count."""
    platform: str = field(default="", kw_only=True)

    @classmethod
    def of(cls, history: History) -> Timeline:
        """Chooses the posts that have words of the account's own."""
        seconds, lengths = history.seconds(), history.once(History.lengths)
        seconds = np.arange(len(history)) * 30 * DAY if seconds is None else seconds
        return cls(lengths, seconds, lengths > 0, platform=history.platform)

    def breaks(self, gap: float) -> tuple[np.ndarray, np.ndarray]:
        """Returns which chosen posts open a sitting, and how many lie at least `gap` seconds before each."""
        seconds = self.seconds[self.chosen]
        starts = np.flatnonzero(np.diff(seconds) > min(6 * HOUR, gap)) + 1
        return starts, np.searchsorted(seconds, seconds[starts] - gap)

    def subsets(self, gap: float | None = None) -> Subsets:
        """Returns the chosen posts; and with a `gap`, early ones against late ones, and alternate bursts."""
        position, pairs = np.cumsum(self.chosen) - 1, []
        if gap is not None:
            starts, before = self.breaks(gap / 2)
            if len(starts):
                best = np.minimum(before, self.chosen.sum() - starts).argmax()
                pairs.append((position < before[best], position >= starts[best]))
            odd = np.cumsum(np.diff(self.seconds, prepend=self.seconds[:1]) > gap / 7) % 2 == 1
            pairs.append((odd, ~odd))
        pairs = [pair for pair in pairs if min(self.chosen[half].sum() for half in pair) >= _FEWEST_POSTS_IN_HALF]
        early = position < self.chosen.sum() / 2
        halves = [half for pair in pairs for half in pair] or ([] if gap is None else [early, ~early])
        marks = np.column_stack([self.chosen, *(self.chosen & half for half in halves)]).astype(np.float32)
        return Subsets(self.seconds // DAY, marks, self.lengths @ marks, bool(pairs), self.platform)


class Subsets(NamedTuple):
    days: np.ndarray
    marks: np.ndarray
    """(posts, subsets): ones for all the posts that count, and then for the two halves of each pair."""
    characters: np.ndarray
    apart: bool
    """Whether time parts the halves. If not, they share their subject, and pass it off as a habit."""
    platform: str = ""


class DailyCounts(NamedTuple):
    codes: np.ndarray
    counts: np.ndarray
    """(features, subsets + 2): in each subset, the sum over the days of the root of the posts that have the feature.

    Then the posts that have it, and by how many more of them than chance would have it follow closely on another.
    """
    characters: np.ndarray
    apart: bool
    platform: str = ""

    @classmethod
    def of(cls, features: Features, subsets: Subsets) -> DailyCounts:
        codes, counts = _count(*features, subsets.days, subsets.marks)
        held = np.minimum(counts, 2**15).astype(np.float16)
        return cls(codes, held, subsets.characters, subsets.apart, subsets.platform)


@dataclass(frozen=True)
class Counted:
    held: tuple[np.ndarray, np.ndarray, np.ndarray]
    """The counts, their columns, and where each account's start."""
    features: int
    characters: np.ndarray
    platforms: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[tuple[DailyCounts, int]], codebook: Codebook) -> Counted:
        """Keeps the features in `codebook` of each row, which is an account's counts and the number of a subset."""
        held = [held_of(own, codebook, subset) for own, subset in rows]
        columns, counts = (np.concatenate(parts) for parts in zip(*held, strict=True))
        starts = np.cumsum([0, *(len(own) for own, _ in held)], dtype=np.int32)
        characters = np.array([own.characters[subset] for own, subset in rows])
        return cls((counts, columns, starts), len(codebook), characters, np.array([own.platform for own, _ in rows]))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """(accounts, features)."""
        return sparse.csr_array(self.held, (len(self.characters), self.features))

    def written_out(self, values: np.ndarray) -> np.ndarray:
        """Returns (accounts, features), with `values` in the place of the counts. For few, SciPy is much slower."""
        (_, columns, starts), table = self.held, np.zeros((len(self.characters), self.features), np.float32)
        table[np.repeat(np.arange(len(table)), np.diff(starts)), columns] = values
        return table


class Sample(NamedTuple):
    """What a comparison is fitted to."""

    codes: np.ndarray
    whole: Counted
    first: Counted
    second: Counted
    burstiness: np.ndarray
    """From 1 upward, how much a feature comes in runs of posts. The words of a subject do, and habits do not."""

    @classmethod
    def of(cls, accounts: Sequence[DailyCounts], codes: np.ndarray) -> Sample:
        pairs = [(own, first) for own in accounts for first in range(1, len(own.characters), 2)]
        if sum(own.apart for own, _ in pairs) >= _FEWEST_HALVES:
            pairs = [(own, first) for own, first in pairs if own.apart]
        pairs = [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:_MOST_HALVES]]
        codebook, totals = Codebook(codes), np.zeros((2, len(codes)))
        one, other = (Counted.of([(own, first + step) for own, first in pairs], codebook) for step in (0, 1))
        for own in accounts:
            _add_ends(totals, codebook.find(own.codes), own.counts.view(np.uint16), _FLOAT16)
        burstiness = 1 + 10 * np.maximum(totals[_REPEATS], 0) / (totals[_POSTS] + 5)
        return cls(codes, Counted.of([(own, 0) for own in accounts], codebook), one, other, burstiness)

    def accounts(self) -> np.ndarray:
        """Returns how many accounts have each feature."""
        return np.bincount(self.whole.counts.indices, minlength=len(self.codes))


def commonest(accounts: Sequence[DailyCounts], count: int) -> np.ndarray:
    """Returns the codes, in order, of the `count` features that most `accounts` have."""
    codes, having = np.unique(np.concatenate([own.codes for own in accounts]), return_counts=True)
    return np.sort(codes[np.argsort(-having, kind="stable")[:count]])


def held_of(own: DailyCounts, codebook: Codebook, subset: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Returns which features of `codebook` an account has in one subset of its posts, and their counts."""
    return _held(codebook.find(own.codes), len(codebook), own.counts.view(np.uint16), subset, _FLOAT16)


@cached()
def _held(
    places: np.ndarray, known: int, bits: np.ndarray, subset: int, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    counts, kept = np.empty(len(places), np.float32), 0
    for feature, place in enumerate(places):
        places[kept], counts[kept] = place, values[bits[feature, subset]]
        kept += (place < known) & (counts[kept] > 0)
    return places[:kept], counts[:kept]


@cached()
def _add_ends(totals: np.ndarray, places: np.ndarray, bits: np.ndarray, values: np.ndarray) -> None:
    for feature, place in enumerate(places):
        if place < totals.shape[1]:
            totals[_POSTS, place] += values[bits[feature, _POSTS]]
            totals[_REPEATS, place] += values[bits[feature, _REPEATS]]


@cached()
def _count(codes: np.ndarray, posts: np.ndarray, days: np.ndarray, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size, subsets, total = np.count_nonzero(codes[1:] != codes[:-1]) + 1, marks.shape[1], marks[:, 0].sum()
    distinct, counts = np.empty(size, np.uint32), np.zeros((size, subsets + 2), np.float32)
    that_day = np.zeros(subsets, np.float32)
    feature = having = near = last = 0
    for at, post in enumerate(posts):
        if marks[post, 0]:
            near += having > 0 and post - last <= _NEAR_POSTS
            having, last = having + 1, post
            for subset in range(subsets):
                that_day[subset] += marks[post, subset]
        ends = at + 1 == len(codes) or codes[at + 1] != codes[at]
        if that_day[0] and (ends or days[posts[at + 1]] != days[post]):
            for subset in range(subsets):
                counts[feature, subset] += np.sqrt(that_day[subset])
                that_day[subset] = 0
        if ends and having:
            by_chance = (having - 1) * (1 - (1 - having / total) ** _NEAR_POSTS)
            distinct[feature], counts[feature, _POSTS], counts[feature, _REPEATS] = codes[at], having, near - by_chance
            feature, having, near = feature + 1, 0, 0
    return distinct[:feature].copy(), counts[:feature]
