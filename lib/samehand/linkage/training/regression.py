"""Logistic regression for labels that miss some positives (Elkan and Noto 2008), by Newton's method."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

_LABELLED_SHARE = 0.95
"""Of the true pairs among the examples, those that are known to be. The rest are the corpus's own second accounts."""
_PULL, _INTERCEPT_PULL, _LEAST_SCALE = 15.0, 0.1, 0.05
_LONGEST_STEP, _LAST_STEP, _MOST_STEPS = 8.0, 1e-3, 60
"""In an example's logit."""


class Line(NamedTuple):
    slopes: np.ndarray
    intercept: float


def regress(design: np.ndarray, labelled: np.ndarray, weights: np.ndarray, usual: Line) -> Line:
    """Fits the logit of being true to a `design` of (examples, columns), drawn toward the `usual` line."""
    scale = np.append(np.maximum(design.std(0), _LEAST_SCALE), 1)
    x, start = np.column_stack([design, np.ones(len(design))]) / scale, np.append(*usual) * scale
    theta, pull = start.copy(), np.append(np.full(design.shape[1], _PULL), _INTERCEPT_PULL)
    for _ in range(_MOST_STEPS):
        chance = expit(x @ theta)
        true = np.where(labelled, 1, chance * (1 - _LABELLED_SHARE) / (1 - chance * _LABELLED_SHARE))
        rooted = x * np.sqrt(weights * chance * (1 - chance))[:, None]
        gradient = (weights * (chance - true)) @ x + pull * (theta - start)
        step = np.linalg.solve(rooted.T @ rooted + np.diag(pull), gradient)
        length = np.abs(x @ step).max()
        theta -= step * _LONGEST_STEP / max(length, _LONGEST_STEP)
        if length < _LAST_STEP:
            break
    return Line(theta[:-1] / scale[:-1], float(theta[-1]))
