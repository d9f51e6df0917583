"""One row's dot products with every column of a band."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from samehand.kernel.band import Band, aligned_zeros
from samehand.kernel.compiler import called, inner, not_inlined
from samehand.kernel.vectors import BYTES, add_bytes, count_from, every_byte, load, prefetch, store, store_scaled

# A weight is a product of two counts, and so has fewer binary digits than this.
_DIGITS = 64
_POSTINGS_PER_LOAD = BYTES // 2
_QUEUE = 1024
_LIST = np.dtype([("start", np.uint32), ("length", np.uint32), ("amounts", np.int64), ("weight", np.int64)])
# How far ahead memory is fetched, where the hardware's own prefetcher cannot follow.
_GRAMS_AHEAD, _LISTS_AHEAD = 32, 12


class Workspace(NamedTuple):
    """What one row shares with a band. A row meets each of the band's lists and bit rows at most once."""

    lists: np.ndarray  # _LIST: where each starts, its length, where its amounts start, and its weight
    listed: np.ndarray  # uint32: the places, among the row's grams, of those that have a list
    common: np.ndarray  # uint32: the places, among the row's grams, of those with several bit rows or a count above 1
    bit_rows: np.ndarray  # uint32 (digits, bit rows): those whose weight has each binary digit; later, their starts
    sizes: np.ndarray  # uint32 (digits): how many those are
    counters: np.ndarray  # uint8 (digits, bytes): each binary digit of the columns' counts, laid out as a bit row
    queue: np.ndarray  # uint16: postings, laid end to end
    weights: np.ndarray  # as wide as the sums: one for each queued posting

    @classmethod
    def for_band(cls, band: Band, width: type) -> "Workspace":
        queued = _QUEUE + int(band.entries["postings"].max()) + _POSTINGS_PER_LOAD
        return cls(
            lists=np.zeros(len(band.entries) + _LISTS_AHEAD, _LIST),
            listed=np.empty(len(band.entries), np.uint32),
            common=np.empty(len(band.bits), np.uint32),
            bit_rows=np.zeros((_DIGITS, len(band.bits) + 16), np.uint32),
            sizes=np.zeros(_DIGITS, np.uint32),
            counters=aligned_zeros((_DIGITS + 8) * band.bits.shape[1], np.uint8).reshape(_DIGITS + 8, -1),
            queue=aligned_zeros(queued, np.uint16),
            weights=aligned_zeros(queued, width),
        )


@inner
def largest_product(ids: np.ndarray, counts: np.ndarray, entries: np.ndarray) -> int:
    """Returns a bound on a row's products with a band."""
    bound = 0
    for at in range(len(ids)):
        bound += (np.int64(counts[at]) << entries[ids[at]].digits) - np.int64(counts[at])
    return bound


@inner
def gather(ids: np.ndarray, counts: np.ndarray, entries: np.ndarray, band: Band, work: Workspace) -> np.int64:
    """Notes the lists and bit rows of a row's grams, and returns how many lists."""
    lists, singles, commons = _sort_grams(ids, counts, entries, work.listed, work.bit_rows[0], work.common)
    _note_lists(ids, counts, entries, band.list_starts, work.listed[:lists], work.lists)
    work.sizes[:] = 0
    work.sizes[0] = singles
    for place in range(commons):
        entry, count = entries[ids[work.common[place]]], np.int64(counts[work.common[place]])
        while count:
            lowest = np.uint64(trailing_zeros(count))
            count &= count - 1
            for row in range(np.uint64(entry.bit_rows)):
                digit = lowest + row
                work.bit_rows[digit, work.sizes[digit]] = entry.start + row
                work.sizes[digit] += 1
    return np.int64(lists)


@called
def _sort_grams(
    ids: np.ndarray, counts: np.ndarray, entries: np.ndarray, listed: np.ndarray, ones: np.ndarray, common: np.ndarray
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """Fills `listed` and `common`, and `ones` with the other grams' single bit rows. Returns their three lengths.

    Whether a gram is common, rare or absent cannot be predicted, so it is written every way and counted in its own.
    """
    not_inlined()
    lists = singles = commons = np.uint64(0)
    for at in range(np.uint64(_GRAMS_AHEAD)):
        prefetch(entries, ids[at])
    for at in range(np.uint64(len(ids))):
        prefetch(entries, ids[at + np.uint64(_GRAMS_AHEAD)])
        entry = entries[ids[at]]
        start, postings, rows = entry.start, entry.postings, np.uint64(entry.bit_rows) * counts[at]
        listed[lists], ones[singles], common[commons] = at, start, at
        lists += np.uint64(postings != 0)
        singles += np.uint64(rows == 1)
        commons += np.uint64(rows > 1)
    return lists, singles, commons


@called
def _note_lists(
    ids: np.ndarray,
    counts: np.ndarray,
    entries: np.ndarray,
    list_starts: np.ndarray,
    listed: np.ndarray,
    lists: np.ndarray,
) -> None:
    not_inlined()
    for place in range(np.uint64(len(listed))):
        entry, count, noted = entries[ids[listed[place]]], np.int64(counts[listed[place]]), lists[place]
        own, length, bit_rows, digits = entry.start, entry.postings, entry.bit_rows, entry.digits
        after_bits = list_starts[np.uint64(own * (bit_rows != 0))]
        start = after_bits if bit_rows else own
        noted.start, noted.length, noted.weight = start, length, count << bit_rows
        noted.amounts = (start + length) * (digits > bit_rows + 1)


@inner
def sum_bit_rows(bits: np.ndarray, work: Workspace, tiles: tuple[int, int], sums: np.ndarray) -> None:
    """Sets `sums`, within the tiles, to the weighted sum of the bit rows. That leaves the counters at zero again."""
    span, most, digits, widest = (tiles[0] * BYTES, tiles[1] * BYTES), 0, 0, 8 * sums.itemsize
    for digit in range(widest):
        rows, size = work.bit_rows[digit], int(np.int64(work.sizes[digit]))
        if size == 0:
            continue
        rows[size : size + 16] = 0  # The empty bit row fills up the last eight, and those fetched after them.
        for place in range(np.uint64(size)):
            rows[place] *= bits.shape[1]
        for first in range(0, size, 8):
            most += min(size - first, 8) << digit
            digits = min(64 - leading_zeros(most), widest)
            _count_eight(bits, rows, first, work.counters, digit, digits, span)
    for lowest in range(0, max(digits, 1), 8):
        _widen(work.counters, lowest, span, sums)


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


@called
def _count_eight(
    bits: np.ndarray,
    rows: np.ndarray,
    first: int,
    counters: np.ndarray,
    digit: int,
    digits: int,
    span: tuple[int, int],
) -> None:
    """Adds eight bit rows to the counters' `digit` and above (Harley and Seal's carry-save adders).

    Eight rows that are read from end to end come from memory faster than one tile of all the rows.
    """
    not_inlined()
    own, following, step = rows[first:], rows[first + 8 :], counters.shape[1]
    r0, r1, r2, r3, r4, r5, r6, r7 = own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]
    for at in range(span[0], span[1], BYTES):
        for row in range(8):
            prefetch(bits, at + following[row])
        ones = at + digit * step
        c0, c1, c2 = load(counters, ones), load(counters, ones + step), load(counters, ones + 2 * step)
        twos_a, c0 = _add(c0, load(bits, at + r0), load(bits, at + r1))
        twos_b, c0 = _add(c0, load(bits, at + r2), load(bits, at + r3))
        fours_a, c1 = _add(c1, twos_a, twos_b)
        twos_a, c0 = _add(c0, load(bits, at + r4), load(bits, at + r5))
        twos_b, c0 = _add(c0, load(bits, at + r6), load(bits, at + r7))
        fours_b, c1 = _add(c1, twos_a, twos_b)
        carry, c2 = _add(c2, fours_a, fours_b)
        store(counters, ones, c0)
        store(counters, ones + step, c1)
        store(counters, ones + 2 * step, c2)
        higher, end = ones + 3 * step, digits * step
        while higher < end:
            held = load(counters, higher)
            store(counters, higher, held ^ carry)
            carry, higher = held & carry, higher + step


@inner
def _take(counters: np.ndarray, at: int) -> Any:
    held = load(counters, at)
    store(counters, at, every_byte(0))
    return held


@called
def _widen(counters: np.ndarray, lowest: int, span: tuple[int, int], sums: np.ndarray) -> None:
    """Moves eight of the counters' digits into the sums."""
    not_inlined()
    step = counters.shape[1]
    for at in range(span[0], span[1], BYTES):
        low, high = at + lowest * step, at + (lowest + 4) * step
        c0, c4 = _swap(_take(counters, low), _take(counters, high), 4, 0x0F)
        c2, c6 = _swap(_take(counters, low + 2 * step), _take(counters, high + 2 * step), 4, 0x0F)
        (c0, c2), (c4, c6) = _swap(c0, c2, 2, 0x33), _swap(c4, c6, 2, 0x33)
        c1, c5 = _swap(_take(counters, low + step), _take(counters, high + step), 4, 0x0F)
        c3, c7 = _swap(_take(counters, low + 3 * step), _take(counters, high + 3 * step), 4, 0x0F)
        (c1, c3), (c5, c7) = _swap(c1, c3, 2, 0x33), _swap(c5, c7, 2, 0x33)
        (c0, c1), (c2, c3) = _swap(c0, c1, 1, 0x55), _swap(c2, c3, 1, 0x55)
        (c4, c5), (c6, c7) = _swap(c4, c5, 1, 0x55), _swap(c6, c7, 1, 0x55)
        # After the transposition, byte i of c<b> is the count of the tile's column 64 b + i.
        counts = (c0, c1, c2, c3, c4, c5, c6, c7)
        if lowest:
            for part in range(8):
                add_bytes(sums, 8 * at + part * BYTES, counts[part], lowest, False)
        else:
            for part in range(8):
                add_bytes(sums, 8 * at + part * BYTES, counts[part], 0, True)


@inner
def _fetch_list(postings: np.ndarray, noted: Any) -> None:
    prefetch(postings, noted.start)
    prefetch(postings, noted.start + _POSTINGS_PER_LOAD)
    prefetch(postings, noted.amounts + _POSTINGS_PER_LOAD)


@inner
def add_postings(postings: np.ndarray, work: Workspace, count: int, first: int, sums: np.ndarray) -> None:
    """Adds the lists' columns from `first` on. Most are short: laid end to end, they need one loop."""
    _add_lists(postings, work.lists, count, first, work.queue, work.weights, sums)


@called
def _add_lists(
    postings: np.ndarray,
    lists: np.ndarray,
    count: int,
    first: int,
    queue: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    not_inlined()
    queued = 0
    for listed in range(np.uint64(min(count, _LISTS_AHEAD))):
        _fetch_list(postings, lists[listed])
    for listed in range(np.uint64(count)):
        _fetch_list(postings, lists[listed + np.uint64(_LISTS_AHEAD)])
        noted, copied = lists[listed], 0
        start, length, amounts, weight = noted.start, noted.length, noted.amounts, noted.weight
        while True:
            columns = load(postings, start + copied)
            store(queue, queued + copied, columns)
            store_scaled(weights, queued + copied, load(postings, amounts + copied), weight)
            wanted = min(count_from(columns, first), length - copied)
            copied += wanted
            if wanted < _POSTINGS_PER_LOAD:
                break
        queued += copied
        if queued >= _QUEUE:
            _add_queued(queue, weights, queued, sums)
            queued = 0
    _add_queued(queue, weights, queued, sums)


@called
def _add_queued(queue: np.ndarray, weights: np.ndarray, queued: int, sums: np.ndarray) -> None:
    not_inlined()
    for at in range(np.uint64(queued)):
        sums[queue[at]] += weights[at]
