"""Finds each account's nearest others among blocks of signatures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from samehand.linkage.encoding.signatures import PLATFORM_COLUMNS, Signatures, columns_of
from samehand.linkage.encoding.views import View, WriterModel
from samehand.linkage.encoding.writer_models import Impostors, Written
from samehand.linkage.measures.registry import NEEDS

SEARCHED = [need for need in NEEDS if isinstance(need, View) and need.search_weight]
SEARCHED_MODELS = [need for need in NEEDS if isinstance(need, WriterModel) and need.search_weight]
SEARCHED_COLUMNS = [columns_of(view)[0] for view in SEARCHED] + [c for m in SEARCHED_MODELS for c in columns_of(m)]
SEARCHED_COLUMNS += PLATFORM_COLUMNS

_SKETCH_WIDTH = 256
LENGTH = 2**10
"""Of a search vector. Its entries are whole, so float32 sums their products exactly, in any order."""
_BEST_FIT = 20
"""Keeps a closeness within the whole numbers that float32 holds."""


class Nearest(NamedTuple):
    """Parallel arrays: `account[i]` has `partner[i]` among its nearest."""

    account: np.ndarray
    partner: np.ndarray
    closeness: np.ndarray
    platform: np.ndarray
    """The number of the partner's."""


def search_vectors(signatures: Signatures, views: Sequence[View] = SEARCHED) -> np.ndarray:
    """Returns (accounts, dimensions). The product of two rows is the weighted sum of their views' cosines."""
    parts = [signatures.common(view) if view.common else _sketches(*signatures.rare(view)) for view in views]
    vectors = np.concatenate(parts, axis=1, dtype=np.float32)
    for view, part in zip(views, np.split(vectors, np.cumsum([p.shape[1] for p in parts[:-1]]), 1), strict=True):
        lengths = np.sqrt(np.einsum("ij,ij->i", part, part, dtype=np.float64))
        part *= (LENGTH * view.search_weight**0.5 / np.maximum(lengths, 1e-12)).astype(np.float32)[:, None]
    return np.rint(vectors, out=vectors)


def nearest(
    one: Signatures, other: Signatures | None, count: int, *, both_ways: bool = True, across: bool = True
) -> Nearest:
    """Returns for each account of `one` its `count` nearest in `other`, or without that, within `one`.

    With `both_ways`, the accounts of `other` get theirs too. No account is its own partner. It gets `count` on
    each platform, so that its own cannot crowd out the others; but on those only with `across`.
    """
    vectors, partners = search_vectors(one), one.accounts if other is None else other.accounts
    products = vectors @ (vectors if other is None else search_vectors(other)).T
    for model in filter(one.holds, SEARCHED_MODELS):
        written = one.written(model), (one if other is None else other).written(model)
        forth = _all_fits(*written, model)
        products += forth + (forth if other is None else _all_fits(*written[::-1], model)).T
    products[np.intersect1d(one.accounts, partners, assume_unique=True, return_indices=True)[1:]] = -np.inf
    if not across:
        products[one.platforms[:, None] != (other or one).platforms] = -np.inf
    ways = list(_best_by_platform(products, one, other or one, count))
    if both_ways and other is not None:
        ways += _best_by_platform(products.T, other, one, count)
    return Nearest(*map(np.concatenate, zip(*ways, strict=True)))


def _all_fits(posts: Written, writers: Written, model: WriterModel) -> np.ndarray:
    """(posts, writers): half of the model's share in the closeness, in whole numbers."""
    models = Impostors.of(writers.columns, writers.weights, np.diff(writers.starts), writers.offsets)
    own = (slice(*ends) for ends in pairwise(posts.starts))
    fits = np.array([models.fits(posts.columns[at], posts.values[at], posts.terms[row]) for row, at in enumerate(own)])
    platforms = writers.platforms if writers.platforms.any() else writers.platforms[:1]
    fits = posts.standardised(fits, np.arange(len(fits))[:, None], platforms)
    fits = np.nan_to_num(fits, copy=False).clip(-_BEST_FIT, _BEST_FIT)
    return np.rint(fits * np.float32(LENGTH**2 * model.search_weight / 2))


def _sketches(codes: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Count sketches of one view's rare features, which keep their cosines on average."""
    accounts = len(starts) - 1
    cells = np.repeat(np.arange(accounts) * _SKETCH_WIDTH, np.diff(starts)) + (codes >> 1) % _SKETCH_WIDTH
    return np.bincount(cells, np.where(codes & 1, -weights, weights), accounts * _SKETCH_WIDTH).reshape(accounts, -1)


def _best_by_platform(products: np.ndarray, asked: Signatures, among: Signatures, count: int) -> Iterator[Nearest]:
    """Ties go to the partner whose name comes first."""
    order = np.argsort(among.accounts)
    for number in np.unique(among.platforms):
        yield _best(products, asked.accounts, among, order[among.platforms[order] == number], count)


def _best(products: np.ndarray, accounts: np.ndarray, among: Signatures, order: np.ndarray, count: int) -> Nearest:
    count = min(count, len(order))
    columns = np.empty((len(accounts), count), int)
    for row, own in enumerate(products[:, order]):
        reaching = np.flatnonzero(own >= np.partition(own, -count)[-count])
        columns[row] = order[reaching[np.argsort(-own[reaching], kind="stable")[:count]]]
    at = np.repeat(np.arange(len(accounts)), count), columns.ravel()
    others = np.isfinite(products[at])
    rows, columns = at[0][others], at[1][others]
    return Nearest(
        accounts[rows], among.accounts[columns], products[rows, columns] / LENGTH**2, among.platforms[columns]
    )
