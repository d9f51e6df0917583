"""A linear SVM with squared hinge loss, by the dual coordinate descent of Hsieh and others (ICML 2008).

It solves what scikit-learn's LinearSVC does. That would copy each fold's rows twice over in double precision; here
all folds read one matrix in place, which lets a task train on three times the text.
"""

import numpy as np
from scipy import sparse

from samehand.kernel.compiler import compiled

_MOST_PASSES = 200


def fit_svm(
    counts: sparse.csr_matrix,
    scales: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    *,
    cost: float,
    seed: int,
    tolerance: float = 0.05,
) -> tuple[np.ndarray, float]:
    """Returns weights and intercept for these rows of `counts`, once multiplied by `scales` and brought to length 1."""
    matrix = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False), counts.data
    # A term's scale and weight lie side by side, so that both take one trip to memory.
    terms = np.column_stack([scales, np.zeros(len(scales))]).astype(np.float32)
    signs, duals, intercept = 2.0 * labels - 1, np.zeros(len(labels)), np.zeros(1)
    random = np.random.default_rng(seed)
    active = rows
    for _ in range(_MOST_PASSES):
        worst = _descend(*matrix, random.permutation(active), signs, 0.5 / cost, terms, duals, intercept)
        if worst < tolerance and len(active) == len(rows):
            break
        # Only rows inside the margin move the solution: settle those, then look at all again.
        active = rows if worst < tolerance else rows[duals[rows] > 0]
    return terms[:, 1].copy(), float(intercept[0])


@compiled
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    signs: np.ndarray,
    ridge: float,
    terms: np.ndarray,
    duals: np.ndarray,
    intercept: np.ndarray,
) -> float:
    """Makes one pass over the rows in `order`, and returns the largest projected gradient that it met."""
    worst = 0.0
    for row in order:
        product = square = 0.0
        for entry in range(starts[row], starts[row + 1]):
            value = values[entry] * terms[columns[entry], 0]
            product += value * terms[columns[entry], 1]
            square += value * value
        shrink = 1 / np.sqrt(square) if square else 0.0
        gradient = signs[row] * (product * shrink + intercept[0]) - 1 + ridge * duals[row]
        if duals[row] == 0 and gradient >= 0:
            continue
        worst = max(worst, abs(gradient))
        dual = max(duals[row] - gradient / ((square > 0) + 1 + ridge), 0.0)
        step, duals[row] = (dual - duals[row]) * signs[row], dual
        intercept[0] += step
        for entry in range(starts[row], starts[row + 1]):
            terms[columns[entry], 1] += step * shrink * values[entry] * terms[columns[entry], 0]
    return worst
