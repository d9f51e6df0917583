"""A band: accounts of like size, indexed by gram as the columns of one block of the kernel matrix.

A count is split into its binary digits, so each gram has one set of columns per digit (its *planes*; presence has
only plane 0). A set that holds many of the band's columns is a row of bits; any other is a list of postings.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from samehand.kernel.compiler import compiled
from samehand.kernel.grams import extract
from samehand.kernel.shape import Kernel
from samehand.kernel.vectors import BYTES

TILE = 8 * BYTES

# Measured: adding one vector of a bit row costs about as much as this many postings.
POSTINGS_PER_VECTOR = 6

# `start` is an offset into `bits` where `postings` is 0, and into the band's postings otherwise.
COLUMN_SET = np.dtype([("start", np.uint32), ("postings", np.uint16), ("plane", np.uint8), ("last", np.uint8)])


class Band(NamedTuple):
    """Columns are in order of norm. Set 0 and bit row 0 are empty, and serve grams that the band lacks."""

    squares: np.ndarray  # float64 (columns): the squared norms, ascending
    keys: np.ndarray  # uint64 (grams, words)
    first_set: np.ndarray  # uint32 (grams): a gram's sets follow each other up to the one marked `last`
    sets: np.ndarray  # COLUMN_SET
    postings: np.ndarray  # uint16 columns, descending in each set; then a spare vector, as they are read by the vector
    bits: np.ndarray  # uint8: in each 64 bytes of a row, bit b of byte i is column 64 b + i of that tile


def index(documents: Sequence[str], kernel: Kernel, p: int) -> tuple[Band, np.ndarray]:
    """The band of these documents, and which document each column is. Those without a gram get no column."""
    if len(documents) > 2**16:
        raise ValueError(f"A band has at most {2**16} columns, not {len(documents)}.")
    grams = extract(documents, kernel, p)
    order = np.argsort(grams.squares, kind="stable")[np.count_nonzero(grams.squares == 0) :]

    planes = np.zeros(len(grams.keys), np.uint32)
    _find_planes(grams.ids, grams.counts, planes)
    planes[0] = 1
    ends = np.cumsum(np.bitwise_count(planes), dtype=np.uint32)
    first_set = ends - np.bitwise_count(planes)
    sets = np.zeros(ends[-1], COLUMN_SET)
    sets["last"][ends - 1] = 1
    sizes = np.zeros(len(sets), np.uint32)
    _measure_sets(grams.ids, grams.counts, planes, first_set, sets, sizes)

    # An odd number of vectors to a row spreads one tile's vectors over all the cache's sets.
    row_vectors = -(-len(order) // TILE) | 1
    dense = np.flatnonzero(sizes > POSTINGS_PER_VECTOR * row_vectors)
    sizes[dense] = 0
    cursors = np.cumsum(sizes, dtype=np.uint32) - sizes
    cursors[dense] = np.arange(1, len(dense) + 1) * row_vectors * BYTES
    sets["start"], sets["postings"] = cursors, sizes
    postings = np.zeros(int(sizes.sum()) + BYTES, np.uint16)
    bits = aligned_zeros((len(dense) + 1) * row_vectors * BYTES, np.uint8)
    band = Band(grams.squares[order], grams.keys, first_set, sets, postings, bits)
    _fill_sets(grams.starts, grams.ids, grams.counts, order, cursors, band)
    return band, order


def aligned_zeros(length: int, dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = length * np.dtype(dtype).itemsize
    padded = np.zeros(size + BYTES, np.uint8)
    start = -padded.ctypes.data % BYTES
    return padded[start : start + size].view(dtype)


@compiled
def _find_planes(ids: np.ndarray, counts: np.ndarray, planes: np.ndarray) -> None:
    for entry in range(len(ids)):
        planes[ids[entry]] |= counts[entry]


@compiled
def _measure_sets(
    ids: np.ndarray, counts: np.ndarray, planes: np.ndarray, first_set: np.ndarray, sets: np.ndarray, sizes: np.ndarray
) -> None:
    for entry in range(len(ids)):
        at, remaining = np.int64(first_set[ids[entry]]), np.int64(planes[ids[entry]])
        while remaining:
            plane = trailing_zeros(remaining)
            sets[at].plane = plane
            sizes[at] += (counts[entry] >> plane) & 1
            remaining &= remaining - 1
            at += 1


@compiled
def _fill_sets(
    starts: np.ndarray,
    ids: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    cursors: np.ndarray,
    band: Band,
) -> None:
    for column in range(len(order) - 1, -1, -1):
        byte, bit = column // TILE * BYTES + column % BYTES, 1 << (column % TILE // BYTES)
        for entry in range(starts[order[column]], starts[order[column] + 1]):
            at, remaining = np.int64(band.first_set[ids[entry]]), np.int64(counts[entry])
            while remaining:
                digit = 1 << band.sets[at].plane
                if remaining & digit:
                    remaining ^= digit
                    if band.sets[at].postings:
                        band.postings[cursors[at]] = column
                        cursors[at] += 1
                    else:
                        band.bits[cursors[at] + byte] |= bit
                at += 1
