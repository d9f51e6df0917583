"""Features: the hashed traits of posts, such as character grams, words or hours, and how often an account has them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from samehand.runtime.compiler import cached
from samehand.text.grams import buckets, hashed_grams


class Features(NamedTuple):
    """Parallel arrays: feature `codes[i]` occurs in post `posts[i]`. Sorted by code, then post; no pair twice."""

    codes: np.ndarray
    posts: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, posts: np.ndarray) -> Features:
        """Sorts 32-bit `codes` and the numbers of their `posts`, and drops the repeats."""
        keys = codes.astype(np.uint64)
        keys <<= np.uint64(32)
        keys |= posts.astype(np.uint64)
        keys.sort()
        return cls(*_distinct(keys))

    @classmethod
    def grams(cls, symbols: np.ndarray, posts: np.ndarray, shortest: int, longest: int) -> Features:
        """Returns the runs of `shortest` to `longest` symbols within each post."""
        keys, owners = hashed_grams(symbols, posts, shortest, longest)
        return cls.of(buckets(keys, 32), owners)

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
def find(known: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Where each code stands in `known`; `len(known)` if it is not there. Both are sorted."""
    places = np.full(len(codes), len(known))
    at = number = 0
    stride = 16 if len(known) > 8 * len(codes) else 0
    while at < len(known) and number < len(codes):
        code = codes[number]
        while stride and at + stride < len(known) and known[at + stride] <= code:
            at += stride
        # No branch depends on the hashes, whose order no CPU can foresee.
        held = known[at]
        places[number] = at if held == code else len(known)
        number += code <= held
        at += held < code
    return places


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
