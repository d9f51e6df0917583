"""Pasted passages, which are found by the runs of eight words that several accounts have."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.text.own_words import PASTED_SHARE

UNDATED = np.iinfo(np.int64).max


def shingle_table(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Returns (shingle, second, row) for each account's first use of each shingle in `rows`, by shingle."""
    shingles, posts, seconds = _uses(rows)
    writers = _writers(rows, posts)
    order = np.lexsort([seconds, writers, shingles])
    first = order[(np.diff(shingles[order], prepend=-1) != 0) | (np.diff(writers[order], prepend=-1) != 0)]
    return pa.record_batch({"shingle": shingles[first], "second": seconds[first], "row": posts[first]})


def uses_of(shingles: np.ndarray, table: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
    """Returns the pairs of a place among `shingles` and a row of a `shingle_table` that has the same."""
    starts, ends = (np.searchsorted(table["shingle"].to_numpy(), shingles, side) for side in ("left", "right"))
    places = np.repeat(np.arange(len(shingles)), ends - starts)
    return places, starts[places] + np.arange(len(places)) - np.searchsorted(places, places)


def pasted(rows: pa.RecordBatch, own: pa.RecordBatch, tables: Iterable[pa.RecordBatch]) -> np.ndarray:
    """Tells for each post whether half of its shingles are not its writer's own.

    `own` is the `shingle_table` of `rows`, and `tables` are those of all blocks. The earliest writer of a passage
    keeps it, or anyone could blank an account by posting its words again. Without times, nobody does.
    """
    (shingles, posts, _), firsts = _uses(rows), own["second"].to_numpy()
    rivals = np.zeros(len(own), int)
    for table in tables:
        places, found = uses_of(own["shingle"].to_numpy(), table)
        rivals += np.bincount(places[table["second"].to_numpy()[found] <= firsts[places]], minlength=len(own))
    # Both sides are numbered by the shingle's first place in `own` and then by the writer, which keeps their order.
    listed = own["shingle"].to_numpy()
    keys = (
        np.searchsorted(listed, codes) * len(rows) + _writers(rows, at)
        for codes, at in ((listed, own["row"].to_numpy()), (shingles, posts))
    )
    taken = rivals[np.searchsorted(*keys)] > 1  # Each use meets itself.
    total = np.bincount(posts, minlength=len(rows))
    return np.bincount(posts, taken, len(rows)) >= np.maximum(PASTED_SHARE * total, 0.5)


def _writers(rows: pa.RecordBatch, posts: np.ndarray) -> np.ndarray:
    return np.searchsorted(pc.run_end_encode(rows["account"]).run_ends.to_numpy(), posts, "right")


def _uses(rows: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    posts = pc.list_parent_indices(rows["shingles"]).to_numpy()
    return rows["shingles"].flatten().to_numpy(), posts, rows["second"].fill_null(UNDATED).to_numpy()[posts]
