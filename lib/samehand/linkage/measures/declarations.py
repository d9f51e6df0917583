"""How a measure is declared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import numpy as np

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.encoding.views import Need, WriterModel

T = TypeVar("T")


@dataclass(frozen=True)
class Pairs:
    """The pairs of rows (a[i], b[i]) of some signatures."""

    signatures: Signatures
    a: np.ndarray
    b: np.ndarray
    _results: dict[tuple, Any] = field(default_factory=dict)

    def once(self, compute: Callable[..., T], *arguments: Any) -> T:
        """Returns `compute(self, *arguments)`, which is computed only the first time, so that measures can share it."""
        if (key := (compute, *arguments)) not in self._results:
            self._results[key] = compute(self, *arguments)
        return self._results[key]


@dataclass(frozen=True)
class Input:
    """A number that a model can weigh."""

    name: str
    """Its column in pairs.parquet, and its key in model.json."""
    evidence: str
    """The key of `EVIDENCE` that it counts toward."""
    words: str
    """What a reviewer reads."""
    version: int = field(default=1, kw_only=True)
    """Raised when its values come to mean something else. A model that weighs another version is then refused."""
    ceiling: float | None = field(default=None, kw_only=True)
    """A greater value weighs no more than this one."""


@dataclass(frozen=True)
class Measure(Input):
    """Follows from the two accounts' signatures."""

    needs: tuple[Need, ...]
    compute: Callable[[Pairs], np.ndarray]
    """Gives a value for each pair, and NaN where there is none."""
    normalised: bool = field(default=False, kw_only=True)
    """Whether the model also weighs how far it exceeds the mean of each account's ten best with others."""
    optional: bool = field(default=False, kw_only=True)
    """Whether it is computed only under `link.paper_features`."""
    portable: bool = field(default=True, kw_only=True)
    """Whether it means anything for two accounts on different platforms. If not, it is missing there."""


def within_a_platform(*measures: Measure) -> tuple[Measure, ...]:
    """Declares that these are not `portable`. That a forum and a chat share no room says nothing of two writers."""
    return tuple(replace(measure, portable=False) for measure in measures)


@dataclass(frozen=True)
class CohortMeasure(Input):
    """How far a measure exceeds those of an account's cohort, which is its other candidates."""

    of: str
    rivals: range
    """The places in the cohort, from 0 for its greatest value, whose mean is subtracted."""
    merge: Literal["mean", "min", "max"]
    """How the two accounts' values become the pair's."""


@dataclass(frozen=True)
class PaperMeasure(Input):
    """Is computed only under `link.paper_features`, from the paper's features of the accounts `a` and `b`."""

    sql: str


@dataclass(frozen=True)
class MatchMeasure(Input):
    """Is what `check` measures of a new account's few posts against an earlier account, in one view."""

    model: WriterModel
    usual_weight: float
    """What it weighs where a corpus offers nothing to learn from."""
