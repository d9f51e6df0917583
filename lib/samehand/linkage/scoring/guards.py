"""Guards: caps on the likelihood ratio of the pairs that most often mislead."""

import math
from typing import NamedTuple

import numpy as np

from samehand.linkage.tables import RARE_LANGUAGE

_UNUSUAL_WORDS = "both use many words that few here do, as speakers of a rare language would"
_RATIO_PER_WORD = 0.5
"""Times the accounts. Under a prior of 0.1, it takes 180 words to reach 90%, and 2,000 to reach 99%."""
_LIFT_SHARE, _MOST_LIFT = 0.25, 0.5
"""Evidence that does not come from the text raises that cap by this share of itself, up to about three times."""
_ODD = (0.35, 0.55)
"""The oddness from which two accounts may share a rare language, and that from which they surely do."""


class Guarded(NamedTuple):
    ratio: np.ndarray
    language: np.ndarray
    """The caution on a rare language, or "". It is RARE_LANGUAGE only where that holds a pair back the most."""


def guarded(
    ratio: np.ndarray,
    words: np.ndarray,
    oddness: np.ndarray,
    too_little: np.ndarray,
    accounts: int,
    candidates: int,
    beyond_text: np.ndarray | float = 0,
) -> Guarded:
    """Returns each log10 `ratio` under the guards.

    `words` and `oddness` are the lesser of the pair's two. The prior is spread over `candidates` of the `accounts`.
    `beyond_text` is the part of the ratio that comes from when, where and with whom the accounts post.
    """
    # A short account is about one thing, and a stranger who is about the same thing can match it closely.
    lift = np.clip(_LIFT_SHARE * beyond_text, 0, _MOST_LIFT)
    for_length = capped(ratio, np.log10(accounts * _RATIO_PER_WORD * np.maximum(words, 1)) + lift)
    # A rare language singles out its speakers among all accounts, and the model cannot tell one from the next.
    rarity, cap = np.interp(oddness, _ODD, [0, 1]), math.log10(2 * candidates)
    for_both = for_length + rarity * (capped(for_length, cap) - for_length)
    is_cause = ratio + rarity * (capped(ratio, cap) - ratio) <= for_length
    language = np.where(rarity > 0, np.where(is_cause, RARE_LANGUAGE, _UNUSUAL_WORDS), "")
    return Guarded(np.where(too_little, capped(for_both, 0), for_both), language)


def capped(log10_ratio: np.ndarray, cap: np.ndarray | float) -> np.ndarray:
    """Returns the ratio under a soft cap, which it nears without reaching, so that the order of pairs is kept."""
    return cap - np.logaddexp(0, (cap - log10_ratio) * math.log(10)) / math.log(10)
