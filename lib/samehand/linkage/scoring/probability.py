"""From a pair's measures to its likelihood ratio and probability."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from samehand.linkage.scoring.guards import guarded
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import BEYOND_TEXT, EVIDENCE_COLUMNS, LEAD, TOO_LITTLE

_CONVERSATION = "they address each other or take turns, and people in one conversation share its words"
_MANY_TURNS = math.log1p(5)
_SHORT_WORDS, _LIKELY = 300, 0.5
_SHORT = (
    f"one of them wrote under {_SHORT_WORDS} words, and in tests on help channels such links were "
    "confirmed far less often than their probability says"
)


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
    oddness, too_little = pairs["oddness"].to_numpy(), words < settings.fewest_words
    beyond_text = evidence[BEYOND_TEXT].sum(axis=1).to_numpy() if model.format > 1 else 0
    ratio, language = guarded(unguarded, words, oddness, too_little, accounts, accounts, beyond_text)
    evidence["guard"] = ratio - unguarded

    prior = pair_prior(settings.prior, accounts)
    probability = expit(ratio * math.log(10) + math.log(prior / (1 - prior)))
    # This was measured of later models only, and a released one must give the links that it gave.
    overpromised = (words < _SHORT_WORDS) & (probability >= _LIKELY) & (model.format > 1)
    talking = (pairs["addressed"] > 0) | (pairs["turns"] >= _MANY_TURNS)
    cautions = zip(
        language,
        np.where(talking, _CONVERSATION, ""),
        np.where(overpromised, _SHORT, ""),
        strict=True,
    )
    judged = {
        "probability": probability,
        "log10_likelihood_ratio": ratio,
        "status": np.where(too_little, TOO_LITTLE, LEAD),
        "caution": ["; ".join(filter(None, own)) or None for own in cautions],
    }
    return pd.DataFrame(judged, index=pairs.index).join(evidence.add_prefix("evidence_")[EVIDENCE_COLUMNS])
