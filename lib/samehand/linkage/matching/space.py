"""What `check` learns of a corpus without labels: its common features, and how steady each is in a writer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samehand.linkage.encoding.arrays import fields_of
from samehand.linkage.matching.comparisons import COMPARISONS, Comparison, Counted
from samehand.linkage.matching.excerpts import BLUR, Excerpt, active_hours, characters, counted
from samehand.linkage.measures.registry import MATCH_MEASURES

_FEWEST_HALVES, _MOST_HALVES, _FEWEST_POSTS_IN_HALF = 100, 1500, 3


@dataclass(frozen=True)
class MatchSpace:
    comparisons: dict[str, Comparison]
    """By measure."""
    hours: np.ndarray
    """The average account's share of each hour."""

    @classmethod
    def fit(cls, sample: Sequence[Excerpt], codes: dict[str, np.ndarray], gap: float) -> MatchSpace:
        """Fits to a `sample` of accounts, on the features `codes`. Posts `gap` seconds apart are on other topics."""
        pairs = [pair for excerpt in sample for pair in _halves(excerpt, gap)]
        if len(pairs) < _FEWEST_HALVES:
            early = (np.arange(len(excerpt)) < excerpt.chosen.sum() / 2 for excerpt in sample)
            pairs += [(own.only(half), own.only(own.chosen & ~half)) for own, half in zip(sample, early, strict=True)]
        halves = [
            *zip(*(pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[:_MOST_HALVES]), strict=True)
        ]
        comparisons: dict[str, Comparison] = {}
        for name, entry in MATCH_MEASURES.items():
            tables = [table_of(some, name, codes[name]) for some in (sample, *halves)]
            accounts = np.count_nonzero(tables[0].counts, axis=0)
            comparisons[name] = COMPARISONS[entry.comparison].fit(codes[name], accounts, *tables)
        hours = active_hours(sample) @ BLUR + 1e-3
        return cls(comparisons, (hours / hours.sum(1, keepdims=True)).mean(0))

    @classmethod
    def from_bytes(cls, content: bytes) -> MatchSpace:
        stored = fields_of(content)
        kinds = {name: COMPARISONS[entry.comparison] for name, entry in MATCH_MEASURES.items()}
        return cls({name: kind(**stored["comparisons"][name]) for name, kind in kinds.items()}, stored["hours"])


def common_features(sample: Sequence[Excerpt]) -> dict[str, np.ndarray]:
    """Returns for each measure the codes, in order, of the features that most accounts of `sample` have."""
    common = {}
    for name, entry in MATCH_MEASURES.items():
        codes, accounts = np.unique(np.concatenate([_held(excerpt, name) for excerpt in sample]), return_counts=True)
        common[name] = np.sort(codes[np.argsort(-accounts, kind="stable")[: entry.features]])
    return common


def table_of(excerpts: Sequence[Excerpt], name: str, codes: np.ndarray) -> Counted:
    return Counted(counted(excerpts, name, codes), characters(excerpts))


def _held(excerpt: Excerpt, name: str) -> np.ndarray:
    codes, posts = excerpt.features[name]
    codes = codes if excerpt.chosen.all() else codes[excerpt.chosen[posts]]
    return codes[np.concatenate([[True], codes[1:] != codes[:-1]])[: len(codes)]]


def _halves(excerpt: Excerpt, gap: float) -> list[tuple[Excerpt, Excerpt]]:
    """Early posts against late ones, and every other burst against the rest. The chosen posts must come first."""
    chosen, position = excerpt.chosen, np.arange(len(excerpt))
    starts, before = excerpt.breaks(gap / 2)
    pairs = []
    if len(starts):
        best = np.minimum(before, chosen.sum() - starts).argmax()
        pairs.append((position < before[best], chosen & (position >= starts[best])))
    odd = np.cumsum(np.diff(excerpt.seconds, prepend=excerpt.seconds[:1]) > gap / 7) % 2 == 1
    pairs.append((chosen & odd, chosen & ~odd))
    return [(excerpt.only(a), excerpt.only(b)) for a, b in pairs if min(a.sum(), b.sum()) >= _FEWEST_POSTS_IN_HALF]
