"""Arrays in Arrow's file format, which is read by memory mapping and holds nothing that could run."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pyarrow as pa


def file_of(rows: pa.RecordBatch) -> pa.Buffer:
    """Returns the content of a file that holds `rows`."""
    with pa.ipc.new_file(stream := pa.BufferOutputStream(), rows.schema) as writer:
        writer.write_batch(rows)
    return stream.getvalue()


def mapped(path: str) -> pa.RecordBatch:
    """Opens what `file_of` wrote. The mapping outlives the file."""
    return pa.ipc.open_file(pa.memory_map(path)).get_batch(0)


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
        branch[leaf] = np.frombuffer(cell[0].as_buffer(), kind).reshape(shape)
    return tree


def _leaves(tree: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    branches = {field.name: getattr(tree, field.name) for field in fields(tree)} if is_dataclass(tree) else tree
    for key, value in branches.items():
        if isinstance(value, dict) or is_dataclass(value):
            yield from _leaves(value, f"{prefix}{key}/")
        else:
            yield prefix + key, value
