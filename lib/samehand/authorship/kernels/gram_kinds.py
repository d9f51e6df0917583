"""The kinds of gram that the default method counts in a passage. None of them knows a language."""

import unicodedata
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from samehand.text.grams import code_points, hashed_grams
from samehand.text.words import tokens

_FUNCTION_WORDS = 150
_OUTLINE = (
    (regex.compile(r"[\p{Ll}\p{Lo}\p{Lm}\p{M}]+"), "a"),
    (regex.compile(r"\p{Lu}"), "A"),
    (regex.compile(r"\d"), "0"),
)
_LETTER = regex.compile(r"\p{L}")
# A writer's editor chooses these signs. They count once, in the outline, or strangers with one editor would seem alike.
_TYPESET = str.maketrans({"\u2018": "'", "\u2019": "'", "“": '"', "”": '"', "…": "...", "\u2013": "-", "—": "--"})

Symbols = tuple[np.ndarray, np.ndarray]
"""The characters or tokens of some passages as numbers, in a row, and beside each the number of its passage."""


class Spellings:
    """Some passages, in each of the forms that a kind of gram is counted in."""

    def __init__(self, texts: Sequence[str], function_words: np.ndarray | None = None) -> None:
        self._typeset, self._texts = texts, [text.translate(_TYPESET) for text in texts]
        found = [tokens(text) for text in self._texts]
        codes = np.array([_codes(token) for own in found for token in own], np.uint32).reshape(-1, 5)
        self._written, self._folded, self._shapes, self._endings, is_word = np.ascontiguousarray(codes.T)
        self._owners = np.repeat(np.arange(len(texts), dtype=np.int32), [len(own) for own in found])
        self._is_word = is_word.astype(bool)
        self._is_function = np.isin(self._folded, () if function_words is None else function_words)

    @cached_property
    def characters(self) -> Symbols:
        return code_points(self._texts)

    def tokens(self) -> Symbols:
        return self._written, self._owners

    def words(self) -> Symbols:
        return self._folded[self._is_word], self._owners[self._is_word]

    def function_words(self) -> Symbols:
        return self._folded[self._is_function], self._owners[self._is_function]

    def masked(self) -> Symbols:
        """Returns function words and punctuation as written, and of any other word only its shape."""
        return np.where(self._is_function, self._written, self._shapes), self._owners

    def endings(self) -> Symbols:
        """Returns the same with each shape's last two letters, which stand in for its part of speech."""
        return np.where(self._is_function, self._written, self._endings), self._owners

    def outline(self) -> Symbols:
        """Returns the punctuation, spaces and capitals: "It's 12, Tom!" is "Aa'a 00, Aa!"."""
        texts = self._typeset
        for pattern, stand_in in _OUTLINE:
            texts = [pattern.sub(stand_in, text) for text in texts]
        return code_points(texts)

    def starred(self) -> Symbols:
        """Returns the words' lengths and accents, and the signs between them: "It's 12!" is "**'* 12!"."""
        return code_points([_LETTER.sub("*", unicodedata.normalize("NFD", text)) for text in self._texts])


class GramKind(NamedTuple):
    name: str
    weight: float
    symbols: Callable[[Spellings], Symbols]
    shortest: int
    longest: int

    def grams(self, spellings: Spellings) -> tuple[np.ndarray, np.ndarray]:
        """Returns the key of every gram, and the number of its passage."""
        return hashed_grams(*self.symbols(spellings), self.shortest, self.longest)


GRAM_KINDS = (
    GramKind("short character grams", 0.55, lambda spellings: spellings.characters, 1, 3),
    GramKind("long character grams", 0.8, lambda spellings: spellings.characters, 4, 5),
    GramKind("words", 1, Spellings.words, 1, 1),
    GramKind("phrases", 1.3, Spellings.tokens, 1, 2),
    GramKind("function words", 0.1, Spellings.function_words, 1, 1),
    GramKind("punctuation", 0.35, Spellings.outline, 1, 5),
    GramKind("masked text", 0.6, Spellings.masked, 1, 3),
    GramKind("endings", 0.7, Spellings.endings, 1, 2),
    GramKind("starred text", 0.25, Spellings.starred, 1, 5),
)


def function_words(texts: Sequence[str], authors: np.ndarray) -> np.ndarray:
    """Returns the codes of the words that are common with the most authors, which stand in for a list of them."""
    codes, owners = Spellings(texts).words()
    writers = authors[owners]
    pairs, counts = np.unique(writers.astype(np.int64) << 32 | codes, return_counts=True)
    by = pairs >> 32
    words, places = np.unique(pairs & 0xFFFFFFFF, return_inverse=True)
    # The fourth root keeps one author's favourite subject below a word that all use now and then.
    spread = np.bincount(places, (counts / np.bincount(writers)[by]) ** 0.25)
    return words[np.argsort(-spread, kind="stable")[:_FUNCTION_WORDS]].astype(np.uint32)


@lru_cache(maxsize=1 << 16)
def _codes(token: str) -> tuple[int, int, int, int, bool]:
    """Returns a token's hashes as written, in lower case, as a shape and as an ending; and whether it is a word."""
    first = token[0]
    if not first.isalnum():
        return _hash(token), _hash(token), _hash(token), _hash(token), False
    if first.isupper():
        shape = "AA" if token.isupper() and len(token) > 1 else "Aa"
    else:
        shape = "0" if first.isdigit() else "a"
    return _hash(token), _hash(token.lower()), _hash(f" {shape}"), _hash(f" {shape} {token[-2:]}"), True


def _hash(spelling: str) -> int:
    return zlib.crc32(spelling.encode(errors="surrogatepass"))
