"""Kernel partial least squares, the string-kernel paper's learner."""

from typing import Any, Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.preprocessing import FunctionTransformer, KernelCenterer
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

_NEGLIGIBLE = 1e-10


class KernelPLS(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """PLS regression on a precomputed kernel: `fit` takes (n, n), `predict` takes (m, n).

    With a linear kernel it equals `sklearn.cross_decomposition.PLSRegression(scale=False)`. `n_components=None`
    takes as many as the kernel's rank allows. `centre=False` is for a kernel that the caller has centred.
    """

    def __init__(self, n_components: int | None = None, centre: bool = True) -> None:
        self.n_components = n_components
        self.centre = centre

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        kernel, y = validate_data(self, X, y, dtype=np.float64, multi_output=True, y_numeric=True)
        if self.n_components is not None and self.n_components < 1:
            raise ValueError(f"n_components must be at least 1, not {self.n_components}.")
        self.centerer_ = (KernelCenterer() if self.centre else FunctionTransformer()).fit(kernel)
        self.intercept_ = y.mean(axis=0)
        centred, targets = self.centerer_.transform(kernel), (y - self.intercept_).reshape(len(y), -1)
        floor = _NEGLIGIBLE * np.trace(kernel)
        if self.n_components is None:
            # All components together span the kernel's range, so they give least squares, without n deflations.
            weights = linalg.pinvh(centred, atol=floor) @ targets
        else:
            weights = _dual_weights(centred, targets, self.n_components, floor)
        self.dual_coef_ = weights.reshape(y.shape)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        kernel = validate_data(self, X, dtype=np.float64, reset=False)
        return self.centerer_.transform(kernel) @ self.dual_coef_ + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags


class KernelPLSClassifier(ClassifierMixin, BaseEstimator):
    """`KernelPLS` on targets of +1 for a text's class and -1 for the others. The highest prediction wins."""

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        kernel, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        self.regression_ = KernelPLS(self.n_components).fit(kernel, signs(y))
        return self

    def class_scores(self, X: np.ndarray) -> np.ndarray:
        """Returns (m, classes) scores, also for two classes."""
        check_is_fitted(self)
        return self.regression_.predict(validate_data(self, X, reset=False))

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        scores = self.class_scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: np.ndarray) -> np.ndarray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags


def signs(labels: np.ndarray) -> np.ndarray:
    """Returns (n, classes) targets of ±1, with the classes in sorted order."""
    return np.where(labels[:, None] == np.unique(labels), 1.0, -1.0)


def _dual_weights(kernel: np.ndarray, targets: np.ndarray, components: int, floor: float) -> np.ndarray:
    left, unexplained = kernel.copy(), targets.copy()
    directions, scores = [], []
    for _ in range(min(components, len(kernel))):
        strengths, mixtures = linalg.eigh(unexplained.T @ left @ unexplained)
        if strengths[-1] <= floor * np.sum(unexplained**2) or np.sum(unexplained**2) <= 1e-20 * np.sum(targets**2):
            break
        direction = unexplained @ mixtures[:, -1]
        score = left @ direction
        length = linalg.norm(score)
        score /= length
        directions.append(direction / length)
        scores.append(score)
        unexplained -= np.outer(score, score @ unexplained)
        left -= np.outer(score, score @ left)
        left -= np.outer(left @ score, score)
    if not scores:
        return np.zeros_like(targets)
    U, T = np.column_stack(directions), np.column_stack(scores)
    return U @ np.linalg.solve(T.T @ kernel @ U, T.T @ targets)
