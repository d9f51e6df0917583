"""One row's dot products with every column of a band."""

from typing import Any, NamedTuple

import numpy as np

from samehand.kernel.band import TILE, Band, aligned_zeros
from samehand.kernel.compiler import inner
from samehand.kernel.vectors import BYTES, add_bytes, count_from, every_byte, fill, load, prefetch, store

# Bit rows are counted eight at a time, in counters of eight bits.
_ROWS_PER_PASS = 248
# A pass costs about this many rows, so so few are added repeatedly rather than shifted in a pass of their own.
_ROWS_WORTH_A_PASS = 24
_POSTINGS_PER_LOAD = BYTES // 2
_QUEUE = 2048
# A pass reads more rows side by side than the hardware's own prefetcher can follow.
_AHEAD = 2 * BYTES


class Workspace(NamedTuple):
    """What one row shares with a band. A row meets each of the band's sets at most once."""

    lists: np.ndarray  # int64 (sets, 3): start, length and weight of each posting list
    bit_rows: np.ndarray  # int64 (sets, 2): start and weight of each bit row
    batch: np.ndarray  # uint32: the starts of the bit rows of one pass
    queue: np.ndarray  # uint16: postings, laid end to end
    weights: np.ndarray  # as wide as the sums: one for each queued posting

    @classmethod
    def for_band(cls, band: Band, width: type) -> "Workspace":
        queued = _QUEUE + int(band.sets["postings"].max()) + _POSTINGS_PER_LOAD
        return cls(
            lists=np.empty((len(band.sets) + 1, 3), np.int64),
            bit_rows=np.empty((len(band.sets) + 1, 2), np.int64),
            batch=np.zeros(_ROWS_PER_PASS + _ROWS_WORTH_A_PASS + 8, np.uint32),
            queue=aligned_zeros(queued, np.uint16),
            weights=aligned_zeros(queued, width),
        )


@inner
def gather(
    ids: np.ndarray, counts: np.ndarray, start: int, stop: int, first_set: np.ndarray, band: Band, work: Workspace
) -> tuple[np.int64, np.int64, int]:
    """Notes the sets of the grams ids[start:stop]. Returns how many lists and bit rows, and their total weight.

    Whether a gram is common, rare or absent cannot be predicted, so it is written both ways and counted in one.
    """
    # Fetched in a loop of their own, the sets miss the cache many at a time and not one after another.
    for entry in range(np.uint64(start), np.uint64(stop)):
        prefetch(band.sets, first_set[ids[entry]])
    lists = bit_rows = np.uint64(0)
    total = 0
    for entry in range(np.uint64(start), np.uint64(stop)):
        at = np.uint64(first_set[ids[entry]])
        while True:
            found = band.sets[at]
            weight = np.int64(counts[entry]) << found.plane
            work.lists[lists, 0], work.lists[lists, 1], work.lists[lists, 2] = found.start, found.postings, weight
            work.bit_rows[bit_rows, 0], work.bit_rows[bit_rows, 1] = found.start, weight
            lists += np.uint64(found.postings != 0)
            bit_rows += np.uint64((found.postings == 0) & (at != 0))
            total += weight
            if found.last:
                break
            at += np.uint64(1)
    for listed in range(lists):
        prefetch(band.postings, work.lists[listed, 0])
    return np.int64(lists), np.int64(bit_rows), total


@inner
def sum_bit_rows(bits: np.ndarray, work: Workspace, count: int, tiles: tuple[int, int], sums: np.ndarray) -> None:
    """Sets `sums`, within the tiles, to the weighted sum of the bit rows: one binary digit of the weights at a time."""
    batch, bit_rows = work.batch, work.bit_rows
    overwrite, shift = True, 0
    while True:
        remaining = 0
        for row in range(count):
            remaining += bit_rows[row, 1] >> shift >> 1
        finishing = 2 * remaining <= _ROWS_WORTH_A_PASS
        size = np.int64(0)
        for row in range(count):
            weight = bit_rows[row, 1] >> shift
            batch[size] = bit_rows[row, 0]
            size += weight & 1
            for _ in range(weight & ~1 if finishing else 0):
                batch[size] = bit_rows[row, 0]
                size += 1
            while size >= _ROWS_PER_PASS:
                _add_batch(bits, batch, np.int64(_ROWS_PER_PASS), shift, overwrite, tiles, sums)
                overwrite, size = False, size - _ROWS_PER_PASS
                for left in range(size):
                    batch[left] = batch[_ROWS_PER_PASS + left]
        if size or (overwrite and finishing):
            _add_batch(bits, batch, size, shift, overwrite, tiles, sums)
            overwrite = False
        if finishing:
            return
        shift += 1


@inner
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """512 full adders: the carries and the sums. Two instructions on AVX-512."""
    either = a ^ b
    return (a & b) | (either & c), either ^ c


@inner
def _swap(low: Any, high: Any, distance: int, mask: int) -> tuple[Any, Any]:
    """One step in transposing the 8 x 8 bits that eight vectors hold at each byte."""
    moved = ((low >> distance) ^ high) & every_byte(mask)
    return low ^ (moved << distance), high ^ moved


@inner
def _add_batch(
    bits: np.ndarray,
    batch: np.ndarray,
    size: int,
    shift: int,
    overwrite: bool,
    tiles: tuple[int, int],
    sums: np.ndarray,
) -> None:
    """Counts, for each column, the batch's rows that hold it (Harley and Seal's carry-save adders)."""
    for spare in range(size, (size + 7) & ~7):
        batch[spare] = 0
    for tile in range(tiles[0], tiles[1]):
        at = tile * BYTES
        # Digit d of 512 counters is in the vector c<d>.
        c0 = c1 = c2 = c3 = c4 = c5 = c6 = c7 = every_byte(0)
        for eighth in range((size + 7) >> 3):
            row = 8 * eighth
            for ahead in range(8):
                prefetch(bits, at + batch[row + ahead] + _AHEAD)
            twos_a, c0 = _add(c0, load(bits, at + batch[row]), load(bits, at + batch[row + 1]))
            twos_b, c0 = _add(c0, load(bits, at + batch[row + 2]), load(bits, at + batch[row + 3]))
            fours_a, c1 = _add(c1, twos_a, twos_b)
            twos_a, c0 = _add(c0, load(bits, at + batch[row + 4]), load(bits, at + batch[row + 5]))
            twos_b, c0 = _add(c0, load(bits, at + batch[row + 6]), load(bits, at + batch[row + 7]))
            fours_b, c1 = _add(c1, twos_a, twos_b)
            carry, c2 = _add(c2, fours_a, fours_b)
            carry, c3 = c3 & carry, c3 ^ carry
            carry, c4 = c4 & carry, c4 ^ carry
            carry, c5 = c5 & carry, c5 ^ carry
            carry, c6 = c6 & carry, c6 ^ carry
            c7 = c7 ^ carry
        # After the transposition, byte i of c<b> is the whole count of column 64 b + i.
        (c0, c4), (c1, c5) = _swap(c0, c4, 4, 0x0F), _swap(c1, c5, 4, 0x0F)
        (c2, c6), (c3, c7) = _swap(c2, c6, 4, 0x0F), _swap(c3, c7, 4, 0x0F)
        (c0, c2), (c1, c3) = _swap(c0, c2, 2, 0x33), _swap(c1, c3, 2, 0x33)
        (c4, c6), (c5, c7) = _swap(c4, c6, 2, 0x33), _swap(c5, c7, 2, 0x33)
        (c0, c1), (c2, c3) = _swap(c0, c1, 1, 0x55), _swap(c2, c3, 1, 0x55)
        (c4, c5), (c6, c7) = _swap(c4, c5, 1, 0x55), _swap(c6, c7, 1, 0x55)
        counts = (c0, c1, c2, c3, c4, c5, c6, c7)
        for part in range(8):
            add_bytes(sums, tile * TILE + part * BYTES, counts[part], shift, overwrite)


@inner
def add_postings(postings: np.ndarray, work: Workspace, count: int, first: int, sums: np.ndarray) -> None:
    """Adds the lists' columns from `first` on. Most are short: laid end to end, they need one loop."""
    queue, queued = work.queue, 0
    for listed in range(count):
        start, length, weight = work.lists[listed, 0], work.lists[listed, 1], work.lists[listed, 2]
        copied = 0
        while True:
            columns = load(postings, start + copied)
            store(queue, queued + copied, columns)
            fill(work.weights, queued + copied, weight)
            wanted = min(count_from(columns, first), length - copied)
            copied += wanted
            if wanted < _POSTINGS_PER_LOAD:
                break
        queued += copied
        if queued >= _QUEUE or listed == count - 1:
            for at in range(np.uint64(queued)):
                sums[queue[at]] += work.weights[at]
            queued = 0
