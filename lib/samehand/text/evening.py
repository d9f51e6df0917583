"""Text with all that a writer can change at will evened out: capitals, punctuation, smileys and chat spellings."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from samehand.runtime.compiler import cached
from samehand.text.alternatives import RESPELLINGS
from samehand.text.grams import code_points, places_among
from samehand.text.mentions import NAME
from samehand.text.own_words import LINK
from samehand.text.token_codes import CharacterTable
from samehand.text.words import code_of

_SPACE, _DROPPED, _LINE = ord(" "), 0, "¶"


def evened(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `code_points` of the texts' words in lower case, each with a space after it.

    A mark stands for the end of a line. Accents and apostrophes go, and a letter that is stretched stands twice.
    """
    points, owners = code_points([text and f"{text} " for text in texts])
    return _evened(points, _plain(points), owners)


def respelt(codes: np.ndarray) -> np.ndarray:
    """Returns the codes of evened words, with each chat spelling such as `thx` replaced by its word."""
    written, meant = _respellings()
    places = places_among(written, codes)
    return np.where(places >= 0, meant[places], codes)


@cache
def _respellings() -> np.ndarray:
    return np.array(sorted((code_of(one), code_of(word)) for one, word in RESPELLINGS.items()), np.uint32).T.copy()


@CharacterTable
def _plain(character: str) -> int:
    if character == "\n":
        return ord(_LINE)
    if character in "'’`´":
        return _DROPPED
    if character not in (NAME, LINK) and unicodedata.category(character)[0] not in "LMN":
        return _SPACE
    bare = unicodedata.normalize("NFD", character.lower())[0]
    return ord(bare if bare.isascii() else character.lower()[0])


@cached()
def _evened(points: np.ndarray, plain: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept, kept_owners, count = np.empty_like(plain), np.empty_like(owners), 0
    last = before = _SPACE
    for at, point in enumerate(plain):
        is_mouth = point != _SPACE and at > 0 and plain[at + 1] == _SPACE and points[at - 1] in (58, 59, 61)  # : ; =
        if point != _DROPPED and not is_mouth and not (point == last and point in (_SPACE, before)):
            kept[count], kept_owners[count], count = point, owners[at], count + 1
            last, before = point, last
    return kept[:count], kept_owners[:count]
