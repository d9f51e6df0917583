"""Rows of any table as posts: cells by field, Arrow batches, and Parquet files."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, timedelta
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.sources.columns import POST_COLUMNS
from samehand.sources.exports import Export
from samehand.sources.records import Post, Record
from samehand.sources.times import EPOCH

BATCH = 8192
CLOCK_ONLY = re.compile(r"\s*\d{1,2}:\d\d")
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def to_post(cells: dict[str, Any], where: str, *, typed: bool = False) -> Post:
    day = cells.pop("date", None)
    if day and CLOCK_ONLY.match(str(cells.get("time"))):
        cells["time"] = f"{day} {cells['time']}"
    if cells.get("mentions", "") is None:
        cells["mentions"] = []
    return Post(**cells, where=where, typed=typed, free_time=True)


def arrow_posts(columns: Mapping[str, pa.Array], first_row: int | None = None) -> Iterator[Post]:
    """Posts from Arrow arrays named by field."""
    fields = list(columns)
    for offset, cells in enumerate(zip(*map(_values, columns.values()), strict=True)):
        where = "" if first_row is None else f"row {first_row + offset}"
        yield to_post(dict(zip(fields, cells, strict=True)), where, typed=True)


def _values(column: pa.Array) -> list[Any]:
    if not pa.types.is_timestamp(column.type):
        return column.to_pylist()
    # Through integers: several times faster than Arrow's own conversion, and a time out of range costs one row.
    origin = EPOCH.replace(tzinfo=UTC if column.type.tz else None)
    micros = column.cast(pa.timestamp("us", column.type.tz), safe=False).cast(pa.int64()).to_pylist()
    return [
        origin + timedelta(0, 0, count) if count is not None and -6e16 < count < 2.5e17 else count and "out of range"
        for count in micros
    ]


def read_parquet(export: Export) -> Iterator[Record]:
    """The row groups that start within the export's range, with the columns that Hive-style folders stand for."""
    layout = POST_COLUMNS.choosing(export.settings.columns)
    with export.stored() as stream:
        try:
            file = pq.ParquetFile(stream, coerce_int96_timestamp_unit="us")
            stored = file.schema_arrow.empty_table().flatten().column_names
            partitions = {key: value for key, value in _partitions(export.name) if key not in stored}
            names = [*stored, *partitions]
            found = layout.require(names, export.name)
            yield from layout.guesses(names, found)
            needed = [names[index] for index in found.values() if index < len(stored)]
            for group, first_row in _row_groups(file, export):
                for batch in file.iter_batches(BATCH, [group], needed, use_threads=False):
                    rows = pa.Table.from_batches([batch]).flatten()
                    for key, value in partitions.items():
                        rows = rows.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(rows)))
                    yield from arrow_posts({field: rows[names[index]] for field, index in found.items()}, first_row)
                    first_row += len(rows)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{export.name} is not a whole Parquet file ({error}). Export it again.") from None


def _partitions(name: str) -> Iterator[tuple[str, str | None]]:
    for folder in PurePosixPath(name).parts[:-1]:
        key, equals, value = folder.partition("=")
        if equals:
            yield unquote(key), None if value == HIVE_NULL else unquote(value)


def _row_groups(file: pq.ParquetFile, export: Export) -> Iterator[tuple[int, int]]:
    """Each row group goes to the range in which it would start if all were of one size."""
    first_row = 1
    for group in range(file.num_row_groups):
        start = group * export.size // file.num_row_groups
        if export.start <= start < (export.end or export.size):
            yield group, first_row
        first_row += file.metadata.row_group(group).num_rows
