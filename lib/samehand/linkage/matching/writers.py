"""Writer models: each earlier account as weights over the features, and what they measure of new posts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from samehand.linkage.matching.excerpts import Excerpt, active_hours, characters, counted
from samehand.linkage.matching.hours import BLUR
from samehand.linkage.matching.space import MatchSpace
from samehand.runtime.compiler import cached

HOURS, KNOWN_TEXT, NEW_TEXT = "hours", "known_text", "new_text"
_FEWEST_ON_A_PLATFORM = 20
_HOUR_VOTES = 1.5
"""The days by which an account's hours are drawn to the average account's."""


@dataclass(frozen=True)
class Writers:
    """Both arrays have a column for each account, so that one feature's weights lie together."""

    weights: np.ndarray
    """int8: the features of one measure after another."""
    numbers: np.ndarray
    """float32: for each measure the scale of its weights and its offsets; the 24 hours; the amount of text."""

    @classmethod
    def of(cls, excerpts: Sequence[Excerpt], space: MatchSpace) -> Writers:
        """Encodes accounts together, which is quick. BLAS rounds by a row's place, so an index takes them singly."""
        weights, numbers = [], []
        for name, comparison in space.comparisons.items():
            own, offsets = comparison.known(counted(excerpts, name, comparison.codebook))
            scale = np.abs(own).max(1, initial=1e-12, keepdims=True) / 127
            weights.append(np.rint(own / scale).astype(np.int8))
            numbers += [scale, offsets]
        hours = active_hours(excerpts) @ BLUR
        numbers.append(np.log((hours / space.hours + _HOUR_VOTES) / (hours.sum(1, keepdims=True) + _HOUR_VOTES)))
        return cls(np.hstack(weights).T, np.hstack([*numbers, _amount(excerpts)], dtype=np.float32).T)

    @classmethod
    def joined(cls, parts: Sequence[Writers]) -> Writers:
        weights, numbers = (
            np.concatenate([getattr(part, name).T for part in parts]).T for name in ("weights", "numbers")
        )
        return cls(weights, numbers)

    def take(self, columns: np.ndarray) -> Writers:
        return Writers(self.weights[:, columns], self.numbers[:, columns])


def measured(asked: Sequence[Excerpt], space: MatchSpace, blocks: Sequence[Writers]) -> dict[str, np.ndarray]:
    """Returns by name (asked, accounts of all `blocks`): the text measures, HOURS, KNOWN_TEXT and NEW_TEXT."""
    numbers = np.concatenate([block.numbers for block in blocks], axis=1)
    found, feature, number = {}, 0, 0
    for name, comparison in space.comparisons.items():
        values, terms = comparison.new(counted(asked, name, comparison.codebook))
        tables = [block.weights[feature : feature + len(comparison.codes)] for block in blocks]
        present = [(np.flatnonzero(own), own[own != 0]) for own in values]
        sums = np.hstack([[_scan(*own, table) for own in present] for table in map(np.ascontiguousarray, tables)])
        scale, *offsets = numbers[number : number + 1 + comparison.terms]
        shifts = sum(term[:, None] * offset for term, offset in zip(terms.T, offsets, strict=True))
        found[name] = (sums * scale + shifts) * values.any(1, keepdims=True)
        feature, number = feature + len(comparison.codes), number + 1 + comparison.terms
    hours = active_hours(asked)
    found[HOURS] = np.einsum("ah,hb->ab", hours, numbers[number:-1]) / np.sqrt(
        np.maximum(hours.sum(1, keepdims=True), 1)
    )
    amounts = {KNOWN_TEXT: numbers[-1:], NEW_TEXT: _amount(asked)}
    return found | {name: np.broadcast_to(values, found[HOURS].shape) for name, values in amounts.items()}


def standardised(found: dict[str, np.ndarray], space: MatchSpace) -> dict[str, np.ndarray]:
    """Puts each text measure in standard deviations from its mean over all earlier accounts.

    The deviation is read off the runners-up, the best 1% but for the first. A post on a popular subject has many.
    """
    accounts = found[HOURS].shape[1]
    if accounts < 3:  # There is nobody to stand out from.
        return found | {name: np.zeros_like(found[name]) for name in space.comparisons}
    count = max(accounts // 100, min(8, accounts // 3))
    places = ((place - 0.375) / (accounts + 0.25) for place in range(2, count + 2))
    expected = max(-sum(map(NormalDist().inv_cdf, places)) / count, 0.5)
    scaled = {}
    for name in space.comparisons:
        values = found[name] - found[name].mean(1, keepdims=True)
        best = np.partition(values, -count - 1, axis=1)[:, -count - 1 :]
        deviation = (best.sum(1) - best.max(1)) / (count * expected)
        scaled[name] = values / np.maximum(deviation, values.std(1) / 2 + 1e-9)[:, None]
    return found | scaled


def standardised_by_platform(
    found: dict[str, np.ndarray], space: MatchSpace, platforms: np.ndarray
) -> dict[str, np.ndarray]:
    """As `standardised`, among the earlier accounts of each platform apart. A very small one is set against all."""
    scaled = standardised(found, space)
    for number in np.unique(platforms) if platforms.any() else ():
        if (own := platforms == number).sum() >= _FEWEST_ON_A_PLATFORM:
            apart = standardised({name: values[:, own] for name, values in found.items()}, space)
            for name in space.comparisons:
                scaled[name][:, own] = apart[name]
    return scaled


def _amount(excerpts: Sequence[Excerpt]) -> np.ndarray:
    return np.log(50 + characters(excerpts), dtype=np.float32)[:, None]


@cached(nogil=True)
def _scan(features: np.ndarray, values: np.ndarray, table: np.ndarray) -> np.ndarray:
    totals = np.zeros(table.shape[1], np.float32)
    for at, feature in enumerate(features):
        value, row = values[at], table[feature]
        for account in range(len(totals)):
            totals[account] += value * np.float32(row[account])
    return totals
