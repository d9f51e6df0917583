"""The work of the `pairs` stage on one block of accounts. Each task reads files and yields files, without Spark."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from samehand.linkage.comparing.string_kernels import with_grams
from samehand.linkage.encoding import passages, usage, views
from samehand.linkage.encoding.histories import Histories, PostTable
from samehand.linkage.encoding.post_features import with_features
from samehand.linkage.encoding.shards import in_shard, shard_count
from samehand.linkage.encoding.statuses import Lists, with_statuses
from samehand.linkage.index import FEATURES, FEWEST_POSTS, INDEX, SPACE_FILES, block_file, stored_shards
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, EXCLUDED
from samehand.linkage.training.copies import CorpusCopy
from samehand.linkage.training.disguising import disguised
from samehand.linkage.writers.arrays import as_row, compressed, file_of, mapped, tree_of
from samehand.linkage.writers.packing import Packed, WriterBlocks
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.sample import Sample, apart_within
from samehand.linkage.writers.space import Community, Space, fitted_parts
from samehand.linkage.writers.writers import Writers
from samehand.runtime.spark.task_files import Files, TaskFolder
from samehand.text.words import code_of

SCRATCH = "scratch"
SAMPLED_ACCOUNTS = 3000
"""The space is fitted to so many."""
_REREAD_BLOCKS = 16
"""The space and the training copies read the first blocks again, so a full run keeps their features until it ends."""
_COMPARED_VIEWS = [views.VOCABULARY, *dict.fromkeys(part.view for part in PARTS)]

Piece = tuple[CorpusCopy, int]
"""One block of one copy."""


class Encoded(NamedTuple):
    """A table of posts that were read, in blocks of accounts."""

    folder: TaskFolder
    blocks: int


class Earlier(NamedTuple):
    """The last run's posts, and the folder of its `pairs` stage."""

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

    @property
    def shards(self) -> int:
        return shard_count(self.encoded.blocks)

    def shingles(self, block: int) -> Files:
        """Yields a block's shingles for `passages`, which needs that only where there are several shards."""
        yield block_file(SCRATCH, "shingles", block), file_of(self._shingles(block))

    def passages(self, shard: int) -> Files:
        """Yields who first wrote each shingle of a shard."""
        blocks = range(self.encoded.blocks)
        tables = self._gathered("shingles", shard) if self.shards > 1 else [*map(self._shingles, blocks)]
        yield block_file(INDEX, "shingles", shard), file_of(passages.earliest_uses(tables))

    def accounts(self, block: int) -> Files:
        """Yields the block's accounts with their statuses, which posts are their own, and how common each habit is.

        An account is `active` if it has a post that the last run lacked, and `changed` if its writer must be renewed.
        """
        rows = self._posts(block)
        pasted = passages.pasted(rows, stored_shards(self.folder, "shingles", self.encoded.blocks))
        if self._is_reread(block):
            rows = with_features(rows)
            yield block_file(SCRATCH, "features", block), file_of(rows)
        posts, table = with_statuses(rows, pasted, self.lists, self.settings)
        every, contents, compared = posts.histories(), rows["content"].to_numpy(), table["status"] == COMPARED
        enough = (table["status"] != EXCLUDED) & (table["posts"] >= FEWEST_POSTS)
        table["indexed"] = compared | enough | table["account"].isin(self.watched)
        table["digest"] = 4 * every.total(contents + posts.own) + 2 * table["indexed"] + compared
        table["active"], table["changed"] = every.total(~np.isin(contents, self._seen(block))) > 0, True
        if self.update and self.earlier:
            before = mapped(self.earlier.folder.path(block_file(INDEX, "accounts", block)))
            table["changed"] = ~table["digest"].isin(before["digest"].to_numpy())
        indexed = _chosen(every, table["indexed"]).with_features(usage.COUNTED)
        for view in usage.COUNTED:
            yield block_file(SCRATCH, view.name, block), file_of(usage.usage_table(indexed, view))
        yield block_file(INDEX, "own", block), file_of(as_row({"own": posts.own}))
        yield block_file(INDEX, "accounts", block), file_of(pa.RecordBatch.from_pandas(table, ACCOUNT_ROWS))

    def usage(self, shard: int) -> Files:
        for view in usage.COUNTED:
            yield block_file(INDEX, view.name, shard), file_of(usage.shared_usage(self._gathered(view.name, shard)))

    def space(self, span: float, name: str) -> Files:
        """Yields one of SPACE_FILES. Blocks are drawn by a hash of the names, so the first ones are a fair sample."""
        blocks, lacking = list[Histories](), SAMPLED_ACCOUNTS
        while lacking and len(blocks) < self.encoded.blocks:
            compared = self.compared(len(blocks))
            drawn = compared.only(sorted(compared.accounts, key=lambda own: code_of(own.account))[:lacking])
            blocks.append(drawn.with_features([views.VOCABULARY, *SPACE_FILES[name]]))
            lacking -= len(drawn)
        sample = Sample.of(blocks, apart_within(span))
        community = {"community": Community.fit(sample)} if name == min(SPACE_FILES) else {}
        parts = fitted_parts(sample, SPACE_FILES[name])
        for impostors in parts["impostors"].values():
            _round(impostors.weights, impostors.dense[:, : len(impostors.frequent)])
        yield name, compressed(as_row(community | parts))

    def writers(self, piece: Piece, space: Space) -> Generator[tuple[str, pa.Buffer], None, Packed]:
        """Yields a piece's writers, and returns them too. A training copy also has new accounts, some in disguise."""
        (copy, block), table = piece, self.table(piece[1])
        if copy.number == CORPUS:
            known = self._histories(block, table["indexed"] & table["changed"]).with_features(_COMPARED_VIEWS)
        else:
            known, new = copy.of(self.compared(block).with_features(_COMPARED_VIEWS))
            hiding = Writers.of(disguised(new, copy.seed + copy.number), space)
            yield self.file("new", piece), file_of(Writers.of(new, space).rows)
            yield self.file("disguised", piece), file_of(hiding.rows)
        compared = set(table["account"][table["status"] == COMPARED])
        modelled = Writers.of(known, space)
        writers = Packed.from_writers(with_grams(modelled, known) if self.settings.paper_features else modelled)
        writers = writers.with_column(
            "compared", pa.array([own.owner in compared for own in known.accounts], pa.bool_())
        )
        if self.update and self.earlier:
            before, kept = Packed(mapped(self.earlier.folder.path(self.file("writers", piece)))), ~table["changed"]
            staying = np.flatnonzero(pd.Index(before.accounts).isin(table["account"][kept]))
            writers = Packed.joined([writers, before.take(staying)])
        writers = writers.take(np.lexsort([writers.accounts, ~writers["compared"]]))
        yield self.file("writers", piece), file_of(writers.rows)
        return writers

    def compared(self, block: int) -> Histories:
        return self._histories(block, self.table(block)["status"] == COMPARED)

    def table(self, block: int) -> pd.DataFrame:
        """Returns the ACCOUNT_ROWS of a block."""
        return mapped(self.folder.path(block_file(INDEX, "accounts", block))).to_pandas()

    def stored(self, kind: str, piece: Piece) -> pa.RecordBatch:
        return mapped(self.folder.path(self.file(kind, piece)))

    def known(self, copy: CorpusCopy) -> WriterBlocks:
        return WriterBlocks([Packed(self.stored("writers", (copy, block))) for block in range(copy.blocks)])

    def file(self, kind: str, piece: Piece) -> str:
        """Returns the name of a piece's file. Only the writers of the corpus itself outlast the stage."""
        copy, block = piece
        lasts = kind == "writers" and copy.number == CORPUS
        return block_file(INDEX, kind, block) if lasts else block_file(SCRATCH, f"{kind}-{copy.number}", block)

    def _posts(self, block: int, columns: Sequence[str] = ()) -> pa.RecordBatch:
        return mapped(self.encoded.folder.path(block_file(FEATURES, "posts", block)), columns)

    def _shingles(self, block: int) -> pa.RecordBatch:
        return passages.shingle_table(self._posts(block, passages.SHINGLED))

    def _gathered(self, kind: str, shard: int) -> list[pa.RecordBatch]:
        files = (self.folder.path(block_file(SCRATCH, kind, block)) for block in range(self.encoded.blocks))
        return [in_shard(mapped(file), shard, self.shards) for file in files]

    def _is_reread(self, block: int) -> bool:
        return block < _REREAD_BLOCKS and not self.update

    def _seen(self, block: int) -> np.ndarray:
        """Returns the contents of the earlier run's posts, from the blocks that may hold these accounts."""
        if not self.earlier:
            return np.zeros(0, np.int64)
        folder, count = self.earlier.encoded
        files = (block_file(FEATURES, "posts", number) for number in range(block % count, count, self.encoded.blocks))
        return np.concatenate([mapped(folder.path(file), ["content"])["content"] for file in files])

    def _histories(self, block: int, wanted: pd.Series) -> Histories:
        kept, own = (self.folder.path(block_file(*kind, block)) for kind in ((SCRATCH, "features"), (INDEX, "own")))
        rows = mapped(kept) if self._is_reread(block) else self._posts(block)
        return _chosen(PostTable(rows, tree_of(mapped(own))["own"]).histories(), wanted)


ACCOUNT_COLUMNS = ["account", "posts", "characters", "words", "first", "last", "status", "reason"]
ACCOUNT_ROWS = pa.schema(
    {"account": pa.string()}
    | dict.fromkeys(("posts", "characters", "words"), pa.int64())
    | dict.fromkeys(("first", "last"), pa.timestamp("us", "UTC"))
    | dict.fromkeys(("status", "reason"), pa.string())
    | dict.fromkeys(("indexed", "active", "changed"), pa.bool_())
    | {"digest": pa.int64()}
)


def _round(*weights: np.ndarray) -> None:
    """Rounds each float to its upper two bytes. That is as exact as a packed writer, and compresses to half."""
    for own in weights:
        own[...] = ((own.view(np.uint32) + 0x8000) & 0xFFFF0000).view(np.float32)


def _chosen(every: Histories, wanted: pd.Series) -> Histories:
    return every.only(own for own, chosen in zip(every.accounts, wanted, strict=True) if chosen)
