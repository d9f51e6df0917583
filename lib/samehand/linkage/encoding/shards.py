"""Tables that are sorted by a hash in their first column, and cut into shards by its range.

Each block of accounts has such a table. A shard gathers its range from all of them, so a hash is looked up only once.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

_BLOCKS_FOR_A_SHARD = 16


def shard_count(blocks: int) -> int:
    return max(blocks // _BLOCKS_FOR_A_SHARD, 1)


def in_shard(table: pa.RecordBatch, shard: int, shards: int) -> pa.RecordBatch:
    start, end = _bounds(table.column(0).to_numpy(), shards)[shard : shard + 2]
    return table[start:end]


def looked_up(hashes: np.ndarray, shards: Sequence[pa.RecordBatch]) -> Iterator[tuple[np.ndarray, pa.RecordBatch]]:
    """Yields the rows of the `shards` that have one of the rising `hashes`, each with the place of its hash."""
    bounds = _bounds(hashes, len(shards))
    for shard, first, last in zip(shards, bounds, bounds[1:], strict=False):
        if last > first:
            starts, ends = (shard.column(0).to_numpy().searchsorted(hashes[first:last], s) for s in ("left", "right"))
            places = np.repeat(np.arange(last - first), ends - starts)
            yield first + places, shard.take(starts[places] + np.arange(len(places)) - places.searchsorted(places))


def _bounds(hashes: np.ndarray, shards: int) -> np.ndarray:
    width = np.iinfo(hashes.dtype).max // shards
    return np.append(hashes.searchsorted(np.arange(shards, dtype=hashes.dtype) * width), len(hashes))
