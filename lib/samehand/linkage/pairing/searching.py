"""The tasks that prepare the search for candidates, and those that find and measure a block's candidates."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from samehand.linkage import index
from samehand.linkage.comparing import search
from samehand.linkage.comparing.pairs import Columns, both_ways, joined, one_way
from samehand.linkage.comparing.shortlists import SHARD_WRITERS, Shard
from samehand.linkage.comparing.sketches import FITTED_WRITERS, Projection, Sketches
from samehand.linkage.pairing.tasks import Piece, Tasks
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.writers.arrays import as_row, file_of, tree_of
from samehand.linkage.writers.factors import Postings
from samehand.linkage.writers.packing import Packed, WriterBlocks
from samehand.linkage.writers.writers import Writers
from samehand.runtime.spark.task_files import Files

NUMBERS = ["number_a", "number_b"]
"""The columns in which a measured pair has its writers' numbers, until the pairs table is made."""
_SHORTLIST = 4
"""Sketches choose so many times the candidates, and all parts then choose among those."""
_PARTNERS_AT_ONCE, _RECALL_SAMPLE = 3000, 500

Measuring = Callable[[Writers, Writers, np.ndarray, np.ndarray], Columns]


class ShardPlan(NamedTuple):
    """Which writers a `Shard` holds: those of a platform and a status, from the `first` number up to the `end`."""

    number: int
    platform: int
    compared: bool
    first: int
    end: int


def shard_plans(known: WriterBlocks) -> list[ShardPlan]:
    plans, kinds = list[ShardPlan](), 2 * known["platform"] + known["compared"]
    for kind in np.unique(kinds).tolist():
        numbers = np.flatnonzero(kinds == kind)
        for own in np.array_split(numbers, math.ceil(len(numbers) / SHARD_WRITERS)):
            plans.append(ShardPlan(len(plans), kind // 2, kind % 2 == 1, int(own[0]), int(own[-1]) + 1))
    return plans


@dataclass(frozen=True)
class Searching:
    tasks: Tasks
    corpus: CorpusCopy
    is_exact: bool
    """Whether every pair of the corpus is scored. In a training copy, which is never large, every pair is."""

    def writers(self, piece: Piece) -> Files:
        """Yields a piece's writers and, for an exact search, their postings."""
        space = index.stored_space(self.tasks.folder)
        writers = yield from self.tasks.writers(piece, space)
        if self.is_exact or piece[0].number != CORPUS:
            yield self.tasks.file("postings", piece), file_of(as_row(search.postings(_compared(writers), space)))

    def projection(self) -> Files:
        known = self.tasks.known(self.corpus)
        sample = known.take(np.flatnonzero(known["compared"])[:FITTED_WRITERS])
        yield index.PROJECTION, file_of(as_row(Projection.fit(sample)))

    def sketches(self, block: int) -> Files:
        piece, projection = (self.corpus, block), index.stored_projection(self.tasks.folder)
        sketches = projection.of_writers(Packed(self.tasks.stored("writers", piece)))
        yield self.tasks.file("sketches", piece), file_of(as_row(sketches._asdict()))

    def shard(self, plan: ShardPlan) -> Files:
        known = self.tasks.known(self.corpus)

        def blocks() -> Iterator[tuple[np.ndarray, Sketches]]:
            for block in np.flatnonzero((known.starts[1:] > plan.first) & (known.starts[:-1] < plan.end)).tolist():
                writers, numbers = known.blocks[block], np.arange(*known.starts[block : block + 2])
                held = (writers["platform"] == plan.platform) & (writers["compared"] == plan.compared)
                numbers[~held | (numbers < plan.first) | (numbers >= plan.end)] = -1
                yield numbers, Sketches(**tree_of(self.tasks.stored("sketches", (self.corpus, block))))

        shard = Shard.of(plan.platform, plan.compared, blocks())
        yield index.block_file(index.INDEX, "sketches", plan.number), file_of(as_row(shard))

    def nearest(self, piece: Piece) -> Files:
        """Yields the pairs of each changed account with its nearest. In a copy, it also measures the new accounts."""
        (copy, block), known, table = piece, self.tasks.known(piece[0]), self.tasks.table(piece[1])
        writers = _compared(known.blocks[block])
        rows = np.flatnonzero(pd.Index(writers["owner"]).isin(table["account"][table["changed"]]))
        own = known.starts[block] + rows
        asked, partners = self._nearest(writers.take(rows), own, copy, known).pairs()
        pairs = pa.record_batch({"pair": np.sort(pair_keys(own[asked], partners))})
        yield self.tasks.file("nearest", piece), file_of(pairs)
        if copy.number != CORPUS:
            new = Writers.joined([Writers(self.tasks.stored(kind, piece)) for kind in ("new", "disguised")])
            a, b = self._nearest(new, np.full(len(new), -1), copy, known).pairs()
            found = _measured(one_way, new, a, known, b) | {"disguised": a >= len(new) // 2}
            yield self.tasks.file("matches", piece), _file(found)

    def measured(self, piece: Piece) -> Files:
        """Yields the measures of the piece's share of the pairs that were found."""
        (copy, block), known, found = piece, self.tasks.known(piece[0]), []
        for number in range(copy.blocks + self.tasks.update):  # After an update's blocks come the earlier pairs.
            keys = self.tasks.stored("nearest", (copy, number))["pair"].to_numpy()
            found.append(keys[slice(*keys.searchsorted(known.starts[block : block + 2] << 32))])
        a, b = search.distinct_pairs(np.concatenate(found))
        writers, rows = known.blocks[block], a - known.starts[block]
        pairs = _measured(both_ways, _compared(writers), rows, known, b)
        ends = np.where(pairs["account_a"] == writers.accounts[rows], [a, b], [b, a])
        yield self.tasks.file("measured", piece), _file(pairs | dict(zip(NUMBERS, ends, strict=True)))

    def sample(self, known: WriterBlocks) -> np.ndarray:
        """Returns the numbers of the last compared writers, which are the least likely to have been fitted to."""
        numbers = list[int]()
        for block in reversed(range(len(known.blocks))):
            numbers = [*(known.starts[block] + np.flatnonzero(known.blocks[block]["compared"])), *numbers]
            if len(numbers) >= _RECALL_SAMPLE:
                break
        return np.array(numbers[-_RECALL_SAMPLE:])

    def nearest_to_sample(self, block: int) -> Files:
        """Yields the block's writers that truly are nearest to the `sample`."""
        known = self.tasks.known(self.corpus)
        own, writers = self.sample(known), _compared(known.blocks[block])
        listed = (
            known.starts[block],
            search.postings(writers, index.stored_space(self.tasks.folder)),
            writers["platform"],
        )
        nearest = search.nearest_of_all(known.take(own), own, [listed], self.tasks.settings.candidates)
        yield self.tasks.file("truly-nearest", (self.corpus, block)), file_of(as_row(nearest._asdict()))

    def _nearest(self, asked: Writers, own: np.ndarray, copy: CorpusCopy, known: WriterBlocks) -> search.Nearest:
        """Searches for the `asked`, whose `own` numbers are given."""
        count, folder = self.tasks.settings.candidates, self.tasks.folder
        if copy.number == CORPUS and not self.is_exact:
            shortlists = index.stored_shortlists(folder, compared_only=True)
            assert shortlists
            a, b = shortlists.of(asked, _SHORTLIST * count).pairs()
            return search.nearest_among(asked, a[b != own[a]], b[b != own[a]], known, count)
        trees = (tree_of(self.tasks.stored("postings", (copy, block))) for block in range(copy.blocks))
        blocks = (
            (first, {name: Postings(**part) for name, part in tree.items()}, _compared(writers)["platform"])
            for tree, writers, first in zip(trees, known.blocks, known.starts, strict=False)
        )
        nearest = search.nearest_of_all(asked, own, blocks, count)
        if copy.number != CORPUS:  # No split crosses platforms, so such pairs would teach only that they are false.
            elsewhere = asked["platform"][:, None] != np.arange(nearest.numbers.shape[2])
            nearest.numbers.transpose(0, 2, 1, 3)[elsewhere] = -1
        return nearest


def pair_keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Returns each pair of numbers as one key, in whose upper half is the writer whose block is to measure it."""
    low, high = np.minimum(a, b).astype(np.int64), np.maximum(a, b).astype(np.int64)
    return np.where((low + high) % 2, low << 32 | high, high << 32 | low)


def _measured(measure: Measuring, asked: Writers, a: np.ndarray, known: WriterBlocks, b: np.ndarray) -> Columns:
    """Measures the rising rows `a` of `asked` against the writers with the numbers `b`, some of those at a time."""
    partners, places = np.unique(b, return_inverse=True)
    turns, rows = np.divmod(places, _PARTNERS_AT_ONCE)
    groups = np.split(partners, range(_PARTNERS_AT_ONCE, len(partners), _PARTNERS_AT_ONCE))
    found = [measure(asked, known.take(own), a[turns == at], rows[turns == at]) for at, own in enumerate(groups)]
    order = np.argsort(np.argsort(turns, kind="stable"))
    return {name: values[order] for name, values in joined(found).items()}


def _compared(writers: Packed) -> Packed:
    return Packed(writers.rows[: int(writers["compared"].sum())])


def _file(columns: Columns) -> pa.Buffer:
    kinds = {"O": pa.string(), "f": pa.float32(), "i": pa.int32(), "b": pa.bool_()}
    return file_of(pa.record_batch({name: pa.array(own).cast(kinds[own.dtype.kind]) for name, own in columns.items()}))
