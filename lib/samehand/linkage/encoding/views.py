"""What a measure can ask of an account: a view of its features, or a series of numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from samehand.linkage.encoding import text_features
from samehand.linkage.encoding.features import Counts, Features
from samehand.linkage.encoding.history import History


@dataclass(frozen=True)
class View:
    """One kind of feature. A signature holds it in either or both of two forms."""

    name: str
    read: Callable[[History], Features]
    common: bool = False
    """As a dense vector over the features that many accounts have: how far this one departs from the usual rate."""
    rare: bool = False
    """As a sparse vector over all other features, each weighted by how few accounts have it."""
    search_weight: float = 0
    """Its share in the search for candidates."""
    by_post: bool = False
    """Whether a post's features follow from that post alone. It is then read once, however often it is split off."""

    def features(self, history: History) -> Features:
        if self.by_post and history.split_from:
            whole, chosen = history.split_from
            return self.features(whole).among(chosen)
        return history.once(self.read)


@dataclass(frozen=True)
class Series:
    """Numbers that a signature holds as they are, such as the times of the posts."""

    name: str
    dtype: str
    read: Callable[[History], np.ndarray]


VOCABULARY = View("vocabulary", text_features.vocabulary, by_post=True)
"""Not compared: it tells whether an account writes a language that few others do."""


@dataclass(frozen=True)
class FeatureCounts:
    views: dict[str, Counts]
    posts: np.ndarray
    """(3,), as in `Counts`."""
    characters: np.ndarray

    @classmethod
    def of(cls, history: History, needs: Iterable[View | Series]) -> FeatureCounts:
        """Counts an account's features in each view of `needs`, and in the vocabulary."""
        position = np.arange(len(history))
        halves = [position >= 0, position < len(history) / 2, history.sittings() % 2 == 0]
        subsets = np.stack(halves, 1).astype(np.int32)
        views = (need for need in (*needs, VOCABULARY) if isinstance(need, View))
        counts = {view.name: view.features(history).counts(subsets) for view in views}
        return cls(counts, subsets.sum(0), history.once(History.lengths) @ subsets)
