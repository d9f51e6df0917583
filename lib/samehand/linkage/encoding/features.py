"""Features: the hashed traits of posts, such as runs of characters, words or hours."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from samehand.runtime.compiler import cached
from samehand.text.grams import GOLDEN_RATIO, hashed_grams

T = TypeVar("T")


@dataclass(frozen=True)
class Texts:
    """Some posts while their features are read."""

    posts: pa.RecordBatch
    """With the columns of `post_features.READ`."""
    _results: dict[Callable, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.posts)

    @cached_property
    def own(self) -> list[str]:
        return self.posts["own_text"].to_pylist()

    def once(self, read: Callable[[Texts], T]) -> T:
        """Returns `read(self)`, which is computed only the first time, so that views can share it."""
        if read not in self._results:
            self._results[read] = read(self)
        return self._results[read]


class Features(NamedTuple):
    """Post i has the distinct 32-bit `codes` from `starts[i]` up to `starts[i + 1]`."""

    codes: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, posts: np.ndarray, count: int, *, hashed: bool = True) -> Features:
        """Gathers the features of `count` posts from parallel arrays in the order of the posts.

        Unless the `keys` are `hashed` to 32 bits already, that is done here.
        """
        factor = np.uint64(2**32) if hashed else GOLDEN_RATIO
        return cls(*_distinct(keys.astype(np.uint64, copy=False), posts.astype(np.int32, copy=False), count, factor))

    @classmethod
    def grams(cls, symbols: np.ndarray, posts: np.ndarray, count: int, shortest: int, longest: int) -> Features:
        """Returns the runs of `shortest` to `longest` symbols within each post."""
        keys, owners = hashed_grams(symbols, posts, shortest, longest)
        return cls.of(keys, owners, count, hashed=False)

    @classmethod
    def in_column(cls, column: pa.ListArray) -> Features:
        return cls(column.values.to_numpy(), column.offsets.to_numpy())

    def column(self) -> pa.ListArray:
        return pa.ListArray.from_arrays(self.starts, self.codes)


@cached()
def _distinct(keys: np.ndarray, posts: np.ndarray, count: int, factor: np.uint64) -> tuple[np.ndarray, np.ndarray]:
    codes, starts = np.empty(len(keys), np.uint32), np.zeros(count + 1, np.int32)
    seen, kept, start = np.zeros(16, np.uint64), 0, 0
    while start < len(keys):
        post, end = posts[start], start
        while end < len(keys) and posts[end] == post:
            end += 1
        size = 16
        while size < 4 * (end - start):
            size *= 2
        if size > len(seen):
            seen = np.zeros(size, np.uint64)
        # An entry bears its post's number, so the table need not be cleared between posts.
        mark, mask, first = np.uint64(post + 1) << np.uint64(32), np.uint64(size - 1), kept
        for at in range(start, end):
            entry = keys[at] * factor >> np.uint64(32) | mark
            slot = entry & mask
            while seen[slot] >= mark and seen[slot] != entry:
                slot = slot + np.uint64(1) & mask
            codes[kept] = entry
            kept += seen[slot] != entry
            seen[slot] = entry
        starts[post + 1], start = kept - first, end
    return codes[:kept].copy(), np.cumsum(starts).astype(np.int32)
