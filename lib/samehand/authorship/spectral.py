"""The paper's clustering: spectral, on the mutual nearest-neighbour graph."""

import warnings

import numpy as np
from scipy import linalg
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning


def mutual_neighbours(kernel: np.ndarray, k: int) -> np.ndarray:
    """The kernel, kept only where each of two paragraphs is among the other's k nearest."""
    others = np.where(np.eye(len(kernel), dtype=bool), -np.inf, kernel)
    nearest = np.argsort(-others, axis=1, kind="stable")[:, : min(k, len(kernel) - 1)]
    chosen = np.zeros(kernel.shape, bool)
    np.put_along_axis(chosen, nearest, True, axis=1)
    return np.where(chosen & chosen.T, kernel, 0)


def spectral(kernel: np.ndarray, groups: int, k: int, seed: int) -> np.ndarray:
    """Normalised spectral clustering of the mutual k-nearest-neighbour graph.

    A mutual graph can leave a paragraph without an edge. It joins the group that it is most like on average.
    """
    graph = mutual_neighbours(kernel, k)
    linked = graph.any(axis=1)
    labels = np.zeros(len(kernel), int)
    if linked.sum() < groups:
        return labels
    graph = graph[np.ix_(linked, linked)]
    degrees = np.diag(graph.sum(axis=1))
    _, coordinates = linalg.eigh(degrees - graph, degrees, subset_by_index=(0, groups - 1))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Repeated paragraphs coincide.
        labels[linked] = KMeans(groups, n_init=20, random_state=seed).fit_predict(coordinates)
    members = np.eye(groups)[labels[linked]]
    labels[~linked] = (kernel[np.ix_(~linked, linked)] @ members / np.maximum(members.sum(axis=0), 1)).argmax(axis=1)
    return labels
