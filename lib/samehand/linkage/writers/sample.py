"""The sample of accounts to which the writer model is fitted: each one whole, and cut in halves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from samehand.linkage.encoding.histories import Counts, Histories, History, repeats_by_chance
from samehand.linkage.encoding.sittings import DAY, HOUR
from samehand.linkage.encoding.views import View
from samehand.linkage.writers.codebook import Codebook

APART = 14 * DAY
"""Posts that lie so many seconds apart are taken to be on other subjects."""
MOST_POSTS = 300
"""A fit reads so many of an account's latest posts."""
_FEWEST_HALVES, _MOST_HALVES, _FEWEST_POSTS_IN_HALF = 100, 1500, 3


def apart_within(span: float) -> float:
    """Returns APART, or less for a corpus whose `span` of seconds is short. Without times, it is 0."""
    return min(APART, span / 20) or APART


class Counted(NamedTuple):
    """Some accounts' counts of the features that a comparison knows."""

    counts: sparse.csr_array
    characters: np.ndarray
    platforms: np.ndarray


@dataclass(frozen=True)
class Sample:
    whole: Sequence[Histories]
    halves: tuple[Sequence[Histories], Sequence[Histories]]

    @classmethod
    def of(cls, blocks: Sequence[Histories], gap: float) -> Sample:
        """Cuts the accounts of `blocks` into halves, where possible into such as lie `gap` seconds apart."""
        whole = [
            block.only(
                own._replace(rows=own.rows[block.posts.lengths[own.rows] > 0][-MOST_POSTS:]) for own in block.accounts
            )
            for block in blocks
        ]
        cuts = [
            (number, own, *cut)
            for number, block in enumerate(whole)
            for own in block.accounts
            for cut in _halves(block.posts.moments[own.rows], gap)
        ]
        if sum(apart for *_, apart in cuts) >= _FEWEST_HALVES:
            cuts = [cut for cut in cuts if cut[-1]]
        cuts = [cuts[at] for at in sorted(np.random.default_rng(0).permutation(len(cuts))[:_MOST_HALVES])]

        def half(side: int, number: int) -> list[History]:
            return [own._replace(rows=own.rows[sides[side]]) for at, own, sides, _ in cuts if at == number]

        first, second = ([block.only(half(side, number)) for number, block in enumerate(whole)] for side in (0, 1))
        return cls(whole, (first, second))

    def __len__(self) -> int:
        return sum(map(len, self.whole))


@dataclass(frozen=True)
class SampledView:
    """A sample's counts in one view."""

    sample: Sample
    view: View

    @cached_property
    def usage(self) -> tuple[np.ndarray, np.ndarray]:
        """The rising codes of the features that several accounts have, and how many have each."""
        codes, accounts = np.unique(self._whole.codes, return_counts=True)
        return codes[accounts > 1], accounts[accounts > 1]

    def commonest(self, count: int) -> Codebook:
        codes, accounts = self.usage
        return Codebook(np.sort(codes[np.argsort(-accounts, kind="stable")[:count]]))

    def whole(self, codebook: Codebook) -> Counted:
        return _counted(self.sample.whole, self._whole, codebook)

    def halves(self, codebook: Codebook) -> list[Counted]:
        return [_counted(*half, codebook) for half in zip(self.sample.halves, self._halves, strict=True)]

    def burstiness(self, codebook: Codebook) -> np.ndarray:
        """Returns from 1 upward how much each feature comes in runs of posts. A subject's words do, and habits not."""
        counts, sizes = self._whole, [len(own.rows) for block in self.sample.whole for own in block.accounts]
        columns, often = codebook.find(counts.codes), np.flatnonzero(counts.posts > 1)
        among = np.repeat(np.array(sizes, np.float32), np.diff(counts.starts))[often]
        beyond_chance = counts.repeats[often] - repeats_by_chance(counts.posts[often].astype(np.float32), among)
        repeats = np.bincount(columns[often], beyond_chance, len(codebook) + 1)
        return (1 + 10 * np.maximum(repeats, 0) / (np.bincount(columns, counts.posts, len(codebook) + 1) + 5))[:-1]

    @cached_property
    def _whole(self) -> Counts:
        return Counts.joined([block.counts(self.view) for block in self.sample.whole])

    @cached_property
    def _halves(self) -> list[Counts]:
        return [Counts.joined([block.counts(self.view) for block in half]) for half in self.sample.halves]


def _counted(blocks: Sequence[Histories], counts: Counts, codebook: Codebook) -> Counted:
    about = (np.concatenate([getattr(block, name) for block in blocks]) for name in ("characters", "platforms"))
    return Counted(counts.table(codebook.find(counts.codes), len(codebook)), *about)


def _halves(seconds: np.ndarray, gap: float) -> list[tuple[tuple[np.ndarray, np.ndarray], bool]]:
    """Returns splits of posts into halves, early against late and alternate bursts, and whether time parts each.

    Halves that time does not part share their subject, and pass it off as a habit.
    """
    position, cuts, pauses = np.arange(len(seconds)), [], np.diff(seconds, prepend=seconds[:1])
    if len(starts := np.flatnonzero(pauses > min(6 * HOUR, gap / 2))):
        before = np.searchsorted(seconds, seconds[starts] - gap / 2)
        best = np.minimum(before, len(seconds) - starts).argmax()
        cuts.append((position < before[best], position >= starts[best]))
    odd, early = np.cumsum(pauses > gap / 7) % 2 == 1, position < len(seconds) / 2
    apart = [(cut, True) for cut in [*cuts, (odd, ~odd)] if min(half.sum() for half in cut) >= _FEWEST_POSTS_IN_HALF]
    return apart or [((early, ~early), False)]
