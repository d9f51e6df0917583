"""From kernel values to a score for each unknown text and author.

A learner takes the known texts' kernel (n, n), their authors (n) and the unknown texts' kernel (m, n).
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from sklearn.preprocessing import KernelCenterer
from sklearn.svm import SVC

from samehand.authorship.pls import KernelPLS, signs

# Only keeps duplicate texts from making the system singular.
_RIDGE = 1e-3
# No slack is worth this much on a separable set. It is finite because one text may be filed under two authors.
_HARD_MARGIN = 1e6


class Scores(NamedTuple):
    values: np.ndarray  # (m, authors), with the authors in sorted order
    of_mean: np.ndarray  # (authors): what the mean of the known texts would score


def partial_least_squares(known: np.ndarray, authors: np.ndarray, unknown: np.ndarray) -> Scores:
    model = KernelPLS().fit(known, signs(authors))
    return Scores(model.predict(unknown), model.intercept_)


def jointly_centred_pls(kernel: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Returns the scores of PLS after centring the kernel of all texts, the known first.

    The paper omits this step, but its figures need it. The unknown texts' scores then average to the targets' mean, so
    one text alone would learn nothing.
    """
    count = len(authors)
    centred = KernelCenterer().fit_transform(kernel)[:, :count]
    return KernelPLS(centre=False).fit(centred[:count], signs(authors)).predict(centred[count:])


def svm_one_vs_all(known: np.ndarray, authors: np.ndarray, unknown: np.ndarray) -> Scores:
    rows = np.vstack([unknown, known.mean(axis=0)])
    machines = (SVC(kernel="precomputed", C=_HARD_MARGIN).fit(known, target) for target in signs(authors).T)
    values = np.column_stack([machine.decision_function(rows) for machine in machines])
    return Scores(values[:-1], values[-1])


def svm_one_vs_one(known: np.ndarray, authors: np.ndarray, unknown: np.ndarray) -> Scores:
    """Scores each author by the one-against-one SVMs that favour them, with ties broken by the margins."""
    rows = np.vstack([unknown, known.mean(axis=0)])
    values = SVC(kernel="precomputed", C=_HARD_MARGIN).fit(known, authors).decision_function(rows)
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    return Scores(values[:-1], values[-1])


def even_least_squares(known: np.ndarray, authors: np.ndarray, unknown: np.ndarray) -> Scores:
    """Fits least squares to ±1 targets, like full-rank PLS but without its lean toward authors with many texts.

    A new text earns only a part of the score that a training text does, while the intercept stays whole and can
    drown it. So the intercept is cut to the part that known texts earn when they are left out, one at a time.
    """
    centerer = KernelCenterer().fit(known)
    targets = signs(authors)
    intercept = targets.mean(axis=0)
    targets -= intercept
    count = len(known)
    # The constant makes the direction that centring emptied well conditioned; it is taken out of the inverse again.
    system = centerer.transform(known) + 1 / count
    system[np.diag_indices(count)] += _RIDGE
    inverse = linalg.inv(system, overwrite_a=True)
    inverse -= 1 / (count * (1 + _RIDGE))
    weights = inverse @ targets
    left_out = targets - weights / np.diag(inverse)[:, None]
    earned = np.clip(np.sum(left_out * targets) / np.sum(targets**2), 0, 1)
    of_mean = earned * (intercept - intercept.mean())
    return Scores(centerer.transform(unknown) @ weights + of_mean, of_mean)
