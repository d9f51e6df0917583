"""Rows as Arrow batches, the form in which a task hands them to Spark."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from samehand.errors import InputError
from samehand.sources.files import formats
from samehand.sources.files.exports import Export
from samehand.sources.rows.records import NoPostsError
from samehand.sources.rows.rules import ReadRow, Rules

TIME = pa.timestamp("us", "UTC")
PROFILE = pa.struct(
    {
        **dict.fromkeys(("name", "bio", "location"), pa.string()),
        "created": TIME,
        "followers": pa.int64(),
        "friends": pa.int64(),
        "avatar": pa.string(),
    }
)
ROWS = pa.schema(
    {
        **dict.fromkeys(ReadRow._fields, pa.string()),
        "time": TIME,
        "mentions": pa.list_(pa.string()),
        "derived_id": pa.bool_(),
        "written_mentions": pa.bool_(),
        "maybe_cut": pa.bool_(),
        "profile": PROFILE,
        "size": pa.int64(),
    }
)
BATCH_ROWS = 8192
BATCH_CHARACTERS = 1 << 23


def file_rows(
    export: Export, rules: Rules, named: bool, read: Callable[[Export, Rules], Iterator[Any]] = formats.rows
) -> Iterator[Any]:
    """Yields a file's rows. A fault becomes a row too, since Spark would answer an error by trying again."""
    try:
        yield from read(export, rules)
    except InputError as error:
        companion = bool(formats.COMPANION.search(export.name))  # A shell's `*.xml` names these too.
        passable = isinstance(error, NoPostsError) and (companion or not named)
        size = 0 if companion or formats.is_media(export.name) else export.size
        yield ReadRow("skipped" if passable else "fatal", export.name, detail=str(error), size=size if passable else 0)


def batches(rows: Iterable[ReadRow | pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held: list[ReadRow] = []
    characters = 0
    for row in rows:
        if not isinstance(row, ReadRow):
            yield row
            continue
        held.append(row)
        characters += len(row.text or "")
        if len(held) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield _batch(held)
            held, characters = [], 0
    if held:
        yield _batch(held)


def _batch(rows: list[ReadRow]) -> pa.RecordBatch:
    columns = []
    for cells, kind in zip(zip(*rows, strict=True), ROWS.types, strict=True):
        try:
            columns.append(pa.array(cells, kind))
        except UnicodeEncodeError:
            columns.append(pa.array([encodable(cell) for cell in cells], kind))
    return pa.record_batch(columns, schema=ROWS)


def encodable(cell: Any) -> Any:
    """Replaces any half of an emoji in a cell, which JSON can spell and UTF-8 cannot."""
    if isinstance(cell, str):
        return cell.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(cell, dict):
        return {key: encodable(inner) for key, inner in cell.items()}
    return [encodable(inner) for inner in cell] if isinstance(cell, list) else cell
