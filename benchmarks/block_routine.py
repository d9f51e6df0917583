"""Times the block routine and sparse_dot_topn, in CPU seconds. Usage: block_routine.py POSTS | --compile

Both get their input ready-made; making it is timed apart. The peer's rows do not depend on each other, so it runs a
regular sample of them against all columns, and its time is scaled up. It runs on one thread and on two, since its
threaded code can take less CPU time in all.
"""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import peer
import pyarrow as pa

from samehand.kernel.band import Band
from samehand.kernel.block import RowBlock
from samehand.kernel.plan import MIB, TASK_MEMORY, Blocks
from samehand.kernel.shape import Kernel
from samehand.kernel.tasks import bands_of, merged, shortlists_by_band

_PEER_ROWS = 5_000
# As `samehand neighbours` cuts the work for two cores and its default memory.
_TASKS, _BLOCKS = 2, Blocks.within(1024 * MIB, TASK_MEMORY, peer.P)


@contextmanager
def timed(seconds: dict[str, float], name: str, factor: float = 1) -> Iterator[None]:
    started = time.process_time()
    yield
    seconds[name] = seconds.get(name, 0) + factor * (time.process_time() - started)


def our_neighbours(documents: pd.Series, kernel: Kernel, seconds: dict[str, float]) -> pd.DataFrame:
    parts = [documents[task::_TASKS].sort_values(key=lambda texts: texts.str.len()) for task in range(_TASKS)]
    with timed(seconds, "our_input"):
        bands = [band for part in parts for band in bands_of(part.items(), kernel, peer.P, _BLOCKS)]
        blocks = [RowBlock(pa.array(part.index), part.tolist(), kernel=kernel, k=peer.K, p=peer.P) for part in parts]
    with timed(seconds, "ours"):
        found = searched(blocks, bands)
    return pa.Table.from_batches(found).to_pandas()


def searched(blocks: Sequence[RowBlock], bands: Sequence[tuple[pa.Array, Band]]) -> list[pa.RecordBatch]:
    """All that the tasks do with ready blocks and bands: products, ranking, merging and sorting."""
    halves = [half for rows in blocks for half in shortlists_by_band(rows, iter(bands))]
    halves.sort(key=lambda half: (half[0], not half[1]))
    return [lists.neighbours() for lists in merged(lists for _, _, lists in halves)]


def compile_loops() -> None:
    # The second and third are long enough for the wide accumulators.
    our_neighbours(pd.Series({"a": "hello there", "b": "hello" * 999, "c": "hello" * 999}), "spectrum", {})


def main(posts: Path) -> None:
    compile_loops()
    documents = peer.read_documents(posts)
    step = max(len(documents) // _PEER_ROWS, 1)
    sampled = documents.index[::step]
    counting: dict[str, float] = {}
    with timed(counting, "peer_input"):
        counts = peer.count_grams(documents)
    figures = {}
    for kernel in get_args(Kernel):
        seconds = dict(counting)
        vectors = peer.unit_vectors(counts, kernel)
        rows, transposed = vectors[::step], vectors.T.tocsr()
        for name, threads in {"peer": 1, "peer_threaded": 2}.items():
            with timed(seconds, name, len(documents) / len(sampled)):
                theirs = peer.best_products(rows, transposed, threads)
        ours = our_neighbours(documents, kernel, seconds).groupby("account")["similarity"].sum()
        # The peer's lists also hold each account's similarity to itself, and break ties their own way.
        totals = np.maximum(np.asarray(theirs.sum(axis=1)).ravel() - 1, 0)
        figures[kernel] = seconds | {"agree": np.allclose(ours.reindex(sampled, fill_value=0), totals, atol=1e-3)}
    print(json.dumps(figures))


if __name__ == "__main__":
    if sys.argv[1] == "--compile":
        compile_loops()
    else:
        main(Path(sys.argv[1]))
