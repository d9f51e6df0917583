"""One account's posts, as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from samehand.linkage.marks import Marks, text_marks
from samehand.linkage.splitting import SITTING_GAP, sittings

_COLUMNS = ("account", "lot", "posts", "calls")


@dataclass(frozen=True)
class Writing:
    account: str
    owner: str
    """The real account: for a pretend account, the one that it was split from."""
    lot: int
    posts: pa.StructArray
    """In time order: second, thread, post_id, room, text, words, contacts, company."""
    callers: Marks
    """Who addressed it, each call put to the post that came last before."""
    split_from: tuple[Writing, np.ndarray] | None = None
    """For a pretend account: the real one, and which of its posts these are."""

    @classmethod
    def rows(cls, batches: Iterable[pa.RecordBatch]) -> Iterator[Writing]:
        """From the rows of `gathered`."""
        for batch in batches:
            for account, lot, posts, calls in zip(*(batch[name] for name in _COLUMNS), strict=True):
                seconds = _numbers(posts.values, "second")
                undated = posts.values.field("second").null_count
                answered = undated + np.searchsorted(seconds[undated:], _numbers(calls.values, "second"), "right") - 1
                callers = Marks.of(_numbers(calls.values, "caller"), np.maximum(answered, 0))
                yield cls(account.as_py(), account.as_py(), lot.as_py(), posts.values, callers)

    def __len__(self) -> int:
        return len(self.posts)

    def part(self, name: str, chosen: np.ndarray) -> Writing:
        """A pretend account that wrote the posts where `chosen` is true."""
        posts, callers = self.posts.filter(pa.array(chosen)), self.callers.among(chosen)
        return replace(self, account=name, posts=posts, callers=callers, split_from=(self, chosen))

    @cached_property
    def text_marks(self) -> list[Marks]:
        """A text is read once, however often its account is split."""
        if self.split_from is None:
            return text_marks(self.texts())
        whole, chosen = self.split_from
        return [marks.among(chosen) for marks in whole.text_marks]

    def texts(self) -> list[str]:
        return self.posts.field("text").to_pylist()

    def words(self) -> int:
        return int(_numbers(self.posts, "words").sum())

    def seconds(self) -> np.ndarray | None:
        """None unless every post has a time."""
        return None if self.posts.field("second").null_count else _numbers(self.posts, "second")

    def dated(self) -> tuple[np.ndarray, np.ndarray]:
        """The posts that have a time, and those times."""
        undated = self.posts.field("second").null_count
        return np.arange(undated, len(self)), _numbers(self.posts, "second")[undated:]

    def sittings(self, gap: float = SITTING_GAP) -> np.ndarray:
        return sittings(self.seconds(), _numbers(self.posts, "thread"), gap)

    def places(self, field: str) -> Marks:
        codes = _numbers(self.posts, field)
        return Marks.of(codes[codes >= 0], np.flatnonzero(codes >= 0))

    def people(self, field: str) -> Marks:
        listed = self.posts.field(field)
        posts = np.repeat(np.arange(len(self)), listed.value_lengths().to_numpy())
        return Marks.of(listed.flatten().to_numpy(), posts)


def _numbers(rows: pa.StructArray, field: str) -> np.ndarray:
    column = rows.field(field)
    return (column.fill_null(0) if column.null_count else column).to_numpy()
