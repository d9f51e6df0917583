"""Sittings: the stretches in which an account posts without a long pause."""

import numpy as np

HOUR, DAY = 3600, 86_400
SITTING_GAP = HOUR
"""Seconds of silence that end a sitting."""
_UNDATED_SITTING = 10


def sitting_gap(span: float) -> float:
    """Returns the silence that ends a sitting. It is under an hour where the corpus has a short `span` of seconds."""
    return min(SITTING_GAP, span / 100)


def sittings(seconds: np.ndarray | None, threads: np.ndarray, gap: float = SITTING_GAP) -> np.ndarray:
    """Numbers each post's sitting from 0. Without times, one is up to ten posts in a thread; thread -1 is none."""
    if seconds is not None and gap:
        return np.r_[0, np.cumsum(np.diff(seconds) > gap)]
    place = np.arange(len(threads))
    opens = np.r_[True, (threads[1:] != threads[:-1]) | (threads[1:] < 0)]
    in_thread = place - np.maximum.accumulate(np.where(opens, place, 0))
    return np.cumsum(in_thread % _UNDATED_SITTING == 0) - 1
