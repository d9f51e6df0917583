"""How alike a text's paragraphs are. Every matrix here is (paragraphs, paragraphs), with a zero diagonal."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from samehand.authorship.paragraphs.vocabulary import Vocabulary
from samehand.kernel.dense import count_grams, unit_rows


def likeness(paragraphs: Sequence[str], vocabulary: Vocabulary) -> np.ndarray:
    """Returns a weighted sum of TF-IDF cosines over words, 3-grams, 4-grams, capitalised words and punctuation."""
    padded = [f" {paragraph} " for paragraph in paragraphs]
    words = vocabulary.counts
    return (
        2 * _cosines(words, (1 + vocabulary.is_name) * np.sqrt(vocabulary.lengths + 2))
        + sum(_cosines(_shared(count_grams(padded, p).counts)) for p in (3, 4))
        + 0.7 * _cosines(_shared(vocabulary.capitals))
        + 0.4 * _cosines(_shared(words[:, np.flatnonzero(vocabulary.is_mark)]))
    )


def contrasts(similarity: np.ndarray) -> np.ndarray:
    """Returns what is left when each paragraph's general level is removed, in units of its spread."""
    left = similarity - _levels(similarity)
    return left / max(_spread(left), 1e-6)


def hollow(matrix: np.ndarray) -> np.ndarray:
    np.fill_diagonal(matrix, 0)
    return matrix


def _shared(counts: sparse.csr_array) -> sparse.csr_array:
    """Returns the columns that several paragraphs hold. The others would only swell a paragraph's norm."""
    return counts[:, np.flatnonzero(counts.sign().sum(axis=0) > 1)]


def _cosines(counts: sparse.csr_array, weights: np.ndarray | float = 1) -> np.ndarray:
    rarity = np.log((counts.shape[0] + 1) / counts.sign().sum(axis=0))
    vectors = unit_rows(counts.sqrt().multiply(rarity * weights).tocsr())
    cosines = hollow((vectors @ vectors.T).toarray())
    return cosines / max(_spread(cosines - _levels(cosines)), 1e-3)


def _levels(matrix: np.ndarray) -> np.ndarray:
    """Returns the least-squares fit of level[i] + level[j] to the cells off the diagonal."""
    count = len(matrix)
    level = (matrix.sum(axis=1) - matrix.sum() / (2 * count - 2)) / (count - 2)
    return hollow(level + level[:, None])


def _spread(matrix: np.ndarray) -> float:
    return float(np.sqrt(np.sum(matrix**2) / (matrix.size - len(matrix))))
