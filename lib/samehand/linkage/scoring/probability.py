"""From a pair's measures to its likelihood ratio, and from that to its probability."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from samehand.linkage.comparing.measures import LINK_MEASURES
from samehand.linkage.model import Model
from samehand.linkage.scoring.disguise import disguise_columns
from samehand.linkage.scoring.guards import guarded
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import BEYOND_TEXT, ENDS, EVIDENCE, LEAD, TOO_LITTLE

_CONVERSATION = "they address each other or take turns, and people in one conversation share its words"
_MANY_TURNS = math.log1p(5)
_SHORT_WORDS, _LIKELY = 300, 0.5
_SHORT = (
    f"one of them wrote under {_SHORT_WORDS} words, and in tests on help channels such links were "
    "confirmed far less often than their probability says"
)


def pair_prior(share: float, accounts: int) -> float:
    """Returns the chance that any one pair is one person, if that share of the accounts has a second."""
    return min(share / (accounts - 1), 0.5)


def chance(log10_ratio: np.ndarray, prior: float) -> np.ndarray:
    """Applies Bayes' rule to pairs of which any one has this `prior` chance."""
    return expit(log10_ratio * math.log(10) + math.log(prior / (1 - prior)))


def judge(pairs: pd.DataFrame, model: Model, accounts: int, settings: LinkSettings) -> pd.DataFrame:
    """Returns for measured `pairs` the columns of a link that need no prior, and the words of the shorter account.

    `accounts` is how many were compared. The evidence sums to the ratio.
    """
    weighed = model.link.weigh(pairs, LINK_MEASURES)
    evidence = {kind: np.zeros(len(pairs)) for kind in EVIDENCE} | weighed.evidence
    # To be nearest among more accounts says more, but only up to the size at which the model has seen it.
    evidence["baseline"] += math.log10(min(accounts / model.accounts, 1))
    unguarded, words = np.sum([*evidence.values()], axis=0), pairs[["words_a", "words_b"]].min(axis=1).to_numpy()
    too_little, beyond_text = words < settings.fewest_words, sum(evidence[kind] for kind in BEYOND_TEXT)
    ratio, language = guarded(
        unguarded, words, pairs["oddness"].to_numpy(), too_little, accounts, accounts, beyond_text
    )
    evidence["guard"] = ratio - unguarded
    talking = (pairs["addressed"] > 0) | (pairs["turns"] >= _MANY_TURNS)
    judged = pairs[ENDS].assign(
        log10_likelihood_ratio=ratio,
        status=np.where(too_little, TOO_LITTLE, LEAD).astype(object),
        caution=np.where(language == "", np.array(None), language),
        **{f"evidence_{kind}": own for kind, own in evidence.items()},
        **disguise_columns(pairs, weighed),
        fewer_words=words,
    )
    return cautioned(judged, talking, _CONVERSATION)


def with_probability(judged: pd.DataFrame, prior: float) -> pd.DataFrame:
    """Adds the probability of `judged` pairs, of which any one has this `prior` chance."""
    probability = chance(judged["log10_likelihood_ratio"].to_numpy(), prior)
    overpromised = (judged["fewer_words"] < _SHORT_WORDS) & (probability >= _LIKELY)
    return cautioned(judged.assign(probability=probability), overpromised, _SHORT).drop(columns="fewer_words")


def cautioned(links: pd.DataFrame, where: pd.Series | np.ndarray, words: str) -> pd.DataFrame:
    """Adds a caution to some of `links`."""
    cautions = links["caution"].to_numpy(object, copy=True)
    cautions[where] = [f"{own}; {words}" if isinstance(own, str) else words for own in cautions[where]]
    return links.assign(caution=cautions)
