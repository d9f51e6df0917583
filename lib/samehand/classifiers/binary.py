"""What the estimators share: two classes, missing values allowed, scikit-learn's checks on input."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses learn from float32 rows and 0/1 labels, and give the probability of 1."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from X (rows, features), where NaN is missing, and y (rows,), which holds two classes."""
        values, target = validate_data(self, X, y, dtype=np.float32, ensure_all_finite="allow-nan")
        check_classification_targets(target)
        self.classes_, labels = np.unique(target, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(f"Only binary classification is supported; y holds {len(self.classes_)} class(es).")
        self._learn(values, labels.astype(np.uint8))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Returns (rows, 2): the probability of each of `classes_`."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float32, ensure_all_finite="allow-nan", reset=False)
        second = self._probability(values).astype(np.float64)
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        raise NotImplementedError

    def _probability(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
