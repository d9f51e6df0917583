"""Features: the hashed traits of posts, such as character grams, words or hours, and how often an account has them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from samehand.runtime.compiler import cached
from samehand.text.grams import GOLDEN_RATIO, hashed_grams

_LATELY, _NO_KEY = 2048, np.uint64(2**64 - 1)


class Features(NamedTuple):
    """Parallel arrays: feature `codes[i]` occurs in post `posts[i]`. Sorted by code, then post; no pair twice."""

    codes: np.ndarray
    posts: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, posts: np.ndarray) -> Features:
        """Sorts 32-bit `codes` and the numbers of their `posts`, and drops the repeats."""
        return cls._sorted(_keys(codes.astype(np.uint64), posts.astype(np.int32), np.uint64(2**32)))

    @classmethod
    def grams(cls, symbols: np.ndarray, posts: np.ndarray, shortest: int, longest: int) -> Features:
        """Returns the runs of `shortest` to `longest` symbols within each post."""
        return cls._sorted(_keys(*hashed_grams(symbols, posts, shortest, longest), GOLDEN_RATIO))

    @classmethod
    def _sorted(cls, keys: np.ndarray) -> Features:
        keys.sort()
        return cls(*_distinct(keys))

    def among(self, chosen: np.ndarray) -> Features:
        """Returns those of the posts where `chosen` is true, which are numbered anew."""
        return Features(*_renumbered(self.codes, self.posts, np.where(chosen, np.cumsum(chosen) - 1, -1)))

    def counts(self, subsets: np.ndarray) -> Counts:
        """Counts each feature in three sets of posts, which `subsets` (posts, 3) marks with ones."""
        return Counts(*_counts(self.codes, self.posts, subsets))


class Counts(NamedTuple):
    codes: np.ndarray
    posts: np.ndarray
    """(features, 3): the posts that have the feature among all, in the early half, and in every other sitting."""


@cached()
def _keys(values: np.ndarray, posts: np.ndarray, factor: np.uint64) -> np.ndarray:
    """In place: each value's code, which is the upper half of its product with `factor`, beside its post.

    Most repeats lie close together, and are spared the sort.
    """
    lately, count = np.full(_LATELY, _NO_KEY), 0
    for at, post in enumerate(posts):
        code = values[at] * factor >> np.uint64(32)
        key, slot = code << np.uint64(32) | np.uint64(post), code & np.uint64(_LATELY - 1)
        values[count] = key
        count += lately[slot] != key
        lately[slot] = key
    return values[:count]


@cached()
def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes, posts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.int32)
    count = 0
    for at, key in enumerate(keys):
        codes[count], posts[count] = key >> np.uint64(32), key & np.uint64(0xFFFFFFFF)
        count += at == 0 or key != keys[at - 1]
    return codes[:count], posts[:count]


@cached()
def _renumbered(codes: np.ndarray, posts: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept_codes, kept_posts = np.empty_like(codes), np.empty_like(posts)
    count = 0
    for at, post in enumerate(posts):
        kept_codes[count], kept_posts[count] = codes[at], numbers[post]
        count += numbers[post] >= 0
    return kept_codes[:count], kept_posts[:count]


@cached()
def _counts(codes: np.ndarray, posts: np.ndarray, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = np.count_nonzero(codes[1:] != codes[:-1]) + (len(codes) > 0)
    distinct, counts = np.empty(size, np.uint32), np.zeros((size, 3), np.int32)
    feature = -1
    for at, code in enumerate(codes):
        feature += at == 0 or code != codes[at - 1]
        distinct[feature] = code
        for subset in range(3):
            counts[feature, subset] += subsets[posts[at], subset]
    return distinct, counts
