"""Views: the kinds of marks by which accounts are compared, and one account's count of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samehand.linkage.marks import Marks, character_marks, shape_marks, word_marks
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
    written = np.flatnonzero([bool(text) for text in texts])
    own = [texts[post] for post in written]
    lengths = np.array([len(text) for text in texts])
    found_in_texts = character_marks(own), shape_marks(own), *word_marks(own)
    in_texts = dict(zip((*STYLE_VIEWS, VOCABULARY), found_in_texts, strict=True))
    marks = {view: Marks(found.codes, written[found.posts]) for view, found in in_texts.items()} | {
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
    return Tally({view: _counts(found, shares) for view, found in marks.items()}, shares.sum(0), lengths @ shares)


def _counts(marks: Marks, shares: np.ndarray) -> Counts:
    if not len(marks.codes):
        return Counts(marks.codes, np.zeros((0, 3), np.int32))
    starts = np.flatnonzero(np.r_[True, marks.codes[1:] != marks.codes[:-1]])
    return Counts(marks.codes[starts], np.add.reduceat(shares.take(marks.posts, axis=0), starts, dtype=np.int32))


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
