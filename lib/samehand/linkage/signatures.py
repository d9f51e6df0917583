"""Signatures: all that comparing needs of an account, in a size that does not grow with its posts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samehand.linkage.marks import code_of
from samehand.linkage.space import Space, unit
from samehand.linkage.views import COMMON_VIEWS, RARE_VIEWS, Tally, tally
from samehand.linkage.writing import Writing

SIGNATURE = "account string, owner string, common binary, rare binary, seconds binary, oddness float"
RARE_MARK = np.dtype([("key", "<i8"), ("weight", "<f4")])
"""A key is the view's place in RARE_VIEWS, then the mark's 32 bits."""

_MOST_RARE_MARKS = 1500


def sign(writings: Sequence[Writing], space: Space) -> pd.DataFrame:
    """A row of SIGNATURE for each."""
    tallies = [tally(writing) for writing in writings]
    common = np.hstack([_bytes(space.axes[view].embed(view, tallies)) for view in COMMON_VIEWS])
    return pd.DataFrame(
        {
            "account": [writing.account for writing in writings],
            "owner": [writing.owner for writing in writings],
            "common": [row.tobytes() for row in common],
            "rare": [_rare_marks(counted, space).tobytes() for counted in tallies],
            "seconds": [writing.dated()[1].tobytes() for writing in writings],
            "oddness": np.float32([space.oddness(counted) for counted in tallies]),
        }
    )


@dataclass(frozen=True)
class Signatures:
    """Rows of SIGNATURE as arrays. Account i's share of a flat array runs from `starts[i]` to `starts[i + 1]`."""

    accounts: pd.Index
    owners: np.ndarray
    common: dict[str, np.ndarray]
    keys: np.ndarray
    weights: np.ndarray
    rare_starts: np.ndarray
    seconds: np.ndarray
    second_starts: np.ndarray
    oddness: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, widths: Sequence[int]) -> Signatures:
        """`widths` are those of COMMON_VIEWS in the space that signed the rows."""
        common = np.frombuffer(b"".join(rows["common"]), np.int8).reshape(len(rows), sum(widths))
        by_view = map(np.array, np.split(common, np.cumsum(widths)[:-1], axis=1))
        rare, rare_starts = _flat(rows["rare"], RARE_MARK)
        return cls(
            pd.Index(rows["account"]),
            np.array([code_of(owner) for owner in rows["owner"]], np.int64),
            dict(zip(COMMON_VIEWS, by_view, strict=True)),
            rare["key"].copy(),
            rare["weight"].copy(),
            rare_starts,
            *_flat(rows["seconds"], np.dtype("<i8")),
            rows["oddness"].to_numpy(np.float32),
        )


def _bytes(vectors: np.ndarray) -> np.ndarray:
    """Only directions matter, so each vector takes the whole range. Integer products are the same on any machine."""
    largest = np.abs(vectors).max(1, keepdims=True, initial=1e-12)
    return np.rint(vectors * (127 / largest)).astype(np.int8)


def _rare_marks(counted: Tally, space: Space) -> np.ndarray:
    found = []
    for place, view in enumerate(RARE_VIEWS):
        weights = space.rarity[view].weigh(counted.views[view])
        kept = np.sort(np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights), _MOST_RARE_MARKS)])
        marks = np.empty(len(kept), RARE_MARK)
        marks["key"], marks["weight"] = counted.views[view].codes[kept] + np.int64(place << 32), unit(weights[kept])
        found.append(marks)
    return np.concatenate(found)


def _flat(column: pd.Series, kind: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    sizes = [len(cell) // kind.itemsize for cell in column]
    return np.frombuffer(b"".join(column), kind).copy(), np.cumsum([0, *sizes])
