"""One row's dot products with every column of a band."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from samehand.kernel.band import TILE, Band, aligned_zeros
from samehand.kernel.compiler import inner
from samehand.kernel.vectors import BYTES, add_bytes, count_from, every_byte, load, prefetch, store, store_scaled

# Bit rows are counted eight at a time, in counters of eight bits.
_LARGEST_COUNT = 255
# A weight is a product of two counts, and so has fewer binary digits than this.
_DIGITS = 64
_POSTINGS_PER_LOAD = BYTES // 2
_QUEUE = 2048
# How far ahead memory is fetched, where the hardware's own prefetcher cannot follow.
_GRAMS_AHEAD, _LISTS_AHEAD, _BYTES_AHEAD = 32, 12, 2 * BYTES


class Workspace(NamedTuple):
    """What one row shares with a band. A row meets each of the band's lists and bit rows at most once."""

    lists: np.ndarray  # int64 (lists, 4): where each starts, its length, its weight, and where its amounts start
    common: np.ndarray  # uint32: the places, among the row's grams, of those that have bit rows
    bit_rows: np.ndarray  # uint32 (digits, bit rows): the starts of the bit rows whose weight has each binary digit
    sizes: np.ndarray  # uint32 (digits): how many those are
    batch: np.ndarray  # uint32 (eights, 9): the starts of eight bit rows of a pass; how often the counts double first
    queue: np.ndarray  # uint16: postings, laid end to end
    weights: np.ndarray  # as wide as the sums: one for each queued posting

    @classmethod
    def for_band(cls, band: Band, width: type) -> "Workspace":
        queued = _QUEUE + int(band.entries["postings"].max()) + _POSTINGS_PER_LOAD
        return cls(
            lists=np.zeros((len(band.entries) + _LISTS_AHEAD, 4), np.int64),
            common=np.empty(len(band.bits), np.uint32),
            bit_rows=np.empty((_DIGITS, len(band.bits)), np.uint32),
            sizes=np.zeros(_DIGITS, np.uint32),
            batch=np.zeros((_LARGEST_COUNT, 9), np.uint32),
            queue=aligned_zeros(queued, np.uint16),
            weights=aligned_zeros(queued, width),
        )


@inner
def _note_list(lists: np.ndarray, place: np.uint64, entry: Any, start: int, count: int) -> np.uint64:
    """Writes a gram's list at `place`. Returns the next free place, which is the same if the list is empty."""
    lists[place, 0], lists[place, 1], lists[place, 2] = start, entry.postings, count << entry.bit_rows
    lists[place, 3] = (np.int64(start) + entry.postings) * (entry.digits > entry.bit_rows + 1)
    return place + np.uint64(entry.postings != 0)


@inner
def gather(
    ids: np.ndarray, counts: np.ndarray, entries: np.ndarray, band: Band, work: Workspace
) -> tuple[np.int64, int]:
    """Notes the lists and bit rows of a row's grams. Returns how many lists, and a bound on the row's products.

    Whether a gram is common, rare or absent cannot be predicted, so it is written both ways and counted in one.
    """
    lists = commons = np.uint64(0)
    bound, last = 0, np.uint64(len(ids) - 1)
    for at in range(np.uint64(min(_GRAMS_AHEAD, len(ids)))):
        prefetch(entries, ids[at])
    for at in range(np.uint64(len(ids))):
        prefetch(entries, ids[min(at + np.uint64(_GRAMS_AHEAD), last)])
        entry, count = entries[ids[at]], np.int64(counts[at])
        is_common, bound = entry.bit_rows != 0, bound + (count << entry.digits) - count
        noted = _note_list(work.lists, lists, entry, entry.start, count)
        lists = lists if is_common else noted
        work.common[commons] = at
        commons += np.uint64(is_common)
    work.sizes[:] = 0
    for place in range(commons):
        entry, count = entries[ids[work.common[place]]], np.int64(counts[work.common[place]])
        lists = _note_list(work.lists, lists, entry, band.list_starts[entry.start], count)
        while count:
            lowest = np.uint64(trailing_zeros(count))
            count &= count - 1
            for row in range(np.uint64(entry.bit_rows)):
                digit = lowest + row
                work.bit_rows[digit, work.sizes[digit]] = (entry.start + row) * np.uint64(band.bits.shape[1])
                work.sizes[digit] += 1
    return np.int64(lists), bound


@inner
def sum_bit_rows(bits: np.ndarray, work: Workspace, tiles: tuple[int, int], sums: np.ndarray) -> None:
    """Sets `sums`, within the tiles, to the weighted sum of the bit rows.

    By Horner's rule, one pass takes in several digits of the weights, highest first, for as long as a count fits.
    """
    batch, overwrite = work.batch, True
    eights = most = shift = 0
    for digit in range(_DIGITS - 1, -1, -1):
        size = int(np.int64(work.sizes[digit]))
        for first in range(0, size, 8):
            doublings, taken = min(shift - digit, 8) if eights else 0, min(size - first, 8)
            if (most << doublings) + taken > _LARGEST_COUNT:
                _add_batch(bits, batch, eights, shift, overwrite, tiles, sums)
                overwrite, eights, most, doublings = False, 0, 0, 0
            for row in range(8):
                batch[eights, row] = work.bit_rows[digit, first + row] if row < taken else 0
                prefetch(bits, tiles[0] * BYTES + batch[eights, row])
            batch[eights, 8] = doublings
            eights, most, shift = eights + 1, (most << doublings) + taken, digit
    _add_batch(bits, batch, eights, shift, overwrite, tiles, sums)


@inner
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Returns the carries and the sums of 512 full adders. It takes two instructions on AVX-512."""
    either = a ^ b
    return (a & b) | (either & c), either ^ c


@inner
def _swap(low: Any, high: Any, distance: int, mask: int) -> tuple[Any, Any]:
    """Takes one step in transposing the 8 x 8 bits that eight vectors hold at each byte."""
    moved = ((low >> distance) ^ high) & every_byte(mask)
    return low ^ (moved << distance), high ^ moved


@inner
def _add_batch(
    bits: np.ndarray,
    batch: np.ndarray,
    eights: int,
    shift: int,
    overwrite: bool,
    tiles: tuple[int, int],
    sums: np.ndarray,
) -> None:
    """Counts, for each column, the batch's rows that hold it (Harley and Seal's carry-save adders)."""
    for tile in range(tiles[0], tiles[1]):
        at = tile * BYTES
        ahead = min(at + _BYTES_AHEAD, (tiles[1] - 1) * BYTES)
        # Digit d of 512 counters is in the vector c<d>.
        c0 = c1 = c2 = c3 = c4 = c5 = c6 = c7 = every_byte(0)
        for eight in range(np.uint64(eights)):
            rows = batch[eight]
            for _ in range(rows[8]):
                c0, c1, c2, c3, c4, c5, c6, c7 = every_byte(0), c0, c1, c2, c3, c4, c5, c6
            for row in range(8):
                prefetch(bits, ahead + rows[row])
            twos_a, c0 = _add(c0, load(bits, at + rows[0]), load(bits, at + rows[1]))
            twos_b, c0 = _add(c0, load(bits, at + rows[2]), load(bits, at + rows[3]))
            fours_a, c1 = _add(c1, twos_a, twos_b)
            twos_a, c0 = _add(c0, load(bits, at + rows[4]), load(bits, at + rows[5]))
            twos_b, c0 = _add(c0, load(bits, at + rows[6]), load(bits, at + rows[7]))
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
def _fetch_list(postings: np.ndarray, lists: np.ndarray, listed: int) -> None:
    start, length, amounts = lists[listed, 0], lists[listed, 1], lists[listed, 3]
    prefetch(postings, start)
    prefetch(postings, start + _POSTINGS_PER_LOAD)
    prefetch(postings, start + min(length, 2 * _POSTINGS_PER_LOAD))
    prefetch(postings, amounts + _POSTINGS_PER_LOAD)


@inner
def add_postings(postings: np.ndarray, work: Workspace, count: int, first: int, sums: np.ndarray) -> None:
    """Adds the lists' columns from `first` on. Most are short: laid end to end, they need one loop."""
    queue, lists, queued = work.queue, work.lists, 0
    for listed in range(np.uint64(_LISTS_AHEAD)):
        _fetch_list(postings, lists, listed)
    for listed in range(np.uint64(count)):
        _fetch_list(postings, lists, listed + np.uint64(_LISTS_AHEAD))
        start, length, weight, amounts = lists[listed, 0], lists[listed, 1], lists[listed, 2], lists[listed, 3]
        copied = 0
        while True:
            columns = load(postings, start + copied)
            store(queue, queued + copied, columns)
            store_scaled(work.weights, queued + copied, load(postings, amounts + copied), weight)
            wanted = min(count_from(columns, first), length - copied)
            copied += wanted
            if wanted < _POSTINGS_PER_LOAD:
                break
        queued += copied
        if queued >= _QUEUE or np.int64(listed) == count - 1:
            for at in range(np.uint64(queued)):
                sums[queue[at]] += work.weights[at]
            queued = 0
