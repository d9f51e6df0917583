"""Documents as sparse vectors of p-grams. A gram's key holds all its code points, so no two grams are confused."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samehand.kernel.compiler import compiled, inner
from samehand.kernel.shape import Kernel, key_words
from samehand.kernel.vectors import prefetch

_POINT_BITS = np.uint64(21)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 128
_SPARE = 64  # Loops read so far past the last id, to fetch ahead.
_SQUARE_BITS = 52  # Enough for the longest document.


class Grams(NamedTuple):
    """Document d holds grams ids[starts[d]:starts[d + 1]]. Gram 0 is nobody's: it stands for "absent"."""

    starts: np.ndarray  # int64 (documents + 1)
    ids: np.ndarray  # uint32, numbered by first appearance, which keeps common grams together in the cache
    counts: np.ndarray  # uint32, beside ids; all 1 under the presence kernel
    squares: np.ndarray  # float64 (documents): the squared norms
    keys: np.ndarray  # uint64 (grams, words): three code points to a word
    table: np.ndarray  # uint32: open addressing from key to id

    def sizes(self) -> np.ndarray:
        """Returns what orders the documents: roughly how many grams each has, and among like ones, the norm.

        By norm alone, a short text that repeats itself would stand among the longest, and all would meet its band.
        """
        held, totals = np.flatnonzero(self.squares), np.zeros(len(self.squares))
        totals[held] = np.add.reduceat(self.counts, self.starts[held], dtype=np.uint32)
        fractions, octaves = np.frexp(totals)
        return (4 * octaves + (8 * fractions).astype(np.int64)) << _SQUARE_BITS | self.squares.astype(np.int64)

    def ids_of(self, keys: np.ndarray) -> np.ndarray:
        """Returns the id that each key of another vocabulary has in this one, or 0."""
        ids = np.empty(len(keys), np.uint32)
        _look_up(self.table, self.keys, keys, np.empty(_BATCH, np.uint64), ids)
        return ids


def extract(documents: Sequence[str], kernel: Kernel, p: int) -> Grams:
    """Returns the p-grams of each document. One shorter than p has none."""
    points = np.frombuffer("".join(documents).encode("utf-32-le", "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, documents), np.int64, len(documents))
    bounds = np.concatenate([[0], np.cumsum(lengths)])
    # Sized for text that never repeats itself. Pages that are not reached take no memory.
    room = len(points) + _SPARE
    grams = Grams(
        starts=np.zeros(len(documents) + 1, np.int64),
        ids=np.empty(room, np.uint32),
        counts=np.empty(room, np.uint32),
        squares=np.zeros(len(documents)),
        keys=np.zeros((room, key_words(p)), np.uint64),
        table=np.zeros(2 << (room // 8).bit_length(), np.uint32),
    )
    latest = np.zeros(room, np.uint32)
    batch = np.empty((_BATCH, key_words(p)), np.uint64), np.empty(_BATCH, np.uint64)
    done, known = 0, 1
    while True:
        done, known = _count(points, bounds, p, kernel == "spectrum", grams, latest, batch, done, known)
        if done == len(documents):
            used = grams.starts[-1]
            return grams._replace(ids=grams.ids[:used], counts=grams.counts[:used], keys=grams.keys[:known])
        # The table filled up within a document, which starts again with a larger one.
        latest[:known] = 0
        grams = grams._replace(table=np.zeros(4 * len(grams.table), np.uint32))
        _fill(grams.table, grams.keys[:known])


@inner
def _home(table: np.ndarray, wanted: np.ndarray, row: int) -> np.uint64:
    mixed = np.uint64(0)
    for word in range(wanted.shape[1]):
        mixed = (mixed ^ wanted[row, word]) * _GOLDEN_RATIO
        mixed ^= mixed >> np.uint64(32)
    return ((mixed * _GOLDEN_RATIO) >> np.uint64(32)) & np.uint64(len(table) - 1)


@inner
def _slot(table: np.ndarray, keys: np.ndarray, wanted: np.ndarray, row: int, slot: np.uint64) -> np.uint64:
    """Returns where the table has, or would put, the key wanted[row], whose home is `slot`."""
    while True:
        gram = table[slot]
        difference = np.uint64(0)
        for word in range(keys.shape[1]):
            difference |= keys[gram, word] ^ wanted[row, word]
        if (gram == 0) | (difference == 0):
            return slot
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)


@inner
def _fetch(table: np.ndarray, keys: np.ndarray, wanted: np.ndarray, homes: np.ndarray) -> None:
    """Finds the keys' homes, and has their cache misses overlap: taken in turn, those are most of the time."""
    for row in range(np.uint64(len(wanted))):
        homes[row] = _home(table, wanted, row)
        prefetch(table, homes[row])
    for row in range(np.uint64(len(wanted))):
        prefetch(keys, table[homes[row]] * keys.shape[1])


@inner
def _write_keys(points: np.ndarray, start: int, p: int, wanted: np.ndarray) -> None:
    """Fills `wanted` with the keys of the grams that begin at `start` and after it."""
    for word in range(wanted.shape[1]):
        newest, held = start + p - 1 - 3 * word, min(p - 3 * word, 3)
        mask, key = np.uint64(2**63 - 1) >> np.uint64(21 * (3 - held)), np.uint64(0)
        for at in range(newest - held + 1, newest):
            key = key << _POINT_BITS | points[at]
        for row in range(np.uint64(len(wanted))):
            key = (key << _POINT_BITS | points[np.uint64(newest) + row]) & mask
            wanted[row, word] = key


@compiled
def _count(
    points: np.ndarray,
    bounds: np.ndarray,
    p: int,
    counted: bool,
    grams: Grams,
    latest: np.ndarray,
    batch: tuple[np.ndarray, np.ndarray],
    first: int,
    known: int,
) -> tuple[int, int]:
    """Reads documents from `first` until the table is half full. Returns how many are done, and the next id.

    latest[gram] is one past the gram's latest place in `ids`, which tells a repeat within a document.
    """
    starts, ids, counts, squares, keys, table = grams
    for document in range(first, len(bounds) - 1):
        used = start = starts[document]
        end = bounds[document + 1] - p + 1
        for at in range(bounds[document], end, _BATCH):
            if 2 * (known + _BATCH) > len(table):
                return document, known
            wanted, found = batch[0][: end - at], batch[1][: end - at]
            _write_keys(points, at, p, wanted)
            _fetch(table, keys, wanted, found)
            for row in range(np.uint64(len(wanted))):
                slot = _slot(table, keys, wanted, row, found[row])
                if table[slot] == 0:
                    for word in range(keys.shape[1]):
                        keys[known, word] = wanted[row, word]
                    table[slot] = known
                    known += 1
                found[row] = table[slot]
                prefetch(latest, found[row])
            for gram in found:
                if latest[gram] <= start:
                    ids[used] = gram
                    counts[used] = 1
                    used += 1
                    latest[gram] = used
                elif counted:
                    counts[latest[gram] - 1] += 1
        square = np.int64(0)
        for entry in range(start, used):
            square += np.int64(counts[entry]) * np.int64(counts[entry])
        squares[document] = square
        starts[document + 1] = used
    return len(bounds) - 1, known


@compiled
def _fill(table: np.ndarray, keys: np.ndarray) -> None:
    for gram in range(1, len(keys)):
        table[_slot(table, keys, keys, gram, _home(table, keys, gram))] = gram


@compiled
def _look_up(table: np.ndarray, keys: np.ndarray, others: np.ndarray, homes: np.ndarray, ids: np.ndarray) -> None:
    for start in range(0, len(others), _BATCH):
        wanted = others[start : start + _BATCH]
        _fetch(table, keys, wanted, homes)
        for row in range(len(wanted)):
            ids[start + row] = table[_slot(table, keys, wanted, row, homes[row])]
