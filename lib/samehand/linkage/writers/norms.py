"""The norm from which a writer departs: the average account of that size, on that platform.

Platforms are numbered from 1, in the order of their names. 0 stands for one that the fit did not see, and for all
accounts of a corpus that has just one.
"""

from collections.abc import Iterable

import numpy as np

_POWERS = 4
_SIZE_RIDGE = [20.0] * (_POWERS - 1)
"""Among few accounts, a free curve would take each one's own habits for those of its size."""
_PLATFORM_RIDGE = 3.0
"""In accounts, how strongly a platform's norm is drawn to the common one. A lone account must not be its own norm."""


def platforms_among(names: Iterable[str]) -> np.ndarray:
    """Returns the distinct `names` in order, or none if there are not several."""
    distinct = sorted(set(names))
    return np.array(distinct if len(distinct) > 1 else [], str)


def platform_numbers(names: np.ndarray, platforms: np.ndarray) -> np.ndarray:
    return (names[:, None] == platforms) @ np.arange(1, len(platforms) + 1)


def norm_terms(characters: np.ndarray, bounds: np.ndarray, names: np.ndarray, platforms: np.ndarray) -> np.ndarray:
    """Returns (accounts, terms): a cubic in the log of the `characters` written, which is held within `bounds`.

    It stands again for each platform, where it is zero but for the account's own.
    """
    scaled = (np.clip(np.log1p(characters), *bounds) - bounds.mean()) / 2
    powers = np.vander(scaled, _POWERS, increasing=True).astype(np.float32)
    return np.hstack([powers, *(powers * (names == name)[:, None] for name in platforms)])


def norm_ridge(platforms: np.ndarray) -> np.ndarray:
    """Returns the penalty of a least-squares fit to the `norm_terms`."""
    return np.diag([1e-6, *_SIZE_RIDGE] + [_PLATFORM_RIDGE, *_SIZE_RIDGE] * len(platforms))
