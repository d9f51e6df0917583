"""How an account posts."""

import statistics
from collections.abc import Callable
from functools import partial

from samehand.features.feature import Counted, deviation, mean, ratio
from samehand.features.tally import Tally

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND


def _gap(statistic: Callable[..., float | None]) -> Callable[[Tally], float | None]:
    def in_seconds(tally: Tally) -> float | None:
        value = statistic(tally.gaps) if tally.gaps else None
        return None if value is None else value / _SECOND

    return in_seconds


def _active_days(tally: Tally) -> int | None:
    return len({time // _DAY for time in tally.times}) or None


def _feature(name: str, words: str, measure: Callable[[Tally], float | None], survives_split: bool = True) -> Counted:
    return Counted(name, "activity", "activity", words, measure, survives_split=survives_split)


_of_the_whole = partial(_feature, survives_split=False)

ACTIVITY = (
    _of_the_whole("posts", "posts", lambda tally: tally.posts),
    _of_the_whole("active_days", "days with a post", _active_days),
    _feature("mentions", "mentions per post", lambda tally: ratio(tally.mentions, tally.posts)),
    _feature("hashtags", "hashtags per post", lambda tally: ratio(tally.hashtags, tally.posts)),
    _feature("links", "links per post", lambda tally: ratio(tally.links, tally.posts)),
    _feature("replies", "share of posts that are replies", lambda tally: ratio(tally.replies, tally.posts)),
    _feature("reposts", "share of posts that are reposts", lambda tally: ratio(tally.reposts, tally.posts)),
    _feature("gap_mean", "mean seconds between posts", _gap(mean)),
    _feature("gap_median", "median seconds between posts", _gap(lambda gaps: statistics.median(gaps.elements()))),
    _feature("gap_deviation", "standard deviation of the seconds between posts", _gap(deviation)),
)
