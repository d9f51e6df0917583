"""Signatures: all that comparing needs of an account, in a size that does not grow with its posts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from samehand.linkage.marks import code_of
from samehand.linkage.search import search_vector
from samehand.linkage.space import Space, unit
from samehand.linkage.views import COMMON_VIEWS, RARE_VIEWS, Tally
from samehand.linkage.writing import Writing

SIGNATURE = {
    "account": "string",
    "owner": "string",
    "words": "int",
    "oddness": "float",
    "search": "binary",
    "common": "binary",
    "rare": "binary",
    "seconds": "binary",
}

_RARE_MARK = np.dtype([("view", "u1"), ("code", "<u4"), ("weight", "<f2")])
_MOST_RARE_MARKS = 1500


def sign(writing: Writing, counted: Tally, space: Space) -> dict[str, object]:
    """A row of SIGNATURE."""
    common = {view: space.axes[view].embed(view, counted) for view in COMMON_VIEWS}
    rare = {view: _rare_marks(view, counted, space) for view in RARE_VIEWS}
    return {
        "account": writing.account,
        "owner": writing.owner,
        "words": writing.words(),
        "oddness": space.oddness(counted),
        "search": search_vector(common, rare).tobytes(),
        "common": np.concatenate([_bytes(vector) for vector in common.values()]).tobytes(),
        "rare": b"".join(marks.tobytes() for marks in rare.values()),
        "seconds": writing.dated()[1].tobytes(),
    }


@dataclass(frozen=True)
class Signatures:
    """Rows of SIGNATURE as arrays. Account i's share of a flat array runs from `starts[i]` to `starts[i + 1]`."""

    accounts: pd.Index
    owners: np.ndarray
    common: dict[str, np.ndarray]
    keys: np.ndarray
    """Of rare marks: the view's place in RARE_VIEWS, then the mark's 32 bits."""
    weights: np.ndarray
    rare_starts: np.ndarray
    seconds: np.ndarray
    second_starts: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, widths: Sequence[int]) -> Signatures:
        """`widths` are those of COMMON_VIEWS in the space that signed the rows."""
        common = np.frombuffer(b"".join(rows["common"]), np.int8).reshape(len(rows), sum(widths))
        by_view = map(np.array, np.split(common, np.cumsum(widths)[:-1], axis=1))
        rare, rare_starts = _flat(rows["rare"], _RARE_MARK)
        return cls(
            pd.Index(rows["account"]),
            np.array([code_of(owner) for owner in rows["owner"]], np.int64),
            dict(zip(COMMON_VIEWS, by_view, strict=True)),
            rare["view"].astype(np.int64) << 32 | rare["code"],
            rare["weight"].astype(np.float32),
            rare_starts,
            *_flat(rows["seconds"], np.dtype("<i8")),
        )


def _bytes(vector: np.ndarray) -> np.ndarray:
    """Only its direction matters, so a vector takes the whole range. Integer products are the same on any machine."""
    return np.rint(vector * (127 / np.abs(vector).max(initial=1e-12))).astype(np.int8)


def _rare_marks(view: str, counted: Tally, space: Space) -> np.ndarray:
    weights = space.rarity[view].weigh(counted.views[view])
    kept = np.flatnonzero(weights)
    if len(kept) > _MOST_RARE_MARKS:
        kept = np.sort(kept[np.argsort(-weights[kept], kind="stable")[:_MOST_RARE_MARKS]])
    marks = np.empty(len(kept), _RARE_MARK)
    marks["view"], marks["code"] = RARE_VIEWS.index(view), counted.views[view].codes[kept]
    marks["weight"] = unit(weights[kept])
    return marks


def _flat(column: pd.Series, kind: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    sizes = [len(cell) // kind.itemsize for cell in column]
    return np.frombuffer(bytearray().join(column), kind), np.cumsum([0, *sizes])
