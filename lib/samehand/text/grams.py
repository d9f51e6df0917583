"""Grams: runs of characters or of tokens, as hashes. The string kernel's search keeps exact ones of its own."""

from collections.abc import Sequence

import numpy as np

from samehand.runtime.compiler import cached

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the characters of all `texts` in a row, and beside each the number of its text."""
    points = np.frombuffer(bytearray("".join(texts).encode("utf-32-le", "surrogatepass")), np.uint32)
    return points, np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) for text in texts])


@cached()
def hashed_grams(symbols: np.ndarray, texts: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns a 64-bit key for each run of `shortest` to `longest` symbols within one text, and that text's number.

    `symbols` and `texts` are as `code_points` gives them, though a symbol may as well be a token's hash.
    """
    keys = np.empty(len(symbols) * (longest - shortest + 1), np.uint64)
    owners = np.empty(len(keys), np.int32)
    count = 0
    for start in range(len(symbols)):
        key = np.uint64(0)
        for end in range(start, min(start + longest, len(symbols))):
            if texts[end] != texts[start]:
                break
            key = key * GOLDEN_RATIO + np.uint64(symbols[end])
            if end - start + 1 >= shortest:
                keys[count], owners[count] = key, texts[start]
                count += 1
    return keys[:count], owners[:count]


def gram_keys(text: str, p: int) -> np.ndarray:
    """Returns the key of each run of `p` characters, in order. A text shorter than `p` has none."""
    return hashed_grams(*code_points([text]), p, p)[0]


def buckets(keys: np.ndarray, bits: int) -> np.ndarray:
    """Spreads keys evenly over the numbers below 2 ** `bits`."""
    return keys * GOLDEN_RATIO >> np.uint64(64 - bits)


def places_among(listed: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Returns where each of `codes` stands among the rising `listed`, or -1."""
    places = np.searchsorted(listed[:-1], codes)
    return np.where(listed[places] == codes, places, -1)
