"""The default method's kernel: the cosine of how passages depart from the norm, averaged over the kinds of gram."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from samehand.authorship.kernels.gram_kinds import GRAM_KINDS, GramKind, Spellings, function_words
from samehand.authorship.passages.cutting import evenly
from samehand.text.grams import buckets

# The share of its counting noise that is added to a gram's variance, which a handful of passages estimates badly.
_NOISE_SHARE = 0.3
# Grams that are steady from work to work, and that more than one has, count more. The first constant is added to the
# power of the variance, and the second to the works that a gram needs. They hold in full from the third's many works.
_STEADINESS, _FEW_WORKS, _AMPLE_WORKS = 0.12, 0.6, 40
# Added to the number of works that have a gram, which may be none.
_UNSEEN_WORKS = 0.25
# Enough to find the grams' usual rates and their spread.
_SAMPLE_CHARACTERS = 4_000_000
# A gram that one passage in this many has is multiplied faster as a dense column.
_DENSE_FROM = 12
_OWNER_BITS = 16


class _Norm(NamedTuple):
    """The square roots of one kind's gram frequencies in the known passages."""

    keys: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    unseen_spread: float
    is_common: np.ndarray


class _Departures(NamedTuple):
    """Some passages' unit vectors for one kind of gram: `common` and `rare` side by side, less `pull` × the norm."""

    common: sparse.csr_array
    rare: sparse.csr_array
    pull: np.ndarray
    along: np.ndarray
    """Each vector's product with the norm, before that is taken off."""


class PassageKernel:
    """Compares passages by the roots of gram frequencies, which are equally noisy for common and rare grams."""

    def __init__(
        self, passages: Sequence[str], authors: np.ndarray, works: np.ndarray, kinds: Sequence[GramKind] = GRAM_KINDS
    ) -> None:
        self._kinds = kinds
        most = max(len(passages) * _SAMPLE_CHARACTERS // sum(map(len, passages)), 2)
        chosen = evenly(range(len(passages)), most)
        sample = [passages[number] for number in chosen]
        self._function_words = function_words(sample, authors[chosen])
        spellings = Spellings(sample, self._function_words)
        self._norms = [_norm(*_root_frequencies(kind, spellings, len(sample)), works[chosen]) for kind in self._kinds]

    def embed(self, texts: Sequence[str]) -> list[_Departures]:
        spellings = Spellings(texts, self._function_words)
        return [
            _departures(*_root_frequencies(kind, spellings, len(texts))[:2], norm)
            for kind, norm in zip(self._kinds, self._norms, strict=True)
        ]

    def compare(self, rows: list[_Departures], columns: list[_Departures]) -> np.ndarray:
        parts = zip(self._kinds, self._norms, rows, columns, strict=True)
        weighted = (kind.weight * _cosines(norm, row, column) for kind, norm, row, column in parts)
        return sum(weighted, np.zeros(())) / sum(kind.weight for kind in self._kinds)


def _root_frequencies(
    kind: GramKind, spellings: Spellings, count: int
) -> tuple[sparse.csc_array, np.ndarray, np.ndarray]:
    """Returns the (passages, grams) table, its grams' keys in rising order, and each passage's number of grams."""
    grams, owners = kind.grams(spellings)
    totals = np.maximum(np.bincount(owners, minlength=count), 1)
    # One sort counts every gram in every passage, and leaves the cells in column order.
    shift = np.uint64(max(_OWNER_BITS, count.bit_length()))
    cells, counts = np.unique(buckets(grams, 40) << shift | owners.astype(np.uint64), return_counts=True)
    rows, cell_keys = (cells & (1 << int(shift)) - 1).astype(np.int32), cells >> shift
    starts = np.flatnonzero(np.r_[True, cell_keys[1:] != cell_keys[:-1]][: len(cells)])
    table = sparse.csc_array((np.sqrt(counts / totals[rows]), rows, np.r_[starts, len(cells)]), (count, len(starts)))
    return table, cell_keys[starts], totals


def _norm(roots: sparse.csc_array, keys: np.ndarray, totals: np.ndarray, works: np.ndarray) -> _Norm:
    """Returns the mean and spread of each gram in the known passages.

    The spread is that of the works' means, so that a gram which comes and goes with the subject counts little. A long
    work repeats its names and terms in passage after passage, which would pass for its author's habits. So the longer
    the works, the more of them must have a gram before it counts in full.
    """
    _, works, sizes = np.unique(works, return_inverse=True, return_counts=True)
    means = sparse.csr_array((1 / sizes[works], (works, np.arange(len(works))))) @ roots
    noise, trust = _NOISE_SHARE * 0.25 / np.mean(totals) / sizes.mean(), min(len(sizes) / _AMPLE_WORKS, 1)
    power, few = 0.5 + trust * _STEADINESS, trust * _FEW_WORKS + (sizes.mean() - 1) / 2
    variance = np.maximum(means.power(2).mean(axis=0) - means.mean(axis=0) ** 2, 0)
    spread = (variance + noise) ** power * (1 + few / (means.sign().sum(axis=0) + _UNSEEN_WORKS))
    is_common = np.diff(roots.indptr) > len(totals) / _DENSE_FROM + 1
    return _Norm(keys, roots.mean(axis=0) / spread, spread, noise**power * (1 + few / _UNSEEN_WORKS), is_common)


def _departures(roots: sparse.csc_array, keys: np.ndarray, norm: _Norm) -> _Departures:
    """Returns each passage's departure from the norm, as a unit vector. Unseen grams only add to its length."""
    count, sizes = roots.shape[0], np.diff(roots.indptr)
    places = np.searchsorted(norm.keys, keys)
    is_known = np.r_[norm.keys, np.uint64(1 << 63)][places] == keys
    values = roots.data / np.repeat(np.where(is_known, np.r_[norm.spread, 1][places], norm.unseen_spread), sizes)
    squares = np.bincount(roots.indices, values**2, count)
    kept = np.repeat(is_known, sizes)
    rows, columns, values = roots.indices[kept], np.repeat(places, sizes)[kept], values[kept]
    along = np.bincount(rows, values * norm.mean[columns], count)
    lengths = np.sqrt(np.maximum(squares - 2 * along + norm.mean @ norm.mean, 0))
    pull = np.divide(1, lengths, out=np.zeros(count), where=(lengths > 1e-3) & (squares > 0))

    def part(members: np.ndarray, precision: type) -> sparse.csr_array:
        own = members[columns]
        cells = rows[own], (np.cumsum(members, dtype=np.int32) - 1)[columns[own]]
        return sparse.csr_array(((values[own] * pull[rows[own]]).astype(precision), cells), (count, members.sum()))

    # The norm is taken off the common part later, which may cancel most of its digits.
    return _Departures(part(norm.is_common, np.float64), part(~norm.is_common, np.float32), pull, along * pull)


def _cosines(norm: _Norm, rows: _Departures, columns: _Departures) -> np.ndarray:
    common = rows.common.toarray() @ columns.common.toarray().T
    products = common + (rows.rare @ columns.rare.T).toarray()
    from_rows = np.outer(rows.pull, columns.along - columns.pull * (norm.mean @ norm.mean))
    return products - from_rows - np.outer(rows.along, columns.pull)
