"""The index on disk: the space, and for each block of accounts their writers and the post features behind them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage.encoding.histories import Histories, PostTable
from samehand.linkage.encoding.passages import uses_of
from samehand.linkage.encoding.views import View
from samehand.linkage.model import Model
from samehand.linkage.writers.arrays import mapped, tree_of
from samehand.linkage.writers.parts import PARTS
from samehand.linkage.writers.space import Space
from samehand.linkage.writers.writers import Writers
from samehand.runtime.spark.task_files import TaskFolder
from samehand.text.words import code_of

FORMAT = 2
FEATURES, INDEX = "features", "index"
"""The folders in the `encode` stage and in the `pairs` stage."""
MANIFEST, RIVALS = f"{INDEX}/index.json", f"{INDEX}/rivals.arrow"
FEWEST_POSTS = 3
"""An account with fewer is in the index only if it is watched."""
_VIEWS = list(dict.fromkeys(part.view for part in PARTS))
SPACE_FILES = {f"{INDEX}/space-{number}.arrow": _VIEWS[number::2] for number in range(2)}
"""Each has the parts that read some of the views. The first also has the community."""


def block_file(folder: str, kind: str, block: int | str) -> str:
    return f"{folder}/{kind}-{block:0>5}.arrow"


def block_of(account: str, blocks: int) -> int:
    """Returns which of so many `blocks` holds an account."""
    return code_of(account) % blocks


def stored_space(folder: TaskFolder) -> Space:
    trees = [tree_of(mapped(folder.path(name))) for name in SPACE_FILES]
    parts = {key: {name: own for tree in trees for name, own in tree[key].items()} for key in trees[-1]}
    return Space.from_tree(trees[0] | parts)


def stored_posts(features: TaskFolder, folder: TaskFolder, block: int) -> PostTable:
    own = tree_of(mapped(folder.path(block_file(INDEX, "usage", block))))["own"]
    return PostTable(mapped(features.path(block_file(FEATURES, "posts", block))), own)


@dataclass(frozen=True)
class Block:
    posts: PostTable
    shingles: pa.RecordBatch
    usage: dict[str, Any]
    """By view, the rising `codes` of its features, and how many `accounts` have each."""
    writers: Writers
    """First those that `link` `compared`, and then the others; each in the order of their names."""

    @cached_property
    def histories(self) -> dict[str, Histories]:
        every = self.posts.histories()
        return {own.account: every.only([own]) for own in every.accounts}


@dataclass(frozen=True)
class StoredIndex:
    """An open index. It never changes, so threads can share it, and it outlives the removal of its files."""

    space: Space
    blocks: list[Block]
    rivals: np.ndarray
    """For each of `accounts`, as `cohorts` has them."""
    model: Model

    @classmethod
    def open(cls, features: TaskFolder, folder: TaskFolder, model: Model) -> StoredIndex:
        """Opens the folders of an `encode` stage and of the `pairs` stage that was made from it."""
        manifest = json.loads(Path(folder.path(MANIFEST)).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError(f"The index has format {manifest['format']}; this samehand reads {FORMAT}. Upgrade it.")
        blocks = [
            Block(
                stored_posts(features, folder, number),
                mapped(features.path(block_file(FEATURES, "shingles", number))),
                tree_of(mapped(folder.path(block_file(INDEX, "usage", number)))),
                Writers(mapped(folder.path(block_file(INDEX, "writers", number)))),
            )
            for number in range(manifest["blocks"])
        ]
        return cls(stored_space(folder), blocks, tree_of(mapped(folder.path(RIVALS)))["rivals"], model)

    @cached_property
    def accounts(self) -> np.ndarray:
        """All names, block after block. An account's place here is its number."""
        return np.concatenate([block.writers.accounts for block in self.blocks])

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {account: number for number, account in enumerate(self.accounts)}

    @cached_property
    def compared(self) -> np.ndarray:
        return np.concatenate([block.writers["compared"] for block in self.blocks])

    def writers(self, accounts: Iterable[str]) -> Writers:
        """Returns the writers of `accounts`, in the order of their numbers."""
        numbers = np.unique([self.numbers[account] for account in accounts])
        starts = np.cumsum([0, *(len(block.writers) for block in self.blocks)])
        by_block = zip(self.blocks, starts, np.split(numbers, numbers.searchsorted(starts[1:-1])), strict=False)
        return Writers.joined([block.writers.take(own - start) for block, start, own in by_block if len(own)])

    def history(self, account: str) -> Histories:
        return self.blocks[block_of(account, len(self.blocks))].histories[account]

    def accounts_with(self, view: View, codes: np.ndarray) -> np.ndarray:
        """Returns how many accounts of the index have each of these features."""
        order, total = np.argsort(codes), np.zeros(len(codes), int)
        for usage in (block.usage[view.name] for block in self.blocks if len(block.usage[view.name]["codes"])):
            places = np.minimum(np.searchsorted(usage["codes"], codes[order]), len(usage["codes"]) - 1)
            total[order] += usage["accounts"][places] * (usage["codes"][places] == codes[order])
        return total

    def writers_of(self, shingles: np.ndarray) -> Iterator[tuple[int, str, int]]:
        """Yields (shingle, account, second) for each account's first use of one of `shingles`."""
        for block in self.blocks:
            uses = block.shingles.take(uses_of(shingles, block.shingles)[1])
            accounts = block.posts.rows["account"].take(uses["row"])
            yield from zip(uses["shingle"].to_pylist(), accounts.to_pylist(), uses["second"].to_pylist(), strict=True)
