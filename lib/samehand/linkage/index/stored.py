"""The index on disk: a manifest, what was fitted to the corpus, and the blocks of accounts."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from samehand.errors import InputError
from samehand.linkage.encoding.arrays import to_bytes
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.index.blocks import Block, block_of, file_names
from samehand.linkage.index.cohort import cohorts
from samehand.linkage.index.search import Nearest, nearest
from samehand.linkage.matching.model import MatchModel
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.measures.registry import MATCH_MEASURES, MEASURES
from samehand.runtime.folder.places import Place

FORMAT = 1
FOLDER, MANIFEST = "index", "index.json"
FEWEST_POSTS = 3
"""An account with fewer is in the index only if it is watched."""

_SPACE, _MATCH_SPACE = "space.npz", "match-space.npz"
_VERSIONS = {name: entry.version for name, entry in (MEASURES | MATCH_MEASURES).items()}


class Fitted(NamedTuple):
    """What a full run learns of the corpus, and an update keeps."""

    space: Space
    match_space: MatchSpace
    match_model: MatchModel


def write_index(folder: Place, fitted: Fitted, count: int, blocks: Iterable[tuple[int, Sequence[bytes]]]) -> None:
    """Stores an index of `count` blocks, from the (number, contents) of each that has any account."""
    written = []
    for number, contents in blocks:
        for name, content in zip(file_names(number), contents, strict=True):
            (folder / name).write_bytes(content)
        written.append(number)
    complete_index(folder, fitted, count, written)


def complete_index(folder: Place, fitted: Fitted, count: int, written: Sequence[int]) -> None:
    """Adds the rest of an index of `count` blocks, of which `folder` already holds those with the numbers `written`."""
    (folder / _SPACE).write_bytes(to_bytes(fitted.space))
    (folder / _MATCH_SPACE).write_bytes(to_bytes(fitted.match_space))
    manifest = {"format": FORMAT, "measures": _VERSIONS, "block_count": count, "blocks": sorted(written)}
    (folder / MANIFEST).write_bytes(
        json.dumps(manifest | {"match_model": fitted.match_model.model_dump()}, indent=1).encode()
    )


@dataclass(frozen=True)
class StoredIndex:
    """An open index. It never changes, so threads can share it, and it outlives the removal of its files."""

    fitted: Fitted
    block_count: int
    blocks: dict[int, Block]

    @classmethod
    def open(cls, folder: Place) -> StoredIndex:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{folder} has format {manifest['format']}; this samehand reads up to {FORMAT}. Upgrade it."
            )
        if any(_VERSIONS.get(name, version) != version for name, version in manifest["measures"].items()):
            raise InputError(f"{folder} was made with other measures. Run `samehand link` again to renew it.")
        fitted = Fitted(
            Space.from_bytes((folder / _SPACE).read_bytes()),
            MatchSpace.from_bytes((folder / _MATCH_SPACE).read_bytes()),
            MatchModel.model_validate(manifest["match_model"]),
        )
        return cls(
            fitted, manifest["block_count"], {number: Block.open(folder, number) for number in manifest["blocks"]}
        )

    @cached_property
    def accounts(self) -> np.ndarray:
        """All names, block after block. An account's place here is its number."""
        return self._column("account")

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {account: number for number, account in enumerate(self.accounts)}

    @cached_property
    def compared(self) -> np.ndarray:
        return self._column("compared")

    @cached_property
    def words(self) -> np.ndarray:
        return self._column("words")

    @cached_property
    def platforms(self) -> np.ndarray:
        return np.concatenate([block.signatures.platforms for block in self.blocks.values()])

    @cached_property
    def oddness(self) -> np.ndarray:
        return self._column("oddness")

    def signatures(self, accounts: Iterable[str]) -> Signatures:
        """Returns the signatures of those of `accounts` that the index has, of which there must be one."""
        wanted: dict[int, set[str]] = {}
        for account in accounts:
            if account in self.numbers:
                wanted.setdefault(block_of(account, self.block_count), set()).add(account)
        blocks = ((self.blocks[number], sorted(wanted[number])) for number in sorted(wanted))
        return Signatures.joined(
            [block.signatures.take(np.searchsorted(block.accounts, names)) for block, names in blocks]
        )

    def nearest(self, asked: Signatures, count: int) -> Nearest:
        """Returns for each of the `asked` accounts its `count` nearest among those that `link` compared."""
        compared = (
            block.signatures.take(np.flatnonzero(block.signatures["compared"])) for block in self.blocks.values()
        )
        by_block = (nearest(asked, block, count, both_ways=False) for block in compared if block)
        found = Nearest(*map(np.concatenate, zip(*by_block, strict=True)))
        lists = cohorts(np.unique(found.account, return_inverse=True)[1], found.platform)
        order = np.lexsort([found.partner, -found.closeness, lists])
        best = order[np.arange(len(order)) - np.searchsorted(lists[order], lists[order]) < count]
        return Nearest(*(column[best] for column in found))

    def writers_of(self, shingles: np.ndarray) -> list[tuple[str, int]]:
        """Returns an (account, shingle) for each account that wrote one of `shingles`."""
        return [written for block in self.blocks.values() for written in block.writers_of(shingles)]

    def _column(self, name: str) -> np.ndarray:
        return np.concatenate([block.signatures[name] for block in self.blocks.values()])
