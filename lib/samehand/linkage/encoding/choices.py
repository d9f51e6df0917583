"""The choices in a post: wherever a thing has several spellings or forms, which variant the writer took.

A feature's code has the context in its upper bits, such as "after a name", and the variant in its lower bits, such as
a colon or a comma. How often a context arises depends on the subject. What a writer then does hardly depends on it.
"""

import unicodedata
from functools import cache
from typing import Any

import numpy as np

from samehand.linkage.encoding.features import Features, Texts
from samehand.runtime.compiler import cached
from samehand.text.alternatives import CLAUSE_OPENERS, CONTRACTIONS
from samehand.text.grams import GOLDEN_RATIO, code_points
from samehand.text.mentions import NAME
from samehand.text.own_words import LINK
from samehand.text.token_codes import CharacterTable
from samehand.text.words import is_letter

VARIANT_BITS = 12
"""No variant has all of them zero, so that code can stand for the context itself."""

_MARK, _SPACE, _APOSTROPHE, _STOP, _END, _NAME, _LINK, _DIGIT, _SMALL, _CAPITAL = range(10)
_END_OF_POST = "\x03"
_KINDS = {" ": _SPACE, "\n": _SPACE, "\t": _SPACE, _END_OF_POST: _END, NAME: _NAME, LINK: _LINK}
_KINDS |= dict.fromkeys("'’`´", _APOSTROPHE) | dict.fromkeys(".?!", _STOP)
_LONGEST_GAP = 8
# The columns of `_words`.
_KIND, _SPELLING, _LETTERS, _CASE, _JOINER, _GAP, _MARKS, _AFTER_STOP, _POST = range(9)
_OPENING, _WORD_CASE, _CONTRACTION, _SPACING, _LAST_SPACING, _ADDRESS, _NAME_PLACE, _ENDING, _COMMA, _LEAD = range(10)


def context_codes(count: int) -> np.ndarray:
    """Returns the codes of so many contexts. They are spread evenly, as a codebook expects of hashes."""
    return np.arange(count) * (2 ** (32 - VARIANT_BITS) // count) << VARIANT_BITS


def capital_choices(texts: Texts) -> Features:
    """Returns where the posts have capitals."""
    codes, posts = _capitals(texts.once(_read))
    return Features.of(codes, posts, len(texts))


def punctuation_choices(texts: Texts) -> Features:
    """Returns the use of apostrophes, commas and spaces, and how posts address someone and end."""
    codes, posts = _punctuation(texts.once(_read), *_listed())
    return Features.of(codes, posts, len(texts))


def _read(texts: Texts) -> np.ndarray:
    return _words_of(texts.own)


def _words_of(texts: list[str]) -> np.ndarray:
    points, posts = code_points([text and text + _END_OF_POST for text in texts])
    return _words(points, _lowered(points), _kinds(points), posts)


@CharacterTable
def _kinds(character: str) -> int:
    letter = _CAPITAL if character.isupper() else _SMALL
    other = _DIGIT if unicodedata.category(character) == "Nd" else _MARK
    return _KINDS.get(character, letter if is_letter(character) else other)


@CharacterTable
def _lowered(character: str) -> int:
    return ord(character.lower()[0])


@cached()
def _joined(first: int, second: int) -> Any:
    """Returns a hash of two numbers, below 2 ** 62."""
    mixed = (np.uint64(first) * GOLDEN_RATIO + np.uint64(second) + np.uint64(1)) * GOLDEN_RATIO
    return np.int64((mixed ^ mixed >> np.uint64(29)) >> np.uint64(2))


@cached()
def _code(kind: int, context: int, variant: int) -> int:
    return _joined(kind, context) >> 30 + VARIANT_BITS << VARIANT_BITS | _joined(0, variant) % (2**VARIANT_BITS - 1) + 1


@cached()
def _words(points: np.ndarray, lowered: np.ndarray, kinds: np.ndarray, posts: np.ndarray) -> np.ndarray:
    """Returns a row for each word, number, name, link and end of a post, with the spaces and marks before it.

    _SPELLING is a hash of its letters in lower case, and _CASE counts its first capital as 1 and any later ones as 2.
    _GAP is a hash of the gap's start, and _MARKS of that without its spaces and repeats.
    """
    most = np.count_nonzero(kinds >= _END) - np.count_nonzero((kinds[1:] >= _SMALL) & (kinds[:-1] >= _SMALL))
    rows, count, at = np.zeros((most, _POST + 1), np.int64), 0, 0
    while at < len(points):
        row, start, last_mark = rows[count], at, 0
        while kinds[at] < _END:
            if at - start < _LONGEST_GAP:
                row[_GAP] = _joined(row[_GAP], points[at])
                if kinds[at] != _SPACE and points[at] != last_mark:
                    row[_MARKS], last_mark = _joined(row[_MARKS], points[at]), points[at]
            at += 1
        row[_AFTER_STOP] = at - start > 1 and kinds[at - 1] == _SPACE and kinds[at - 2] == _STOP
        row[_KIND], row[_POST] = min(kinds[at], _SMALL), posts[at]
        if row[_KIND] == _SMALL:
            while kinds[at] >= _SMALL or (kinds[at] == _APOSTROPHE and kinds[at + 1] >= _SMALL):
                if kinds[at] == _APOSTROPHE:
                    row[_JOINER] = points[at]
                else:
                    row[_CASE] |= (kinds[at] == _CAPITAL) * (2 if row[_LETTERS] else 1)
                    row[_SPELLING], row[_LETTERS] = _joined(row[_SPELLING], lowered[at]), row[_LETTERS] + 1
                at += 1
        else:
            at += 1
            while row[_KIND] == _DIGIT and kinds[at] == _DIGIT:
                at += 1
        count += 1
    return rows[:count]


@cached()
def _place(known: np.ndarray, key: int) -> int:
    """Returns where `key` stands among the rising `known`, or -1."""
    at = int(np.searchsorted(known, key))
    return at if at < len(known) and known[at] == key else -1


@cached()
def _capitals(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes, posts = np.empty(2 * len(words), np.int64), np.empty(2 * len(words), np.int32)
    count, place, space = 0, 0, _joined(0, ord(" "))
    for at, word in enumerate(words):
        first = count
        if word[_KIND] == _SMALL:
            addressing = place == 1 and words[at - 1, _KIND] == _NAME
            position = 1 if not place else 2 if addressing else 3 * word[_AFTER_STOP]
            if position:
                codes[count], count = _code(_OPENING, position, word[_CASE]), count + 1
            if word[_LETTERS] == 1 or (not position and word[_GAP] == space):
                codes[count], count = _code(_WORD_CASE, _joined(word[_SPELLING], position), word[_CASE]), count + 1
        posts[first:count], place = word[_POST], 0 if word[_KIND] == _END else place + 1
    return codes[:count], posts[:count]


@cached()
def _punctuation(words: np.ndarray, contractions: np.ndarray, openers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes, posts = np.empty(6 * len(words), np.int64), np.empty(6 * len(words), np.int32)
    count = place = 0
    for at, word in enumerate(words):
        kind, spelling, gap, marks = word[_KIND], word[_SPELLING], word[_GAP], word[_MARKS]
        before, first = words[at - 1, _KIND] if place else _END, count
        addressing = place == 1 and before == _NAME
        if kind == _SMALL:
            if _place(contractions, spelling) >= 0:
                codes[count], count = _code(_CONTRACTION, 0, word[_JOINER]), count + 1
            if before == _SMALL and _place(openers, spelling) >= 0:
                codes[count], count = _code(_COMMA, spelling, marks), count + 1
            if before == _SMALL and place == 1:
                codes[count], count = _code(_LEAD, words[at - 1, _SPELLING], marks), count + 1
        elif kind == _NAME:
            codes[count], count = _code(_NAME_PLACE, 0, place and 1 + (words[at + 1, _KIND] == _END)), count + 1
        elif kind == _END:
            codes[count], count = _code(_ENDING, 4 * before + min(int(np.log2(place + 1)), 3), marks), count + 1
            if marks:
                codes[count], count = _code(_LAST_SPACING, marks, gap), count + 1
        if marks:
            between = 16 * min(before, _DIGIT) + min(kind, _DIGIT)
            codes[count], count = _code(_SPACING, _joined(marks, between), gap), count + 1
        if addressing:
            codes[count], count = _code(_ADDRESS, min(kind, _DIGIT), gap), count + 1
        posts[first:count], place = word[_POST], 0 if kind == _END else place + 1
    return codes[:count], posts[:count]


@cache
def _listed() -> tuple[np.ndarray, ...]:
    return tuple(np.sort(_words_of(listed)[::2, _SPELLING]) for listed in (CONTRACTIONS, CLAUSE_OPENERS))
