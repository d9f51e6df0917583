"""Fitted arrays as bytes, in NumPy's own format. It holds no pickles, so no code can run from it."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np


def to_bytes(fitted: Any) -> bytes:
    """Stores a dataclass whose fields are numbers, arrays, or dictionaries and dataclasses of those."""
    np.savez(content := io.BytesIO(), **dict(_leaves(asdict(fitted), "")))
    return content.getvalue()


def fields_of(content: bytes) -> dict[str, Any]:
    """Reads what `to_bytes` wrote, as nested dictionaries."""
    tree: dict[str, Any] = {}
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        for key in arrays:
            *parents, leaf = key.split("/")
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[leaf] = arrays[key]
    return tree


def _leaves(tree: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if value is not None:
            yield from _leaves(value, f"{prefix}{key}/") if isinstance(value, dict) else [(prefix + key, value)]
