"""Histories: accounts, or parts of them, each as a choice of rows in the table of post features."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.post_features import with_features
from samehand.linkage.encoding.sittings import DAY
from samehand.linkage.encoding.views import View
from samehand.runtime.compiler import cached

_NEAR_POSTS = 3
_ROOT_STEPS = np.diff(np.sqrt(np.arange(4097))).astype(np.float32)


@dataclass(frozen=True)
class PostTable:
    """Posts that were READ, by account and then by time, the undated first. They may have their features too."""

    rows: pa.RecordBatch
    own: np.ndarray
    """Whether each post's words count as its writer's. A pasted passage or a repeated notice does not."""

    @cached_property
    def seconds(self) -> np.ndarray:
        return self.rows["second"].fill_null(0).to_numpy()

    @cached_property
    def dated(self) -> np.ndarray:
        return self.rows["second"].is_valid().to_numpy(False)

    @cached_property
    def drawn(self) -> np.ndarray:
        return self.rows["drawn"].to_numpy(False)

    @cached_property
    def moments(self) -> np.ndarray:
        """The posts' seconds. Undated posts are put a month apart, before all others, so that each stands alone."""
        return np.where(self.dated, self.seconds, (np.arange(len(self.rows)) - 2**24) * 30 * DAY)

    @cached_property
    def lengths(self) -> np.ndarray:
        """The characters of each post that count."""
        return pc.utf8_length(self.rows["own_text"]).to_numpy() * (self.own & self.drawn)

    @cached_property
    def words(self) -> np.ndarray:
        return self.rows["words"].to_numpy() * self.own

    def histories(self) -> Histories:
        """Returns every account with all its posts."""
        names = pc.run_end_encode(self.rows["account"])
        rows = np.split(np.arange(len(self.rows)), names.run_ends.to_numpy())[:-1]
        platforms = self.rows["platform"].take(names.run_ends.to_numpy() - 1).to_pylist()
        named = zip(names.values.to_pylist(), platforms, rows, strict=True)
        return Histories(self, [History(name, name, platform, own) for name, platform, own in named])


class History(NamedTuple):
    account: str
    owner: str
    """The real account: for a part of a split account, the one that it was split from."""
    platform: str
    rows: np.ndarray


class Counts(NamedTuple):
    """Account i has the features from `starts[i]` up to `starts[i + 1]`."""

    codes: np.ndarray
    counts: np.ndarray
    """The sum over the days of the root of the posts that have the feature, so that one busy day weighs little."""
    posts: np.ndarray
    repeats: np.ndarray
    """How many of those posts follow closely on another that has it."""
    starts: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Counts]) -> Counts:
        sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        arrays = (np.concatenate(own) for own in list(zip(*parts, strict=True))[:-1])
        return cls(*arrays, np.cumsum(sizes, dtype=np.int32))  # type: ignore[call-arg]

    def table(self, columns: np.ndarray, width: int) -> sparse.csr_array:
        """Returns (accounts, `width`), with each count in its one of `columns`. Those beyond the width are left out."""
        return sparse.csr_array(_within(self.counts, columns, self.starts, width), (len(self.starts) - 1, width))


@dataclass(frozen=True)
class Histories:
    posts: PostTable
    accounts: Sequence[History]

    def __len__(self) -> int:
        return len(self.accounts)

    def only(self, accounts: Iterable[History]) -> Histories:
        return Histories(self.posts, list(accounts))

    def total(self, by_post: np.ndarray) -> np.ndarray:
        return np.array([by_post[own.rows].sum() for own in self.accounts], np.int64)

    @cached_property
    def characters(self) -> np.ndarray:
        return self.total(self.posts.lengths)

    @cached_property
    def platforms(self) -> np.ndarray:
        return np.array([own.platform for own in self.accounts], str)

    def with_features(self, views: Sequence[View]) -> Histories:
        """Returns the same accounts, with their posts' features in these `views`. Views share some of that work."""
        if not (lacking := [view for view in views if f"in_{view.name}" not in self.posts.rows.schema.names]):
            return self
        rows = np.unique(np.concatenate([np.zeros(0, int), *(own.rows for own in self.accounts)]))
        posts = PostTable(with_features(self.posts.rows.take(rows), lacking), self.posts.own[rows])
        return Histories(posts, [own._replace(rows=rows.searchsorted(own.rows)) for own in self.accounts])

    def counts(self, view: View) -> Counts:
        """Sums each account's rows in one view."""
        own = self.with_features([view])
        return Counts(*_summed(*Features.in_column(own.posts.rows[f"in_{view.name}"]), *own._counted, own._days))

    @cached_property
    def _counted(self) -> tuple[np.ndarray, np.ndarray]:
        kept = [own.rows[self.posts.own[own.rows] & self.posts.drawn[own.rows]] for own in self.accounts]
        return np.concatenate([np.zeros(0, int), *kept]), np.cumsum([0, *map(len, kept)])

    @cached_property
    def _days(self) -> np.ndarray:
        return self.posts.moments // DAY


def repeats_by_chance(posts: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Returns the `Counts.repeats` that a feature would have if its `posts` lay at random `among` so many."""
    return (posts - 1) * (1 - (1 - posts / among) ** _NEAR_POSTS)


@cached()
def _summed(
    codes: np.ndarray, starts: np.ndarray, rows: np.ndarray, bounds: np.ndarray, days: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    sizes = np.zeros(len(bounds), np.int64)
    for account in range(len(bounds) - 1):
        for row in rows[bounds[account] : bounds[account + 1]]:
            sizes[account] += starts[row + 1] - starts[row]
    found, counts = np.empty(sizes.sum(), np.uint32), np.empty(sizes.sum(), np.float32)
    posts, repeats = np.empty(sizes.sum(), np.int32), np.empty(sizes.sum(), np.int32)
    last, that_day = np.empty(sizes.max(), np.int32), np.empty(sizes.max(), np.int32)
    slots, ends, kept = np.empty(4 * sizes.max() + 16, np.int32), np.zeros(len(bounds), np.int32), 0
    for account in range(len(bounds) - 1):
        size, first, day_began = 16, kept, 0
        while size < 2 * sizes[account]:
            size *= 2
        slots[:size] = -1
        own = rows[bounds[account] : bounds[account + 1]]
        for number, row in enumerate(own):
            if number and days[row] != days[own[number - 1]]:
                day_began = number
            for code in codes[starts[row] : starts[row + 1]]:
                slot = np.int64(np.uint32(code * np.uint32(0x9E3779B1))) * size >> 32
                while slots[slot] >= 0 and found[slots[slot]] != code:
                    slot = slot + 1 & size - 1
                at = slots[slot]
                if at < 0:
                    slots[slot], found[kept], counts[kept], posts[kept], repeats[kept] = kept, code, 1, 1, 0
                    last[kept - first], that_day[kept - first] = number, 1
                    kept += 1
                else:
                    before = that_day[at - first] * (last[at - first] >= day_began)
                    counts[at] += _ROOT_STEPS[min(before, len(_ROOT_STEPS) - 1)]
                    posts[at] += 1
                    repeats[at] += number - last[at - first] <= _NEAR_POSTS
                    last[at - first], that_day[at - first] = number, before + 1
        ends[account + 1] = kept
    return found[:kept], counts[:kept], posts[:kept], repeats[:kept], ends


@cached()
def _within(
    counts: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    kept_counts, kept_columns = np.empty(len(counts) + 1, np.float32), np.empty(len(counts) + 1, np.int32)
    ends, kept = np.zeros(len(starts), np.int32), 0
    for account in range(len(starts) - 1):
        for at in range(starts[account], starts[account + 1]):
            kept_counts[kept], kept_columns[kept] = counts[at], columns[at]
            kept += columns[at] < width
        ends[account + 1] = kept
    return kept_counts[:kept], kept_columns[:kept], ends
