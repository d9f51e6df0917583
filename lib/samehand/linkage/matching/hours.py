"""The hours of the day at which an account is active."""

import numpy as np

from samehand.linkage.encoding.daily import HOUR

_HOURS_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_BLUR = np.exp(-((_HOURS_APART / 1.5) ** 2) / 2)
BLUR = _BLUR / _BLUR.sum(1)
"""(24, 24): spreads an active hour over its neighbours."""


def hour_votes(seconds: np.ndarray) -> np.ndarray:
    """Returns (24,). Each active day has one vote, which its active hours share."""
    active = np.unique(seconds // HOUR)
    days = active // 24
    busy = days.searchsorted(days, "right") - days.searchsorted(days)
    return np.bincount(active % 24, 1 / busy, 24).astype(np.float32)


def usual_hours(votes: np.ndarray) -> np.ndarray:
    """Returns the average account's share of each hour, from some accounts' `hour_votes`."""
    hours = votes @ BLUR + 1e-3
    return (hours / hours.sum(1, keepdims=True)).mean(0)
