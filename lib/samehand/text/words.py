"""Letters, words and tokens. The patterns are for version 1 of the `regex` package."""

import re
import unicodedata
import zlib
from functools import cache

import regex

UNSPACED = r"\p{IsHan}\p{IsHiragana}\p{IsKatakana}\p{IsThai}\p{IsLao}\p{IsKhmer}\p{IsMyanmar}"
"""The scripts that put no space between words. In them, a character with its marks stands for a word."""
# Unicode files these parts of an emoji under marks.
_EMOJI_PARTS = r"\uFE0E\uFE0F\u20E3"
LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}&&[^{UNSPACED}{_EMOJI_PARTS}]]"
"""A letter, a digit, or a mark such as a Hindi or Arabic vowel sign, which is a part of its word."""
JOINERS = r"'’\u200C\u200D"
_JOINED = "{0}++(?:(?:[" + JOINERS + "]|_++){0}++)*+"
WORD = rf"{_JOINED.format(LETTER)}|[{UNSPACED}]\p{{M}}*+"
"""Letters, joined by apostrophes, underscores or the invisible joiners of Persian and the Indic scripts."""
SYMBOLS = rf"(?:[^\s\p{{L}}\p{{M}}\p{{N}}{UNSPACED}]|[{_EMOJI_PARTS}])++"
"""A run of punctuation, emoji or other signs."""
PIECE = rf"{LETTER}++|\S"
"""The smallest unit, at which a name can start or end: letters with no joiner, or any one other character."""

_WORD, _TOKEN, _PIECE, _UNSPACED = (
    regex.compile(pattern, regex.VERSION1) for pattern in (WORD, f"{WORD}|{SYMBOLS}", PIECE, f"[{UNSPACED}]")
)
# Where the only letters are ASCII's, the same patterns can do without Unicode's tables, at a third of the time.
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\ue000-\uf8ff]")
_ASCII_WORD = re.compile(_JOINED.format("[A-Za-z0-9]"))
_ASCII_TOKEN = re.compile(rf"{_ASCII_WORD.pattern}|[^\sA-Za-z0-9]++", re.ASCII)


def words(text: str) -> list[str]:
    """Returns the words of a text, as written."""
    return (_ASCII_WORD if _is_plain(text) else _WORD).findall(text)


def tokens(text: str) -> list[str]:
    """Returns the words and the runs of symbols of a text, in order."""
    return (_ASCII_TOKEN if _is_plain(text) else _TOKEN).findall(text)


def _is_plain(text: str) -> bool:
    return text.isascii() or not _BEYOND_ASCII.search(text)


def code_of(name: str) -> int:
    """Returns the number that stands for a word or a name. Spark's `crc32` gives the same."""
    return zlib.crc32(name.encode())


def pieces(text: str) -> list[str]:
    """Returns every `PIECE` of a text."""
    return _PIECE.findall(text)


@cache
def is_letter(character: str) -> bool:
    """Tells whether a character can open a word and is no digit."""
    return _WORD.match(character) is not None and unicodedata.category(character)[0] != "N"


def is_unspaced(text: str) -> bool:
    """Tells whether a text has a character of an `UNSPACED` script."""
    return not _is_plain(text) and _UNSPACED.search(text) is not None


def half_words(found: list[str]) -> list[int]:
    """Returns how much text each of these words is, in halves: two characters of an unspaced script make a word."""
    return [2 - is_unspaced(word) for word in found] if is_unspaced("".join(found)) else [2] * len(found)
