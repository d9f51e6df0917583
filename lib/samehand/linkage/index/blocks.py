"""Blocks: all that the index holds of about a thousand accounts, in files that are read by memory mapping."""

from __future__ import annotations

import io
import math
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.signatures import Signatures, encode, signature_schema
from samehand.linkage.encoding.space import Space
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.matching.writers import Writers
from samehand.linkage.measures.registry import NEEDS
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.text.words import code_of

BLOCK_ACCOUNTS = 1000
_SIGNATURE = signature_schema(NEEDS).append(pa.field("compared", pa.bool_()))
_ARRAYS = ("weights", "numbers", "shingles")


def block_count(accounts: int) -> int:
    return math.ceil(accounts / BLOCK_ACCOUNTS)


def block_of(account: str, count: int) -> int:
    """Returns which of `count` blocks holds an account."""
    return code_of(account) % count


@dataclass(frozen=True)
class Block:
    """Its accounts are in the order of their names."""

    signatures: Signatures
    """A further column says whether `link` `compared` the account."""
    writers: Writers
    shingles: np.ndarray
    """(2, shingles): their hashes in order, and beside each the row of an account that wrote it."""

    @classmethod
    def of(
        cls,
        accounts: Iterable[tuple[History, bool]],
        space: Space,
        match_space: MatchSpace,
        ready: Signatures | None = None,
    ) -> Block:
        """Encodes one or more accounts, each given with whether it is compared. `ready` has some signatures already."""
        encoded, places = {}, {account: row for row, account in enumerate(ready.accounts)} if ready else {}
        for history, compared in accounts:
            if ready and history.account in places:
                (signature,) = ready.rows.slice(places[history.account], 1).to_pylist()
            else:
                signature = encode(FeatureCounts.of(history, NEEDS), space, NEEDS)
            signature["compared"] = compared
            encoded[history.account] = signature, Writers.of([Excerpt.of(history)], match_space), history.shingles()
        rows, writers, shingles = zip(*(encoded[account] for account in sorted(encoded)), strict=True)
        owners = np.repeat(np.arange(len(rows)), [len(own) for own in shingles])
        signatures = Signatures(pa.RecordBatch.from_pylist(list(rows), _SIGNATURE))
        return cls(signatures, Writers.joined(writers), _in_order(np.stack([np.concatenate(shingles), owners])))

    @classmethod
    def open(cls, folder: Place, number: int) -> Block:
        with tempfile.TemporaryDirectory() as scratch:  # A mapping outlives its file.
            table, *arrays = (_local(folder / name, Path(scratch)) for name in file_names(number))
            weights, numbers, shingles = (np.asarray(np.load(file, "r", allow_pickle=False)) for file in arrays)
            return cls(Signatures.mapped(str(table)), Writers(weights, numbers), shingles)

    @cached_property
    def accounts(self) -> np.ndarray:
        return self.signatures.accounts

    def contents(self) -> list[bytes]:
        """Returns what the block's `file_names` hold: an uncompressed Arrow file, and NumPy's arrays."""
        streams = [io.BytesIO() for _ in _ARRAYS]
        for stream, array in zip(streams, (self.writers.weights, self.writers.numbers, self.shingles), strict=True):
            np.save(stream, np.ascontiguousarray(array), allow_pickle=False)
        return [self.signatures.content(), *(stream.getvalue() for stream in streams)]

    def writers_of(self, shingles: np.ndarray) -> list[tuple[str, int]]:
        """Returns an (account, shingle) for each account here that wrote one of `shingles`."""
        starts, ends = (np.searchsorted(self.shingles[0], shingles, side) for side in ("left", "right"))
        places = (
            at
            for start, end in zip(starts[starts < ends], ends[starts < ends], strict=True)
            for at in range(start, end)
        )
        return [(self.accounts[self.shingles[1, at]], int(self.shingles[0, at])) for at in places]


def merged(parts: Sequence[tuple[Block, Collection[str]]]) -> Block | None:
    """Returns one block of the named accounts of each part, or None if there are none."""
    kept = [(block, np.flatnonzero([account in names for account in block.accounts])) for block, names in parts]
    if not any(len(rows) for _, rows in kept):
        return None
    signatures = Signatures.joined([block.signatures.take(rows) for block, rows in kept])
    order = np.argsort(signatures.accounts)
    shingles = []
    for block, rows in kept:
        hashes, owners = block.shingles[:, np.isin(block.shingles[1], rows)]
        shingles.append(np.stack([hashes, np.searchsorted(signatures.accounts[order], block.accounts)[owners]]))
    writers = Writers.joined([block.writers.take(rows) for block, rows in kept]).take(order)
    return Block(signatures.take(order), writers, _in_order(np.hstack(shingles)))


def file_names(number: int) -> list[str]:
    return [f"block-{number:05}.{name}" for name in ("signatures.arrow", *(f"{array}.npy" for array in _ARRAYS))]


def _in_order(shingles: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(shingles[:, np.lexsort(shingles[::-1])])


def _local(file: Place, scratch: Path) -> Path:
    if isinstance(file, LocalPlace):
        return file.path
    (scratch / file.name).write_bytes(file.read_bytes())
    return scratch / file.name
