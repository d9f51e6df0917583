"""What a feature is, and the arithmetic that keeps an unknown value apart from zero."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from samehand.features.counts import AccountCounts


@dataclass(frozen=True)
class Feature:
    name: str
    group: str
    """The linkage paper's category: profile, activity, linguistic or network."""
    family: str
    """A finer division of the group, such as characters or syntax."""
    words: str
    """What a moderator reads."""
    survives_split: bool = field(default=True, kw_only=True)
    """False if, for two halves of one account, it would only describe how they were cut."""


@dataclass(frozen=True)
class CountedFeature(Feature):
    """A feature that follows from one account's own posts."""

    measure: Callable[["AccountCounts"], float | None]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(sizes: Counter[int]) -> float | None:
    """Returns the mean size. `sizes` says how often each size occurs."""
    return ratio(sum(size * times for size, times in sizes.items()), sizes.total())


def deviation(sizes: Counter[int]) -> float | None:
    """Returns the population standard deviation of `sizes`, or None for a single value."""
    count = sizes.total()
    if count < 2:
        return None
    total, squares = (sum(size**power * times for size, times in sizes.items()) for power in (1, 2))
    return math.sqrt(count * squares - total**2) / count


def spread(sizes: Counter[int]) -> float | None:
    return max(sizes) - min(sizes) if sizes.total() > 1 else None
