"""The model: for each measure a curve from its value to its weight of evidence. It is stored as plain JSON."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from samehand.errors import InputError
from samehand.linkage.comparing.measures import CHECK_MEASURES, LINK_MEASURES, Measure
from samehand.linkage.encoding.views import HOURS
from samehand.runtime.folder.places import Place
from samehand.runtime.section import Section

FORMAT = 4
LARGEST_FILE = 2**20
NEW_TYPING, RETURNERS_NEW_TYPING = 0.25, 0.4
"""The shares that type differently: of all who take a second account, until estimated; of those whom `check` seeks."""
RETURNERS_NEW_WORDS = 0.15
"""The share of those who also change their words, by an effort or a language model, so that nothing is left to find."""
NEW_HOURS = (0.12, 0.5)
"""The shares that post at other hours: of those who type as before, and of those who do not."""
_MOST_TIMING = 2.0
"""In log10 units. Strangers so seldom hand over within minutes that a corpus has too few to teach how seldom."""
_LN10 = math.log(10)


class Curve(Section):
    """A measure's weight of evidence. It is linear between its points and flat beyond, so no extreme carries a pair."""

    values: list[float] = Field(min_length=2)
    weights: list[float]
    """In log10 units, against the average false candidate. A value that is missing weighs nothing."""

    @model_validator(mode="after")
    def _is_a_function(self) -> Curve:
        if len(self.values) != len(self.weights) or any(a >= b for a, b in pairwise(self.values)):
            raise ValueError("a curve needs rising values, each with a weight")
        return self

    @property
    def slope(self) -> float:
        return (self.weights[-1] - self.weights[0]) / (self.values[-1] - self.values[0])

    def weigh(self, measured: Any) -> np.ndarray:
        return np.nan_to_num(np.interp(np.asarray(measured, np.float64), self.values, self.weights))


class Hypothesis(Section):
    """The curves for one hypothesis that two accounts are one person, against their being two people."""

    curves: dict[str, Curve]
    intercept: float
    """The log10 likelihood ratio of the average false candidate."""


class Weighed(NamedTuple):
    evidence: dict[str, np.ndarray]
    """By kind, the parts of the log10 likelihood ratio."""
    new_typing: np.ndarray
    """With the next two: given that the accounts are one person, the chance that this has changed."""
    new_hours: np.ndarray
    new_words: np.ndarray
    lasting: np.ndarray
    """The log10 likelihood ratio by the measures that last."""


class Scorer(Section):
    same_typing: Hypothesis
    new_typing: Hypothesis
    """It weighs no habit of typing."""
    new_typing_share: float = Field(NEW_TYPING, gt=0, lt=1)
    new_words_share: float = Field(0, ge=0, lt=1)
    """No ratio falls below it."""

    def weigh(self, pairs: Mapping[str, Any], measures: Mapping[str, Measure]) -> Weighed:
        """Mixes the hypotheses, so that a habit that anyone can change can count only a little against a pair.

        Each hypothesis has its say in the evidence by how likely it is.
        """
        both, changed_hours = [], []
        for hypothesis, moved in zip((self.same_typing, self.new_typing), NEW_HOURS, strict=True):
            parts = {own.evidence: np.zeros(len(pairs["oddness"])) for own in measures.values()}
            parts["baseline"] = np.full(len(pairs["oddness"]), hypothesis.intercept)
            changed = np.full(len(pairs["oddness"]), moved)
            for name, curve in hypothesis.curves.items():
                weights = curve.weigh(pairs[name]) if name in pairs else 0
                if measures[name].habit == HOURS:
                    weights = np.log10((1 - moved) * 10**weights + moved)
                    changed = changed / 10**weights
                for kind, own in _by_kind(weights, curve, measures[name], pairs).items():
                    parts[kind] += own
            both.append(parts | {"timing": parts["timing"].clip(max=_MOST_TIMING)})
            changed_hours.append(changed)
        same, new = (np.sum([*parts.values()], axis=0) for parts in both)
        before = self.new_typing_share
        total = np.logaddexp(same * _LN10 + math.log(1 - before), new * _LN10 + math.log(before)) / _LN10
        share = before * 10 ** (new - total)
        evidence = {kind: (1 - share) * both[0][kind] + share * both[1][kind] for kind in both[0]}
        evidence["baseline"] += total - sum(evidence.values())
        hours, floor = (1 - share) * changed_hours[0] + share * changed_hours[1], self.new_words_share
        floored = np.log10((1 - floor) * 10**total + floor)
        return Weighed(_lifted(evidence, floored - total), share, hours, floor / 10**floored, new)


def _by_kind(weights: Any, curve: Curve, measure: Measure, pairs: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a measure's `weights` by kind of evidence. Those of a sum go to the kinds whose fits have earned them."""
    summed = [(part, share) for part, share in measure.sums if part.name in pairs]
    earned = [curve.slope * share * np.nan_to_num(np.asarray(pairs[part.name], np.float64)) for part, share in summed]
    rest = weights - sum(earned)
    kinds = {measure.evidence: rest * (1 - sum(share for _, share in summed))}
    for (part, share), own in zip(summed, earned, strict=True):
        kinds[part.evidence] = kinds.get(part.evidence, 0) + own + share * rest
    return kinds


def _lifted(evidence: dict[str, np.ndarray], lift: np.ndarray) -> dict[str, np.ndarray]:
    """Adds `lift` to the evidence. What speaks against a pair shrinks evenly, so that its pattern can still be read."""
    against = sum(own.clip(max=0) for own in evidence.values())
    shrinking = np.divide(lift.clip(0), against, out=np.zeros(len(lift)), where=against < 0)
    lifted = {kind: own + own.clip(max=0) * shrinking for kind, own in evidence.items()}
    return lifted | {"baseline": lifted["baseline"] + lift.clip(max=0)}


class Model(Section):
    format: int = FORMAT
    link: Scorer
    check: Scorer
    accounts: int = Field(ge=2)
    """In a corpus that it was trained on."""

    @classmethod
    def read(cls, source: Place) -> Model | None:
        """Reads a saved model.json. Returns None for an earlier format, whose measures are no longer taken."""
        if not source.exists() or source.is_folder() or source.size() > LARGEST_FILE:
            raise InputError(f"There is no model at {source}. --model takes the model.json of an earlier run.")
        try:
            stored = json.loads(source.read_bytes())
            is_earlier = stored["format"] < FORMAT and ("curves" in stored or "link" in stored)
            model = None if is_earlier or stored["format"] > FORMAT else cls.model_validate(stored)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{source} is not a model.json that `samehand link` wrote.") from None
        if stored["format"] > FORMAT:
            raise InputError(f"{source} has format {stored['format']}; this samehand reads up to {FORMAT}. Upgrade it.")
        if model and (unknown := model.weighed("link") - {*LINK_MEASURES} | model.weighed("check") - {*CHECK_MEASURES}):
            raise InputError(f"{source} weighs measures that samehand does not know: {', '.join(sorted(unknown))}.")
        return model

    def weighed(self, job: str) -> set[str]:
        """Returns the names of the measures that `link` or `check` weighs."""
        scorer: Scorer = getattr(self, job)
        return {*scorer.same_typing.curves, *scorer.new_typing.curves}

    def dump(self) -> str:
        return json.dumps(self.model_dump(), indent=1)
