"""How far the presence routine is from the machine's limit, and what other layouts cost. Usage: block_limit.py POSTS

Times are CPU seconds. The limit is the time of two bare loops that only read as many bytes of bit rows, and add as
many postings, as the routine does.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numba
import numpy as np
import pandas as pd
import peer
import pyarrow as pa
from block_routine import compile_loops, searched

from samehand.kernel import band
from samehand.kernel.block import RowBlock
from samehand.kernel.grams import extract
from samehand.kernel.plan import MIB, TASK_MEMORY, Blocks
from samehand.kernel.tasks import bands_of
from samehand.kernel.vectors import BYTES, every_byte, load, store

_BLOCKS = Blocks.within(1024 * MIB, TASK_MEMORY, peer.P)

Bands = list[tuple[pa.Array, band.Band]]


def indexed(documents: pd.Series, blocks: Blocks = _BLOCKS) -> Bands:
    return list(bands_of(documents.sort_values(key=lambda texts: texts.str.len()).items(), "presence", peer.P, blocks))


def routine_seconds(rows: pd.Series, bands: Bands, *, symmetric: bool = True) -> float:
    block = RowBlock(pa.array(rows.index), rows.tolist(), kernel="presence", k=peer.K, p=peer.P)
    started = time.process_time()
    if symmetric:
        searched([block], bands)
    else:
        for accounts, columns in bands:
            block.meet(accounts, columns)
    return time.process_time() - started


def bare_loops(rows: pd.Series, bands: Bands) -> np.ndarray:
    """Bytes of bit rows, postings, and the seconds that each takes alone."""
    grams = extract(rows.tolist(), "presence", peer.P)
    totals = np.zeros(4)
    for accounts, columns in bands:
        # The share of the band that each row meets. A gram's postings are taken to lie evenly over the band.
        met = 1 - np.searchsorted(columns.squares, grams.squares) / len(accounts)
        holders = np.bincount(grams.ids, np.repeat(met, np.diff(grams.starts)))
        readers, lengths = holders[grams.ids_of(columns.keys)], columns.entries["postings"]
        read = readers[lengths == 0].sum() * -(-len(accounts) // band.TILE) * BYTES
        added = readers @ lengths
        seconds = []
        for loop, source, amount in ((_read, columns.bits.ravel(), read), (_add, columns.postings, added)):
            sums = np.zeros(2**16, np.uint16)
            loop(source, sums)
            started = time.process_time()
            for _ in range(50):
                loop(source, sums)
            seconds.append((time.process_time() - started) / 50 * amount / len(source))
        totals += [read, added, *seconds]
    return totals


@numba.njit
def _read(bits: np.ndarray, sums: np.ndarray) -> None:
    folded = every_byte(0)
    for at in range(0, len(bits), BYTES):
        folded = folded ^ load(bits, at)
    store(sums, 0, folded)


@numba.njit
def _add(postings: np.ndarray, sums: np.ndarray) -> None:
    for column in postings:
        sums[column] += 1


def main(posts: Path) -> None:
    compile_loops()
    documents = peer.read_documents(posts)
    rows, bands = documents, indexed(documents)
    read, added, reading, adding = bare_loops(rows, bands)
    print(f"bare loops: {read / 1e9:.0f} GB in {reading:.1f} s, {added / 1e9:.1f} billion postings in {adding:.1f} s")
    print(f"as shipped: {routine_seconds(rows, bands):.1f} s")
    print(f"without symmetry: {routine_seconds(rows, bands, symmetric=False):.1f} s")
    for columns in (4_096, 65_536):
        seconds = routine_seconds(rows, indexed(documents, replace(_BLOCKS, band_columns=columns)))
        print(f"bands of up to {columns:,} columns: {seconds:.1f} s")
    for postings in (2, 12):
        with patch.object(band, "POSTINGS_PER_VECTOR", postings):
            print(f"bit rows from {postings} postings a vector: {routine_seconds(rows, indexed(documents)):.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
