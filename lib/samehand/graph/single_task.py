"""All measures of a graph that fits in one task, on sparse matrices."""

import numpy as np
import pandas as pd
from scipy import sparse

from samehand.graph.rules import CENTRALITIES, CHECK_EVERY, DAMPING, TURN_BITS, unit
from samehand.graph.settings import GraphSettings


def measure(weights: sparse.csr_array, turns: np.ndarray, settings: GraphSettings) -> pd.DataFrame:
    """Returns for each vertex its centralities (in no fixed scale), community, degree, triangles and settled.

    `weights` is (n, n), int64, with an empty diagonal. `turns` is an int64 hash per vertex.
    """
    size = weights.shape[0]
    ties = (weights + weights.T).tocsr()
    whole = unit(int(ties.sum(axis=1).max()))
    arcs, incoming = weights.tocoo(), weights.T.tocsr()
    share = arcs.data / weights.sum(axis=1)[arcs.row]
    followed = (incoming > 0).astype(np.int64)
    scores = {name: np.full(size, whole // size, dtype=np.int64) for name in CENTRALITIES}
    community, wanted = np.arange(size), _heaviest_community(ties, np.arange(size))
    settled = False
    for number in range(1, settings.max_rounds + 1):
        passed_on = np.zeros(size, dtype=np.int64)
        np.add.at(passed_on, arcs.col, (scores["pagerank"][arcs.row] * share).astype(np.int64))
        restart = (whole - DAMPING * int(passed_on.sum())) / size
        following = {
            "pagerank": (passed_on * DAMPING + restart).astype(np.int64),
            "hub": _rescaled(weights @ scores["authority"], whole),
            "authority": _rescaled(incoming @ scores["hub"], whole),
            "eigenvector": _rescaled(followed @ scores["eigenvector"] + scores["eigenvector"], whole),
        }
        change = max(int(np.abs(following[name] - scores[name]).sum()) for name in CENTRALITIES)
        content = bool((wanted == community).all())
        scores = following
        if not content:
            community = np.where((turns >> number % TURN_BITS) & 1, wanted, community)
            wanted = _heaviest_community(ties, community)
        settled = number % CHECK_EVERY == 0 and content and change <= settings.tolerance * whole
        if settled:
            break
    degree = np.diff(ties.indptr).astype(np.int64)
    return pd.DataFrame(
        {**scores, "community": community, "degree": degree, "triangles": _triangles(ties, degree), "settled": settled}
    )


def _rescaled(received: np.ndarray, whole: int) -> np.ndarray:
    return (received * (whole / max(int(received.sum()), 1))).astype(np.int64)


def _heaviest_community(ties: sparse.csr_array, community: np.ndarray) -> np.ndarray:
    """Returns the community that each vertex's neighbours favour. In a tie its own wins, and then the smallest."""
    size = len(community)
    membership = sparse.csr_array((np.ones(size, dtype=np.int64), (np.arange(size), community)), shape=(size, size))
    votes = (2 * ties @ membership + membership).tocsr()
    votes.sort_indices()
    starts = votes.indptr[:-1]
    best = np.repeat(np.maximum.reduceat(votes.data, starts), np.diff(votes.indptr))
    return np.minimum.reduceat(np.where(votes.data == best, votes.indices, size), starts)


def _triangles(ties: sparse.csr_array, degree: np.ndarray) -> np.ndarray:
    """Counts each vertex's triangles. Ties point at their busier end, so that a hub costs nothing extra."""
    rank = np.argsort(np.argsort(degree, kind="stable"))
    pairs = ties.tocoo()
    up = rank[pairs.row] < rank[pairs.col]
    upward = sparse.csr_array((np.ones(up.sum(), dtype=np.int64), (pairs.row[up], pairs.col[up])), shape=ties.shape)
    lowest_to_highest = (upward @ upward) * upward
    middle_to_highest = (upward.T @ upward) * upward
    return lowest_to_highest.sum(axis=1) + lowest_to_highest.sum(axis=0) + middle_to_highest.sum(axis=1)
