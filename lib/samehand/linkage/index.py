"""The index on disk: the space, the writers and posts of each block of accounts, and the tables for looking them up."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage.comparing.shortlists import Shard, Shortlists
from samehand.linkage.comparing.sketches import Projection
from samehand.linkage.encoding import usage
from samehand.linkage.encoding.histories import Histories, PostTable
from samehand.linkage.encoding.shards import looked_up, shard_count
from samehand.linkage.encoding.views import View
from samehand.linkage.model import Model
from samehand.linkage.writers.arrays import mapped, mapped_file, rows_in, tree_of
from samehand.linkage.writers.packing import Packed, WriterBlocks
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.space import Space
from samehand.linkage.writers.writers import Writers
from samehand.runtime.spark.task_files import TaskFolder
from samehand.text.words import code_of

FORMAT = 4
FEATURES, INDEX = "features", "index"
"""The folders in the `encode` stage and in the `pairs` stage."""
MANIFEST, RIVALS, PROJECTION = f"{INDEX}/index.json", f"{INDEX}/rivals.arrow", f"{INDEX}/projection.arrow"
FEWEST_POSTS = 3
"""An account with fewer is in the index only if it is watched."""
_VIEWS = list(dict.fromkeys(part.view for part in PARTS))
SPACE_FILES = {f"{INDEX}/space-{number}.arrow": _VIEWS[number::2] for number in range(2)}
"""Each has the parts that read some of the views. The first also has the community."""


class Manifest(TypedDict):
    format: int
    blocks: int
    sketch_shards: int
    """An index that is small enough to be searched exhaustively has none."""


def block_file(folder: str, kind: str, block: int | str) -> str:
    return f"{folder}/{kind}-{block:0>5}.arrow"


def block_of(account: str, blocks: int) -> int:
    """Returns which of so many `blocks` holds an account."""
    return code_of(account) % blocks


def stored_manifest(folder: TaskFolder) -> Manifest:
    return json.loads(Path(folder.path(MANIFEST)).read_bytes())


def stored_space(folder: TaskFolder) -> Space:
    trees = [tree_of(mapped(folder.path(name))) for name in SPACE_FILES]
    parts = {key: {name: own for tree in trees for name, own in tree[key].items()} for key in trees[-1]}
    return Space.from_tree(trees[0] | parts)


def stored_shards(folder: TaskFolder, kind: str, blocks: int) -> list[pa.RecordBatch]:
    """Returns the shards of the "shingles", or of the usage in a view, in an index of so many `blocks`."""
    return [mapped(folder.path(block_file(INDEX, kind, shard))) for shard in range(shard_count(blocks))]


def stored_projection(folder: TaskFolder) -> Projection:
    return Projection(**tree_of(mapped(folder.path(PROJECTION))))


def stored_shortlists(folder: TaskFolder, *, compared_only: bool = False) -> Shortlists | None:
    files = (block_file(INDEX, "sketches", shard) for shard in range(stored_manifest(folder)["sketch_shards"]))
    shards = [Shard(**tree_of(mapped(folder.path(name)))) for name in files]
    wanted = [shard for shard in shards if shard.compared or not compared_only]
    return Shortlists(stored_projection(folder), wanted) if shards else None


@dataclass(frozen=True)
class BlockPosts:
    """The mapped files of a block's posts. Only those of an account that is asked for are decompressed."""

    posts: pa.Buffer
    own: pa.Buffer
    accounts: pa.Buffer

    def history(self, account: str) -> Histories:
        start, end = self._rows[account]
        return PostTable(rows_in(self.posts, start, end), tree_of(rows_in(self.own))["own"][start:end]).histories()

    @cached_property
    def _rows(self) -> dict[str, tuple[int, int]]:
        table = rows_in(self.accounts)
        ends = np.cumsum(table["posts"].to_numpy()).tolist()
        return dict(zip(table["account"].to_pylist(), zip([0, *ends], ends, strict=False), strict=True))


class Numbers(Mapping[str, int]):
    """The number of each account's writer. Only the names of a block that is asked for are read."""

    def __init__(self, writers: WriterBlocks) -> None:
        self._writers, self._read = writers, dict[int, dict[str, int]]()

    def __getitem__(self, account: str) -> int:
        if (block := block_of(account, len(self._writers.blocks))) not in self._read:
            names, first = self._writers.blocks[block].accounts, int(self._writers.starts[block])
            self._read[block] = {name: number for number, name in enumerate(names, first)}
        return self._read[block][account]

    def __iter__(self) -> Iterator[str]:
        return (name for block in self._writers.blocks for name in block.accounts)

    def __len__(self) -> int:
        return len(self._writers)


@dataclass(frozen=True)
class StoredIndex:
    """An open index. It never changes, so threads can share it, and it outlives the removal of its files."""

    space: Space
    known: WriterBlocks
    """In each block, first the writers that `link` `compared`, and then the others; each by name."""
    posts: list[BlockPosts]
    shards: dict[str, list[pa.RecordBatch]]
    shortlists: Shortlists | None
    rivals: np.ndarray
    """For each writer, as `cohorts` has them."""
    model: Model

    @classmethod
    def open(cls, features: TaskFolder, folder: TaskFolder, model: Model) -> StoredIndex:
        """Opens the folders of an `encode` stage and of the `pairs` stage that was made from it."""
        manifest = stored_manifest(folder)
        if manifest["format"] != FORMAT:
            advice = "Upgrade it." if manifest["format"] > FORMAT else "Run `samehand link` on the folder."
            raise InputError(f"The index has format {manifest['format']}; this samehand reads {FORMAT}. {advice}")

        def each(source: TaskFolder, within: str, kind: str) -> list[Any]:
            return [mapped_file(source.path(block_file(within, kind, block))) for block in range(manifest["blocks"])]

        kinds = ["shingles", *(view.name for view in usage.COUNTED)]
        return cls(
            stored_space(folder),
            WriterBlocks([Packed(rows_in(file)) for file in each(folder, INDEX, "writers")]),
            [
                *map(
                    BlockPosts,
                    each(features, FEATURES, "posts"),
                    *(each(folder, INDEX, k) for k in ("own", "accounts")),
                )
            ],
            {kind: stored_shards(folder, kind, manifest["blocks"]) for kind in kinds},
            stored_shortlists(folder),
            tree_of(mapped(folder.path(RIVALS)))["rivals"],
            model,
        )

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.known)

    def writers(self, accounts: Iterable[str]) -> Writers:
        """Returns the writers of `accounts`, in the order of their numbers."""
        return self.known.take(np.unique([self.numbers[account] for account in accounts]))

    def near(self, asked: Writers, count: int) -> np.ndarray:
        """Returns the rising numbers of about `count` writers who may fit the `asked` best; in a small index, all."""
        if not self.shortlists:
            return np.arange(len(self.known))
        return np.unique(self.shortlists.of(asked, count).pairs()[1])

    def history(self, account: str) -> Histories:
        return self.posts[block_of(account, len(self.posts))].history(account)

    def accounts_with(self, view: View, codes: np.ndarray) -> np.ndarray:
        """Returns how many accounts of the index have each of these features, but at least 1."""
        return usage.accounts_with(codes, self.shards[view.name])

    def writers_of(self, shingles: np.ndarray) -> Iterator[tuple[int, int, str]]:
        """Yields (shingle, second, account) for the earliest uses of some rising `shingles`."""
        for _, uses in looked_up(shingles, self.shards["shingles"]):
            yield from zip(*uses.to_pydict().values(), strict=True)
