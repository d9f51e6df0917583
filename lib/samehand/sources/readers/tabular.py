"""Rows of any table as posts: cells by field, Arrow batches, and Parquet files."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, timedelta
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.sources.cells.times import EPOCH
from samehand.sources.files.exports import Export
from samehand.sources.readers import discourse
from samehand.sources.rows.columns import DISCOURSE_FIELDS, POST_COLUMNS
from samehand.sources.rows.records import Parsed, Post, Remark

BATCH = 8192
_BUFFER_BYTES = 1 << 20
CLOCK_ONLY = re.compile(r"\s*\d{1,2}:\d\d")
# In microseconds since 1970: within the years that Python can hold, in any zone.
EARLIEST, LATEST = -6 * 10**16, 25 * 10**16
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def to_post(cells: dict[str, Any], where: str, *, typed: bool = False) -> Post:
    day = cells.pop("date", None)
    if day and CLOCK_ONLY.match(str(cells.get("time"))):
        cells["time"] = f"{day} {cells['time']}"
    if cells.get("mentions", "") is None:
        cells["mentions"] = []
    own = {field: cells.pop(field) for field in DISCOURSE_FIELDS if field in cells}
    post = Post(**cells, where=where, typed=typed, free_time=True)
    return discourse.in_topic(post, own) if "post_number" in own else post


class ArrowRows(NamedTuple):
    """Some rows of a typed table, as Arrow arrays named by field."""

    arrays: Mapping[str, pa.Array]
    first_row: int | None = None

    def posts(self, chosen: np.ndarray | None = None) -> Iterator[Post]:
        offsets = np.arange(len(self.arrays["account"])) if chosen is None else chosen
        values = (_values(array if chosen is None else array.take(chosen)) for array in self.arrays.values())
        for where, *cells in zip(self.places(offsets).to_pylist(), *values, strict=True):
            yield to_post(dict(zip(self.arrays, cells, strict=True)), where, typed=True)

    def places(self, offsets: np.ndarray) -> pa.Array:
        if self.first_row is None:
            return pa.repeat("", len(offsets))
        return pc.binary_join_element_wise("row", pa.array(self.first_row + offsets).cast(pa.string()), " ")


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):  # It holds only 7 digits, so a longer id is given as the rounded one it is.
        return [f"{cell:.5E}" if cell and abs(cell) >= 2**24 else cell for cell in column.to_pylist()]
    if not pa.types.is_timestamp(column.type):
        try:
            return column.to_pylist()
        except UnicodeDecodeError:  # As bytes, a broken text costs one row.
            return column.cast(pa.large_binary()).to_pylist()
    # Through integers: several times faster than Arrow's own conversion, and a time out of range costs one row.
    origin = EPOCH.replace(tzinfo=UTC if column.type.tz else None)
    micros = column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64()).to_pylist()
    return [
        origin + timedelta(0, 0, count) if count is not None and EARLIEST < count < LATEST else count and "out of range"
        for count in micros
    ]


def read_parquet(export: Export) -> Iterator[Parsed]:
    for read in parquet_columns(export):
        yield from [read] if isinstance(read, Remark) else read.posts()


def parquet_columns(export: Export) -> Iterator[ArrowRows | Remark]:
    """Yields the row groups that start within the export's range, with the columns of Hive-style folders."""
    layout = POST_COLUMNS.choosing(export.settings.columns)
    with export.stored() as stream:
        try:
            # By default a whole row group is read before its first batch, however large it is.
            file = pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False, coerce_int96_timestamp_unit="us")
            stored = file.schema_arrow.empty_table().flatten().column_names
            # Spark, Hive and Impala store instants so, and Arrow gives them no zone.
            instants = {column.path for column in file.schema if column.physical_type == "INT96"}
            partitions = {key: value for key, value in _partitions(export.name) if key not in stored}
            names = [*stored, *partitions]
            found = layout.require(names, export.name)
            yield from layout.guesses(names, found)
            needed = [names[index] for index in dict.fromkeys(found.values()) if index < len(stored)]
            for group, first_row in _row_groups(file, export):
                for batch in file.iter_batches(BATCH, [group], needed, use_threads=False):
                    rows = pa.Table.from_batches([batch]).flatten()
                    for key, value in partitions.items():
                        rows = rows.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(rows)))
                    arrays = {field: rows[names[at]].combine_chunks() for field, at in found.items()}
                    if "time" in found and names[found["time"]] in instants:
                        arrays["time"] = arrays["time"].cast(pa.timestamp("us", "UTC"))
                    yield ArrowRows(arrays, first_row)
                    first_row += len(rows)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{export.name} is not a whole Parquet file ({error}). Export it again.") from None


def _partitions(name: str) -> Iterator[tuple[str, str | None]]:
    for folder in PurePosixPath(name).parts[:-1]:
        key, equals, value = folder.partition("=")
        if equals:
            yield unquote(key), None if value == HIVE_NULL else unquote(value)


def _row_groups(file: pq.ParquetFile, export: Export) -> Iterator[tuple[int, int]]:
    """Yields (row group, its first row) for those that would start in the export's range if all were of one size."""
    first_row = 1
    for group in range(file.num_row_groups):
        start = group * export.size // file.num_row_groups
        if export.start <= start < (export.end or export.size):
            yield group, first_row
        first_row += file.metadata.row_group(group).num_rows
