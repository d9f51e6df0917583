"""The space in which accounts are compared. It is fitted to a sample of the corpus, without labels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from samehand.linkage.encoding.arrays import fields_of
from samehand.linkage.encoding.codebook import Codebook
from samehand.linkage.encoding.features import Counts
from samehand.linkage.encoding.norms import POWERS, norm_ridge, norm_terms, platform_number, platforms_among
from samehand.linkage.encoding.vectors import drift_directions
from samehand.linkage.encoding.views import VOCABULARY, FeatureCounts, Need, View, WriterModel
from samehand.linkage.encoding.writer_models import FittedWriters
from samehand.runtime.compiler import cached

COMMON_FEATURES = 3000
_FEWEST_POSTS_IN_HALF = 4
_MOST_HALVES = 3000
_FEWEST_SPEAKERS = 10
_LOGS = np.log1p(np.arange(256, dtype=np.float32))


@dataclass(frozen=True)
class Axes:
    """Turns counts of one view's common features into a unit vector in which what is steady in a writer stands out."""

    codes: np.ndarray
    usual: np.ndarray
    """(terms, features): the average account, as a cubic in the log of the amount written; see `norm_terms`."""
    sizes: np.ndarray
    """The range of that log in the sample."""
    steadiness: np.ndarray
    """For each feature, the root of its correlation between two halves of one account."""
    drift: np.ndarray
    """(directions, features): the ways in which one account's halves differ most, such as topic; scaled for removal."""
    platforms: np.ndarray | None = None

    @classmethod
    def fit(cls, view: str, sample: Sequence[FeatureCounts], codes: np.ndarray) -> Axes:
        characters, posts = np.array([t.characters for t in sample]), np.array([t.posts for t in sample])
        even_enough = np.minimum(posts, posts[:, :1] - posts) >= _FEWEST_POSTS_IN_HALF
        by_cut = [np.flatnonzero(even_enough[:, cut])[: _MOST_HALVES // 2] for cut in (1, 2)]
        rows, cuts = np.concatenate(by_cut), np.repeat([1, 2], [len(halved) for halved in by_cut])

        rates = rates_of([account.views[view] for account in sample], Codebook(codes), rows, cuts)
        early = characters[rows, cuts]
        written = np.concatenate([characters[:, 0], early, characters[rows, 0] - early])
        bounds, names = np.log1p([written.min(), written.max()]), np.array([account.platform for account in sample])
        platforms = platforms_among(names)
        powers = norm_terms(written, bounds, np.concatenate([names, names[rows], names[rows]]), platforms)
        usual = np.linalg.solve(powers.T @ powers + norm_ridge(platforms).astype(np.float32), powers.T @ rates)
        steadiness, drift = np.ones(len(codes), np.float32), np.zeros((0, len(codes)), np.float32)
        if not len(rows) or not len(codes):
            return cls(codes, usual, bounds, steadiness, drift, platforms)
        halves = rates[len(sample) :]
        silent = ~halves.any(1)
        halves -= powers[len(sample) :] @ usual
        halves[silent] = 0
        first, second = np.split(_to_unit_length(halves), 2)
        correlation = _column_dots(first, second) / (
            (_column_dots(first, first) + _column_dots(second, second)) / 2 + 1e-12
        )
        steadiness = np.sqrt(np.clip(correlation, 0.02, 1))
        halves *= steadiness
        drift = drift_directions(np.subtract(*np.split(_to_unit_length(halves), 2)), 16, 1)
        return cls(codes, usual, bounds, steadiness, drift, platforms)

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.codes)

    def embed(self, view: str, account: FeatureCounts) -> np.ndarray:
        """Returns the vector of one account. BLAS would round by a row's place among others."""
        own, size = account.views[view], math.log1p(account.characters[0])
        scaled = (min(max(size, self.sizes[0]), self.sizes[1]) - (self.sizes[0] + self.sizes[1]) / 2) / 2
        usual, at = self.usual[:POWERS], POWERS * platform_number(account.platform, self.platforms)
        usual = usual + self.usual[at : at + POWERS] if at else usual
        places = self.codebook.find(own.codes)
        return _placed(places, own.posts, np.float32(scaled), usual, self.steadiness, self.drift)


@dataclass(frozen=True)
class Rarity:
    """How telling each feature of one view is."""

    codes: np.ndarray
    weights: np.ndarray
    """One more than `codes`: the last is for features that the sample held once or never."""

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.codes)

    def weigh(self, counts: Counts) -> np.ndarray:
        """Returns each counted feature's TF-IDF weight."""
        return _weighed(counts.posts, self.codebook.find(counts.codes), self.weights)


@dataclass(frozen=True)
class Space:
    axes: dict[str, Axes]
    rarity: dict[str, Rarity]
    everyday: np.ndarray
    """The words that enough accounts use for their language not to be rare."""
    everyday_share: float
    """How much of the median account's writing they make up."""
    writers: dict[str, FittedWriters]
    platforms: np.ndarray | None = None

    @classmethod
    def fit(cls, sample: Sequence[FeatureCounts], needs: Sequence[Need]) -> Space:
        """Fits the views among `needs` to a sample of accounts, whose features were counted in them."""
        axes, rarity = {}, {}
        for view in (need for need in (*needs, VOCABULARY) if isinstance(need, View)):
            everyones = np.concatenate([account.views[view.name].codes for account in sample])
            codes, accounts = np.unique(everyones, return_counts=True)
            codes, accounts = codes[accounts > 1], accounts[accounts > 1]
            weights = np.log((len(sample) + 1) / np.r_[accounts, 2]).astype(np.float32)
            if view.common:
                common = np.sort(np.argsort(-accounts, kind="stable")[:COMMON_FEATURES])
                axes[view.name] = Axes.fit(view.name, sample, codes[common])
                weights[common] = 0
            if view.rare:
                rarity[view.name] = Rarity(codes, weights)
            if view == VOCABULARY:
                everyday = codes[accounts >= min(_FEWEST_SPEAKERS, max(len(sample) // 4, 3))]
        models = (need for need in needs if isinstance(need, WriterModel))
        writers = {m.name: FittedWriters.fit(m, [account.daily[m.view.name] for account in sample]) for m in models}
        share = float(np.median([*map(partial(_share, words=Codebook(everyday)), sample)]))
        return cls(axes, rarity, everyday, share, writers, platforms_among(own.platform for own in sample))

    @classmethod
    def from_bytes(cls, content: bytes) -> Space:
        stored = fields_of(content)
        axes = {view: Axes(**fields) for view, fields in stored["axes"].items()}
        rarity = {view: Rarity(**fields) for view, fields in stored["rarity"].items()}
        writers = {name: FittedWriters.from_fields(fields) for name, fields in stored.get("writers", {}).items()}
        return cls(axes, rarity, stored["everyday"], float(stored["everyday_share"]), writers, stored.get("platforms"))

    @cached_property
    def _everyday(self) -> Codebook:
        return Codebook(self.everyday)

    def oddness(self, account: FeatureCounts) -> float:
        """From 0, for an account that uses everyday words as much as the median one, to 1 for one that uses none."""
        return max(1 - _share(account, self._everyday) / self.everyday_share, 0) if self.everyday_share else 0


def rates_of(counts: Sequence[Counts], codebook: Codebook, halved: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Returns unit vectors of log counts: each account's, then one half of each `halved` one, then the other half.

    `cuts` are the subsets that make the first halves.
    """
    rates = np.zeros((len(counts) + 2 * len(halved), len(codebook)), np.float32)
    places = [codebook.find(own.codes) for own in counts]
    wanted = [(row, 0, False) for row in range(len(counts))]
    wanted += [(row, cut, rest) for rest in (False, True) for row, cut in zip(halved, cuts, strict=True)]
    for own, (row, subset, rest) in zip(rates, wanted, strict=True):
        _scatter_logs(counts[row].posts, subset, rest, places[row], own)
    return _to_unit_length(rates)


def _to_unit_length(rows: np.ndarray) -> np.ndarray:
    """As `unit`, in place."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return rows


@cached()
def _log1p(count: int) -> float:
    return _LOGS[count] if count < len(_LOGS) else np.log1p(np.float32(count))


@cached()
def _scatter_logs(counts: np.ndarray, subset: int, rest: bool, places: np.ndarray, row: np.ndarray) -> None:
    for feature, place in enumerate(places):
        if place < len(row):
            row[place] = _log1p(counts[feature, 0] - counts[feature, subset] if rest else counts[feature, subset])


@cached()
def _weighed(counts: np.ndarray, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    found = np.empty(len(places), np.float32)
    for feature, place in enumerate(places):
        found[feature] = _log1p(counts[feature, 0]) * weights[place]
    return found


@cached(fastmath=True)
def _placed(
    places: np.ndarray, counts: np.ndarray, size: float, usual: np.ndarray, steadiness: np.ndarray, drift: np.ndarray
) -> np.ndarray:
    vector, squares = np.zeros(len(steadiness), np.float32), 0.0
    for feature, place in enumerate(places):
        if place < len(vector):
            vector[place] = _log1p(counts[feature, 0])
            squares += vector[place] ** 2
    if not squares:
        return vector
    scale = np.float32(squares**-0.5)
    for at in range(len(vector)):
        expected = usual[0, at] + size * (usual[1, at] + size * (usual[2, at] + size * usual[3, at]))
        vector[at] = (vector[at] * scale - expected) * steadiness[at]
    for row in range(len(drift)):  # The directions are orthogonal, so each can be damped in its turn.
        along = np.float32(0)
        for at in range(len(vector)):
            along += vector[at] * drift[row, at]
        for at in range(len(vector)):
            vector[at] -= along * drift[row, at]
    return vector / np.float32(max(np.sqrt((vector * vector).sum()), 1e-12))


def _column_dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def _share(account: FeatureCounts, words: Codebook) -> float:
    used = account.views[VOCABULARY.name]
    return used.posts[words.find(used.codes) < len(words), 0].sum() / max(used.posts[:, 0].sum(), 1)
