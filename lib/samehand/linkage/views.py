"""Views: the kinds of marks by which accounts are compared, and one account's count of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samehand.kernel.compiler import cached
from samehand.linkage.marks import Marks
from samehand.linkage.splitting import SITTING_GAP
from samehand.linkage.writing import Writing

STYLE_VIEWS = ("characters", "shapes", "words", "phrases")
COMMON_VIEWS = (*STYLE_VIEWS, "hours", "rhythm")
"""Compared on the marks that many accounts have, by how far each account departs from the usual rate."""
RARE_VIEWS = ("characters", "words", "phrases", "contacts", "company", "callers", "threads", "rooms")
"""Compared on all other marks, by how few accounts have them."""
VOCABULARY = "vocabulary"
"""Not compared: it tells whether an account writes a language that few others do."""

_HOUR = 3600


class Counts(NamedTuple):
    codes: np.ndarray
    posts: np.ndarray
    """(marks, 3): the posts that have the mark among all, in the early half, and in every other sitting."""


@dataclass(frozen=True)
class Tally:
    views: dict[str, Counts]
    posts: np.ndarray
    """(3,), as in `Counts`."""
    characters: np.ndarray


def tally(writing: Writing) -> Tally:
    texts = writing.texts()
    lengths = np.array([len(text) for text in texts])
    marks = dict(zip((*STYLE_VIEWS, VOCABULARY), writing.text_marks, strict=True)) | {
        "hours": _hour_marks(*writing.dated()),
        "rhythm": _rhythm_marks(*writing.dated(), lengths),
        "contacts": writing.people("contacts"),
        "company": writing.people("company"),
        "callers": writing.callers,
        "threads": writing.places("thread"),
        "rooms": writing.places("room"),
    }
    position = np.arange(len(texts))
    shares = np.stack([position >= 0, position < len(texts) / 2, writing.sittings() % 2 == 0], 1).astype(np.int32)
    views = {view: Counts(*_counts(*found, shares)) for view, found in marks.items()}
    return Tally(views, shares.sum(0), lengths @ shares)


@cached()
def _counts(codes: np.ndarray, posts: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = np.count_nonzero(codes[1:] != codes[:-1]) + (len(codes) > 0)
    distinct, counts = np.empty(size, np.uint32), np.zeros((size, 3), np.int32)
    mark = -1
    for at, code in enumerate(codes):
        mark += at == 0 or code != codes[at - 1]
        distinct[mark] = code
        for share in range(3):
            counts[mark, share] += shares[posts[at], share]
    return distinct, counts


def _hour_marks(posts: np.ndarray, seconds: np.ndarray) -> Marks:
    """The five hours around each active hour, and whether on a weekend. An hour counts once, however busy."""
    hours, first = np.unique(seconds // _HOUR, return_index=True)
    weekend = (hours // 24 + 3) % 7 >= 5
    codes = np.column_stack([*((hours + step) % 24 for step in range(-2, 3)), 24 + weekend])
    return Marks.of(codes.ravel(), np.repeat(posts[first], codes.shape[1]))


def _rhythm_marks(posts: np.ndarray, seconds: np.ndarray, lengths: np.ndarray) -> Marks:
    """How long its posts are, and how soon one follows another within a sitting, on log scales."""
    pauses = np.diff(seconds)
    within = pauses <= SITTING_GAP
    codes = np.r_[np.log1p(lengths[lengths > 0]) * 2, 100 + np.log1p(pauses[within]) * 1.5]
    return Marks.of(codes, np.r_[np.flatnonzero(lengths), posts[1:][within]])
