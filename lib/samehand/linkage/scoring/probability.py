"""From a pair's measures to its likelihood ratio and probability, under the guards."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import EVIDENCE_COLUMNS, LEAD, TOO_LITTLE

_RATIO_PER_WORD = 0.5
"""Times the accounts. Under the default prior, it takes 180 words to reach 90%, and 2,000 to reach 99%."""
_ODD = (0.35, 0.55)
"""The oddness from which two accounts may share a rare language, and that from which they surely do."""
_RARE_LANGUAGE = "both write a language that few here use, which makes any two of its speakers look alike"
_CONVERSATION = "they address each other or take turns, and people in one conversation share its words"
_MANY_TURNS = math.log1p(5)


def pair_prior(share: float, accounts: int) -> float:
    """The chance that any one pair is one person, if that share of the accounts has a second."""
    return share / (accounts - 1)


def judge(pairs: pd.DataFrame, model: LinkModel, accounts: int, settings: LinkSettings) -> pd.DataFrame:
    """Returns (probability, log10_likelihood_ratio, status, caution, EVIDENCE_COLUMNS) for measured `pairs`.

    `accounts` is how many were compared. The evidence sums to the ratio.
    """
    evidence = model.evidence(pairs, accounts)
    unguarded = evidence.sum(axis=1).to_numpy()
    words = pairs[["words_a", "words_b"]].min(axis=1).to_numpy()
    # A short account is about one thing, and a stranger who is about the same thing can match it closely.
    ratio = _capped(unguarded, np.log10(accounts * _RATIO_PER_WORD * np.maximum(words, 1)))
    # A rare language singles out its speakers among all accounts, and the model cannot tell one from the next.
    foreign = np.interp(pairs["oddness"], _ODD, [0, 1])
    ratio = ratio + foreign * (_capped(ratio, math.log10(2 * accounts)) - ratio)
    too_little = words < settings.fewest_words
    ratio = np.where(too_little, _capped(ratio, 0), ratio)
    evidence["guard"] = ratio - unguarded

    prior = pair_prior(settings.prior, accounts)
    talking = (pairs["addressed"] > 0) | (pairs["turns"] >= _MANY_TURNS)
    cautions = zip(np.where(foreign > 0, _RARE_LANGUAGE, ""), np.where(talking, _CONVERSATION, ""), strict=True)
    judged = {
        "probability": expit(ratio * math.log(10) + math.log(prior / (1 - prior))),
        "log10_likelihood_ratio": ratio,
        "status": np.where(too_little, TOO_LITTLE, LEAD),
        "caution": ["; ".join(filter(None, both)) or None for both in cautions],
    }
    return pd.DataFrame(judged, index=pairs.index).join(evidence.add_prefix("evidence_")[EVIDENCE_COLUMNS])


def _capped(log10_ratio: np.ndarray, cap: np.ndarray | float) -> np.ndarray:
    """Nears the cap without reaching it, so that the order of pairs is kept."""
    return cap - np.logaddexp(0, (cap - log10_ratio) * math.log(10)) / math.log(10)
