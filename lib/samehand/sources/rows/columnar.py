"""The rules for a typed table, a column at a time. They take only the rows that would pass as they stand.

Any other row goes through `Rules`, which alone decides what is rejected or rewritten.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.sources.cells import mentions
from samehand.sources.cells.identifiers import ROUNDED
from samehand.sources.cells.times import BLANKS
from samehand.sources.files import formats
from samehand.sources.files.batches import BATCH_CHARACTERS, ROWS, TIME, encodable
from samehand.sources.files.exports import Export
from samehand.sources.readers.tabular import EARLIEST, LATEST, ArrowRows, parquet_columns
from samehand.sources.rows.columns import WRITER_FIELDS
from samehand.sources.rows.records import DELETED, Remark
from samehand.sources.rows.rules import WEB_ADDRESS, ReadRow, Rules

_POST_IDS = ("post_id", "reply_to", "repost_of")
_STRINGS = (*_POST_IDS, "account", "thread", "text", "url", *WRITER_FIELDS)
# Each matches at least what the row's own rule acts on.
_MAYBE_FORMATTED = r"^-?\pN+[., \x{a0}\x{202f}]"
_MAYBE_ROUNDED = rf"^[\pZ\pC]*{ROUNDED.pattern}"
_MAYBE_NO_SIGN = rf"{_MAYBE_FORMATTED}|{_MAYBE_ROUNDED}|^[\pZ\pC]|[\pZ\pC]$|\pM|^({'|'.join(map(re.escape, BLANKS))})$"
_MAYBE_ADDRESSED = r"[@＠]|^[\pZ\pC]*[^ :,]+ ?[:,،，：]"


def export_rows(export: Export, rules: Rules) -> Iterator[ReadRow | pa.RecordBatch]:
    """Yields the rows of `formats.rows` in another order, and most of a Parquet file's as whole batches."""
    if formats.format_of(export) != "parquet":
        yield from formats.rows(export, rules)
        return
    rules = formats.rules_of(export, rules)
    for read in parquet_columns(export):
        yield from (
            rules.apply([read], export.name) if isinstance(read, Remark) else table_rows(read, rules, export.name)
        )


def table_rows(table: ArrowRows, rules: Rules, source: str) -> Iterator[ReadRow | pa.RecordBatch]:
    columns = _in_usual_types(table.arrays, rules)
    if columns is None:
        yield from rules.apply(table.posts(), source)
        return
    plain = _plain(columns, rules)
    if plain.any():
        places = table.places(np.flatnonzero(plain))
        yield _batch({field: column.filter(plain) for field, column in columns.items()}, source, places)
    yield from rules.apply(table.posts(np.flatnonzero(~plain)), source)


def _in_usual_types(arrays: Mapping[str, pa.Array], rules: Rules) -> dict[str, pa.Array] | None:
    if rules.ignored or not arrays.keys() <= {*_STRINGS, "time", "mentions"}:
        return None
    if sum(array.nbytes for array in arrays.values()) > 4 * BATCH_CHARACTERS:
        return None  # Rows are cut into batches by size.
    size = len(arrays["account"])
    columns = {field: pa.nulls(size, ROWS.field(field).type) for field in (*_STRINGS, "time")}
    for field, array in arrays.items():
        if not (pa.types.is_null(array.type) or _is_usual(field, array.type, rules)):
            return None
        try:
            array.validate(full=True)
        except pa.ArrowInvalid:
            return None
        columns[field] = array.cast(ROWS.field(field).type, safe=field != "time")
    return columns


def _is_usual(field: str, kind: pa.DataType, rules: Rules) -> bool:
    strings = (pa.string(), pa.large_string())
    if field == "time":
        return pa.types.is_timestamp(kind) and (kind.tz is not None or rules.read_time.zone is UTC)
    if field == "mentions":
        return (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and kind.value_type in strings
    return kind in strings or pa.types.is_integer(kind)


def _plain(columns: Mapping[str, pa.Array], rules: Rules) -> np.ndarray:
    time = columns["time"]
    micros = time.cast(pa.int64())
    doubts = [
        *(columns[field].is_null() for field in ("post_id", "account", "text")),
        *(pc.or_(pc.equal(columns[field], ""), pc.utf8_is_space(columns[field])) for field in _STRINGS),
        *(pc.is_in(columns[field], pa.array(DELETED)) for field in ("account", "text")),
        *(pc.match_substring_regex(columns[field], _MAYBE_FORMATTED) for field in _POST_IDS),
        *(pc.match_substring_regex(columns[field], _MAYBE_ROUNDED) for field in (*_POST_IDS, "account", "thread")),
        *(pc.starts_with(columns[field], sign) for field in _STRINGS for sign in ("#", "Err:") if field != "thread"),
        *(pc.match_substring_regex(columns[field], _MAYBE_NO_SIGN, ignore_case=True) for field in WRITER_FIELDS),
        *(pc.equal(columns[field], columns["post_id"]) for field in ("reply_to", "repost_of")),
        pc.invert(pc.match_substring_regex(columns["url"], f"^{WEB_ADDRESS}$")),
        pc.greater(pc.binary_length(columns["text"]), min(rules.settings.max_post_length, 2**31)),
        pc.or_(pc.less_equal(micros, EARLIEST), pc.greater_equal(micros, LATEST)),
    ]
    for outside, edge in ((pc.less, rules.since), (pc.greater_equal, rules.until)):
        doubts += [outside(time, pa.scalar(edge, TIME)).fill_null(True)] if edge else []
    return ~reduce(pc.or_kleene, doubts).fill_null(False).to_numpy(zero_copy_only=False)


def _batch(columns: dict[str, pa.Array], source: str, places: pa.Array) -> pa.RecordBatch:
    size = len(places)
    if "mentions" in columns:
        listed = [mentions.listed(cell, typed=True) if cell else [] for cell in columns["mentions"].to_pylist()]
        addressed: dict[str, list] = {"mentions": listed}
    else:
        maybe = pc.if_else(pc.match_substring_regex(columns["text"], _MAYBE_ADDRESSED), columns["text"], None)
        found = [mentions.written(text) if text else ([], None) for text in maybe.to_pylist()]
        addressed = {
            "mentions": [names for names, _ in found],
            "leading_nick": [nick for _, nick in found],
            "written_mentions": [bool(names or nick) for names, nick in found],
        }
    constant = ReadRow("post", encodable(source))._asdict()
    cells = {name: pa.repeat(pa.scalar(constant[name], ROWS.field(name).type), size) for name in constant}
    return pa.record_batch(cells | columns | addressed | {"where": places}, schema=ROWS)
