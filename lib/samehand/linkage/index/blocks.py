"""The index on disk: a manifest, the fitted space, and the signatures in blocks that are read by memory mapping."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from samehand.errors import InputError
from samehand.linkage.encoding.features import code_of
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.space import Space
from samehand.linkage.index.search import Nearest, nearest
from samehand.linkage.measures.registry import MEASURES
from samehand.runtime.places import LocalPlace, Place

FORMAT = 1
FOLDER = "index"
FEWEST_POSTS = 3
"""An account with fewer is not in the index."""

_MANIFEST, _SPACE = "index.json", "space.npz"
_BLOCK_ACCOUNTS = 1000


def block_count(accounts: int) -> int:
    """Returns how many blocks an index of that many accounts has. An account's is its name's code, modulo this."""
    return math.ceil(accounts / _BLOCK_ACCOUNTS)


def block_bytes(signatures: Signatures) -> bytes:
    """Returns a block as an uncompressed Arrow file, in the order of the accounts' names."""
    rows, stream = signatures.take(np.argsort(signatures.accounts)).rows, pa.BufferOutputStream()
    with pa.ipc.new_file(stream, rows.schema) as writer:
        writer.write_batch(rows)
    return stream.getvalue().to_pybytes()


def write_index(folder: Place, space: Space, count: int, blocks: Iterable[tuple[int, bytes]]) -> None:
    """Stores an index of `count` blocks, from each (number, `block_bytes`) that has any account."""
    written = []
    for number, content in blocks:
        (folder / _block_name(number)).write_bytes(content)
        written.append(number)
    (folder / _SPACE).write_bytes(space.to_bytes())
    versions = {name: entry.version for name, entry in MEASURES.items()}
    manifest = {"format": FORMAT, "measures": versions, "block_count": count, "blocks": sorted(written)}
    (folder / _MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode())


@dataclass(frozen=True)
class StoredIndex:
    """An open index. It never changes, so threads can share it, and it outlives the removal of its files."""

    space: Space
    block_count: int
    blocks: dict[int, Signatures]
    """By number. Beside the signature, a row says whether `link` `compared` the account."""

    @classmethod
    def open(cls, folder: Place) -> StoredIndex:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InputError(f"{folder} has format {manifest['format']}; this samehand reads up to {FORMAT}.")
        if any(manifest["measures"].get(name) != entry.version for name, entry in MEASURES.items()):
            raise InputError(f"{folder} was made with other measures. Run `samehand link` again to renew it.")
        blocks = {number: _mapped(folder / _block_name(number)) for number in manifest["blocks"]}
        return cls(Space.from_bytes((folder / _SPACE).read_bytes()), manifest["block_count"], blocks)

    def find(self, account: str) -> Signatures | None:
        """Returns the signature of one account, if the index has it."""
        block = self.blocks.get(code_of(account) % self.block_count)
        row = 0 if block is None else int(np.searchsorted(block.accounts, account))
        return Signatures(block.rows.slice(row, 1)) if block and account in block.accounts[row : row + 1] else None

    def signatures(self, accounts: Sequence[str]) -> Signatures:
        """Returns the signatures of those of `accounts` that the index has, of which there must be one."""
        return Signatures.joined([found for found in map(self.find, accounts) if found])

    def nearest(self, asked: Signatures, count: int) -> Nearest:
        """Returns for each of the `asked` accounts its `count` nearest among those that `link` compared."""
        compared = (block.take(np.flatnonzero(block["compared"])) for block in self.blocks.values())
        by_block = (nearest(asked, block, count, both_ways=False) for block in compared if block)
        account, partner, closeness = map(np.concatenate, zip(*by_block, strict=True))
        order = np.lexsort([partner, -closeness, account])
        best = order[np.arange(len(order)) - np.searchsorted(account[order], account[order]) < count]
        return Nearest(account[best], partner[best], closeness[best])


def _block_name(number: int) -> str:
    return f"block-{number:05}.arrow"


def _mapped(file: Place) -> Signatures:
    source = pa.memory_map(str(file.path)) if isinstance(file, LocalPlace) else pa.py_buffer(file.read_bytes())
    return Signatures(pa.ipc.open_file(source).get_batch(0))
