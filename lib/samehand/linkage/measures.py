"""What is measured of a pair of accounts. Nothing here counts posts: that would describe a split, not a writer."""

import numpy as np
import pandas as pd

from samehand.kernel.compiler import cached
from samehand.linkage.signatures import Signatures
from samehand.linkage.views import COMMON_VIEWS, RARE_VIEWS, STYLE_VIEWS

MEASURES = {
    "likeness": "style",
    "characters": "style",
    "shapes": "style",
    "rare_characters": "style",
    "words": "words",
    "phrases": "words",
    "rare_words": "words",
    "rare_phrases": "words",
    "contacts": "contacts",
    "company": "contacts",
    "callers": "contacts",
    "threads": "places",
    "rooms": "places",
    "hours": "timing",
    "rhythm": "timing",
    "gap": "timing",
    "overlap": "timing",
    "distance": "timing",
    "closest": "conversation",
    "alongside": "conversation",
    "turns": "conversation",
    "addressed": "conversation",
}
"""Each measure, and the kind of evidence that it counts toward. One that cannot be computed is NaN."""

_TIMING = ("gap", "overlap", "distance", "closest", "alongside", "turns")
_ALONGSIDE = 600
_CONTACTS, _CALLERS = RARE_VIEWS.index("contacts"), RARE_VIEWS.index("callers")


def measure(signed: Signatures, a: np.ndarray, b: np.ndarray) -> pd.DataFrame:
    """MEASURES of the pairs of rows (a[i], b[i])."""
    found = {view: _cosines(signed.common[view], a, b) for view in COMMON_VIEWS}
    found["likeness"] = np.nan_to_num([found[view] for view in STYLE_VIEWS]).mean(0)
    shared = _rare_cosines(signed.keys, signed.weights, signed.rare_starts, a, b, len(RARE_VIEWS))
    for view, cosines in zip(RARE_VIEWS, shared.T, strict=True):
        found[f"rare_{view}" if view in COMMON_VIEWS else view] = np.sqrt(cosines)
    found |= dict(zip(_TIMING, _timing(signed.seconds, signed.second_starts, a, b).T, strict=True))
    found["addressed"] = _addresses(signed, a, b) + _addresses(signed, b, a)
    return pd.DataFrame({name: found[name] for name in MEASURES}, dtype=np.float32)


def _addresses(signed: Signatures, speakers: np.ndarray, hearers: np.ndarray) -> np.ndarray:
    """Contacts name real accounts, so the hearer's own callers tell which of its pretend accounts was meant."""
    spoke = _holds(signed.keys, signed.rare_starts, speakers, signed.owners[hearers] + (_CONTACTS << 32))
    heard = _holds(signed.keys, signed.rare_starts, hearers, signed.owners[speakers] + (_CALLERS << 32))
    undated = np.diff(signed.second_starts)[speakers] == 0
    return (spoke & (heard | undated)).astype(np.float32)


@cached()
def _holds(keys: np.ndarray, starts: np.ndarray, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    held = np.zeros(len(rows), np.bool_)
    for pair, row in enumerate(rows):
        own = keys[starts[row] : starts[row + 1]]
        at = np.searchsorted(own, wanted[pair])
        held[pair] = at < len(own) and own[at] == wanted[pair]
    return held


@cached()
def _product(x: np.ndarray, y: np.ndarray) -> int:
    total = np.int32(0)
    for at in range(len(x)):
        total = np.int32(total + np.int32(x[at]) * np.int32(y[at]))
    return int(total)


@cached()
def _cosines(vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    norms = np.array([np.sqrt(_product(vector, vector)) for vector in vectors])
    cosines = np.full(len(a), np.nan, np.float32)
    for pair in range(len(a)):
        scale = norms[a[pair]] * norms[b[pair]]
        if scale > 0:
            cosines[pair] = _product(vectors[a[pair]], vectors[b[pair]]) / scale
    return cosines


@cached()
def _rare_cosines(
    keys: np.ndarray, weights: np.ndarray, starts: np.ndarray, a: np.ndarray, b: np.ndarray, views: int
) -> np.ndarray:
    has = np.zeros((len(starts) - 1, views), np.bool_)
    for row in range(len(has)):
        for key in keys[starts[row] : starts[row + 1]]:
            has[row, key >> 32] = True
    cosines = np.empty((len(a), views), np.float32)
    for pair in range(len(a)):
        for view in range(views):
            cosines[pair, view] = 0 if has[a[pair], view] and has[b[pair], view] else np.nan
        i, j, i_end, j_end = starts[a[pair]], starts[b[pair]], starts[a[pair] + 1], starts[b[pair] + 1]
        while i < i_end and j < j_end:
            left, right = keys[i], keys[j]
            if left == right:
                cosines[pair, left >> 32] += weights[i] * weights[j]
            i += left <= right
            j += right <= left
    return cosines


@cached()
def _timing(seconds: np.ndarray, starts: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """gap        log days from one's last post to the other's first
    overlap    how much of the shorter life lies within the longer
    distance   log hours from a typical post to the other's nearest, seen from the account for which that is less
    closest    log minutes between their two nearest posts
    alongside  the share of posts within ten minutes of the other's, for the account where that is greater
    turns      log count of the times that one posts within ten minutes after the other
    """
    found = np.full((len(a), 6), np.nan, np.float32)
    for pair in range(len(a)):
        x, y = seconds[starts[a[pair]] : starts[a[pair] + 1]], seconds[starts[b[pair]] : starts[b[pair] + 1]]
        if not len(x) or not len(y):
            continue
        shared = min(x[-1], y[-1]) - max(x[0], y[0])
        (x_distance, x_closest, x_near, x_turns), (y_distance, _, y_near, y_turns) = _nearness(x, y), _nearness(y, x)
        found[pair, 0] = np.log1p(max(-shared, 0) / 86400)
        found[pair, 1] = (shared + 1) / (min(x[-1] - x[0], y[-1] - y[0]) + 1) if shared >= 0 else 0
        found[pair, 2] = np.log1p(min(x_distance, y_distance) / 3600)
        if _on_the_stroke(x, x[0]) and _on_the_stroke(y, x[0]):
            continue
        found[pair, 3] = np.log1p(x_closest / 60)
        found[pair, 4] = max(x_near, y_near)
        found[pair, 5] = np.log1p(x_turns + y_turns)
    return found


@cached()
def _on_the_stroke(seconds: np.ndarray, first: int) -> bool:
    """Whether all are whole hours from `first`, as dates without a clock are in any time zone."""
    return not ((seconds - first) % 3600).any()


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
