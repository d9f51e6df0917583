"""Whole kernel matrices, for sets small enough to hold one."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from samehand.text.grams import gram_keys


class GramTable(NamedTuple):
    counts: sparse.csr_array  # (texts, grams)
    keys: np.ndarray  # uint64 (grams), ascending


def count_grams(texts: Sequence[str], p: int) -> GramTable:
    found = [np.unique(gram_keys(text, p), return_counts=True) for text in texts]
    keys, columns = np.unique(np.concatenate([own for own, _ in found]), return_inverse=True)
    counts = np.concatenate([own for _, own in found]).astype(np.float64)
    starts = np.cumsum([0, *(len(own) for own, _ in found)])
    return GramTable(sparse.csr_array((counts, columns, starts), shape=(len(texts), len(keys))), keys)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Returns rows of length 1; an empty row stays empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix


def cosines(rows: GramTable, columns: GramTable) -> np.ndarray:
    """Returns the cosines between the texts of two tables, which need not list the same grams."""
    _, left, right = np.intersect1d(rows.keys, columns.keys, assume_unique=True, return_indices=True)
    return (unit_rows(rows.counts)[:, left] @ unit_rows(columns.counts)[:, right].T).toarray()


def kernel_matrix(
    texts: Sequence[str],
    others: Sequence[str] | None = None,
    *,
    kernel: Literal["spectrum", "presence"] = "spectrum",
    p: int = 5,
) -> np.ndarray:
    """Returns the normalised kernel, (texts, others) or (texts, texts). Fold the texts first, if need be."""

    def table(of: Sequence[str]) -> GramTable:
        counts, keys = count_grams(of, p)
        return GramTable(counts.sign() if kernel == "presence" else counts, keys)

    rows = table(texts)
    return cosines(rows, rows if others is None else table(others))
