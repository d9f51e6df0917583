"""How many accounts have each habit, and address each account. The report shows those that few have."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding import views
from samehand.linkage.encoding.histories import Histories
from samehand.linkage.encoding.shards import looked_up

COUNTED = (views.HABITS, views.CONTACTS)


def usage_table(histories: Histories, view: views.View) -> pa.RecordBatch:
    """Returns (code, accounts), by code."""
    codes, accounts = np.unique(histories.counts(view).codes, return_counts=True)
    return pa.record_batch({"code": codes, "accounts": accounts.astype(np.int32)})


def shared_usage(tables: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    """Sums `usage_table`s, and leaves out the features of a single account, which are most."""
    every = pa.concat_batches(tables)
    keys = np.sort(every["code"].to_numpy().astype(np.uint64) << 32 | every["accounts"].to_numpy().astype(np.uint64))
    codes, accounts = (keys >> 32).astype(np.uint32), keys.astype(np.int32)
    firsts = np.flatnonzero(np.diff(codes, prepend=~codes[:1]))
    accounts = np.add.reduceat(accounts, firsts, dtype=np.int32)
    return pa.record_batch({"code": codes[firsts], "accounts": accounts}).filter(accounts > 1)


def accounts_with(codes: np.ndarray, shards: Sequence[pa.RecordBatch]) -> np.ndarray:
    """Returns how many accounts have each of these features by the `shared_usage`; 1 for any that it left out."""
    order, accounts = np.argsort(codes), np.ones(len(codes), int)
    for places, found in looked_up(codes[order], shards):
        accounts[order[places]] = found["accounts"].to_numpy()
    return accounts
