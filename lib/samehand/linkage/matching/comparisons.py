"""The two ways to compare a few posts with a writer in one view. Each is fitted to halves of the same accounts.

Both give an account `weights` and `offsets`, and new posts `values` and `terms`. The measure is then
`weights @ values + offsets @ terms`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samehand.linkage.encoding.space import column_dots, size_powers, unit

_DRIFT_DIRECTIONS = 60
_NEIGHBOURS, _PRIOR_ACCOUNTS = 100, 30


class Counted(NamedTuple):
    counts: np.ndarray
    """(excerpts, features)."""
    characters: np.ndarray


@dataclass(frozen=True)
class WhitenedCosine:
    """The cosine of how two accounts depart from the usual, with what drifts within one writer damped."""

    codes: np.ndarray
    sizes: np.ndarray
    """With `usual` and `drift`, as in `Axes`."""
    usual: np.ndarray
    weight: np.ndarray
    drift: np.ndarray
    TERMS = 4

    @classmethod
    def fit(cls, codes: np.ndarray, accounts: np.ndarray, *tables: Counted) -> WhitenedCosine:
        """`accounts` counts those that have each of `codes`. `tables` are whole accounts, first and second halves."""
        written = np.concatenate([table.characters for table in tables])
        sizes = np.log1p([written.min(), written.max()])
        rates, powers = [unit(np.log1p(t.counts)) for t in tables], [size_powers(t.characters, sizes) for t in tables]
        gram = sum(own.T @ own for own in powers) + np.diag([1e-6, 0.1, 0.1, 0.1])
        usual = np.linalg.solve(gram, sum(x.T @ y for x, y in zip(powers, rates, strict=True))).astype(np.float32)
        first, second = (rates[half] - powers[half] @ usual for half in (1, 2))
        spread = (column_dots(first, first) + column_dots(second, second)) / 2 + 1e-9
        steadiness = np.clip(_shrunk(column_dots(first, second) / spread, accounts), 0.02, 1)
        weight = steadiness / _shrunk(spread, accounts) ** 0.25
        return cls(codes, sizes, usual, weight, _drift(unit(first * weight) - unit(second * weight)))

    def known(self, table: Counted) -> tuple[np.ndarray, np.ndarray]:
        vectors = (unit(np.log1p(table.counts)) - size_powers(table.characters, self.sizes) @ self.usual) * self.weight
        damped = vectors - (vectors @ self.drift.T) @ self.drift
        lengths = np.sqrt(np.maximum(np.einsum("ij,ij->i", vectors, damped), 1e-12))
        weights = damped * self.weight * (table.counts.any(1) / lengths)[:, None]
        return weights, -weights @ self.usual.T

    def new(self, table: Counted) -> tuple[np.ndarray, np.ndarray]:
        return unit(np.log1p(table.counts)), size_powers(table.characters, self.sizes)


@dataclass(frozen=True)
class GammaPoisson:
    """The log likelihood ratio of the new posts' counts under the writer's own rates, against the usual ones."""

    codes: np.ndarray
    usual: np.ndarray
    prior: np.ndarray
    """The counts by which a writer's rate is drawn to the usual. It is small where writers differ much."""
    weight: np.ndarray
    """Low for a feature that comes in bursts."""
    TERMS = 1

    @classmethod
    def fit(cls, codes: np.ndarray, accounts: np.ndarray, *tables: Counted) -> GammaPoisson:
        """Takes what `WhitenedCosine.fit` does, and estimates by moments."""
        whole, first, second = (table.counts for table in tables)
        usual = (whole.sum(0) + 1e-3) / (whole.sum() + 1e-3)
        n_first, n_second = first.sum(1), second.sum(1)
        say = 1 / np.sqrt((n_first + 20) * (n_second + 20))[:, None]
        first, second = ((half - half.sum(1)[:, None] * usual) * np.sqrt(say) for half in (first, second))
        between = np.maximum(column_dots(first, second), 0) / (usual**2 * ((n_first * n_second) @ say + 1e-6))
        within = np.maximum(
            column_dots(first - second, first - second) / (usual * ((n_first + n_second) @ say + 1e-6)), 0.3
        )
        between, within = _shrunk(between, accounts) + 1e-3, _shrunk(within, accounts)
        return cls(codes, usual, 1.5 * within / between, within**-1.5)

    def known(self, table: Counted) -> tuple[np.ndarray, np.ndarray]:
        ratios = (table.counts + self.prior) / (table.counts.sum(1, keepdims=True) * self.usual + self.prior)
        return np.log(ratios) * self.weight, (1 - ratios) @ (self.usual * self.weight)[:, None]

    def new(self, table: Counted) -> tuple[np.ndarray, np.ndarray]:
        return table.counts, table.counts.sum(1, keepdims=True)


Comparison = WhitenedCosine | GammaPoisson
COMPARISONS: dict[str, type[WhitenedCosine] | type[GammaPoisson]] = {
    "cosine": WhitenedCosine,
    "likelihood": GammaPoisson,
}


def _shrunk(values: np.ndarray, accounts: np.ndarray) -> np.ndarray:
    """Draws each feature's figure to the mean of the features that about as many accounts have."""
    order, window = np.argsort(-accounts, kind="stable"), np.ones(2 * _NEIGHBOURS + 1)
    around = np.empty(len(values))
    around[order] = (np.convolve(values[order], window) / np.convolve(np.ones(len(values)), window))[
        _NEIGHBOURS:-_NEIGHBOURS
    ]
    return ((accounts * values + _PRIOR_ACCOUNTS * around) / (accounts + _PRIOR_ACCOUNTS)).astype(np.float32)


def _drift(differences: np.ndarray) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and only a fit needs it.

    count = min(_DRIFT_DIRECTIONS, min(differences.shape) // 8)
    if count < 2 or not differences.any():
        return np.zeros((0, differences.shape[1]), np.float32)
    _, strengths, directions = randomized_svd(differences, count, n_iter=2, random_state=0)
    return directions * np.sqrt(1 - (strengths[-1] / np.maximum(strengths, max(strengths[-1], 1e-12))) ** 2)[:, None]
