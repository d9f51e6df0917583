"""The paper's clustering: spectral, on the mutual nearest-neighbour graph."""

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans

from samehand.authorship.settings import Edges


def neighbour_graph(kernel: np.ndarray, k: int, edges: Edges) -> np.ndarray:
    """Returns the kernel, kept where either or both of two paragraphs have the other among their k nearest.

    "Mutual" is used in both senses. The paper's figures come out with `either`.
    """
    others = np.where(np.eye(len(kernel), dtype=bool), -np.inf, kernel)
    nearest = np.argsort(-others, axis=1, kind="stable")[:, : min(k, len(kernel) - 1)]
    chosen = np.zeros(kernel.shape, bool)
    np.put_along_axis(chosen, nearest, True, axis=1)
    return np.where(chosen | chosen.T if edges == "either" else chosen & chosen.T, kernel, 0)


def spectral(graph: np.ndarray, groups: int, seed: int) -> np.ndarray:
    """Groups by k-means on the lowest eigenvectors of the unnormalised Laplacian, which scikit-learn lacks."""
    _, coordinates = linalg.eigh(np.diag(graph.sum(axis=1)) - graph, subset_by_index=(0, groups - 1))
    return KMeans(groups, n_init=20, random_state=seed).fit_predict(coordinates)
