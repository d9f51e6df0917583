"""Arrays in Arrow's file format, which is read by memory mapping and holds nothing that could run."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pyarrow as pa

_ROWS_AT_ONCE = 512
"""So many rows are compressed together."""


def file_of(rows: pa.RecordBatch) -> pa.Buffer:
    """Returns the content of a file that holds `rows`, and from which they are read without a copy."""
    return _written([rows], pa.ipc.IpcWriteOptions())


def compressed(rows: pa.RecordBatch) -> pa.Buffer:
    """Returns the content of a smaller file, of which some rows or columns can be read without the others."""
    batches = [rows.slice(start, _ROWS_AT_ONCE) for start in range(0, len(rows) or 1, _ROWS_AT_ONCE)]
    return _written(batches, pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False))


def mapped_file(path: str) -> pa.Buffer:
    """Maps a file into memory. The mapping outlives the file."""
    return pa.memory_map(path).read_buffer()


def mapped(path: str, columns: Sequence[str] = ()) -> pa.RecordBatch:
    """Opens a file that holds rows: all their columns, or else the given ones."""
    return rows_in(mapped_file(path), columns=columns)


def rows_in(content: pa.Buffer, start: int = 0, end: int | None = None, columns: Sequence[str] = ()) -> pa.RecordBatch:
    """Reads a file's rows. Of a `compressed` one, it can read only those from `start` up to `end`."""
    fields = [*map(pa.ipc.open_file(content).schema.get_field_index, columns)] if columns else None
    file = pa.ipc.open_file(content, options=pa.ipc.IpcReadOptions(use_threads=False, included_fields=fields))
    numbers = range(start // _ROWS_AT_ONCE, file.num_record_batches if end is None else math.ceil(end / _ROWS_AT_ONCE))
    rows = file.get_batch(numbers[0]) if len(numbers) == 1 else pa.concat_batches(map(file.get_batch, numbers))
    return rows if end is None else rows.slice(start % _ROWS_AT_ONCE, end - start)


def as_row(tree: Any) -> pa.RecordBatch:
    """Returns as one row a dataclass or a dictionary whose leaves are numbers and arrays."""
    leaves = {key: np.asarray(leaf, order="C") for key, leaf in _leaves(tree, "")}
    cells = {key: pa.array([leaf.tobytes()], pa.large_binary()) for key, leaf in leaves.items()}
    return pa.record_batch(cells, metadata={key: json.dumps([own.dtype.str, own.shape]) for key, own in leaves.items()})


def tree_of(row: pa.RecordBatch) -> dict[str, Any]:
    """Reads what `as_row` gave, as nested dictionaries."""
    tree: dict[str, Any] = {}
    for key, cell in zip(row.schema.names, row.columns, strict=True):
        *parents, leaf = key.split("/")
        branch, (kind, shape) = tree, json.loads(row.schema.metadata[key.encode()])
        for parent in parents:
            branch = branch.setdefault(parent, {})
        # A cell's own bytes would be a copy, so they are read from its column's.
        branch[leaf] = np.frombuffer(cell.buffers()[2] or b"", kind, math.prod(shape)).reshape(shape)
    return tree


def _written(batches: Sequence[pa.RecordBatch], options: pa.ipc.IpcWriteOptions) -> pa.Buffer:
    with pa.ipc.new_file(stream := pa.BufferOutputStream(), batches[0].schema, options=options) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return stream.getvalue()


def _leaves(tree: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    branches = {field.name: getattr(tree, field.name) for field in fields(tree)} if is_dataclass(tree) else tree
    for key, value in branches.items():
        if isinstance(value, dict) or is_dataclass(value):
            yield from _leaves(value, f"{prefix}{key}/")
        else:
            yield prefix + key, value
