"""The likeness of two accounts in one view, which is what most measures are."""

import numpy as np

from samehand.linkage.encoding.views import View
from samehand.linkage.measures.declarations import Measure, Pairs
from samehand.runtime.compiler import cached


def common_measure(name: str, evidence: str, words: str, view: View, *, normalised: bool = False) -> Measure:
    """Declares the cosine over the common features of `view`."""
    return Measure(
        name, evidence, words, (view,), lambda pairs: pairs.once(common_cosines, view), normalised=normalised
    )


def rare_measure(name: str, evidence: str, words: str, view: View, *, normalised: bool = False) -> Measure:
    """Declares the root of the cosine over the rare features of `view`. Most such cosines are near 0."""

    def compute(pairs: Pairs) -> np.ndarray:
        return np.sqrt(_sparse_cosines(*pairs.signatures.rare(view), pairs.a, pairs.b))

    return Measure(name, evidence, words, (view,), compute, normalised=normalised)


def common_cosines(pairs: Pairs, view: View) -> np.ndarray:
    return _cosines(pairs.signatures.common(view), pairs.a, pairs.b)


@cached()
def _product(x: np.ndarray, y: np.ndarray) -> int:
    total = np.int32(0)
    for at in range(len(x)):
        total = np.int32(total + np.int32(x[at]) * np.int32(y[at]))
    return int(total)


@cached()
def _cosines(vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    norms = np.array([np.sqrt(_product(vector, vector)) for vector in vectors])
    cosines = np.full(len(a), np.nan, np.float32)
    for pair in range(len(a)):
        scale = norms[a[pair]] * norms[b[pair]]
        if scale > 0:
            cosines[pair] = _product(vectors[a[pair]], vectors[b[pair]]) / scale
    return cosines


@cached()
def _sparse_cosines(
    codes: np.ndarray, weights: np.ndarray, starts: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    cosines = np.empty(len(a), np.float32)
    for pair in range(len(a)):
        i, j, i_end, j_end = starts[a[pair]], starts[b[pair]], starts[a[pair] + 1], starts[b[pair] + 1]
        total = np.float32(0 if i < i_end and j < j_end else np.nan)
        while i < i_end and j < j_end:
            left, right = codes[i], codes[j]
            if left == right:
                total += weights[i] * weights[j]
            i += left <= right
            j += right <= left
        cosines[pair] = total
    return cosines
