"""The model: one curve for each measure, from its value to its weight of evidence. It is stored as plain JSON."""

from __future__ import annotations

import json
import math
from itertools import pairwise

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from samehand.errors import InputError
from samehand.linkage.measures.registry import INPUTS
from samehand.linkage.tables import EVIDENCE
from samehand.runtime.folder.places import Place
from samehand.runtime.section import Section

FORMAT = 2
"""Format 1 has no evidence of subject, and its guard heeds the words alone. It scores as it always did."""
LARGEST_FILE = 2**20
_KINDS_IN_FORMAT_1 = {
    f"{name}{form}": "style" if name == "rare_characters" else "words"
    for name in ("rare_characters", "rare_words", "rare_phrases", "paper_meaning")
    for form in ("", "_over_crowd")
}


class Curve(Section):
    """Straight between its points and level beyond them, so that no extreme value can carry a pair."""

    values: list[float] = Field(min_length=2)
    weights: list[float]
    """In log10 units, against the average false candidate. A value that is missing weighs nothing."""
    version: int = 1
    """Of the measure, as it was declared when the curve was fitted."""

    @model_validator(mode="after")
    def _is_a_function(self) -> Curve:
        if len(self.values) != len(self.weights) or any(a >= b for a, b in pairwise(self.values)):
            raise ValueError("a curve needs rising values, each with a weight")
        return self

    def weigh(self, measured: pd.Series) -> np.ndarray:
        return np.nan_to_num(np.interp(measured.to_numpy(np.float64), self.values, self.weights))


class LinkModel(Section):
    format: int = FORMAT
    curves: dict[str, Curve]
    intercept: float
    """The log10 odds of the average false candidate, were each account to have one true partner."""
    accounts: int = Field(ge=2)
    """In a corpus that it was trained on."""

    @classmethod
    def read(cls, source: Place) -> LinkModel:
        if not source.exists() or source.is_folder() or source.size() > LARGEST_FILE:
            raise InputError(f"There is no model at {source}. --model takes the model.json of an earlier run.")
        try:
            stored = json.loads(source.read_bytes())
            later = stored["format"] > FORMAT
            model = None if later else cls.model_validate(stored)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{source} is not a model.json that `samehand link` wrote.") from None
        if model is None:
            raise InputError(f"{source} has format {stored['format']}; this samehand reads up to {FORMAT}. Upgrade it.")
        if unknown := model.curves.keys() - INPUTS.keys():
            raise InputError(f"{source} weighs measures that samehand does not know: {', '.join(sorted(unknown))}.")
        if stale := sorted(name for name, curve in model.curves.items() if curve.version != INPUTS[name].version):
            raise InputError(f"{source} weighs {', '.join(stale)} as another samehand defined it. Train it anew.")
        return model

    def dump(self) -> str:
        return json.dumps({"format": self.format} | self.model_dump(exclude_defaults=True), indent=1)

    def evidence(self, pairs: pd.DataFrame, accounts: int) -> pd.DataFrame:
        """By kind, the parts of each pair's log10 likelihood ratio, in a corpus of that many compared accounts."""
        # To be nearest among more accounts says more, but only up to the size at which the model has seen it.
        baseline = self.intercept + math.log10(min(accounts, self.accounts) - 1)
        parts = {kind: np.full(len(pairs), baseline * (kind == "baseline")) for kind in EVIDENCE}
        kinds = _KINDS_IN_FORMAT_1 if self.format == 1 else {}
        for name, curve in self.curves.items():
            parts[kinds.get(name, INPUTS[name].evidence)] += curve.weigh(pairs[name])
        return pd.DataFrame(parts, index=pairs.index)
