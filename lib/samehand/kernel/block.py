"""The block routine: a block of rows meets one band of columns after another, and keeps its k best neighbours."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from samehand.kernel.band import TILE, Band, aligned_zeros
from samehand.kernel.compiler import compiled, inner
from samehand.kernel.grams import Grams, extract
from samehand.kernel.parcels import strings_as_arrays
from samehand.kernel.products import Workspace, add_postings, gather, sum_bit_rows
from samehand.kernel.ranking import SLACK, Best, Names, offer, sort_heaps
from samehand.kernel.shape import Kernel
from samehand.kernel.vectors import BYTES


class RowBlock:
    """The neighbours found so far for some accounts. The result does not depend on the order of the bands."""

    def __init__(self, accounts: pa.Array, documents: Sequence[str], *, kernel: Kernel, k: int, p: int) -> None:
        self._accounts = accounts.cast(pa.large_string())
        self._grams = extract(documents, kernel, p)
        self._presence = kernel == "presence"
        self._best = Best(np.zeros((len(accounts), k)), np.zeros((len(accounts), k), np.int32))
        self._names = self._accounts

    def meet(self, accounts: pa.Array, band: Band) -> None:
        """Compares every row with the band's columns, whose ids are `accounts`."""
        if len(accounts) == 0:
            return
        self._forget_beaten_names()
        self._names = pa.concat_arrays([self._names, accounts.cast(pa.large_string())])
        names = Names(*strings_as_arrays(self._names))
        first_set = np.zeros(len(self._grams.keys), np.uint32)
        first_set[self._grams.ids_of(band.keys)] = band.first_set
        group_norms = np.sqrt(band.squares[::BYTES])
        work = Workspace.for_band(band)

        rows = np.flatnonzero(self._grams.squares)
        for width in (np.uint16, np.uint64):
            if len(rows):
                sums = aligned_zeros(len(accounts) + TILE, width)
                left = _meet(
                    self._grams, rows, self._presence, first_set, band, group_norms, work, sums, self._best, names
                )
                rows = rows[:left]

    def neighbours(self) -> pa.RecordBatch:
        """(account, neighbour, rank, similarity), without the account itself or any similarity of 0."""
        best = Best(self._best.scores.copy(), self._best.names.copy())
        sort_heaps(best, Names(*strings_as_arrays(self._names)))
        rows, places = np.nonzero(best.scores)
        return pa.record_batch(
            {
                "account": self._accounts.take(rows).cast(pa.string()),
                "neighbour": self._names.take(best.names[rows, places]).cast(pa.string()),
                "rank": (places + 1).astype(np.int32),
                "similarity": np.sqrt(best.scores[rows, places]),
            }
        )

    def _forget_beaten_names(self) -> None:
        """Keeps memory in proportion to the block, however many columns go by."""
        held = self._best.names.reshape(-1)
        if len(self._names) > len(self._accounts) + 2 * len(held):
            self._names = pa.concat_arrays([self._accounts, self._names.take(held)])
            held[:] = len(self._accounts) + np.arange(len(held))


@inner
def _groups_below(group_norms: np.ndarray, square: float) -> int:
    low, high = 0, len(group_norms)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if group_norms[middle] * group_norms[middle] < square else (low, middle)
    return low


@compiled
def _meet(
    grams: Grams,
    rows: np.ndarray,
    presence: bool,
    first_set: np.ndarray,
    band: Band,
    group_norms: np.ndarray,
    work: Workspace,
    sums: np.ndarray,
    best: Best,
    names: Names,
) -> int:
    """Rows whose products might overflow `sums` are left undone: it moves them to the front and counts them."""
    largest_sum = np.float64(np.iinfo(sums.dtype).max)
    left = 0
    for row in rows:
        square, worst = grams.squares[row], best.scores[row, 0] * SLACK
        groups = (0, len(group_norms))
        if presence and worst > 0:
            # Sets of m and n > m grams have a squared cosine of at most m / n.
            if band.squares[-1] < square * worst or band.squares[0] > square / worst:
                continue
            groups = (
                max(_groups_below(group_norms, square * worst) - 1, 0),
                _groups_below(group_norms, square / worst),
            )
        start, stop = grams.starts[row], grams.starts[row + 1]
        lists, bit_rows, weight = gather(grams.ids, grams.counts, start, stop, first_set, band, work)
        # A product is at most the weight of all the sets met, and at most the product of the norms.
        if weight > largest_sum and square * band.squares[-1] > largest_sum * largest_sum:
            rows[left] = row
            left += 1
            continue
        tiles = (groups[0] * BYTES // TILE, (groups[1] * BYTES + TILE - 1) // TILE)
        sum_bit_rows(band.bits, work, bit_rows, tiles, sums)
        add_postings(band.postings, work, lists, sums)
        offer(sums, groups, band.squares, group_norms, row, square, best, names)
    return left
