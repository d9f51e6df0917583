"""Factors: the form in which every comparison holds accounts, and the loops that multiply them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from samehand.runtime.compiler import cached

_FREQUENT_SHARE = 0.15
"""A feature of so many writers costs less in a matrix product than in a list of those writers."""


class Factors(NamedTuple):
    """Some accounts, each both as posts and as a writer.

    The posts of a fit the writer b by `values[a] @ weights[b] + terms[a] @ offsets[b]`.
    """

    values: sparse.csr_array
    weights: np.ndarray
    """For the same features as `values.data`."""
    terms: np.ndarray
    offsets: np.ndarray

    @classmethod
    def without_terms(cls, values: sparse.csr_array, weights: np.ndarray) -> Factors:
        return cls(values, weights, *np.zeros((2, values.shape[0], 0), np.float32))

    @classmethod
    def joined(cls, parts: Sequence[Factors]) -> Factors:
        values, *rest = zip(*parts, strict=True)
        return cls(sparse.vstack(values, "csr"), *map(np.concatenate, rest))

    def as_writers(self) -> Factors:
        """Returns the weights in the place of the values, and the offsets in that of the terms."""
        return self._replace(values=with_values(self.values, self.weights), terms=self.offsets)

    def fits(self, others: Factors, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Returns (2, pairs): how the posts of each row `a` here fit the writer `b` of `others`, and the reverse.

        It is quickest where equal rows of `a` stand together.
        """
        own, theirs = ((*_arrays(one.values), fixed(one.weights, np.float32)) for one in (self, others))
        terms = (self.terms[a] * others.offsets[b]).sum(1), (self.offsets[a] * others.terms[b]).sum(1)
        return _pair_products(*own, *theirs, self.values.shape[1], fixed(a, np.int64), fixed(b, np.int64)) + terms


class Spread(NamedTuple):
    """Some accounts, with the features that many writers have in a dense table, and all others in a list."""

    dense: np.ndarray
    """(accounts, frequent features and terms)."""
    features: np.ndarray
    """Any other feature, once for each account that has it, in rising order."""
    rows: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, posts: Factors, frequent: np.ndarray) -> Spread:
        places, table = np.full(frequent.max(initial=0) + 2, -1, np.int32), posts.values
        places[frequent] = np.arange(len(frequent))
        dense, keys = _split(*_arrays(table), places, len(frequent) + posts.terms.shape[1])
        dense[:, len(frequent) :] = posts.terms
        keys.sort()
        at, rows = keys & 0xFFFFFFFF, np.repeat(np.arange(table.shape[0], dtype=np.int32), np.diff(table.indptr))
        return cls(dense, (keys >> 32).astype(np.int32), rows[at], table.data[at])


@dataclass(frozen=True)
class Postings:
    """Some writers' weights, laid out as a `Spread`, so that any posts are quickly scored against them all."""

    frequent: np.ndarray
    dense: np.ndarray
    features: np.ndarray
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, writers: Factors, frequent: np.ndarray | None = None) -> Postings:
        if frequent is None:
            having = np.bincount(writers.values.indices)
            frequent = np.flatnonzero(having > max(_FREQUENT_SHARE * writers.values.shape[0], 2))
        return cls(frequent, *Spread.of(writers.as_writers(), frequent))

    def fits(self, posts: Spread) -> np.ndarray:
        """Returns (accounts of `posts`, writers). The posts must be spread by the same frequent features."""
        fits, lists = posts.dense @ self.dense.T, (*posts[1:], self.features, self.rows, self.weights)
        _add_products(fits, *map(fixed, lists, (np.int32, np.int32, np.float32) * 2))
        return fits


def with_values(table: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """Returns a table that has these `values` where `table` has any."""
    return sparse.csr_array((values.astype(np.float32, copy=False), table.indices, table.indptr), table.shape)


def scaled(table: sparse.csr_array, by_row: np.ndarray) -> sparse.csr_array:
    return with_values(table, table.data * np.repeat(by_row.astype(np.float32), np.diff(table.indptr)))


def row_sums(table: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return np.add.reduceat(np.append(values, np.float32(0)), table.indptr[:-1]) * (np.diff(table.indptr) > 0)


def times(table: sparse.csr_array, dense: np.ndarray) -> np.ndarray:
    """Returns `table @ dense`, several times faster than SciPy."""
    return _times(*_arrays(table), fixed(dense, np.float32))


def _arrays(table: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return fixed(table.indptr, np.int32), fixed(table.indices, np.int32), fixed(table.data, np.float32)


def fixed(array: np.ndarray, kind: type) -> np.ndarray:
    """Returns the array as read-only, so that a compiled loop meets one type wherever the bytes lie."""
    view: np.ndarray = np.ascontiguousarray(array, kind).view()
    view.flags.writeable = False
    return view


@cached(fastmath=True)
def _times(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray) -> np.ndarray:
    product = np.zeros((len(starts) - 1, dense.shape[1]), np.float32)
    for row, total in enumerate(product):
        for at in range(starts[row], starts[row + 1]):
            value, own = values[at], dense[columns[at]]
            for column in range(len(total)):
                total[column] += value * own[column]
    return product


@cached()
def _split(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, places: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the frequent features as a dense table, and each other one's column beside its place in `values`.

    The last of `places` stands for all greater columns.
    """
    dense, keys, count = np.zeros((len(starts) - 1, width), np.float32), np.empty(len(columns), np.int64), 0
    for row in range(len(dense)):
        for at in range(starts[row], starts[row + 1]):
            place = places[min(columns[at], len(places) - 1)]
            if place >= 0:
                dense[row, place] = values[at]
            else:
                keys[count], count = np.int64(columns[at]) << 32 | at, count + 1
    return dense, keys[:count]


@cached()
def _add_products(
    fits: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    other_features: np.ndarray,
    other_rows: np.ndarray,
    weights: np.ndarray,
) -> None:
    start = end = 0
    for at, feature in enumerate(features):
        if not at or feature != features[at - 1]:
            start = end
            while start < len(other_features) and other_features[start] < feature:
                start += 1
            end = start
            while end < len(other_features) and other_features[end] == feature:
                end += 1
        value, totals = values[at], fits[rows[at]]
        for posting in range(np.uint64(start), np.uint64(end)):
            totals[np.uint32(other_rows[posting])] += value * weights[posting]


@cached(nogil=True, fastmath=True)
def _pair_products(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    other_starts: np.ndarray,
    other_columns: np.ndarray,
    other_values: np.ndarray,
    other_weights: np.ndarray,
    width: int,
    a: np.ndarray,
    b: np.ndarray,
) -> np.ndarray:
    """Each account of `a` is written out once, and its partners look their features up there."""
    products, held = np.empty((2, len(a)), np.float32), np.zeros((width, 2), np.float32)
    for pair, one in enumerate(a):
        if not pair or one != a[pair - 1]:
            if pair:
                for at in range(starts[a[pair - 1]], starts[a[pair - 1] + 1]):
                    held[columns[at], 0] = held[columns[at], 1] = 0
            for at in range(starts[one], starts[one + 1]):
                held[columns[at], 0], held[columns[at], 1] = values[at], weights[at]
        forth, back, other = np.float32(0), np.float32(0), b[pair]
        for at in range(np.uint64(other_starts[other]), np.uint64(other_starts[other + 1])):
            column = np.uint32(other_columns[at])
            forth += held[column, 0] * other_weights[at]
            back += held[column, 1] * other_values[at]
        products[0, pair], products[1, pair] = forth, back
    return products
