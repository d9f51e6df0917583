"""Steps that every comparison of two accounts' vectors shares."""

import numpy as np

_DRIFT_DIRECTIONS = 60


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-12)[..., None]


def size_powers(characters: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Returns (accounts, 4): the terms of a cubic in the log of the `characters` written, held within `bounds`."""
    scaled = (np.clip(np.log1p(characters), *bounds) - bounds.mean()) / 2
    return np.vander(scaled, 4, increasing=True).astype(np.float32)


def drift_directions(differences: np.ndarray, rows_each: int, power: int) -> np.ndarray:
    """Returns the ways in which two halves of one account differ most, at most one for `rows_each` `differences`.

    `x -= (x @ drift.T) @ drift` damps each to the strength of the weakest of them. With `power` 1, that is to be done
    to both sides of a product, and with 2 to one side.
    """
    from sklearn.utils.extmath import randomized_svd  # Slow to import, and only a fit needs it.

    count = min(_DRIFT_DIRECTIONS, min(differences.shape) // rows_each)
    if count < 2 or not differences.any():
        return np.zeros((0, differences.shape[1]), np.float32)
    _, strengths, directions = randomized_svd(differences, count, n_iter=2, random_state=0)
    damping = np.sqrt(1 - (strengths[-1] / np.maximum(strengths, max(strengths[-1], 1e-12))) ** power)
    return np.ascontiguousarray(directions * damping[:, None])
