"""A band: accounts of like size, indexed by gram as the columns of one block of the kernel matrix.

A rare gram is a list of postings: the columns that hold it, and how often. A common gram has a row of bits for each
of the lowest binary digits of its counts, until so few columns have more that a list can hold the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samehand.kernel.compiler import compiled
from samehand.kernel.grams import Grams, extract
from samehand.kernel.shape import Kernel
from samehand.kernel.vectors import BYTES

TILE = 8 * BYTES

# Measured: adding one vector of a bit row costs about as much as this many postings.
POSTINGS_PER_VECTOR = 4
_AMOUNT_DIGITS = 16

# A gram's counts have up to `digits` binary digits, and the lowest `bit_rows` of those are bit rows. `start` is the
# first of these rows, or without any, where the list starts. All zeros stand for a gram that the band lacks.
ENTRY = np.dtype([("start", np.uint32), ("postings", np.uint16), ("bit_rows", np.uint8), ("digits", np.uint8)])


class Band(NamedTuple):
    """Columns are in order of size. A list is its columns, descending, and then their amounts unless all are 1."""

    sizes: np.ndarray  # int64 (columns): as `Grams.sizes` gives them, ascending
    squares: np.ndarray  # float64 (columns): the squared norms
    keys: np.ndarray  # uint64 (grams, words)
    entries: np.ndarray  # ENTRY (grams)
    list_starts: np.ndarray  # uint32 (bit rows): at a gram's first bit row, where its list starts
    postings: np.ndarray  # uint16: ones to serve as amounts; the lists; a spare vector, as they are read by the vector
    bits: np.ndarray  # uint8 (bit rows, bytes): bit b of a tile's byte i is its column 64 b + i. Row 0 is empty.


def index(documents: Sequence[str], kernel: Kernel, p: int) -> tuple[Band, np.ndarray]:
    """Returns the band of these documents, and which document each column is. Those without a gram get no column."""
    if len(documents) > 2**16:
        raise ValueError(f"A band has at most {2**16} columns, not {len(documents)}.")
    grams = extract(documents, kernel, p)
    order = np.argsort(by_size := grams.sizes(), kind="stable")[np.count_nonzero(grams.squares == 0) :]

    # An odd number of vectors to a row spreads one tile's vectors over all the cache's sets.
    row_vectors = -(-len(order) // TILE) | 1
    longest_list = POSTINGS_PER_VECTOR * row_vectors
    entries = _entries(grams, longest_list)
    sizes = entries["postings"].astype(np.uint32) << (entries["digits"] > entries["bit_rows"] + 1)
    cursors = longest_list + np.cumsum(sizes, dtype=np.uint32) - sizes
    postings = np.ones(longest_list + int(sizes.sum()) + BYTES, np.uint16)

    common = np.flatnonzero(entries["bit_rows"])
    ends = np.cumsum(np.append(1, entries["bit_rows"][common]))
    entries["start"] = cursors
    entries["start"][common] = ends[:-1]
    list_starts = np.zeros(ends[-1], np.uint32)
    list_starts[ends[:-1]] = cursors[common]
    bits = aligned_zeros(ends[-1] * row_vectors * BYTES, np.uint8).reshape(ends[-1], -1)
    band = Band(by_size[order], grams.squares[order], grams.keys, entries, list_starts, postings, bits)
    _fill(grams.starts, grams.ids, grams.counts, order, cursors, band)
    return band, order


def aligned_zeros(length: int, dtype: type) -> np.ndarray:
    """Returns zeros that start on a cache line, so that no vector straddles two."""
    size = length * np.dtype(dtype).itemsize
    padded = np.zeros(size + BYTES, np.uint8)
    start = -padded.ctypes.data % BYTES
    return padded[start : start + size].view(dtype)


def _entries(grams: Grams, longest_list: int) -> np.ndarray:
    """Decides how each gram is held, but not yet where."""
    sizes, seen = np.zeros((2, len(grams.keys)), np.uint32)
    _measure(grams.ids, grams.counts, sizes, seen)
    entries = np.zeros(len(grams.keys), ENTRY)
    entries["digits"] = np.frexp(seen)[1]
    ids, amounts = grams.ids, grams.counts
    while (common := (sizes > longest_list) | (seen >> _AMOUNT_DIGITS > 0)).any():
        entries["bit_rows"] += common
        sizes[common] = seen[common] = 0
        left = np.flatnonzero(amounts > 1)
        left = left[common[ids[left]]]
        ids, amounts = ids[left], amounts[left] >> 1
        _measure(ids, amounts, sizes, seen)
    entries["postings"] = sizes
    return entries


@compiled
def _measure(ids: np.ndarray, amounts: np.ndarray, sizes: np.ndarray, seen: np.ndarray) -> None:
    """Counts each gram's holders, and notes the binary digits that their amounts use."""
    for at in range(len(ids)):
        sizes[ids[at]] += 1
        seen[ids[at]] |= amounts[at]


@compiled
def _fill(
    starts: np.ndarray, ids: np.ndarray, counts: np.ndarray, order: np.ndarray, cursors: np.ndarray, band: Band
) -> None:
    for column in range(len(order) - 1, -1, -1):
        byte, bit = column // TILE * BYTES + column % BYTES, column % TILE // BYTES
        for at in range(starts[order[column]], starts[order[column] + 1]):
            gram, count = ids[at], np.int64(counts[at])
            entry = band.entries[gram]
            for digit in range(entry.bit_rows):
                band.bits[entry.start + digit, byte] |= (count >> digit & 1) << bit
            if count >> entry.bit_rows:
                band.postings[cursors[gram]] = column
                if entry.digits > entry.bit_rows + 1:
                    band.postings[cursors[gram] + entry.postings] = count >> entry.bit_rows
                cursors[gram] += 1
