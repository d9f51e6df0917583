"""Where the marks of a pair's charts go. Positions are percentages of a chart's width."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from samehand.report.wording import Row, factor

# In log10 odds, those first that should stay where there is no room for all.
_TICKS = ((0, "50%"), (2, "99%"), (-2, "1%"), (-4, "1 in 10,000"), (-6, "1 in a million"))
# In pixels. pair.css keeps a track at least this wide.
_NARROWEST_TRACK, _CHARACTER, _GAP = 170, 6, 8
_MARGIN = 0.4


def waterfall(evidence: Sequence[Row], prior: float | None, probability: float | None) -> dict[str, Any]:
    """Lays out a bar per kind of evidence, right if for and left if against, from the prior or even odds."""
    ends = [_log_odds(prior), _log_odds(probability)] if prior and probability is not None else []
    reached = list(accumulate((item["weight"] for item in evidence), initial=ends[0] if ends else 0))
    points = [*reached, *ends, *([2] if ends else [])]
    low, high = min(points) - _MARGIN, max(points) + _MARGIN

    def at(log_odds: float) -> float:
        return round(100 * (log_odds - low) / (high - low), 1)

    ticks: list[tuple[float, str]] = []
    for odds, words in _TICKS if ends else ():
        if low < odds < high and all(_apart(at(odds), words, *other) for other in ticks):
            ticks.append((at(odds), words))
    steps = [
        {**item, "left": min(start, end), "width": round(abs(end - start), 1), "direction": _direction(item)}
        for item, start, end in zip(evidence, map(at, reached), map(at, reached[1:]), strict=False)
    ]
    return {"steps": steps, "ends": list(map(at, ends)), "ticks": ticks, "even": at(0)}


def bar_path(counts: Sequence[int], side: int) -> str:
    """Returns an SVG path of bars, one unit apart: up from a line at 25 for side 0, and down for side 1."""
    most, start, sign = max(counts, default=0), (24.5, 25.5)[side], "-" * (1 - side)
    return "".join(
        f"M{place + 0.5} {start}v{sign}{max(round(24 * count / most), 2)}"
        for place, count in enumerate(counts)
        if count
    )


def on_root_scale(share: float) -> float:
    """Returns a share's place on a square-root axis, which leaves room for habits that are rare in all posts."""
    return round(100 * math.sqrt(share), 1)


def _apart(place: float, words: str, other_place: float, other_words: str) -> bool:
    return abs(place - other_place) / 100 * _NARROWEST_TRACK >= _CHARACTER * len(words + other_words) / 2 + _GAP


def _direction(item: Row) -> str:
    return "neutral" if item["factor"] == factor(0) else "for" if item["weight"] > 0 else "against"


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-12), 1 - 1e-12)
    return math.log10(bounded / (1 - bounded))
