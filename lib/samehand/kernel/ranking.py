"""Keeps each row's k best columns: a heap with the worst on top, and ties broken by account id."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from samehand.kernel.compiler import compiled, inner
from samehand.kernel.vectors import BYTES, above

# Bounds are loosened by far more than rounding can move them; the exact comparison follows.
SLACK = 1 - 1e-9


class Names(NamedTuple):
    """Account ids in UTF-8, whose byte order is the order of code points."""

    starts: np.ndarray  # int64 (names + 1)
    text: np.ndarray  # uint8


class Best(NamedTuple):
    """A score is the squared cosine: one correctly rounded division of whole numbers, so equal cosines tie exactly."""

    scores: np.ndarray  # float64 (rows, k); 0 in a place that is still free
    names: np.ndarray  # int32 (rows, k): places in a Names


@inner
def _compare(names: Names, a: int, b: int) -> np.int64:
    a_start, b_start = names.starts[a], names.starts[b]
    a_length, b_length = names.starts[a + 1] - a_start, names.starts[b + 1] - b_start
    for at in range(min(a_length, b_length)):
        if names.text[a_start + at] != names.text[b_start + at]:
            return np.int64(names.text[a_start + at]) - np.int64(names.text[b_start + at])
    return a_length - b_length


@inner
def _worse(names: Names, score: float, name: int, other_score: float, other_name: int) -> bool:
    if score == other_score:
        return _compare(names, name, other_name) > 0
    return score < other_score


@inner
def _replace_worst(best: Best, row: int, size: int, names: Names, score: float, name: int) -> None:
    scores, held = best.scores[row], best.names[row]
    place, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += _worse(names, scores[child + 1], held[child + 1], scores[child], held[child])
        if not _worse(names, scores[child], held[child], score, name):
            break
        scores[place], held[place] = scores[child], held[child]
        place, child = child, 2 * child + 1
    scores[place], held[place] = score, name


@inner
def offer(
    sums: np.ndarray,
    groups: tuple[int, int],
    squares: np.ndarray,
    group_norms: np.ndarray,
    row: int,
    square: float,
    best: Best,
    names: Names,
) -> None:
    """Offers the row a range of groups of 64 columns. `names` starts with the rows' ids and ends with the columns'.

    Norms barely differ within a group, so one comparison of integers with a bound rejects nearly every group whole.
    """
    first_name = len(names.starts) - 1 - len(squares)
    needed = math.sqrt(best.scores[row, 0] * square) * SLACK
    # Starting from the end nearer the row's own size raises the bound soonest.
    downward = square > squares[len(squares) // 2]
    for step in range(groups[1] - groups[0]):
        group = groups[1] - 1 - step if downward else groups[0] + step
        hopeful = above(sums, group * BYTES, np.int64(needed * group_norms[group]))
        while hopeful:
            column = group * BYTES + np.int64(trailing_zeros(hopeful))
            hopeful &= hopeful - np.uint64(1)
            product = np.float64(sums[column])
            score, name = product * product / (square * squares[column]), np.int32(first_name + column)
            if not _worse(names, best.scores[row, 0], best.names[row, 0], score, name):
                continue
            if product == square and _compare(names, np.int32(row), name) == 0:
                continue
            _replace_worst(best, row, best.scores.shape[1], names, score, name)
            needed = math.sqrt(best.scores[row, 0] * square) * SLACK


@compiled
def sort_heaps(best: Best, names: Names) -> None:
    """Puts each row in order, best first."""
    for row in range(len(best.scores)):
        for last in range(best.scores.shape[1] - 1, 0, -1):
            score, name = best.scores[row, last], best.names[row, last]
            best.scores[row, last], best.names[row, last] = best.scores[row, 0], best.names[row, 0]
            _replace_worst(best, row, last, names, score, name)
