"""The search for the split of binned rows that gains the most information.

A split is (feature, code, missing_left): codes up to `code` go left, and missing values go where they gained more.
"""

import numpy as np

from samehand.classifiers.columns import MISSING
from samehand.runtime.compiler import cached

NO_FEATURE = -1
NOISE = 1e-7


def entropy_table(rows: int) -> np.ndarray:
    """Returns n log2 n for every count up to `rows`, so that no logarithm is taken in the search."""
    counts = np.arange(rows + 1.0)
    return counts * np.log2(np.maximum(counts, 1))


@cached(inline="always")
def bits(table: np.ndarray, false: int, true: int) -> float:
    """Returns the entropy of two counts, times their sum."""
    return table[np.uint64(false + true)] - table[np.uint64(false)] - table[np.uint64(true)]


@cached(inline="always")
def goes_left(code: int, highest: int, missing_left: int) -> bool:
    return (code <= highest) | ((code == MISSING) & (missing_left != 0))


@cached()
def best_cut(
    column: np.ndarray,
    rows: np.ndarray,
    votes: np.ndarray,
    total: int,
    least: int,
    table: np.ndarray,
    counts: np.ndarray,
) -> tuple[float, int, int, int, int]:
    """Returns one feature's best cut: (bits gained, code, missing_left, weight on the left, cuts tried).

    A vote packs a row's weight: in the low 32 bits if it is false, in the high 32 if true, so one addition counts
    both classes. `total` is the sum of the votes; either side must weigh `least`. `counts` is 256 zeros, and is again
    afterwards. The gain is negative if no cut is allowed.
    """
    for place in range(len(rows)):
        counts[column[rows[place]]] += votes[place]
    false, true = total & 0xFFFFFFFF, total >> 32
    missing, counts[MISSING] = counts[MISSING], 0
    best, code, missing_left, weight_left, tried = np.inf, 0, 0, 0, 0
    seen, previous = 0, -1
    for current in range(MISSING):
        here = counts[current]
        if here == 0:
            continue
        counts[current] = 0
        if seen:
            tried += 1
            for with_missing in range(2 if missing else 1):
                left = seen + with_missing * missing
                left_false, left_true = left & 0xFFFFFFFF, left >> 32
                weight = left_false + left_true
                remaining = bits(table, left_false, left_true) + bits(table, false - left_false, true - left_true)
                if remaining < best and least <= weight <= false + true - least:
                    best, code, weight_left = remaining, (previous + current - 1) // 2, weight
                    # If none was missing here, a missing value will follow the majority.
                    missing_left = with_missing if missing else int(2 * weight > false + true)
        seen, previous = seen + here, current
        if seen + missing == total:
            break
    return bits(table, false, true) - best, code, missing_left, weight_left, tried


@cached()
def gain_ratio_split(
    codes: np.ndarray, labels: np.ndarray, rows: np.ndarray, least: int, table: np.ndarray
) -> tuple[int, int, int]:
    """Returns C4.5's choice (Quinlan 1996): the best gain ratio among features of at least average gain.

    Each gain is first charged log2 of the number of cuts tried.
    """
    votes, total = np.empty(len(rows), np.int64), 0
    for place, row in enumerate(rows):
        votes[place] = 1 << 32 if labels[row] else 1
        total += votes[place]
    least = max(least, min(25, len(rows) // 20))  # C4.5 asks a twentieth of the rows on each side, 25 at most.
    counts = np.zeros(MISSING + 1, np.int64)
    gains, cuts = np.zeros(len(codes)), np.zeros((len(codes), 3), np.int64)
    gain_sum, useful = 0.0, 0
    for feature in range(len(codes)):
        gain, code, missing_left, left, tried = best_cut(codes[feature], rows, votes, total, least, table, counts)
        gain -= np.log2(max(tried, 1))
        if gain > NOISE:
            gains[feature], cuts[feature, 0], cuts[feature, 1], cuts[feature, 2] = gain, code, missing_left, left
            gain_sum, useful = gain_sum + gain, useful + 1
    chosen, best = NO_FEATURE, 0.0
    for feature in range(len(codes)):
        if gains[feature] > 0 and gains[feature] >= gain_sum / useful - NOISE:
            ratio = gains[feature] / bits(table, cuts[feature, 2], len(rows) - cuts[feature, 2])
            if ratio > best:
                chosen, best = feature, ratio
    return chosen, cuts[chosen, 0], cuts[chosen, 1]


def left_of(codes: np.ndarray, split: tuple[int, int, int], rows: np.ndarray) -> np.ndarray:
    """Tells which of `rows` the split sends left."""
    feature, highest, missing_left = split
    column = codes[feature][rows]
    return (column <= highest) | (column == MISSING) if missing_left else column <= highest
