"""How well each of two accounts' posts fit the other's writer model."""

import numpy as np

from samehand.linkage.encoding.views import WriterModel
from samehand.linkage.measures.declarations import Measure, Pairs
from samehand.runtime.compiler import cached


def fit_measure(evidence: str, words: str, model: WriterModel) -> Measure:
    """Declares the `mutual_fit`, under the model's name."""
    return Measure(model.name, evidence, words, (model,), lambda pairs: pairs.once(mutual_fit, model), normalised=True)


def mutual_fit(pairs: Pairs, model: WriterModel) -> np.ndarray:
    """Returns the mean of how each account's posts fit the other's model."""
    written, order = pairs.signatures.written(model), np.argsort(pairs.a, kind="stable")
    features = written.columns, written.values, written.weights, written.starts
    fits = _fits(*features, written.terms, written.offsets, pairs.a, pairs.b, order)
    rows = np.stack([pairs.a, pairs.b])
    return written.standardised(fits, rows, written.platforms[rows[::-1]]).mean(0)


@cached()
def _fits(
    columns: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    terms: np.ndarray,
    offsets: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Each account of `a` is written out once, and its partners look their features up there."""
    fits, held, spread = np.empty((2, len(a))), np.zeros((2**16, 2), np.float32), -1
    for pair in order:
        one, other = a[pair], b[pair]
        if one != spread:
            if spread >= 0:
                for at in range(starts[spread], starts[spread + 1]):
                    held[columns[at], 0] = held[columns[at], 1] = 0
            for at in range(starts[one], starts[one + 1]):
                held[columns[at], 0], held[columns[at], 1] = values[at], weights[at]
            spread = one
        forth = back = 0.0
        for at in range(starts[other], starts[other + 1]):
            forth += held[columns[at], 0] * weights[at]
            back += held[columns[at], 1] * values[at]
        for at in range(terms.shape[1]):
            forth += terms[one, at] * offsets[other, at]
            back += terms[other, at] * offsets[one, at]
        fits[0, pair], fits[1, pair] = forth, back
    return fits
