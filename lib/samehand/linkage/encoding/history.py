"""One account's posts, as arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.features import Features
from samehand.linkage.encoding.sittings import SITTING_GAP, sittings
from samehand.text.own_words import OwnWords

SAMPLE_KEYS = 2**31
"""Each account has a sample key below this, hashed from its name and the seed. Every sample takes the lowest keys."""

_COLUMNS = ("account", "sample_key", "posts", "calls", "platform")
_POST = pa.struct(
    {"text": pa.string()}
    | dict.fromkeys(("second", "thread", "room", "words"), pa.int64())
    | dict.fromkeys(("shingles", "contacts", "company"), pa.list_(pa.int64()))
)
T = TypeVar("T")


@dataclass(frozen=True)
class History:
    account: str
    owner: str
    """The real account: for a part of a split account, the one that it was split from."""
    sample_key: int
    posts: pa.StructArray
    """In time order, the undated first: second, thread, post_id, room, text, words, shingles, contacts, company."""
    callers: Features
    """Who addressed it, each call put to the post that came last before."""
    split_from: tuple[History, np.ndarray] | None = None
    """For a part: the whole account, and which of its posts these are."""
    platform: str = ""
    _results: dict[Callable, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def rows(cls, batches: Iterable[pa.RecordBatch]) -> Iterator[History]:
        """Reads the rows of `pairing.histories`."""
        for batch in batches:
            for account, key, posts, calls, platform in zip(*(batch[name] for name in _COLUMNS), strict=True):
                seconds = _numbers(posts.values, "second")
                undated = posts.values.field("second").null_count
                answered = undated + np.searchsorted(seconds[undated:], _numbers(calls.values, "second"), "right") - 1
                callers = Features.of(_numbers(calls.values, "caller"), np.maximum(answered, 0))
                yield cls(account.as_py(), account.as_py(), key.as_py(), posts.values, callers, None, platform.as_py())

    @classmethod
    def alone(cls, account: str, posts: Iterable[tuple[int | None, OwnWords]], platform: str = "") -> History:
        """Returns an account of which only each post's second and own words are known."""
        ordered = sorted(posts, key=lambda post: (post[0] is not None, post[0] or 0, post[1].own_text))
        nowhere = {"thread": -1, "room": -1, "contacts": [], "company": []}
        rows = [{"second": second, "text": own.own_text, **own._asdict(), **nowhere} for second, own in ordered]
        return cls(account, account, 0, pa.array(rows, _POST), Features.of(np.zeros(0), np.zeros(0)), None, platform)

    def __len__(self) -> int:
        return len(self.posts)

    def part(self, name: str, chosen: np.ndarray) -> History:
        """Returns a pretend account `name` that wrote the posts where `chosen` is true."""
        posts = self.posts.take(np.flatnonzero(chosen))
        return History(
            name, self.owner, self.sample_key, posts, self.callers.among(chosen), (self, chosen), self.platform
        )

    def once(self, read: Callable[[History], T]) -> T:
        """Returns `read(self)`, which is computed only the first time."""
        if read not in self._results:
            self._results[read] = read(self)
        return self._results[read]

    def texts(self) -> list[str]:
        return self.posts.field("text").to_pylist()

    def words(self) -> int:
        return int(_numbers(self.posts, "words").sum())

    def lengths(self) -> np.ndarray:
        """Returns the characters of each post's own text."""
        return np.array([len(text) for text in self.once(History.texts)], int)

    def shingles(self) -> np.ndarray:
        """Returns the distinct shingles of all posts, also of those that were emptied as pasted."""
        return np.unique(self.posts.field("shingles").flatten().to_numpy())

    def seconds(self) -> np.ndarray | None:
        """Returns the posts' times, or None unless every post has one."""
        posts, seconds = self.dated()
        return seconds if len(posts) == len(self) else None

    def dated(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the numbers of the posts that have a time, and those times."""
        return self.once(_dated)

    def sittings(self, gap: float = SITTING_GAP) -> np.ndarray:
        return sittings(self.seconds(), _numbers(self.posts, "thread"), gap)

    def places(self, column: str) -> Features:
        """Returns the posts' `thread` or `room`."""
        codes = _numbers(self.posts, column)
        return Features.of(codes[codes >= 0], np.flatnonzero(codes >= 0))

    def people(self, column: str) -> Features:
        """Returns the posts' `contacts` or `company`."""
        listed = self.posts.field(column)
        posts = np.repeat(np.arange(len(self)), listed.value_lengths().to_numpy())
        return Features.of(listed.flatten().to_numpy(), posts)


def _dated(history: History) -> tuple[np.ndarray, np.ndarray]:
    undated = history.posts.field("second").null_count
    return np.arange(undated, len(history)), _numbers(history.posts, "second")[undated:]


def _numbers(rows: pa.StructArray, name: str) -> np.ndarray:
    column = rows.field(name)
    return (column.fill_null(0) if column.null_count else column).to_numpy()
