"""The paper's rule for answering "none of them"."""

import numpy as np


def margins(scores: np.ndarray) -> np.ndarray:
    """Returns, for each row of (texts, authors), the top score less the mean of the others, if there are any."""
    top = scores.max(axis=1)
    return top - (scores.sum(axis=1) - top) / max(scores.shape[1] - 1, 1)


def fit_threshold(closed_set_margins: np.ndarray, quantile: float = 0.2) -> float:
    """Returns the margin that turns away this share of texts whose author is known. The paper takes 20%."""
    return float(np.quantile(closed_set_margins, quantile))
