"""How two accounts' posts lie in time, and whether the two speak to each other."""

import numpy as np

from samehand.linkage.encoding.sittings import DAY, HOUR
from samehand.linkage.writers.writers import Writers
from samehand.runtime.compiler import cached
from samehand.text.words import code_of

BY_TIMES = ("gap", "overlap", "distance", "closest", "alongside", "turns", "silence", "handover")
_ALONGSIDE = 600


def timing(one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the measures BY_TIMES for the pairs of rows `a` of `one` and `b` of `other`."""
    return dict(zip(BY_TIMES, _timing(*one.lists("seconds"), *other.lists("seconds"), a, b).T, strict=True))


def silence(one: Writers, other: Writers, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Returns only that one of the `timing`, in a time that hardly grows with the posts of `other`."""
    return np.log1p(_closest(*one.lists("seconds"), *other.lists("seconds"), a, b) / DAY).astype(np.float32)


def addresses(speakers: Writers, hearers: Writers, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Tells whether each row `a` of `speakers` has addressed the owner of the row `b` of `hearers`."""
    (codes, starts), owners = speakers.lists("addressed"), np.array([*map(code_of, hearers["owner"])], np.int64)
    return np.isin(a << 32 | owners[b], np.repeat(np.arange(len(speakers)), np.diff(starts)) << 32 | codes)


@cached()
def _timing(
    seconds: np.ndarray,
    starts: np.ndarray,
    other_seconds: np.ndarray,
    other_starts: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
) -> np.ndarray:
    """Returns (pairs, measures), in the order of `BY_TIMES`."""
    found = np.full((len(a), len(BY_TIMES)), np.nan, np.float32)
    for pair in range(len(a)):
        x, y = (
            seconds[starts[a[pair]] : starts[a[pair] + 1]],
            other_seconds[other_starts[b[pair]] : other_starts[b[pair] + 1]],
        )
        if not len(x) or not len(y):
            continue
        shared = min(x[-1], y[-1]) - max(x[0], y[0])
        (x_distance, x_closest, x_near, x_turns), (y_distance, _, y_near, y_turns) = _nearness(x, y), _nearness(y, x)
        found[pair, 0] = np.log1p(max(-shared, 0) / DAY)
        found[pair, 1] = (shared + 1) / (min(x[-1] - x[0], y[-1] - y[0]) + 1) if shared >= 0 else 0
        found[pair, 2] = np.log1p(min(x_distance, y_distance) / HOUR)
        found[pair, 6] = np.log1p(x_closest / DAY)
        if _has_no_clock(x, x[0]) and _has_no_clock(y, x[0]):
            continue
        found[pair, 3] = np.log1p(x_closest / 60)
        found[pair, 4] = max(x_near, y_near)
        found[pair, 5] = np.log1p(x_turns + y_turns)
        found[pair, 7] = np.log1p((min(-shared, DAY) if shared <= 0 else DAY) / 60)
    return found


@cached()
def _closest(
    seconds: np.ndarray,
    starts: np.ndarray,
    other_seconds: np.ndarray,
    other_starts: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
) -> np.ndarray:
    closest = np.full(len(a), np.inf)
    for pair in range(len(a)):
        others = other_seconds[other_starts[b[pair]] : other_starts[b[pair] + 1]]
        for second in seconds[starts[a[pair]] : starts[a[pair] + 1]]:
            after = np.searchsorted(others, second)
            for near in others[max(after - 1, 0) : after + 1]:
                closest[pair] = min(closest[pair], abs(near - second))
    return np.where(np.isinf(closest), np.nan, closest)


@cached()
def _has_no_clock(seconds: np.ndarray, first: int) -> bool:
    """Tells whether these are bare dates. In any time zone, those lie whole hours from `first`."""
    return not ((seconds - first) % HOUR).any()


@cached()
def _nearness(own: np.ndarray, other: np.ndarray) -> tuple[float, float, float, int]:
    nearest = np.empty(len(own))
    turns = after = 0
    for at, second in enumerate(own):
        passed = after
        while after < len(other) and other[after] <= second:
            after += 1
        since = second - other[after - 1] if after else np.inf
        nearest[at] = min(since, other[after] - second if after < len(other) else np.inf)
        turns += after > passed and since <= _ALONGSIDE
    return np.median(nearest), nearest.min(), (nearest <= _ALONGSIDE).mean(), turns
