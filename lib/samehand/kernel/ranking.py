"""Keeps each row's k best columns: a heap with the worst on top, and ties broken by account id."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from samehand.kernel.band import Band
from samehand.kernel.compiler import compiled, inner
from samehand.kernel.vectors import BYTES, STRETCH, WORDS, above, above_each, any_above, largest, prefetch

# Bounds are loosened by far more than rounding can move them; the exact comparison follows.
SLACK = 1 - 1e-9


class Names(NamedTuple):
    """Account ids in UTF-8, whose byte order is the order of code points."""

    starts: np.ndarray  # int64 (names + 1)
    text: np.ndarray  # uint8


class Best(NamedTuple):
    """Each row's best columns. A score is the squared cosine, one division of integers, so equal ones tie exactly."""

    scores: np.ndarray  # float64 (rows, k); 0 in a place that is still free
    names: np.ndarray  # int32 (rows, k): places in a Names


class Mirror(NamedTuple):
    """The columns' own best among the rows. Where only the rows collect neighbours, `best` and `needs` are empty."""

    best: Best
    needs: np.ndarray  # float64 (columns): the product, for each unit of a row's norm, that would enter the heap
    bars: np.ndarray  # beside the sums: a product up to this is of no use to the column
    hopefuls: np.ndarray  # int64 (columns): room for those whose bar one row passes
    passed: np.ndarray  # uint64 (groups, 2): room for each group that has any, with a bit for each of them


class Norms(NamedTuple):
    """Bounds on the norms of a band's columns, which barely differ among those that stand together."""

    least: np.ndarray  # float64, for each group of 64
    greatest: np.ndarray
    least_in_stretch: np.ndarray  # float64, for each STRETCH of columns

    @classmethod
    def of(cls, band: Band) -> "Norms":
        norms, groups = np.sqrt(band.squares), np.arange(0, len(band.squares), BYTES)
        least = np.minimum.reduceat(norms, groups)
        return cls(least, np.maximum.reduceat(norms, groups), np.minimum.reduceat(norms, groups[:: STRETCH // BYTES]))


@inner
def _compare(names: Names, a: int, b: int) -> np.int64:
    a_start, b_start = names.starts[a], names.starts[b]
    a_length, b_length = names.starts[a + 1] - a_start, names.starts[b + 1] - b_start
    for at in range(min(a_length, b_length)):
        if names.text[a_start + at] != names.text[b_start + at]:
            return np.int64(names.text[a_start + at]) - np.int64(names.text[b_start + at])
    return a_length - b_length


@inner
def _worse(names: Names | None, score: float, name: int, other_score: float, other_name: int) -> bool:
    """Without `names`, ids are numbered in their order, and no branch is needed."""
    if names is None:
        return (score < other_score) | ((score == other_score) & (name > other_name))
    if score == other_score:
        return _compare(names, name, other_name) > 0
    return score < other_score


@inner
def _replace_worst(best: Best, row: int, size: int, names: Names | None, score: float, name: int) -> None:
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
def _consider(best: Best, row: int, names: Names | None, score: float, name: int) -> bool:
    if not _worse(names, best.scores[row, 0], best.names[row, 0], score, name):
        return False
    _replace_worst(best, row, best.scores.shape[1], names, score, name)
    return True


@inner
def set_bars(mirror: Mirror, start: int, stop: int, least_norm: float) -> None:
    """Sets columns' bars for rows of at least `least_norm`, below the largest sum, which marks a closed column."""
    highest = min(np.float64(np.iinfo(mirror.bars.dtype).max) - 1, 2.0**62)
    for column in range(np.uint64(start), np.uint64(stop)):
        mirror.bars[column] = np.int64(min(mirror.needs[column] * least_norm, highest))


@inner
def raise_bar(mirror: Mirror, column: int, score: float, square: float, least_norm: float) -> None:
    """Notes that a column, whose squared norm is `square`, has its fill of neighbours with at least `score`."""
    mirror.needs[column] = max(mirror.needs[column], math.sqrt(score * square) * SLACK)
    set_bars(mirror, column, column + 1, least_norm)


@inner
def _floor(sums: np.ndarray, first: int, norms: Norms, stripes: int) -> float:
    """Returns a product per unit of a column's norm that `stripes` columns reach: the least of each stripe's best."""
    least = np.inf
    for stripe in range(stripes):
        most = 0.0
        for group in range(first // BYTES + 1 + stripe, len(norms.least) - 1, stripes):
            most = max(most, np.float64(largest(sums, group * BYTES)) / norms.greatest[group])
        if not most:
            return 0.0
        least = min(least, most)
    return least * SLACK


@inner
def offer_to_row(
    sums: np.ndarray, first: int, band: Band, norms: Norms, row: int, square: float, best: Best, names: Names
) -> None:
    """Offers the columns from `first` on. `names` has the rows' ids first, and the columns' last.

    Comparing integers with a bound rejects nearly every stretch of columns whole.
    """
    squares, stretches = band.squares, len(norms.least_in_stretch)
    first_name = len(names.starts) - 1 - len(squares)
    needed = math.sqrt(best.scores[row, 0] * square) * SLACK
    if not needed:  # A heap that started from nothing would change some k log(columns / k) times.
        needed = _floor(sums, first, norms, best.scores.shape[1] + 1)  # One of them may be the row itself.
    # Starting from the end nearer the row's own size raises the bound soonest.
    downward = not first and square > squares[len(squares) // 2]
    for step in range(first // STRETCH, stretches):
        stretch = stretches - 1 - step if downward else step
        if not any_above(sums, stretch * STRETCH, np.int64(needed * norms.least_in_stretch[np.uint64(stretch)])):
            continue
        for start in range(stretch * STRETCH, min((stretch + 1) * STRETCH, len(squares)), BYTES):
            hopeful = above(sums, start, np.int64(needed * norms.least[np.uint64(start // BYTES)]))
            while hopeful:
                column = start + np.int64(trailing_zeros(hopeful))
                hopeful &= hopeful - np.uint64(1)
                product, name = np.float64(sums[column]), np.int32(first_name + column)
                if column < first or (product == square and _compare(names, np.int32(row), name) == 0):
                    continue
                if _consider(best, row, names, product * product / (square * squares[column]), name):
                    needed = max(needed, math.sqrt(best.scores[row, 0] * square) * SLACK)


@inner
def offer_to_columns(
    sums: np.ndarray, first: int, band: Band, row: int, square: float, mirror: Mirror, least_norm: float
) -> None:
    """Offers the row to the columns from `first` on. Their heaps lie far apart, so all are fetched first."""
    squares, best, groups, waiting = band.squares, mirror.best, np.uint64(0), np.uint64(0)
    for start in range(first // BYTES * BYTES, len(mirror.needs), BYTES):
        hopeful = above_each(sums, start, mirror.bars)
        mirror.passed[groups, 0], mirror.passed[groups, 1] = start, hopeful
        groups += np.uint64(hopeful != 0)
    for group in range(groups):
        start, hopeful = int(np.int64(mirror.passed[group, 0])), mirror.passed[group, 1]
        while hopeful:
            column = start + np.int64(trailing_zeros(hopeful))
            hopeful &= hopeful - np.uint64(1)
            mirror.hopefuls[waiting] = column
            waiting += np.uint64(column >= first)
            top = column * best.scores.shape[1]
            prefetch(best.scores, top)
            prefetch(best.scores, top + WORDS)
            prefetch(best.names, top)
            prefetch(squares, column)
            prefetch(mirror.needs, column)
    for place in range(waiting):
        column = mirror.hopefuls[place]
        product = np.float64(sums[column])
        if _consider(best, column, None, product * product / (square * squares[column]), np.int32(row)):
            raise_bar(mirror, column, best.scores[column, 0], squares[column], least_norm)


@compiled
def absorb(best: Best, names: Names, rows: np.ndarray, other: Best, first_name: int) -> None:
    """Offers each of `rows` what `other` holds for it. The other's names stand from `first_name` on."""
    for theirs, row in enumerate(rows):
        for place in range(other.scores.shape[1]):
            if other.scores[theirs, place]:
                name = np.int32(first_name + other.names[theirs, place])
                _consider(best, np.int64(row), names, other.scores[theirs, place], name)


@compiled
def sort_heaps(best: Best, names: Names) -> None:
    """Puts each row in order, best first."""
    for row in range(len(best.scores)):
        for last in range(best.scores.shape[1] - 1, 0, -1):
            score, name = best.scores[row, last], best.names[row, last]
            best.scores[row, last], best.names[row, last] = best.scores[row, 0], best.names[row, 0]
            _replace_worst(best, row, last, names, score, name)
