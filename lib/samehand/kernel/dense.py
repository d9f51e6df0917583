"""Whole kernel matrices, for sets small enough to hold one. NumPy only, so that nothing waits for a compiler."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class GramTable(NamedTuple):
    counts: sparse.csr_array  # (texts, grams)
    keys: np.ndarray  # uint64 (grams), ascending


def gram_keys(text: str, p: int) -> np.ndarray:
    """A 64-bit hash of each run of p code points, in order. A text shorter than p has none."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    keys = np.zeros(max(len(points) - p + 1, 0), np.uint64)
    for offset in range(p):
        keys *= _GOLDEN_RATIO
        keys += points[offset : offset + len(keys)]
    return keys


def count_grams(texts: Sequence[str], p: int) -> GramTable:
    found = [np.unique(gram_keys(text, p), return_counts=True) for text in texts]
    keys, columns = np.unique(np.concatenate([own for own, _ in found]), return_inverse=True)
    counts = np.concatenate([own for _, own in found]).astype(np.float64)
    starts = np.cumsum([0, *(len(own) for own, _ in found)])
    return GramTable(sparse.csr_array((counts, columns, starts), shape=(len(texts), len(keys))), keys)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Rows of length 1; an empty row stays empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix


def cosines(rows: GramTable, columns: GramTable) -> np.ndarray:
    """Between the texts of two tables, which need not list the same grams."""
    _, left, right = np.intersect1d(rows.keys, columns.keys, assume_unique=True, return_indices=True)
    return (unit_rows(rows.counts)[:, left] @ unit_rows(columns.counts)[:, right].T).toarray()


def kernel_matrix(
    texts: Sequence[str],
    others: Sequence[str] | None = None,
    *,
    kernel: Literal["spectrum", "presence"] = "spectrum",
    p: int = 5,
) -> np.ndarray:
    """The normalised kernel, (texts, others) or (texts, texts). Texts are taken as they are: fold them first."""

    def table(of: Sequence[str]) -> GramTable:
        counts, keys = count_grams(of, p)
        return GramTable(counts.sign() if kernel == "presence" else counts, keys)

    rows = table(texts)
    return cosines(rows, rows if others is None else table(others))
