"""Marks: the hashed traits of a text (character grams, shapes, words), found post by post."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from samehand.kernel.compiler import cached

_START, _END = "\x02", "\x03"
# Han, kana and the scripts of South-East Asia are written without spaces, so each of their characters is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:['’]\w+)?|[^\w\s]+")


class Marks(NamedTuple):
    """Parallel arrays: mark `codes[i]` occurs in post `posts[i]`. Sorted by code, then post; no pair twice."""

    codes: np.ndarray
    posts: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, posts: np.ndarray) -> "Marks":
        keys = codes.astype(np.uint64)
        keys <<= np.uint64(32)
        keys |= posts.astype(np.uint64)
        keys.sort()
        return cls(*_distinct(keys))

    def among(self, chosen: np.ndarray) -> "Marks":
        """Those of the posts where `chosen` is true, which are numbered anew."""
        return Marks(*_renumbered(self.codes, self.posts, np.where(chosen, np.cumsum(chosen) - 1, -1)))


def code_of(name: str) -> int:
    return zlib.crc32(name.encode())


def text_marks(texts: Sequence[str]) -> list[Marks]:
    """Of characters, of shapes, and the three kinds of `word_marks`. An empty post has none."""
    written = np.flatnonzero([bool(text) for text in texts]).astype(np.int32)
    own = [text for text in texts if text]
    return [Marks(codes, written[posts]) for codes, posts in (character_marks(own), shape_marks(own), *word_marks(own))]


def character_marks(texts: Sequence[str]) -> Marks:
    """1- to 4-grams with case kept and the post's start and end marked."""
    return Marks.of(*_grams(*_code_points(texts), 1, 4))


def shape_marks(texts: Sequence[str]) -> Marks:
    """1- to 6-grams of the text with each run of letters or digits cut to its class: `Ok... 42!` is `Aa... 0!`."""
    points, posts = _code_points(texts)
    shapes = np.where(points < 0x10000, _shape_table()[points & 0xFFFF], points)
    in_run = ((shapes == ord("a")) | (shapes == ord("A")) | (shapes == ord("0"))) & (shapes == np.roll(shapes, 1))
    return Marks.of(*_grams(shapes[~in_run], posts[~in_run], 1, 6))


def word_marks(texts: Sequence[str]) -> tuple[Marks, Marks, Marks]:
    """Lower-cased words and runs of punctuation: one by one, in pairs, and the words alone."""
    tokens = [_TOKEN.findall(f"{_START} {text.lower()} {_END}") for text in texts]
    in_a_row = list(chain.from_iterable(tokens))
    codes = np.fromiter(map(zlib.crc32, map(str.encode, in_a_row)), np.uint32, len(in_a_row))
    posts = np.repeat(np.arange(len(texts), dtype=np.int32), [len(post) for post in tokens])
    spelt = np.fromiter(map(str.isalpha, map(itemgetter(0), in_a_row)), bool, len(in_a_row))
    return Marks.of(codes, posts), Marks.of(*_grams(codes, posts, 2, 2)), Marks.of(codes[spelt], posts[spelt])


def _code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    joined = "".join(f"{_START}{text}{_END}" for text in texts)
    posts = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) + 2 for text in texts])
    return np.frombuffer(joined.encode("utf-32-le"), np.uint32).copy(), posts


@cache
def _shape_table() -> np.ndarray:
    kinds = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "a", "Nd": "0"}
    return np.array(
        [ord(kinds.get(unicodedata.category(chr(point)), chr(point))) for point in range(0x10000)], np.uint32
    )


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
def _grams(symbols: np.ndarray, posts: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    codes = np.empty(len(symbols) * (longest - shortest + 1), np.uint32)
    owners = np.empty(len(codes), np.int32)
    count = 0
    for start in range(len(symbols)):
        state = np.uint64(1)
        for end in range(start, min(start + longest, len(symbols))):
            if posts[end] != posts[start]:
                break
            state = (state ^ np.uint64(symbols[end])) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(29)
            if end - start + 1 >= shortest:
                codes[count], owners[count] = state >> np.uint64(32), posts[start]
                count += 1
    return codes[:count], owners[:count]
