"""The work of the `pairs` stage on one block of accounts. Each task reads files and yields files, without Spark."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from samehand.linkage.comparing import search
from samehand.linkage.comparing.pairs import Columns, both_ways, joined, one_way
from samehand.linkage.comparing.string_kernels import with_grams
from samehand.linkage.encoding import views
from samehand.linkage.encoding.histories import Histories
from samehand.linkage.encoding.passages import pasted
from samehand.linkage.encoding.statuses import Lists, with_statuses
from samehand.linkage.index import FEATURES, FEWEST_POSTS, INDEX, SPACE_FILES, block_file, stored_posts, stored_space
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, EXCLUDED
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.training.disguising import disguised
from samehand.linkage.writers.arrays import as_row, file_of, mapped, tree_of
from samehand.linkage.writers.factors import Postings
from samehand.linkage.writers.parts import Part
from samehand.linkage.writers.sample import Sample, apart_within
from samehand.linkage.writers.space import Community, fitted_parts
from samehand.linkage.writers.writers import Writers
from samehand.runtime.spark.task_files import Files, TaskFolder
from samehand.text.words import code_of

SCRATCH = "scratch"
SAMPLED_ACCOUNTS = 3000
"""The space is fitted to so many."""
_SHORTLIST = 3
"""A quick search lists so many times the candidates, and all parts then choose among those."""
_ROW = 2**search.ROW_BITS - 1

Piece = tuple[CorpusCopy, int]
"""One block of one copy."""
Measuring = Callable[[Writers, Writers, np.ndarray, np.ndarray], Columns]


class Encoded(NamedTuple):
    """A table of post features, in blocks of accounts."""

    folder: TaskFolder
    blocks: int


class Earlier(NamedTuple):
    """The last run's post features, and the folder of its `pairs` stage."""

    encoded: Encoded
    folder: TaskFolder


@dataclass(frozen=True)
class Tasks:
    encoded: Encoded
    folder: TaskFolder
    """Where each step finds the files of the steps before it."""
    settings: LinkSettings
    lists: Lists = Lists()  # noqa: RUF009
    watched: Sequence[str] = ()
    earlier: Earlier | None = None
    update: bool = False
    """Whether the space, and the writers of the accounts that have not changed, are those of the `earlier` run."""

    def accounts(self, block: int) -> Files:
        """Yields the block's accounts with their statuses, which posts are their own, and how common each habit is.

        An account is `active` if it has a post that the last run lacked, and `changed` if its writer must be renewed.
        """
        rows, own = (self._encoded(kind, block) for kind in ("posts", "shingles"))
        others = (self._encoded("shingles", number) for number in range(self.encoded.blocks))
        posts, table = with_statuses(rows, pasted(rows, own, others), self.lists, self.settings)
        every, contents, compared = posts.histories(), rows["content"].to_numpy(), table["status"] == COMPARED
        enough = (table["status"] != EXCLUDED) & (table["posts"] >= FEWEST_POSTS)
        table["indexed"] = compared | enough | table["account"].isin(self.watched)
        table["digest"] = 4 * every.total(contents + posts.own) + 2 * table["indexed"] + compared
        table["active"], table["changed"] = every.total(~np.isin(contents, self._seen(block))) > 0, True
        if self.update and self.earlier:
            before = mapped(self.earlier.folder.path(block_file(INDEX, "accounts", block)))
            table["changed"] = ~table["digest"].isin(before["digest"].to_numpy())
        indexed = every.only(own for own, held in zip(every.accounts, table["indexed"], strict=True) if held)
        usage = {
            view.name: dict(zip(("codes", "accounts"), _usage(indexed.counts(view).codes), strict=True))
            for view in (views.HABITS, views.CONTACTS)
        }
        yield block_file(INDEX, "usage", block), file_of(as_row(usage | {"own": posts.own}))
        yield block_file(INDEX, "accounts", block), file_of(pa.RecordBatch.from_pandas(table, ACCOUNT_ROWS))

    def space(self, span: float, name: str) -> Files:
        """Yields one of SPACE_FILES. Blocks are drawn by a hash of the names, so the first ones are a fair sample."""
        blocks, lacking = list[Histories](), SAMPLED_ACCOUNTS
        while lacking and len(blocks) < self.encoded.blocks:
            compared = self.compared(len(blocks))
            blocks.append(compared.only(sorted(compared.accounts, key=lambda own: code_of(own.account))[:lacking]))
            lacking -= len(blocks[-1])
        sample = Sample.of(blocks, apart_within(span))
        community = {"community": Community.fit(sample)} if name == min(SPACE_FILES) else {}
        yield name, file_of(as_row(community | fitted_parts(sample, SPACE_FILES[name])))

    def writers(self, parts: Sequence[Part], piece: Piece) -> Files:
        """Yields a piece's writers, and their postings in the `parts` that are searched."""
        (copy, block), space, table = piece, stored_space(self.folder), self.table(piece[1])
        if copy.number == CORPUS:
            known = self._histories(block, table["indexed"] & table["changed"])
        else:
            known, new = copy.of(self.compared(block))
            hiding = Writers.of(disguised(new, copy.seed + copy.number), space)
            yield self.file("new", piece), file_of(Writers.of(new, space).rows)
            yield self.file("disguised", piece), file_of(hiding.rows)
        compared = set(table["account"][table["status"] == COMPARED])
        writers = Writers.of(known, space)
        writers = with_grams(writers, known) if self.settings.paper_features else writers
        writers = writers.with_column(
            "compared", pa.array([own.owner in compared for own in known.accounts], pa.bool_())
        )
        if self.update and self.earlier:
            before, kept = Writers(mapped(self.earlier.folder.path(self.file("writers", piece)))), ~table["changed"]
            staying = np.flatnonzero(pd.Index(before.accounts).isin(table["account"][kept]))
            writers = Writers.joined([writers, before.take(staying)])
        writers = writers.take(np.lexsort([writers.accounts, ~writers["compared"]]))
        yield self.file("writers", piece), file_of(writers.rows)
        yield self.file("postings", piece), file_of(as_row(search.postings(_compared(writers), space, parts)))

    def nearest(self, parts: Sequence[Part], piece: Piece) -> Files:
        """Yields the pairs of each changed account with its nearest. In a copy, it also measures the new accounts."""
        (copy, block), writers, table = piece, _compared(self.stored("writers", piece)), self.table(piece[1])
        rows = np.flatnonzero(pd.Index(writers["owner"]).isin(table["account"][table["changed"]]))
        own = block << search.ROW_BITS | rows
        asked, partners = self.candidates(writers.take(rows), own, copy, parts)
        yield self.file("nearest", piece), file_of(pa.record_batch({"a": own[asked], "b": partners}))
        if copy.number != CORPUS:
            new = Writers.joined([self.stored(kind, piece) for kind in ("new", "disguised")])
            a, b = self.candidates(new, np.full(len(new), -1), copy, parts)
            hides = a[np.argsort(b >> search.ROW_BITS, kind="stable")] >= len(new) // 2
            yield self.file("matches", piece), _file(self._measured(one_way, new, copy, a, b) | {"disguised": hides})

    def measured(self, piece: Piece) -> Files:
        """Yields the measures of the piece's share of the pairs that were found, each of which falls to one piece."""
        (copy, block), found = piece, []
        for number in range(copy.blocks + self.update):  # After an update's blocks come the earlier pairs.
            rows = mapped(self.folder.path(self.file("nearest", (copy, number))))
            low, high = np.sort([rows["a"].to_numpy(), rows["b"].to_numpy()], axis=0)
            a, b = np.where((low + high) % 2, [low, high], [high, low])
            found.append(((a & _ROW) << 39 | b)[a >> search.ROW_BITS == block])
        a, b = np.divmod(np.unique(np.concatenate(found)), 2**39)
        yield self.file("measured", piece), _file(self._measured(both_ways, self.stored("writers", piece), copy, a, b))

    def candidates(
        self, asked: Writers, own: np.ndarray, copy: CorpusCopy, parts: Sequence[Part]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns pairs of a row of `asked`, whose `own` numbers are given, and the number of a writer near it."""
        count, exact = self.settings.candidates, len(parts) == len(search.SEARCHED)
        blocks = (self.searched((copy, block), parts) for block in range(copy.blocks))
        found = search.nearest(
            asked, own, blocks, stored_space(self.folder), parts, count * (1 if exact else _SHORTLIST)
        )
        found[:, 1, :, found.shape[-1] // 3 :] = -1
        if copy.number != CORPUS:  # No split crosses platforms, so such pairs would teach only that they are false.
            found[
                np.broadcast_to(
                    (asked["platform"][:, None] != np.arange(found.shape[2]))[:, None, :, None], found.shape
                )
            ] = -1
        a, b = np.divmod(np.unique(np.nonzero(found >= 0)[0] << 39 | found[found >= 0]), 2**39)
        if exact:
            return a, b
        order = np.argsort(b >> search.ROW_BITS, kind="stable")
        lists = pd.DataFrame(self._measured(one_way, asked, copy, a, b)).groupby(["account_a", "platform_b"])
        ranks = lists[["overall", "lasting"]].rank("first", ascending=False).to_numpy()
        kept = np.sort(order[(ranks[:, 0] <= count) | (ranks[:, 1] <= count // 3)])
        return a[kept], b[kept]

    def compared(self, block: int) -> Histories:
        return self._histories(block, self.table(block)["status"] == COMPARED)

    def table(self, block: int) -> pd.DataFrame:
        """Returns the ACCOUNT_ROWS of a block."""
        return mapped(self.folder.path(block_file(INDEX, "accounts", block))).to_pandas()

    def stored(self, kind: str, piece: Piece) -> Writers:
        return Writers(mapped(self.folder.path(self.file(kind, piece))))

    def file(self, kind: str, piece: Piece) -> str:
        """Returns the name of a piece's file. Only the writers of the corpus itself outlast the stage."""
        copy, block = piece
        lasts = kind == "writers" and copy.number == CORPUS
        return block_file(INDEX, kind, block) if lasts else block_file(SCRATCH, f"{kind}-{copy.number}", block)

    def _encoded(self, kind: str, block: int) -> pa.RecordBatch:
        return mapped(self.encoded.folder.path(block_file(FEATURES, kind, block)))

    def _seen(self, block: int) -> np.ndarray:
        """Returns the contents of the earlier run's posts, from the blocks that may hold these accounts."""
        if not self.earlier:
            return np.zeros(0, np.int64)
        folder, count = self.earlier.encoded
        numbers = range(block % count, count, self.encoded.blocks)
        return np.concatenate([mapped(folder.path(block_file(FEATURES, "posts", n)))["content"] for n in numbers])

    def _histories(self, block: int, wanted: pd.Series) -> Histories:
        every = stored_posts(self.encoded.folder, self.folder, block).histories()
        return every.only(own for own, chosen in zip(every.accounts, wanted, strict=True) if chosen)

    def searched(self, piece: Piece, parts: Sequence[Part]) -> search.Block:
        tree, writers = tree_of(mapped(self.folder.path(self.file("postings", piece)))), self.stored("writers", piece)
        listed = {
            part.name: Postings(**tree[part.name])
            if part.name in tree
            else search.postings(_compared(writers), stored_space(self.folder), [part])[part.name]
            for part in parts
        }
        return piece[1], listed, _compared(writers)["platform"]

    def _measured(self, measure: Measuring, asked: Writers, copy: CorpusCopy, a: np.ndarray, b: np.ndarray) -> Columns:
        """Measures the rows `a` of `asked` against the writers with the numbers `b`, one block after another."""

        def by_block() -> Iterator[Columns]:
            for block in range(copy.blocks):
                if (here := b >> search.ROW_BITS == block).any() or not block:
                    yield measure(asked, self.stored("writers", (copy, block)), a[here], b[here] & _ROW)

        return joined(list(by_block()))


ACCOUNT_COLUMNS = ["account", "posts", "characters", "words", "first", "last", "status", "reason"]
ACCOUNT_ROWS = pa.schema(
    {"account": pa.string()}
    | dict.fromkeys(("posts", "characters", "words"), pa.int64())
    | dict.fromkeys(("first", "last"), pa.timestamp("us", "UTC"))
    | dict.fromkeys(("status", "reason"), pa.string())
    | dict.fromkeys(("indexed", "active", "changed"), pa.bool_())
    | {"digest": pa.int64()}
)


def _compared(writers: Writers) -> Writers:
    return Writers(writers.rows[: int(writers["compared"].sum())])


def _usage(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, accounts = np.unique(codes, return_counts=True)
    return distinct, accounts.astype(np.int32)


def _file(columns: Columns) -> pa.Buffer:
    kinds = {"O": pa.string(), "f": pa.float32(), "i": pa.int32(), "b": pa.bool_()}
    return file_of(pa.record_batch({name: pa.array(own).cast(kinds[own.dtype.kind]) for name, own in columns.items()}))
