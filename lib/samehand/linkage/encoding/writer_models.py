"""An account as a model of its writer, and as posts for another account's model to judge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from samehand.linkage.encoding.comparisons import COMPARISONS, Comparison, Factors, GammaPoisson, WhitenedCosine
from samehand.linkage.encoding.daily import DailyCounts, Sample, commonest, held_of
from samehand.linkage.encoding.views import WriterModel
from samehand.runtime.compiler import cached

WRITTEN_FEATURE = np.dtype([("column", "<u2"), ("value", "<f2"), ("weight", "<f2")])
_IMPOSTORS, _OWN_ACCOUNTS = 200, 2


class Written(NamedTuple):
    """One writer model of some accounts. Account i's features are those in `starts[i:i + 2]`.

    a's posts fit b's model by `values[a] @ weights[b] + terms[a] @ offsets[b]`.
    """

    columns: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    starts: np.ndarray
    terms: np.ndarray
    offsets: np.ndarray
    usual: np.ndarray
    """How well each account's posts fit the average impostor."""
    lead: np.ndarray
    """By how much the best impostors exceed that. It is 0 for an account without any feature."""

    @classmethod
    def of(cls, features: np.ndarray, starts: np.ndarray, numbers: np.ndarray) -> Written:
        """Reads what `FittedWriters.encode` gave, joined over the accounts."""
        values, weights = (features[name].astype(np.float32) for name in ("value", "weight"))
        terms, offsets = map(np.ascontiguousarray, np.split(numbers[:, 2:], 2, axis=1))
        return cls(features["column"].copy(), values, weights, starts, terms, offsets, numbers[:, 0], numbers[:, 1])

    def standardised(self, fits: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Rescales how the posts of `rows` fit: 0 is the average impostor, and 1 the best ones."""
        return (fits - self.usual[rows]) / np.where(self.lead[rows] > 0, self.lead[rows], np.nan)


@dataclass(frozen=True)
class Impostors:
    """Some accounts' models, feature by feature: feature f's weights are those in `starts[f:f + 2]`."""

    starts: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray, weights: np.ndarray, sizes: np.ndarray, offsets: np.ndarray) -> Impostors:
        """Takes accounts' `columns` and `weights` in a row, and how many are each account's."""
        order = np.argsort(columns, kind="stable")
        starts = np.append(0, np.cumsum(np.bincount(columns))).astype(np.int32)
        return cls(
            starts, np.repeat(np.arange(len(sizes), dtype=np.uint16), sizes)[order], weights[order], offsets.T.copy()
        )

    def fits(self, columns: np.ndarray, values: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Returns how well one account's posts fit each model, whichever others are there."""
        return _fits(columns, values, terms, self.starts, self.rows, self.weights, self.offsets)

    def usual_and_lead(self, columns: np.ndarray, factors: Factors) -> tuple[float, float]:
        """The very best fits are left out: they may be the account itself, and its second one."""
        fits = np.sort(self.fits(columns, factors.values, factors.terms))[:-_OWN_ACCOUNTS]
        return (fits.mean(), fits[-max(len(fits) // 20, 3) :].mean() - fits.mean()) if len(fits) else (0, 0)


@dataclass(frozen=True)
class FittedWriters:
    comparison: Comparison
    impostors: Impostors | None
    """A likelihood grows with the posts that it judges, so it is set against those of others. A cosine needs none."""

    @classmethod
    def fit(cls, model: WriterModel, accounts: Sequence[DailyCounts]) -> FittedWriters:
        """The first of `accounts` become the impostors."""
        comparison = COMPARISONS[model.comparison].fit(Sample.of(accounts, commonest(accounts, model.features)))
        if isinstance(comparison, WhitenedCosine):
            return cls(comparison, None)
        columns, factors = zip(*(_factors(comparison, own) for own in accounts[:_IMPOSTORS]), strict=True)
        weights, offsets = np.concatenate([f.weights for f in factors]), np.array([f.offsets for f in factors])
        return cls(comparison, Impostors.of(np.concatenate(columns), weights, np.array([*map(len, columns)]), offsets))

    @classmethod
    def from_fields(cls, stored: dict[str, Any]) -> FittedWriters:
        if "impostors" in stored:
            return cls(GammaPoisson(**stored["comparison"]), Impostors(**stored["impostors"]))
        return cls(WhitenedCosine(**stored["comparison"]), None)

    def encode(self, own: DailyCounts) -> tuple[np.ndarray, np.ndarray]:
        """Returns an account's features, and its numbers: `usual`, `lead`, the terms and the offsets."""
        columns, factors = _factors(self.comparison, own)
        features = np.empty(len(columns), WRITTEN_FEATURE)
        features["column"], features["value"], features["weight"] = columns, factors.values, factors.weights
        usual, lead = self.impostors.usual_and_lead(columns, factors) if self.impostors else (0, 1)
        scale = [usual, lead if len(columns) else 0]
        return features, np.concatenate([scale, factors.terms, factors.offsets], dtype=np.float32)


def _factors(comparison: Comparison, own: DailyCounts) -> tuple[np.ndarray, Factors]:
    columns, counts = held_of(own, comparison.codes)
    factors = comparison.factors(columns, counts, own.characters[0])
    return columns.astype(np.uint16), Factors(*(part.astype(np.float32) for part in factors))


@cached()
def _fits(
    columns: np.ndarray,
    values: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(offsets.shape[1], np.float32)
    for at, column in enumerate(columns):
        if column + 1 < len(starts):
            value, own_rows, own_weights = (
                values[at],
                rows[starts[column] : starts[column + 1]],
                weights[starts[column] :],
            )
            for place in range(len(own_rows)):
                totals[own_rows[place]] += value * own_weights[place]
    for at, term in enumerate(terms):
        for row in range(len(totals)):
            totals[row] += term * offsets[at, row]
    return totals
