"""Deals the labelled participants into folds."""

import numpy as np
import pandas as pd


def deal(examples: pd.DataFrame, folds: int) -> tuple[np.ndarray, bool]:
    """Returns each row's fold, and whether conversations were kept whole. Rows (label, conversation) come shuffled.

    People in one conversation share its subject, so parting them would flatter every estimate. They are parted only
    where the conversations are too few or too uneven to give each fold its share of both classes.
    """
    labels = examples["label"].to_numpy()
    groups = pd.factorize(examples["conversation"])[0]
    groups = np.where(groups < 0, len(groups) + np.arange(len(groups)), groups)
    together = _balanced(labels, groups, folds)
    sizes = np.array([np.bincount(together[labels == label], minlength=folds) for label in (0, 1)])
    if (sizes.min(axis=1) >= sizes.sum(axis=1) / (2 * folds)).all():
        return together, True
    return _balanced(labels, np.arange(len(labels)), folds), False


def _balanced(labels: np.ndarray, groups: np.ndarray, folds: int) -> np.ndarray:
    """Deals groups, largest first, to the fold with the fewest positives; one without any, by the negatives."""
    sizes = np.array([np.bincount(groups, labels == label) for label in (0, 1)])
    loads, chosen = np.zeros((2, folds)), np.zeros(sizes.shape[1], int)
    for group in np.lexsort(-sizes)[: len(np.unique(groups))]:
        chosen[group] = loads[int(sizes[1, group] > 0)].argmin()
        loads[:, chosen[group]] += sizes[:, group]
    return chosen[groups]
