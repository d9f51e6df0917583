"""The models of a writer in one view. Each is fitted to a sample without labels, and turns counts into factors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.polynomial import chebyshev
from scipy import sparse

from samehand.linkage.encoding.choices import VARIANT_BITS
from samehand.linkage.encoding.histories import Counts, Histories
from samehand.linkage.writers.codebook import Codebook
from samehand.linkage.writers.factors import Factors, row_sums, scaled, times, with_values
from samehand.linkage.writers.norms import norm_ridge, norm_terms, platform_numbers, platforms_among
from samehand.linkage.writers.sample import SampledView
from samehand.runtime.compiler import cached

_NEIGHBOURS, _PRIOR_ACCOUNTS = 100, 30
_DRIFT_DIRECTIONS, _HALVES_FOR_A_DIRECTION = 60, 8
_PLATFORM_PRIOR = 1.0
"""In counts, how strongly a platform's usual rate of a feature is drawn to the common one."""
_DEGREE, _LARGEST_LOG_TOTAL = 15, 14
_CHOICE_PRIOR, _CHOICE_DAMPING = 2.0, 4.0
"""In uses of a context: how strongly a writer's shares are drawn to the usual, and when a choice counts half."""
_RARE_BITS, _MOST_RARE_FEATURES = 20, 1500


@dataclass(frozen=True)
class _OverFeatures:
    codes: np.ndarray

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.codes)

    def _table(self, counts: Counts) -> sparse.csr_array:
        return counts.table(self.codebook.find(counts.codes), len(self.codes))


@dataclass(frozen=True)
class WhitenedCosine(_OverFeatures):
    """The cosine of how two accounts depart from the usual, with what drifts within one writer damped."""

    sizes: np.ndarray
    """The range of the log of the characters that the sample's accounts wrote."""
    usual: np.ndarray
    """(terms, features): the average account, by the `norm_terms`."""
    weight: np.ndarray
    """High for a feature that is steady between two halves of one account."""
    drift: np.ndarray
    """(directions, features): how the halves of one account differ most, such as in subject; scaled for removal."""
    platforms: np.ndarray
    symmetric: ClassVar[bool] = True
    least_deviation: ClassVar[float] = 1e-4

    @classmethod
    def fit(cls, sample: SampledView, features: int) -> WhitenedCosine:
        codebook = sample.commonest(features)
        tables = [sample.whole(codebook), *sample.halves(codebook)]
        written, accounts = np.concatenate([table.characters for table in tables]), _accounts(tables[0].counts)
        sizes, platforms = np.log1p([written.min(), written.max()]), platforms_among(tables[0].platforms)
        rates = [_rates(table.counts) for table in tables]
        powers = [norm_terms(table.characters, sizes, table.platforms, platforms) for table in tables]
        gram = sum(own.T @ own for own in powers) + norm_ridge(platforms)
        usual = np.linalg.solve(gram, sum(x.T @ y for x, y in zip(powers, rates, strict=True))).astype(np.float32)
        first, second = (rates[half].toarray() - powers[half] @ usual for half in (1, 2))
        between, spread = _dots(first, second), (_dots(first, first) + _dots(second, second)) / 2 + 1e-9
        steadiness = np.clip(_shrunk(between / spread, accounts), 0.02, 1)
        weight = (np.sqrt(steadiness / sample.burstiness(codebook)) / _shrunk(spread, accounts) ** 0.17).astype("f4")
        for half in (first, second):
            half *= weight
            half /= np.sqrt(_dots(half.T, half.T) + 1e-12)[:, None]
        return cls(codebook.codes, sizes, usual, weight, _drift_directions(first - second), platforms)

    def factors(self, counts: Counts, histories: Histories) -> Factors:
        (bases, of_usual), count, rates = self._bases, len(self.usual), _rates(self._table(counts))
        powers = norm_terms(histories.characters, self.sizes, histories.platforms, self.platforms)
        values = with_values(rates, rates.data * self.weight[rates.indices])
        along, shift, squares = times(values, bases), powers @ of_usual, row_sums(values, values.data**2)
        usual, drift = along[:, :count] - shift[:, :count] / 2, along[:, count:] - shift[:, count:]
        # An account that is exactly the usual one has no direction, and what rounding leaves must not be blown up.
        length = np.maximum(squares - 2 * (usual * powers).sum(1) - (drift**2).sum(1), 1e-3 * squares + 1e-12) ** 0.5
        scale = (squares > 0) / length
        terms, offsets = (np.hstack([*parts, drift]) * scale[:, None] for parts in ((usual, powers), (powers, usual)))
        values = scaled(values, scale)
        return Factors(values, values.data, terms, -offsets)

    @cached_property
    def _bases(self) -> tuple[np.ndarray, np.ndarray]:
        bases = np.ascontiguousarray(np.vstack([self.usual * self.weight, self.drift]).T, np.float32)
        return bases, bases[:, : len(self.usual)].T @ bases


@dataclass(frozen=True)
class GammaPoisson(_OverFeatures):
    """The log likelihood ratio of some posts' counts under the writer's own rates, against the usual ones.

    A writer's rate is a multiple of the usual one on their platform, and that multiple carries over to any other.
    """

    usual: np.ndarray
    """(platform numbers, features)."""
    prior: np.ndarray
    """The counts by which a writer's rate is drawn to the usual. It is small where writers differ much."""
    weight: np.ndarray
    """Low for a feature that comes in bursts."""
    platforms: np.ndarray
    symmetric: ClassVar[bool] = False
    least_deviation: ClassVar[float] = 0.01

    @classmethod
    def fit(cls, sample: SampledView, features: int) -> GammaPoisson:
        """Estimates the usual rates, and how much they vary between and within writers, by the method of moments."""
        codebook = sample.commonest(features)
        whole, (first, second) = sample.whole(codebook), sample.halves(codebook)
        totals, accounts = whole.counts.sum(0, np.float64), _accounts(whole.counts)
        usual, platforms = (totals + 1e-3) / (totals.sum() + 1e-3), platforms_among(whole.platforms)
        own = (whole.platforms == platforms[:, None]).astype(np.float64) @ whole.counts
        norms = np.vstack([usual, usual * (own + _PLATFORM_PRIOR) / (own.sum(1)[:, None] * usual + _PLATFORM_PRIOR)])
        member = np.eye(len(norms))[platform_numbers(first.platforms, platforms)]
        n_first, n_second = first.counts.sum(1), second.counts.sum(1)
        say = 1 / np.sqrt((n_first + 20) * (n_second + 20))
        one, other = (
            (scaled(half.counts, say**0.5), (say**0.5 * total)[:, None] * member)
            for half, total in ((first, n_first), (second, n_second))
        )

        def products(x: sparse.csr_array, of_x: np.ndarray, y: sparse.csr_array, of_y: np.ndarray) -> np.ndarray:
            """Sums the products of how `x` and `y` depart from `of_x @ norms` and `of_y @ norms`, by feature."""
            plain = with_values(x, x.data**2) if x is y else x * y
            return plain.sum(0) + ((of_x.T @ of_y @ norms - of_y.T @ x - of_x.T @ y) * norms).sum(0)

        def exposure(sizes: np.ndarray, rates: np.ndarray) -> np.ndarray:
            return ((sizes * say) @ member + 1e-6) @ rates

        shared, spread = products(*one, *other), np.maximum(products(*one, *one) + products(*other, *other), 0) / 2
        between = np.maximum(shared, 0) / exposure(n_first * n_second, norms**2)
        within = np.maximum(2 * (spread - shared) / exposure(n_first + n_second, norms), 0.3)
        between, within = _shrunk(between, accounts) + 1e-3, _shrunk(within, accounts)
        # The commonest features overlap and say the same thing many times, such as the grams of one word.
        weight = within**-1.25 * sample.burstiness(codebook) ** -0.5 * (usual * len(usual)).clip(1, 1e3) ** -0.2
        return cls(codebook.codes, norms.astype("f4"), 1.5 * within / between, weight.astype("f4"), platforms)

    def factors(self, counts: Counts, histories: Histories) -> Factors:
        """Returns the factors. The features that a writer lacks weigh by a Chebyshev series in the total."""
        table, numbers = self._table(counts), platform_numbers(histories.platforms, self.platforms)
        (series, all_lacking), member = self._lacking, np.eye(len(self.usual), dtype=np.float32)[numbers]
        total, columns, sizes = row_sums(table, table.data), table.indices, np.diff(table.indptr)
        place = 2 * np.minimum(np.log(np.maximum(total, 1)) / _LARGEST_LOG_TOTAL, 1) - 1
        basis = (member[:, :, None] * chebyshev.chebvander(place, _DEGREE)[:, None]).reshape(len(total), len(series.T))
        prior, expected = self.prior[columns], np.repeat(total, sizes) * self.usual[np.repeat(numbers, sizes), columns]
        held = with_values(table, table.data / (expected + prior)) @ (self.usual * self.weight).T
        terms = np.hstack([times(table, series), total[:, None] * member])
        weights = np.log1p(table.data / prior) * self.weight[columns]
        return Factors(table, weights, terms, np.hstack([basis, basis @ all_lacking - held]))

    @cached_property
    def _lacking(self) -> tuple[np.ndarray, np.ndarray]:
        """The series for each feature's weight, and those for the offsets of a writer without any feature."""
        nodes = chebyshev.chebpts1(_DEGREE + 1)
        to_series = np.linalg.inv(chebyshev.chebvander(nodes, _DEGREE)).T
        expected = [np.outer(usual / self.prior, np.exp((nodes + 1) / 2 * _LARGEST_LOG_TOTAL)) for usual in self.usual]
        weights = np.hstack([-np.log1p(own) * self.weight[:, None] @ to_series for own in expected], dtype=np.float32)
        return weights, np.hstack([self.usual * self.weight @ (own / (1 + own)) @ to_series for own in expected]).T


@dataclass(frozen=True)
class DirichletMultinomial(_OverFeatures):
    """The log likelihood ratio of some posts' choices under the writer's own shares, against the usual ones.

    It takes the contexts as given, so two writers who merely meet the same ones gain nothing.
    """

    shares: np.ndarray
    """How often each variant is usually taken in its context."""
    symmetric: ClassVar[bool] = False
    least_deviation: ClassVar[float] = 0.1

    @classmethod
    def fit(cls, sample: SampledView, features: int) -> DirichletMultinomial:
        """Estimates the usual share of each variant, in the contexts that have more than one."""
        codebook = sample.commonest(features)
        _, contexts, variants = np.unique(codebook.codes >> VARIANT_BITS, return_inverse=True, return_counts=True)
        counts, kept = sample.whole(codebook).counts, variants[contexts] > 1
        totals = np.bincount(counts.indices, np.sqrt(counts.data), len(codebook))
        return cls(codebook.codes[kept], (totals / np.bincount(contexts, totals)[contexts]).astype(np.float32)[kept])

    def factors(self, counts: Counts, histories: Histories) -> Factors:
        """Returns the factors, with a column for each variant and then one for each context."""
        table, (contexts, shares) = self._table(counts), self._contexts
        uses, met, columns, starts = _with_contexts(table.data, table.indices, table.indptr, contexts, len(shares))
        # The tenth time that a writer makes one choice says less than the first.
        values = sparse.csr_array((uses / (1 + met / _CHOICE_DAMPING), columns, starts), (table.shape[0], len(shares)))
        weights = np.log1p(uses / _CHOICE_PRIOR / shares[columns])
        return Factors.without_terms(values, np.where(columns < len(contexts), weights, -weights))

    @cached_property
    def _contexts(self) -> tuple[np.ndarray, np.ndarray]:
        """The column of each variant's context, and the usual share for every column, which for a context is 1."""
        distinct, contexts = np.unique(self.codes >> VARIANT_BITS, return_inverse=True)
        return len(contexts) + contexts, np.append(self.shares, np.ones(len(distinct), np.float32))


@dataclass(frozen=True)
class RareCosine(_OverFeatures):
    """The cosine over all but the commonest features, each weighted by how few accounts have it."""

    rarity: np.ndarray
    """One more than `codes`: the last is for the features that the sample held once or never."""
    symmetric: ClassVar[bool] = True
    least_deviation: ClassVar[float] = 0.005

    @classmethod
    def fit(cls, sample: SampledView, features: int) -> RareCosine:
        """Weighs each feature by its inverse document frequency, and so many of the commonest `features` by 0."""
        codes, accounts = sample.usage
        rarity = np.log((len(sample.sample) + 1) / np.append(accounts, 2)).clip(0).astype(np.float32)
        rarity[np.argsort(-accounts, kind="stable")[:features]] = 0
        return cls(codes, rarity)

    def factors(self, counts: Counts, histories: Histories) -> Factors:
        """Returns the accounts as unit vectors. Of a large account, only the weightiest features are kept."""
        weights = np.log1p(counts.counts) * self.rarity[self.codebook.find(counts.codes)]
        for account in np.flatnonzero(np.diff(counts.starts) > _MOST_RARE_FEATURES):
            own = weights[counts.starts[account] : counts.starts[account + 1]]
            own[np.argsort(-own, kind="stable")[_MOST_RARE_FEATURES:]] = 0
        columns = np.where(weights > 0, counts.codes >> 32 - _RARE_BITS, 2**_RARE_BITS).astype(np.int32)
        table = counts._replace(counts=weights).table(columns, 2**_RARE_BITS)
        table.sum_duplicates()
        values = scaled(table, (row_sums(table, table.data**2) + 1e-12) ** -0.5)
        return Factors.without_terms(values, values.data)


Comparison = WhitenedCosine | GammaPoisson | DirichletMultinomial | RareCosine


def _accounts(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


@cached()
def _with_contexts(
    counts: np.ndarray, columns: np.ndarray, starts: np.ndarray, contexts: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Adds to each row of a sparse table the totals of its `contexts`. Returns (counts, totals, columns, starts)."""
    uses, met = np.empty(2 * len(counts), np.float32), np.empty(2 * len(counts), np.float32)
    placed, ends = np.empty(2 * len(counts), np.int32), np.zeros(len(starts), np.int32)
    totals, kept = np.zeros(width, np.float32), 0
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            totals[contexts[columns[at]]] += counts[at]
        for at in range(starts[row], starts[row + 1]):
            uses[kept], met[kept], placed[kept] = counts[at], totals[contexts[columns[at]]], columns[at]
            kept += 1
        for context in contexts[columns[starts[row] : starts[row + 1]]]:
            if totals[context]:
                uses[kept], met[kept], placed[kept] = totals[context], totals[context], context
                totals[context], kept = 0, kept + 1
        ends[row + 1] = kept
    return uses[:kept], met[:kept], placed[:kept], ends


def _dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def _rates(counts: sparse.csr_array) -> sparse.csr_array:
    logs = np.log1p(counts.data)
    return scaled(with_values(counts, logs), (row_sums(counts, logs**2) + 1e-12) ** -0.5)


def _drift_directions(differences: np.ndarray) -> np.ndarray:
    """Returns the main directions of the `differences` between halves, by a randomised singular value decomposition.

    Taking `(x @ drift.T) @ drift` from one side of a product damps each to the strength of the weakest of them.
    """
    count = min(_DRIFT_DIRECTIONS, min(differences.shape) // _HALVES_FOR_A_DIRECTION)
    if count < 2 or not differences.any():
        return np.zeros((0, differences.shape[1]), np.float32)
    basis = np.random.default_rng(0).standard_normal((len(differences), count + 10), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(differences @ (differences.T @ basis))[0]
    reduced = basis.T @ differences
    variances, turns = (part[..., : -count - 1 : -1] for part in np.linalg.eigh(reduced @ reduced.T))
    variances = np.maximum(variances, 1e-9)
    return turns.T @ reduced * np.sqrt((1 - variances[-1] / variances) / variances)[:, None]


def _shrunk(values: np.ndarray, accounts: np.ndarray) -> np.ndarray:
    """Draws each feature's figure to the mean of the features that about as many accounts have."""
    if not len(values):
        return values
    order, window = np.argsort(-accounts, kind="stable"), np.ones(2 * _NEIGHBOURS + 1)
    around = np.empty(len(values))
    around[order] = (np.convolve(values[order], window) / np.convolve(np.ones(len(values)), window))[
        _NEIGHBOURS:-_NEIGHBOURS
    ]
    return ((accounts * values + _PRIOR_ACCOUNTS * around) / (accounts + _PRIOR_ACCOUNTS)).astype(np.float32)
