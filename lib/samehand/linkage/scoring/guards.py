"""Guards: caps on the likelihood ratio of the pairs that most often mislead."""

import math

import numpy as np

RARE_LANGUAGE = "both write a language that few here use, which makes any two of its speakers look alike"

_RATIO_PER_WORD = 0.5
"""Times the accounts. Under the default prior, it takes 180 words to reach 90%, and 2,000 to reach 99%."""
_ODD = (0.35, 0.55)
"""The oddness from which two accounts may share a rare language, and that from which they surely do."""


def guarded(
    ratio: np.ndarray, words: np.ndarray, oddness: np.ndarray, too_little: np.ndarray, accounts: int, candidates: int
) -> np.ndarray:
    """Returns each log10 `ratio` under the guards.

    `words` and `oddness` are the lesser of the pair's two. The prior is spread over `candidates` of the `accounts`.
    """
    # A short account is about one thing, and a stranger who is about the same thing can match it closely.
    ratio = capped(ratio, np.log10(accounts * _RATIO_PER_WORD * np.maximum(words, 1)))
    # A rare language singles out its speakers among all accounts, and the model cannot tell one from the next.
    ratio = ratio + np.interp(oddness, _ODD, [0, 1]) * (capped(ratio, math.log10(2 * candidates)) - ratio)
    return np.where(too_little, capped(ratio, 0), ratio)


def may_share_a_rare_language(oddness: np.ndarray) -> np.ndarray:
    return oddness > _ODD[0]


def capped(log10_ratio: np.ndarray, cap: np.ndarray | float) -> np.ndarray:
    """Nears the cap without reaching it, so that the order of pairs is kept."""
    return cap - np.logaddexp(0, (cap - log10_ratio) * math.log(10)) / math.log(10)
