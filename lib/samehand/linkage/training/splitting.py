"""Splits one account's posts into pretend accounts, in each pattern in which real second accounts come about.

A model learns whatever tells a split from a stranger, so no one size, gap or timing may be common to all splits.
"""

import numpy as np

DROPPED = -1
KINDS = {"successor": 0.22, "after a gap": 0.13, "alternating days": 0.27, "side by side": 0.33, "mid-sitting": 0.05}
_THREE_NAMES = 0.15
_TRIES = 4


def split(sitting: np.ndarray, seconds: np.ndarray | None, fewest: int, rng: np.random.Generator) -> np.ndarray | None:
    """Returns each post's part, or DROPPED; None if this account did not give parts of `fewest` posts."""
    if len(sitting) < 2 * fewest:
        return None
    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    names = 3 if rng.random() < _THREE_NAMES and len(sitting) >= 5 * fewest else 2
    for _ in range(_TRIES):
        shares = _shares(names, fewest / len(sitting), rng)
        parts = _assign(kind, sitting, seconds, shares, rng)
        if np.bincount(parts[parts != DROPPED], minlength=names).min() >= fewest:
            return parts
    return None


def _shares(names: int, least: float, rng: np.random.Generator) -> np.ndarray:
    """Draws the parts' shares: half of the time about even, else log-uniform down to the smallest that is compared."""
    small = rng.uniform(0.35, 0.5) if rng.random() < 0.5 else np.exp(rng.uniform(np.log(least), np.log(0.5)))
    shares = [small, 1 - small] if names == 2 else [small, (1 - small) / 2, (1 - small) / 2]
    return rng.permutation(shares)


def _assign(
    kind: str, sitting: np.ndarray, seconds: np.ndarray | None, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    position = (np.arange(len(sitting)) + 0.5) / len(sitting)
    cuts = np.cumsum(shares)[:-1]
    if kind == "mid-sitting":
        return np.searchsorted(cuts, position)
    if kind in ("successor", "after a gap"):
        middle = (np.bincount(sitting, position) / np.bincount(sitting))[sitting]
        if kind == "successor":
            return np.searchsorted(cuts, middle)
        kept = rng.uniform(0.4, 0.8)
        starts = np.r_[0, cuts] * kept + np.arange(len(shares)) * (1 - kept) / len(cuts)
        parts = np.searchsorted(starts, middle) - 1
        return np.where(middle <= starts[parts] + shares[parts] * kept, parts, DROPPED)
    unit = sitting
    if kind == "alternating days" and seconds is not None:
        unit = np.unique(seconds // 86400, return_inverse=True)[1]
        if shares.min() > 0.3:
            return unit % len(shares)
    return np.searchsorted(cuts, rng.random(unit[-1] + 1))[unit]
