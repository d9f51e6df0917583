"""Pasted passages, which are found by the runs of eight words that several accounts have."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.shards import looked_up
from samehand.text.own_words import PASTED_SHARE

UNDATED = np.iinfo(np.int64).max
FEW_WRITERS = 3
"""What more earlier accounts wrote is common property, and points to none of them."""
SHINGLED = ("account", "second", "shingles")
"""The columns of the posts that are read here."""


def shingle_table(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Returns (shingle, second, account) for each account's first use of each shingle in `rows`, by shingle."""
    shingles, posts = _uses(rows)
    seconds = rows["second"].fill_null(UNDATED).to_numpy()[posts]
    writers = rows["account"].dictionary_encode().indices.to_numpy()[posts]
    order = np.lexsort([seconds, writers, shingles])
    first = order[(np.diff(shingles[order], prepend=-1) != 0) | (np.diff(writers[order], prepend=-1) != 0)]
    accounts = rows["account"].take(posts[first])
    return pa.record_batch({"shingle": shingles[first], "second": seconds[first], "account": accounts})


def earliest_uses(tables: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    """Joins `shingle_table`s. Of a shingle's dated uses, and of its undated ones, only the first few are kept.

    They are enough to tell that more than FEW_WRITERS had it, besides any one account.
    """
    uses = pa.concat_batches(tables)
    uses = uses.take(pc.sort_indices(uses, [(name, "ascending") for name in uses.schema.names]))
    shingles, undated = uses["shingle"].to_numpy(), uses["second"].to_numpy() == UNDATED
    begins, places = (np.diff(shingles, prepend=-1) != 0) | np.diff(undated, prepend=False), np.arange(len(uses))
    kept = uses.filter(places - np.maximum.accumulate(places * begins) < FEW_WRITERS + 2)
    return kept.set_column(2, "account", kept["account"].dictionary_encode())


def pasted(rows: pa.RecordBatch, shards: Sequence[pa.RecordBatch]) -> np.ndarray:
    """Tells for each post whether half of its shingles are not its writer's own.

    The `shards` have the `earliest_uses` in all blocks. The earliest writer of a passage keeps it, or anyone could
    blank an account by posting its words again. Without times, nobody does.
    """
    shingles, posts = _uses(rows)
    order, taken = np.argsort(shingles), np.zeros(len(shingles), bool)
    for places, uses in looked_up(shingles[order], shards):
        seconds, writers = uses["second"].to_numpy(), rows["account"].take(posts[order[places]])
        by_another = pc.not_equal(uses["account"].dictionary_decode(), writers).to_numpy(False)
        taken[order[places[by_another & (seconds == seconds[places.searchsorted(places)])]]] = True
    total = np.bincount(posts, minlength=len(rows))
    return np.bincount(posts, taken, len(rows)) >= np.maximum(PASTED_SHARE * total, 0.5)


def _uses(rows: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
    return rows["shingles"].flatten().to_numpy(), pc.list_parent_indices(rows["shingles"]).to_numpy()
