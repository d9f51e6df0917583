"""The block routine: a block of rows meets one band of columns after another, and keeps its k best neighbours."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.kernel.band import ENTRY, TILE, Band, aligned_zeros
from samehand.kernel.compiler import compiled
from samehand.kernel.grams import Grams, extract
from samehand.kernel.products import Workspace, add_postings, gather, largest_product, sum_bit_rows
from samehand.kernel.ranking import Best, Mirror, Names, Norms, offer_to_columns, offer_to_row, raise_bar, set_bars
from samehand.kernel.shape import Kernel
from samehand.kernel.shortlists import Shortlists

# The columns' bars are set for rows down to this share of the present row's norm.
_BAR_REACH = 0.99


class RowBlock:
    """The neighbours found so far for some accounts. The result does not depend on the order of the bands."""

    def __init__(self, accounts: pa.Array, documents: Sequence[str], *, kernel: Kernel, k: int, p: int) -> None:
        # In the order of their ids, rows can be told apart in a tie by their numbers.
        by_id = pc.sort_indices(accounts).to_numpy()
        accounts = accounts.cast(pa.large_string()).take(by_id)
        self.found = Shortlists.empty(accounts, k, accounts)
        self._grams = extract([documents[row] for row in by_id], kernel, p)
        squares, self._sizes = self._grams.squares, self._grams.sizes()
        self._longest_first = np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]

    def meet(self, accounts: pa.Array, band: Band) -> None:
        """Compares every row with the band's columns, whose ids are `accounts`."""
        places = np.tile([0, len(accounts), -1], (len(self._sizes), 1))
        self._compare(places, accounts, band, Shortlists.empty(accounts[:0], 1, accounts).best)

    def meet_longer(self, accounts: pa.Array, band: Band) -> Shortlists:
        """Compares each row only with columns of at least its size, and returns the columns' best among shorter rows.

        The kernel is symmetric, so a product serves both accounts. Most of its cost follows the row's length. A
        column that is also a row here is not offered what it has beaten as a row.
        """
        theirs = Shortlists.empty(accounts, self.found.best.scores.shape[1], self.found.accounts)
        own = pc.index_in(self.found.accounts, value_set=accounts).fill_null(-1).to_numpy()
        first, longer = (np.searchsorted(band.sizes, self._sizes, side) for side in ("left", "right"))
        self._compare(np.column_stack([first, longer, own]), accounts, band, theirs.best)
        return theirs

    def _compare(self, places: np.ndarray, accounts: pa.Array, band: Band, theirs: Best) -> None:
        """`places` has for each row the first column that it meets, the first that it is offered to, and its own."""
        rows = self._longest_first[places[self._longest_first, 0] < len(accounts)]
        if not len(rows):
            return
        names = self.found.admit(accounts, keeping=len(self.found.accounts))
        entries = np.zeros(len(self._grams.keys), ENTRY)
        entries.view(np.uint64)[self._grams.ids_of(band.keys)] = band.entries.view(np.uint64)  # Faster than by field.
        norms, needs = Norms.of(band), np.zeros(len(theirs.scores))
        for width in (np.uint16, np.uint64):
            if len(rows):
                sums, bars = (aligned_zeros(len(accounts) + TILE, width) for _ in range(2))
                bars[:] = np.iinfo(width).max
                work = Workspace.for_band(band, width)
                room = np.empty(len(needs) + 1, np.int64), np.empty((len(norms.least) + 1, 2), np.uint64)
                mirror = Mirror(theirs, needs, bars, *room)
                left = _meet(
                    self._grams, rows, places, entries, band, norms, work, sums, self.found.best, mirror, names
                )
                rows = rows[:left]


@compiled
def _meet(
    grams: Grams,
    rows: np.ndarray,
    places: np.ndarray,
    entries: np.ndarray,
    band: Band,
    norms: Norms,
    work: Workspace,
    sums: np.ndarray,
    best: Best,
    mirror: Mirror,
    names: Names,
) -> int:
    """Compares `rows`, by falling norm, with a band. Counts those that might overflow `sums`, and puts them first."""
    largest_sum, greatest_norm = np.float64(np.iinfo(sums.dtype).max), 0.0
    for norm in norms.greatest:
        greatest_norm = max(greatest_norm, norm)
    tiles = (len(band.squares) + TILE - 1) // TILE
    opened, least_norm, left = len(mirror.needs), np.inf, 0
    for row in rows:
        square, first, longer, own = grams.squares[row], places[row, 0], places[row, 1], places[row, 2]
        if square < least_norm * least_norm:
            least_norm = _BAR_REACH * math.sqrt(square)
            set_bars(mirror, opened, len(mirror.needs), least_norm)
        set_bars(mirror, longer, opened, least_norm)
        opened = min(opened, longer)
        start, stop = grams.starts[row], grams.starts[row + 1]
        ids, counts = grams.ids[start:stop], grams.counts[start:stop]
        # A product is also at most the product of the norms.
        if math.sqrt(square) * greatest_norm > largest_sum and largest_product(ids, counts, entries) > largest_sum:
            rows[left] = row
            left += 1
            continue
        lists = gather(ids, counts, entries, band, work)
        sum_bit_rows(band.bits, work, (first // TILE, tiles), sums)
        add_postings(band.postings, work, lists, first, sums)
        offer_to_row(sums, first, band, norms, row, square, best, names)
        offer_to_columns(sums, longer, band, row, square, mirror, least_norm)
        if own >= 0:
            raise_bar(mirror, own, best.scores[row, 0], square, least_norm)
    return left
