"""How an account posts."""

import statistics
from collections.abc import Callable
from functools import partial

from samehand.features.counts import AccountCounts
from samehand.features.feature import CountedFeature, deviation, mean, ratio

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND


def _gap(statistic: Callable[..., float | None]) -> Callable[[AccountCounts], float | None]:
    def in_seconds(counts: AccountCounts) -> float | None:
        value = statistic(counts.gaps) if counts.gaps else None
        return None if value is None else value / _SECOND

    return in_seconds


def _active_days(counts: AccountCounts) -> int | None:
    return len({time // _DAY for time in counts.times}) or None


def _feature(
    name: str, words: str, measure: Callable[[AccountCounts], float | None], survives_split: bool = True
) -> CountedFeature:
    return CountedFeature(name, "activity", "activity", words, measure, survives_split=survives_split)


_of_the_whole = partial(_feature, survives_split=False)

ACTIVITY = (
    _of_the_whole("posts", "posts", lambda counts: counts.posts),
    _of_the_whole("active_days", "days with a post", _active_days),
    _feature("mentions", "mentions per post", lambda counts: ratio(counts.mentions, counts.posts)),
    _feature("hashtags", "hashtags per post", lambda counts: ratio(counts.hashtags, counts.posts)),
    _feature("links", "links per post", lambda counts: ratio(counts.links, counts.posts)),
    _feature("replies", "share of posts that are replies", lambda counts: ratio(counts.replies, counts.posts)),
    _feature("reposts", "share of posts that are reposts", lambda counts: ratio(counts.reposts, counts.posts)),
    _feature("gap_mean", "mean seconds between posts", _gap(mean)),
    _feature("gap_median", "median seconds between posts", _gap(lambda gaps: statistics.median(gaps.elements()))),
    _feature("gap_deviation", "standard deviation of the seconds between posts", _gap(deviation)),
)
