"""What executors do with one partition's Arrow batches, in each of the search's three steps."""

from collections.abc import Iterator

import pyarrow as pa

from samehand.kernel.band import Band, aligned_zeros, index
from samehand.kernel.block import RowBlock
from samehand.kernel.parcels import Unpacker, pack, strings_as_arrays
from samehand.kernel.plan import Blocks
from samehand.kernel.shape import Kernel

Batches = Iterator[pa.RecordBatch]


def pack_bands(batches: Batches, kernel: Kernel, p: int, blocks: Blocks) -> Batches:
    """(account, document), shortest first, to one parcel a band."""
    accounts: list[str] = []
    documents: list[str] = []
    characters = 0
    for batch in batches:
        for account, document in zip(batch["account"].to_pylist(), batch["document"].to_pylist(), strict=True):
            if len(accounts) == blocks.band_columns or characters + len(document) > blocks.band_characters:
                yield from _pack_band(accounts, documents, kernel, p, blocks.band_bytes)
                accounts, documents, characters = [], [], 0
            accounts.append(account)
            documents.append(document)
            characters += len(document)
    yield from _pack_band(accounts, documents, kernel, p, blocks.band_bytes)


def pack_rows(batches: Batches) -> Batches:
    """(account, document) to one parcel. Text is a quarter the size of its grams, and quick to count again."""
    if held := list(batches):
        accounts, documents = (column.combine_chunks() for column in pa.Table.from_batches(held).columns)
        yield pack([*strings_as_arrays(accounts), *strings_as_arrays(documents)])


def search_bands(batches: Batches, kernel: Kernel, k: int, p: int) -> Batches:
    """The pieces of one parcel of rows and then of every band, to the rows' neighbours."""
    parcels = Unpacker(batches)
    if not parcels.more():
        return
    rows = RowBlock(parcels.strings(), parcels.strings().to_pylist(), kernel=kernel, k=k, p=p)
    while parcels.more():
        accounts, band = parcels.strings(), Band(*(parcels.array() for _ in Band._fields))
        bits = aligned_zeros(len(band.bits), band.bits.dtype.type)
        bits[:] = band.bits
        rows.meet(accounts, band._replace(bits=bits))
    found = rows.neighbours()
    for start in range(0, len(found), 100_000):
        yield found.slice(start, 100_000)


def _pack_band(accounts: list[str], documents: list[str], kernel: Kernel, p: int, most_bytes: int) -> Batches:
    if not accounts:
        return
    band, order = index(documents, kernel, p)
    if sum(array.nbytes for array in band) > most_bytes and len(accounts) > 1:
        # Scripts with thousands of letters repeat few grams, so their index is several times larger.
        del band
        for half in (slice(len(accounts) // 2), slice(len(accounts) // 2, None)):
            yield from _pack_band(accounts[half], documents[half], kernel, p, most_bytes)
    else:
        yield pack([*strings_as_arrays(pa.array(accounts, pa.large_string()).take(order)), *band])
