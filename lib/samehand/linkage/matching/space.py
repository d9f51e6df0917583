"""What `check` learns of a corpus without labels: its common features, and how steady each is in a writer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samehand.linkage.encoding.arrays import fields_of
from samehand.linkage.encoding.comparisons import COMPARISONS, Comparison
from samehand.linkage.encoding.writer_models import fit_comparison
from samehand.linkage.matching.excerpts import Excerpt, active_hours
from samehand.linkage.matching.hours import usual_hours
from samehand.linkage.measures.registry import MATCH_MEASURES


@dataclass(frozen=True)
class MatchSpace:
    comparisons: dict[str, Comparison]
    """By measure."""
    hours: np.ndarray
    """The average account's share of each hour."""

    @classmethod
    def fit(cls, sample: Sequence[Excerpt], gap: float) -> MatchSpace:
        """Fits to a `sample` of accounts. Posts `gap` seconds apart are on other subjects."""
        comparisons = {
            name: fit_comparison(entry.model, [excerpt.counts(name, gap) for excerpt in sample])
            for name, entry in MATCH_MEASURES.items()
        }
        return cls(comparisons, usual_hours(active_hours(sample)))

    @classmethod
    def from_bytes(cls, content: bytes) -> MatchSpace:
        """Reads the measures that were stored, in their order."""
        stored = fields_of(content)
        kinds = {name: COMPARISONS[MATCH_MEASURES[name].model.comparison] for name in stored["comparisons"]}
        return cls({name: kind(**stored["comparisons"][name]) for name, kind in kinds.items()}, stored["hours"])
