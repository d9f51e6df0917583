"""What executors do with one partition's Arrow batches, in each of the search's steps."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.kernel.band import Band, aligned_zeros, index
from samehand.kernel.block import RowBlock
from samehand.kernel.payloads import Unpacker, pack, save, strings_as_arrays
from samehand.kernel.plan import Blocks
from samehand.kernel.shape import Kernel
from samehand.kernel.shortlists import Shortlists

Batches = Iterator[pa.RecordBatch]
Bands = Iterator[tuple[pa.Array, Band]]


def pack_bands(batches: Batches, kernel: Kernel, p: int, blocks: Blocks) -> Batches:
    """Indexes (account, document), shortest first, and yields one payload for each band."""
    return map(pack, _band_arrays(batches, kernel, p, blocks))


def save_bands(batches: Batches, kernel: Kernel, p: int, blocks: Blocks, folder: Path) -> Batches:
    """Writes the bands of `pack_bands` to a folder that all executors mount, and yields the files' names."""
    for arrays in _band_arrays(batches, kernel, p, blocks):
        yield pa.record_batch({"name": [save(arrays, folder).name]})


def _band_arrays(batches: Batches, kernel: Kernel, p: int, blocks: Blocks) -> Iterator[list[np.ndarray]]:
    documents = (pair for batch in batches for pair in zip(*batch.to_pydict().values(), strict=True))
    return ([*strings_as_arrays(accounts), *band] for accounts, band in bands_of(documents, kernel, p, blocks))


def pack_rows(batches: Batches) -> Batches:
    """Packs (account, document) as one payload. Text is a quarter the size of its grams, and quick to count again."""
    if held := list(batches):
        accounts, documents = (column.combine_chunks() for column in pa.Table.from_batches(held).columns)
        yield pack([*strings_as_arrays(accounts), *strings_as_arrays(documents)])


def search_bands(batches: Batches, files: Sequence[Path], kernel: Kernel, k: int, p: int) -> Batches:
    """Yields the neighbours of a block of rows.

    With the bands' `files`, the batches are (account, document). Without, they are the pieces of one payload of rows
    and then of every band.
    """
    for rows, bands in _arrived(batches, files, kernel, k, p):
        for accounts, band in bands:
            rows.meet(accounts, band)
        yield from _neighbours(rows.found)


def search_longer(batches: Batches, files: Sequence[Path], kernel: Kernel, k: int, p: int) -> Batches:
    """Meets each pair once, and yields payloads of shortlists, each under its band's first account."""
    for rows, bands in _arrived(batches, files, kernel, k, p):
        for band, whole, lists in shortlists_by_band(rows, bands):
            yield pack(lists.arrays()).append_column("band", [band]).append_column("whole", [whole])


def merge_shortlists(batches: Batches) -> Batches:
    """Yields neighbours from the pieces of shortlists, which come band after band and whole bands first."""
    payloads = Unpacker.of_pieces(batches)
    arriving = (Shortlists.read(payloads) for _ in iter(payloads.more, False))
    for lists in merged(arriving):
        yield from _neighbours(lists)


def shortlists_by_band(rows: RowBlock, bands: Bands) -> Iterator[tuple[str, bool, Shortlists]]:
    """Yields what each band's columns found among the rows, and then what the rows found, by their band."""
    members = {}
    for accounts, band in bands:
        if len(accounts):
            own = pc.index_in(rows.found.accounts, value_set=accounts)
            members[accounts[0].as_py()] = np.flatnonzero(own.is_valid())
            yield accounts[0].as_py(), True, rows.meet_longer(accounts, band)
    yield from ((band, False, rows.found.of(own)) for band, own in members.items() if len(own))


def merged(arriving: Iterable[Shortlists]) -> Iterator[Shortlists]:
    """Merges the shortlists of each band, which must follow each other and begin with one of all its accounts."""
    held = None
    for lists in arriving:
        if held and held.accounts.index(lists.accounts[0]).as_py() >= 0:
            held.absorb(lists)
        else:
            yield from [held] if held else []
            held = lists
    yield from [held] if held else []


def _arrived(
    batches: Batches, files: Sequence[Path], kernel: Kernel, k: int, p: int
) -> Iterator[tuple[RowBlock, Bands]]:
    """Yields a partition's block of rows with the bands, or nothing if the partition is empty."""
    if not files:
        payloads = Unpacker.of_pieces(batches)
        if payloads.more():
            rows = RowBlock(payloads.strings(), payloads.strings().to_pylist(), kernel=kernel, k=k, p=p)
            yield rows, _unpacked_bands(payloads)
    elif held := list(batches):
        table = pa.Table.from_batches(held)
        rows = RowBlock(table["account"].combine_chunks(), table["document"].to_pylist(), kernel=kernel, k=k, p=p)
        del held, table
        yield rows, _unpacked_bands(Unpacker.of_files(files))


def _unpacked_bands(payloads: Unpacker) -> Bands:
    while payloads.more():
        accounts, band = payloads.strings(), Band(*(payloads.array() for _ in Band._fields))
        bits = aligned_zeros(band.bits.size, np.uint8).reshape(band.bits.shape)
        bits[:] = band.bits
        yield accounts, band._replace(bits=bits)


def _neighbours(lists: Shortlists) -> Batches:
    found = lists.neighbours()
    return (found.slice(start, 100_000) for start in range(0, len(found), 100_000))


def bands_of(documents: Iterable[tuple[str, str]], kernel: Kernel, p: int, blocks: Blocks) -> Bands:
    """Cuts a run of (account, document) into bands, each with the ids of its columns."""
    held: list[tuple[str, str]] = []
    characters = 0
    for account, document in documents:
        if len(held) == blocks.band_columns or characters + len(document) > blocks.band_characters:
            yield from _indexed(held, kernel, p, blocks.band_bytes)
            held, characters = [], 0
        held.append((account, document))
        characters += len(document)
    yield from _indexed(held, kernel, p, blocks.band_bytes)


def _indexed(held: list[tuple[str, str]], kernel: Kernel, p: int, most_bytes: int) -> Bands:
    if not held:
        return
    accounts, documents = zip(*held, strict=True)
    band, order = index(documents, kernel, p)
    if sum(array.nbytes for array in band) > most_bytes and len(held) > 1:
        # Scripts with thousands of letters repeat few grams, so their index is several times larger.
        del band
        for half in (held[: len(held) // 2], held[len(held) // 2 :]):
            yield from _indexed(half, kernel, p, most_bytes)
    else:
        yield pa.array(accounts, pa.large_string()).take(order), band
