"""The `tokens` of many texts at once, each as its `code_of`. A compiled loop follows the patterns of `words`."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
import regex

from samehand.runtime.compiler import cached
from samehand.text.grams import code_points
from samehand.text.words import JOINERS, LETTER, SYMBOLS, UNSPACED, is_letter

_KINDS = [
    regex.compile(pattern, regex.VERSION1)
    for pattern in (LETTER, f"[{UNSPACED}]", SYMBOLS, r"\p{M}", f"[{JOINERS}]", "_")
]
_LETTER, _UNSPACED, _SYMBOL, _MARK, _JOINER, _UNDERSCORE, _OPENS_A_WORD = (1 << bit for bit in range(7))
_CRC_STEPS = np.array([zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)], np.int64)


class CharacterTable:
    """A function from a character to a number, applied to arrays of code points. It is asked once for each."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self._function, self._successors = function, np.zeros(0x110000, np.uint32)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        found = self._successors.take(points)
        if not found.all():
            for point in np.unique(points[found == 0]).tolist():
                self._successors[point] = self._function(chr(point)) + 1
            found = self._successors.take(points)
        found -= 1
        return found


@CharacterTable
def _kinds(character: str) -> int:
    kinds = sum(1 << bit for bit, pattern in enumerate(_KINDS) if pattern.match(character))
    return kinds | _OPENS_A_WORD * is_letter(character)


def token_codes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each token's code, the number of its text, and whether its first character `is_letter`."""
    return tokens_among(*code_points([f"{text} " for text in texts]))


def tokens_among(points: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the `token_codes` of texts that are given as `code_points`. Each text must end in a space."""
    return _token_codes(points, owners, _kinds(points), _CRC_STEPS)


@cached()
def _token_codes(
    points: np.ndarray, texts: np.ndarray, kinds: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    codes, owners = np.empty(len(points), np.uint32), np.empty(len(points), np.int32)
    spelt = np.empty(len(points), np.bool_)
    count = start = 0
    while start < len(points):
        kind, end = kinds[start], start + 1
        if kind & (_LETTER | _UNSPACED | _SYMBOL):
            going_on = _LETTER if kind & _LETTER else _MARK if kind & _UNSPACED else _SYMBOL
            while True:
                while kinds[end] & going_on:
                    end += 1
                joined = end + (kinds[end] & _JOINER > 0)
                while not kinds[end] & _JOINER and kinds[joined] & _UNDERSCORE:
                    joined += 1
                if not kind & kinds[joined] & _LETTER:
                    break
                end = joined
            crc = 0xFFFFFFFF
            for at in range(start, end):  # Over the bytes of UTF-8.
                point = np.int64(points[at])
                further = (point > 0x7F) + (point > 0x7FF) + (point > 0xFFFF)
                byte = point >> 6 * further | (0xFF80 >> further if further else 0)
                crc = steps[(crc ^ byte) & 0xFF] ^ crc >> 8
                for left in range(further - 1, -1, -1):
                    crc = steps[(crc ^ (0x80 | point >> 6 * left & 0x3F)) & 0xFF] ^ crc >> 8
            codes[count], owners[count], spelt[count] = crc ^ 0xFFFFFFFF, texts[start], kind & _OPENS_A_WORD > 0
            count += 1
        start = end
    return codes[:count], owners[:count], spelt[:count]
