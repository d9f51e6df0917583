"""The space in which accounts are compared. It is fitted to a sample of the corpus, without labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from samehand.linkage.encoding.histories import Counts, Histories
from samehand.linkage.encoding.views import VOCABULARY, View
from samehand.linkage.writers.codebook import Codebook
from samehand.linkage.writers.comparisons import Comparison
from samehand.linkage.writers.factors import Factors, Postings, Spread, row_sums
from samehand.linkage.writers.norms import platform_numbers, platforms_among
from samehand.linkage.writers.parts import PARTS, Part
from samehand.linkage.writers.sample import Sample, SampledView
from samehand.text.words import code_of

IMPOSTORS = 600
"""So many accounts stand for everyone else, when it is asked how well some posts fit a stranger."""
_FEWEST_SPEAKERS, _FEWEST_ON_A_PLATFORM = 10, 20


@dataclass(frozen=True)
class Community:
    """What a space knows of the corpus besides its parts."""

    impostors: np.ndarray
    """The codes of their owners' names."""
    impostor_platforms: np.ndarray
    platforms: np.ndarray
    everyday: np.ndarray
    """The words that enough accounts use for their language not to be rare."""
    everyday_share: float
    """How much of the median account's writing they make up."""

    @classmethod
    def fit(cls, sample: Sample) -> Community:
        codes, accounts = SampledView(sample, VOCABULARY).usage
        everyday = codes[accounts >= min(_FEWEST_SPEAKERS, max(len(sample) // 4, 3))]
        shares = np.concatenate([_share(block.counts(VOCABULARY), Codebook(everyday)) for block in sample.whole])
        platforms = platforms_among(name for block in sample.whole for name in block.platforms)
        impostors = [own for block in _impostors(sample) for own in block.accounts]
        numbers = platform_numbers(np.array([own.platform for own in impostors], str), platforms)
        return cls(np.array([code_of(own.owner) for own in impostors]), numbers, platforms, everyday, np.median(shares))

    def oddness(self, histories: Histories) -> np.ndarray:
        """Returns from 0, for an account that uses everyday words as the median one does, to 1 for one with none."""
        shares = _share(histories.counts(VOCABULARY), self._everyday)
        return (1 - shares / self.everyday_share).clip(0) if self.everyday_share else 0 * shares

    @cached_property
    def _everyday(self) -> Codebook:
        return Codebook(self.everyday)


@dataclass(frozen=True)
class Space:
    community: Community
    comparisons: dict[str, Comparison]
    """By the name of the part."""
    impostors: dict[str, Postings]

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Space:
        comparisons = {part.name: part.comparison(**tree["comparisons"][part.name]) for part in PARTS}
        impostors = {part.name: Postings(**tree["impostors"][part.name]) for part in PARTS}
        return cls(Community(**tree["community"]), comparisons, impostors)

    def standards(self, part: Part, posts: Factors, names: np.ndarray) -> np.ndarray:
        """Returns (accounts, platforms, 2): how well each one's posts fit the average impostor, and the deviation.

        `names` are the codes of the accounts' owners, none of whom is their own impostor.
        """
        fits, community = (
            self.impostors[part.name].fits(Spread.of(posts, self.impostors[part.name].frequent)),
            self.community,
        )
        fits[names[:, None] == community.impostors] = np.nan
        on = [community.impostor_platforms == number for number in range(len(community.platforms) + 1)]
        found = np.stack([_standard(fits[:, own] if own.sum() >= _FEWEST_ON_A_PLATFORM else fits) for own in on], 1)
        found[np.diff(posts.values.indptr) == 0] = np.nan
        return found


def fitted_parts(sample: Sample, views: Iterable[View]) -> dict[str, dict[str, Any]]:
    """Returns the `comparisons` and the `impostors` of a `Space`, for the parts that read one of `views`."""
    comparisons, postings, impostors = {}, {}, _impostors(sample)
    for view in views:
        sampled, counts = SampledView(sample, view), [block.counts(view) for block in impostors]
        for part in (part for part in PARTS if part.view == view):
            comparisons[part.name] = fitted = part.comparison.fit(sampled, part.features)
            postings[part.name] = Postings.of(Factors.joined([*map(fitted.factors, counts, impostors)]))
    return {"comparisons": comparisons, "impostors": postings}


def _impostors(sample: Sample) -> Sequence[Histories]:
    """Returns the sample's accounts whose names have the lowest hashes."""
    hashes = sorted(code_of(own.account) for block in sample.whole for own in block.accounts)[:IMPOSTORS]
    return [block.only(own for own in block.accounts if code_of(own.account) <= hashes[-1]) for block in sample.whole]


def _standard(fits: np.ndarray) -> np.ndarray:
    """Returns each row's mean fit and deviation, which is read off the runners-up.

    Posts on a popular subject fit many writers well. The very best fit is left out, as it may be the same person's.
    """
    accounts, absent = fits.shape[1], np.isnan(fits)
    if accounts < 4:  # There is nobody to stand out from.
        return np.full((len(fits), 2), np.nan)
    count = max(accounts // 100, min(8, accounts // 3))
    places = ((place - 0.375) / (accounts + 0.25) for place in range(2, count + 2))
    expected = max(-sum(map(NormalDist().inv_cdf, places)) / count, 0.5)
    mean = np.where(absent, 0, fits).sum(1) / (accounts - absent.sum(1)).astype(np.float32)
    values = np.where(absent, 0, fits - mean[:, None])
    best = np.partition(values, -count - 1, axis=1)[:, -count - 1 :]
    return np.column_stack([mean, np.maximum((best.sum(1) - best.max(1)) / (count * expected), values.std(1) / 2)])


def _share(words: Counts, everyday: Codebook) -> np.ndarray:
    known = words._replace(counts=words.posts.astype(np.float32))
    among, every = known.table(everyday.find(words.codes), len(everyday)), known.table(0 * words.posts, 1)
    return row_sums(among, among.data) / np.maximum(row_sums(every, every.data), 1)
