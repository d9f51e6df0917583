"""The two string kernels of Popescu and Grozea, on runs of five characters.

A writer holds the grams with the lowest hashes. Two accounts are compared over the hashes that both cover in full,
which is exact for a short account, and an even sample for a long one.
"""

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.histories import Histories
from samehand.linkage.writers.writers import Writers
from samehand.runtime.compiler import cached
from samehand.text.grams import buckets, code_points, hashed_grams

KERNELS = {"presence_kernel": "runs of five characters that both have", "spectrum_kernel": "the same, by how often"}
GRAM_LENGTH, MOST_GRAMS = 5, 2500
_COUNT_BITS = 24


def with_grams(writers: Writers, histories: Histories) -> Writers:
    """Adds the column `grams`. Each number has a gram's hash in its high bits, and its count in the low ones."""
    cells, posts = [], histories.posts
    for own in histories.accounts:
        texts = posts.rows["own_text"].take(own.rows[posts.lengths[own.rows] > 0]).to_pylist()
        keys = hashed_grams(*code_points(texts), GRAM_LENGTH, GRAM_LENGTH)[0]
        codes, counts = np.unique(buckets(keys, 32).astype(np.int64), return_counts=True)
        cells.append((codes << _COUNT_BITS | np.minimum(counts, 2**_COUNT_BITS - 1))[:MOST_GRAMS])
    return writers.with_column("grams", pa.array(cells, pa.list_(pa.int64())))


def kernels(one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the KERNELS for the pairs of rows `a` of `one` and `b` of `other`."""
    (first, starts), (second, further) = one.lists("grams"), other.lists("grams")
    grams, starts = np.append(first, second), np.append(starts, starts[-1] + further[1:])
    found = _kernels(grams >> _COUNT_BITS, grams & 2**_COUNT_BITS - 1, starts, a, len(one) + b)
    return dict(zip(KERNELS, found.T, strict=True))


@cached()
def _kernels(codes: np.ndarray, counts: np.ndarray, starts: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    found = np.full((len(a), 2), np.nan, np.float32)
    for pair in range(len(a)):
        i, j, i_end, j_end = starts[a[pair]], starts[b[pair]], starts[a[pair] + 1], starts[b[pair] + 1]
        covered = min(
            codes[i_end - 1] if i_end - i == MOST_GRAMS else 2**32,
            codes[j_end - 1] if j_end - j == MOST_GRAMS else 2**32,
        )
        i_end, j_end = i + (codes[i:i_end] <= covered).sum(), j + (codes[j:j_end] <= covered).sum()
        if i == i_end or j == j_end:
            continue
        sizes = float(i_end - i) * (j_end - j)
        squares = float((counts[i:i_end] ** 2).sum()) * (counts[j:j_end] ** 2).sum()
        shared = product = 0
        while i < i_end and j < j_end:
            left, right = codes[i], codes[j]
            shared += left == right
            product += (left == right) * counts[i] * counts[j]
            i += left <= right
            j += right <= left
        found[pair, 0], found[pair, 1] = shared / np.sqrt(sizes), product / np.sqrt(squares)
    return found
