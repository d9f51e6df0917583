"""The block routine: a block of rows meets one band of columns after another, and keeps its k best neighbours."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from samehand.kernel.band import ENTRY, TILE, Band, aligned_zeros
from samehand.kernel.compiler import compiled
from samehand.kernel.grams import Grams, extract
from samehand.kernel.products import Workspace, add_postings, gather, sum_bit_rows
from samehand.kernel.ranking import Best, Mirror, Names, offer_to_columns, offer_to_row, set_bars
from samehand.kernel.shape import Kernel
from samehand.kernel.shortlists import Shortlists
from samehand.kernel.vectors import BYTES

# The columns' bars are set for rows down to this share of the present row's norm.
_BAR_REACH = 0.99


class RowBlock:
    """The neighbours found so far for some accounts. The result does not depend on the order of the bands."""

    def __init__(self, accounts: pa.Array, documents: Sequence[str], *, kernel: Kernel, k: int, p: int) -> None:
        accounts = accounts.cast(pa.large_string())
        self.found = Shortlists.empty(accounts, k, accounts)
        self._grams = extract(documents, kernel, p)
        squares = self._grams.squares
        self._longest_first = np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]

    def meet(self, accounts: pa.Array, band: Band) -> None:
        """Compares every row with the band's columns, whose ids are `accounts`."""
        self._compare(self._longest_first, accounts, band, Shortlists.empty(accounts[:0], 1, accounts).best)

    def meet_longer(self, accounts: pa.Array, band: Band) -> Shortlists:
        """Compares each row only with columns of at least its norm, and returns the columns' best among shorter rows.

        The kernel is symmetric, so a product serves both accounts. Most of its cost follows the row's length.
        """
        theirs = Shortlists.empty(accounts, self.found.best.scores.shape[1], self.found.accounts)
        rows = self._longest_first[self._grams.squares[self._longest_first] <= band.squares.max(initial=0)]
        self._compare(rows, accounts, band, theirs.best)
        return theirs

    def _compare(self, rows: np.ndarray, accounts: pa.Array, band: Band, theirs: Best) -> None:
        if not len(accounts) or not len(rows):
            return
        names = self.found.admit(accounts, keeping=len(self.found.accounts))
        entries = np.zeros(len(self._grams.keys), ENTRY)
        entries.view(np.uint64)[self._grams.ids_of(band.keys)] = band.entries.view(np.uint64)  # Faster than by field.
        group_norms = np.sqrt(band.squares[::BYTES])
        needs, rows = np.zeros(len(theirs.scores)), rows.copy()
        for width in (np.uint16, np.uint64):
            if len(rows):
                sums, bars = (aligned_zeros(len(accounts) + TILE, width) for _ in range(2))
                bars[:] = np.iinfo(width).max
                work = Workspace.for_band(band, width)
                mirror = Mirror(theirs, needs, bars, np.empty(len(needs), np.int64))
                left = _meet(self._grams, rows, entries, band, group_norms, work, sums, self.found.best, mirror, names)
                rows = rows[:left]


@compiled
def _meet(
    grams: Grams,
    rows: np.ndarray,
    entries: np.ndarray,
    band: Band,
    group_norms: np.ndarray,
    work: Workspace,
    sums: np.ndarray,
    best: Best,
    mirror: Mirror,
    names: Names,
) -> int:
    """Compares `rows`, longest first, with a band. Counts those that might overflow `sums`, and puts them first."""
    largest_sum = np.float64(np.iinfo(sums.dtype).max)
    columns = len(band.squares)
    # From `first` on, columns are at least as long as the row; from `longer` on, longer. Unmirrored, all are met.
    first = longer = len(mirror.needs)
    least_norm, left = np.inf, 0
    for row in rows:
        square = grams.squares[row]
        while first and band.squares[first - 1] >= square:
            first -= 1
        while longer and band.squares[longer - 1] > square:
            longer -= 1
            set_bars(mirror, longer, longer + 1, min(least_norm, math.sqrt(square)))
        if square < least_norm * least_norm:
            least_norm = _BAR_REACH * math.sqrt(square)
            set_bars(mirror, longer, len(mirror.needs), least_norm)
        start, stop = grams.starts[row], grams.starts[row + 1]
        lists, bound = gather(grams.ids[start:stop], grams.counts[start:stop], entries, band, work)
        # A product is also at most the product of the norms.
        if bound > largest_sum and square * band.squares[-1] > largest_sum * largest_sum:
            rows[left] = row
            left += 1
            continue
        sum_bit_rows(band.bits, work, (first // TILE, (columns + TILE - 1) // TILE), sums)
        add_postings(band.postings, work, lists, first, sums)
        offer_to_row(sums, first, band, group_norms, row, square, best, names)
        offer_to_columns(sums, longer, band, row, square, mirror, least_norm, names)
    return left
