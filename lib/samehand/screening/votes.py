"""The paper's learners (Popescu and Grozea, PAN 2012): a forest or a vote on the nearest labelled neighbours."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier

_TREES = 100
NO_FOLD = -1

Predictor = Callable[[np.ndarray], np.ndarray]
Learner = Callable[[np.ndarray, np.ndarray, int], Predictor]


class NeighbourLists(NamedTuple):
    """Each row's labelled neighbours under one kernel, nearest first. Short lists are padded with zeros."""

    positive: np.ndarray  # (rows, depth): the similarity if the neighbour is positive, else 0
    folds: np.ndarray  # (rows, depth): the neighbour's fold

    @classmethod
    def padded(cls, positive: Sequence[np.ndarray | None], folds: Sequence[np.ndarray | None], depth: int) -> Self:
        lists = cls(np.zeros((len(folds), depth), np.float32), np.zeros((len(folds), depth), np.int8))
        for row, (own_positive, own_folds) in enumerate(zip(positive, folds, strict=True)):
            if own_folds is not None:
                lists.positive[row, : len(own_folds)], lists.folds[row, : len(own_folds)] = own_positive, own_folds
        return lists


def features(kernels: Sequence[NeighbourLists], k: int, hidden: int = NO_FOLD) -> np.ndarray:
    """Returns (rows, kernels * k): the nearest neighbours' evidence, as if the `hidden` fold had no labels."""
    columns = []
    for positive, folds in kernels:
        nearest = np.argsort(folds == hidden, axis=1, kind="stable")[:, :k]
        columns.append(np.take_along_axis(np.where(folds == hidden, 0, positive), nearest, axis=1))
    return np.hstack(columns)


def forest(rows: np.ndarray, labels: np.ndarray, seed: int) -> Predictor:
    fitted = RandomForestClassifier(_TREES, random_state=seed).fit(rows, labels)
    return lambda unseen: fitted.predict_proba(unseen)[:, 1]


def vote(rows: np.ndarray, labels: np.ndarray, seed: int) -> Predictor:
    """Returns a function that gives the share of positives among the neighbours. There is nothing to fit."""
    return lambda unseen: (unseen > 0).mean(axis=1)


def cross_validated(
    learner: Learner, kernels: Sequence[NeighbourLists], labels: np.ndarray, folds: np.ndarray, k: int, seed: int
) -> np.ndarray:
    """Returns each row's score, with its fold hidden also from the training rows' lists of neighbours."""
    scores = np.empty(len(labels))
    for fold in np.unique(folds):
        rows, tested = features(kernels, k, fold), folds == fold
        scores[tested] = learner(rows[~tested], labels[~tested], seed)(rows[tested])
    return scores
