"""A search for large corpora: the common features are cut down to their principal components, and all else is exact.

An index of vectors, such as FAISS's, would not do. Much of a closeness comes from a few rare words that two
accounts share, and no short vector holds those.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from samehand.linkage.encoding.signatures import PLATFORM_COLUMNS, Signatures, columns_of, signature_schema
from samehand.linkage.index.search import LENGTH, SEARCHED, SEARCHED_MODELS, Nearest, search_vectors
from samehand.runtime.compiler import cached

COMPONENTS = 256
_COMMON, _RARE = ([view for view in SEARCHED if view.common == wanted] for wanted in (True, False))
_KEPT = ["account", *PLATFORM_COLUMNS, *(columns_of(view)[0] for view in _RARE)]
_KEPT += [column for model in SEARCHED_MODELS for column in columns_of(model)]
_SIGNATURE = signature_schema([*SEARCHED, *SEARCHED_MODELS])
REDUCED_ROWS = pa.schema([*map(_SIGNATURE.field, _KEPT), ("reduced", pa.binary())])
_BASIS_LENGTH = 2**12
"""Its entries are whole, like a search vector's, so an account's reduction does not depend on who is beside it."""
_FREQUENT_SHARE = 0.15
"""A word of so many accounts costs less in a matrix product than in a list of those accounts."""
_ROWS_AT_ONCE = 256


class _Factors(NamedTuple):
    dense: np.ndarray
    rest: sparse.coo_array


@dataclass(frozen=True)
class Reduction:
    basis: np.ndarray
    """(common features, components)."""
    frequent: dict[str, np.ndarray]
    """By writer model, the columns that many accounts have."""

    @classmethod
    def fit(cls, sample: Signatures) -> Reduction:
        from sklearn.utils.extmath import randomized_svd  # Slow to import, and only a fit needs it.

        vectors = search_vectors(sample, _COMMON)
        components = randomized_svd(vectors, min(COMPONENTS, *vectors.shape), n_iter=3, random_state=0)[2]
        having = {model.name: np.bincount(sample.written(model).columns) for model in SEARCHED_MODELS}
        frequent = {name: np.flatnonzero(counts > _FREQUENT_SHARE * len(sample)) for name, counts in having.items()}
        return cls(np.rint(components.T * _BASIS_LENGTH), frequent)

    def reduce(self, signatures: Signatures) -> Signatures:
        """Returns all that `nearest` needs of `signatures`, which is about a tenth."""
        vectors = np.rint(search_vectors(signatures, _COMMON) @ self.basis / _BASIS_LENGTH).astype("<i2")
        reduced = pa.array([vector.tobytes() for vector in vectors], pa.binary())
        return Signatures(signatures.rows.select(_KEPT).append_column("reduced", reduced))

    def nearest(self, asked: Signatures, blocks: Iterable[Signatures], count: int) -> Nearest:
        """Returns for each of `asked` its `count` nearest in `blocks`. All are reduced, and each side has one platform.

        Products are rounded by a row's place, so the result is the same only for the same blocks in the same order.
        """
        closeness = np.full((len(asked), count), -np.inf, np.float32)
        partners, names = np.zeros((len(asked), count), np.int64), list[np.ndarray]()
        for block in blocks:
            if not names:
                platform = block.platforms[0]
                own = self._factors(asked, platform, mirrored=False)
                rows = own.rest.tocsr()
            theirs, first = self._factors(block, asked.platforms[0], mirrored=True), sum(map(len, names))
            columns, itself = theirs.rest.tocsc(), pd.Index(block.accounts).get_indexer(asked.accounts)
            postings = columns.indptr, columns.indices.astype(np.uint32), columns.data
            for start in range(0, len(asked), _ROWS_AT_ONCE):
                some = slice(start, start + _ROWS_AT_ONCE)
                products = own.dense[some] @ theirs.dense.T
                _add_sparse(products, rows.indptr[start:], rows.indices, rows.data, *postings)
                _keep_best(products, itself[some], first, closeness[some], partners[some])
            names.append(block.accounts)
        found = np.nonzero(np.isfinite(closeness))
        ends = asked.accounts[found[0]], np.concatenate(names)[partners[found]]
        return Nearest(*ends, closeness[found] / LENGTH**2, np.full(len(found[0]), platform))

    def _factors(self, accounts: Signatures, platform: int, *, mirrored: bool) -> _Factors:
        """A row's product with a `mirrored` row of an account on `platform` is their closeness."""
        reduced = accounts.flat("reduced", np.dtype("<i2"))[0].reshape(len(accounts), -1)
        parts = [_Factors(reduced, sparse.coo_array(search_vectors(accounts, _RARE)))]
        for model in SEARCHED_MODELS:
            written, frequent = accounts.written(model), self.frequent[model.name]
            lead, rows = written.lead[:, platform], np.repeat(np.arange(len(accounts)), np.diff(written.starts))
            share = LENGTH**2 * model.search_weight / 2 / np.where(lead > 0, lead, np.inf)
            terms = np.column_stack([written.terms, -written.usual[:, platform]]) * share[:, None]
            offsets = np.column_stack([written.offsets, np.ones(len(accounts))])
            places = np.full(model.features, -1)
            places[frequent] = np.arange(len(frequent))
            places = places[written.columns]
            often, seldom = np.flatnonzero(places >= 0), np.flatnonzero(places < 0)
            sides = [(written.values * share[rows], terms), (written.weights, offsets)]
            for values, numbers in reversed(sides) if mirrored else sides:
                table = np.zeros((len(accounts), len(frequent)), np.float32)
                table[rows[often], places[often]] = values[often]
                rest = values[seldom], (rows[seldom], written.columns[seldom])
                parts.append(
                    _Factors(np.hstack([table, numbers]), sparse.coo_array(rest, (len(table), model.features)))
                )
        dense, rest = zip(*parts, strict=True)
        return _Factors(np.hstack(dense, dtype=np.float32), sparse.hstack(rest, "coo", np.float32))


@cached()
def _add_sparse(
    products: np.ndarray,
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    posting_starts: np.ndarray,
    postings: np.ndarray,
    weights: np.ndarray,
) -> None:
    for row, totals in enumerate(products):
        for at in range(starts[row], starts[row + 1]):
            value, feature = values[at], features[at]
            for posting in range(np.uint64(posting_starts[feature]), np.uint64(posting_starts[feature + 1])):
                totals[postings[posting]] += value * weights[posting]


@cached()
def _keep_best(products: np.ndarray, itself: np.ndarray, first: int, best: np.ndarray, partners: np.ndarray) -> None:
    """Each row of `best` is in falling order. The columns of `products` are the partners from `first` on."""
    for row, totals in enumerate(products):
        bar = best[row, -1]
        for column in range(np.uint64(len(totals))):
            if totals[column] > bar and np.int64(column) != itself[row]:
                place = best.shape[1] - 1
                while place and best[row, place - 1] < totals[column]:
                    best[row, place], partners[row, place] = best[row, place - 1], partners[row, place - 1]
                    place -= 1
                best[row, place], partners[row, place] = totals[column], first + np.int64(column)
                bar = best[row, -1]
