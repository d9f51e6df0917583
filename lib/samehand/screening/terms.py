"""Documents as hashed counts of their terms. Hashing needs no vocabulary, so any task can do it alone."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from samehand.text.grams import buckets, code_points, hashed_grams
from samehand.text.words import pieces

# Bounds the memory that one participant can take. About a novel's length.
LONGEST_READ = 500_000

_GRAM_BITS, _WORD_BITS = 20, 18
_CHARACTERS_AT_ONCE = 500_000


def gram_counts(documents: Sequence[str]) -> sparse.csr_matrix:
    """Returns (documents, buckets): the runs of 2 to 5 code points, with a space added at both ends of a document."""
    keys, owners = hashed_grams(*code_points([f" {document} " for document in documents]), 2, 5)
    cells = owners.astype(np.int64) << _GRAM_BITS | buckets(keys, _GRAM_BITS).view(np.int64)
    filled, counts = np.unique(cells, return_counts=True)
    firsts = np.arange(len(documents) + 1) << _GRAM_BITS
    arrays = counts.astype(np.float32), filled & (2**_GRAM_BITS - 1), np.searchsorted(filled, firsts)
    return sparse.csr_matrix(arrays, shape=(len(documents), 2**_GRAM_BITS))


def word_counts(documents: Sequence[str]) -> sparse.csr_matrix:
    """Returns (documents, buckets): the counts of words, and of each punctuation mark or symbol."""
    return HashingVectorizer(
        analyzer=pieces,
        n_features=2**_WORD_BITS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    ).transform(documents)


VIEWS = {"grams": gram_counts, "words": word_counts}


def damped_counts(documents: Sequence[str], view: str) -> Iterator[sparse.csr_matrix]:
    """Yields 1 + log(count) for one run of documents after another, so that repeating a term adds little."""
    read = [document[:LONGEST_READ] for document in documents]
    runs = np.cumsum([len(document) + 2 for document in read]) // _CHARACTERS_AT_ONCE
    bounds = [*np.unique(runs, return_index=True)[1], len(read)]
    for start, stop in pairwise(bounds):
        counts = VIEWS[view](read[start:stop])
        counts.data = 1 + np.log(counts.data)
        yield counts
