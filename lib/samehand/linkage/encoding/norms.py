"""The norm from which a writer departs: the average account of that size, on that platform.

Platforms are numbered from 1, in the order of their names. 0 stands for one that the fit did not see, and for all
accounts of a corpus that has just one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from samehand.linkage.encoding.vectors import size_powers

POWERS = 4
_RIDGE = [1e-6, 0.1, 0.1, 0.1]
_PLATFORM_RIDGE = 3.0
"""In accounts, how strongly a platform's norm is drawn to the common one. A lone account must not be its own norm."""


def platforms_among(names: Iterable[str]) -> np.ndarray | None:
    """Returns the distinct `names` in order, or None if there are not several."""
    distinct = sorted(set(names))
    return np.array(distinct) if len(distinct) > 1 else None


def platform_count(platforms: np.ndarray | None) -> int:
    """Returns how many numbers there are, 0 included."""
    return 1 if platforms is None else len(platforms) + 1


def platform_number(name: str, platforms: np.ndarray | None) -> int:
    known = [] if platforms is None else platforms.tolist()
    return known.index(name) + 1 if name in known else 0


def norm_terms(
    characters: np.ndarray, bounds: np.ndarray, names: Sequence[str] | np.ndarray, platforms: np.ndarray | None
) -> np.ndarray:
    """Returns (accounts, terms): the `size_powers`, and those again for each platform, zero but for the account's."""
    powers = size_powers(characters, bounds)
    if platforms is None:
        return powers
    return np.hstack([powers, *(powers * (np.asarray(names) == name)[:, None] for name in platforms)])


def norm_ridge(platforms: np.ndarray | None) -> np.ndarray:
    """Returns the penalty of a least-squares fit to the `norm_terms`."""
    return np.diag(_RIDGE + [_PLATFORM_RIDGE] * (0 if platforms is None else POWERS * len(platforms)))
