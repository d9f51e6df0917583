"""Fits the model by logistic regression, to examples of which some "false" pairs are real second accounts."""

import math

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from samehand.linkage.examples import Examples
from samehand.linkage.model import INPUTS, Curve, LinkModel
from samehand.linkage.worlds import REAL

_PENALTY = 10.0
_SETTLED_WEIGHT = 3.0
"""A real pair counts for more than a split one, being the very thing that is sought."""
_ROUNDS = 2


def train(examples: Examples) -> LinkModel:
    return fit(examples, example_weights(examples))


def example_weights(examples: Examples) -> np.ndarray:
    """0 for the pairs of two accounts that look like one person: they would teach the model to doubt strong cases."""
    pairs = examples.pairs
    weights = np.where(pairs["world"] == REAL, _SETTLED_WEIGHT, 1.0)
    for _ in range(_ROUNDS - 1):
        ratios = fit(examples, weights).evidence(pairs, examples.accounts_per_world()).sum(axis=1)
        odds = 10**ratios * examples.partners_per_account() / (examples.accounts_per_world() - 1)
        weights[(odds > 1) & ~pairs["same"] & ~pairs["settled"]] = 0
    return weights


def fit(examples: Examples, weights: np.ndarray) -> LinkModel:
    pairs, same = examples.pairs[weights > 0], examples.pairs["same"].to_numpy()[weights > 0]
    points = {name: _points(pairs[name], same) for name in INPUTS if name in pairs}
    points = {name: at for name, at in points.items() if len(at) > 1}
    blocks = [_ramps(pairs[name], at) for name, at in points.items()]
    centres = [_mean_of_known(block[~same]) for block in blocks]
    design = np.hstack([np.nan_to_num(block - centre) for block, centre in zip(blocks, centres, strict=True)])
    scale = np.maximum(design.std(0), 1e-9)
    # One thread, since the order of a parallel sum would show in the last digits.
    with threadpool_limits(1):
        regression = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky", tol=1e-7)
        regression.fit(design / scale, same, sample_weight=weights[weights > 0])
    rises = np.split(regression.coef_[0] / scale / math.log(10), np.cumsum([len(c) for c in centres])[:-1])
    curves = {
        name: Curve(values=at.tolist(), weights=(np.r_[0, np.cumsum(rise)] - rise @ centre).round(6).tolist())
        for (name, at), rise, centre in zip(points.items(), rises, centres, strict=True)
    }
    intercept = (regression.intercept_[0] - math.log(examples.partners_per_account())) / math.log(10)
    return LinkModel(curves=curves, intercept=round(intercept, 6), accounts=examples.accounts_per_world())


def _points(values: pd.Series, same: np.ndarray) -> np.ndarray:
    """Where a measure's curve may bend."""
    known = values.dropna()
    return np.unique([known.min(), known.max()]).astype(np.float64) if len(known) else np.array([])


def _ramps(values: pd.Series, points: np.ndarray) -> np.ndarray:
    """(pairs, points - 1): how far each value has come between two points, from 0 to 1."""
    return np.clip((values.to_numpy(np.float64)[:, None] - points[:-1]) / np.diff(points), 0, 1)


def _mean_of_known(block: np.ndarray) -> np.ndarray:
    known = block[~np.isnan(block[:, 0])]
    return known.sum(0) / max(len(known), 1)
