"""From a pair's measures to its likelihood ratio, and from that to its probability."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit

from samehand.linkage.comparing.measures import LINK_MEASURES
from samehand.linkage.model import Model, Weighed
from samehand.linkage.scoring.disguise import disguise_columns
from samehand.linkage.scoring.guards import Guarded, guarded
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
    weighed, (ratio, language) = guarded_evidence(pairs, model, accounts, settings)
    evidence, words = {kind: np.zeros(len(pairs)) for kind in EVIDENCE} | weighed.evidence, _fewer_words(pairs)
    evidence["guard"] = ratio - np.sum([*evidence.values()], axis=0)
    talking = (pairs["addressed"] > 0) | (pairs["turns"] >= _MANY_TURNS)
    judged = pairs[ENDS].assign(
        log10_likelihood_ratio=ratio,
        status=np.array([LEAD, TOO_LITTLE], object)[(words < settings.fewest_words).astype(int)],
        caution=np.where(language == "", np.array(None), language),
        **{f"evidence_{kind}": own for kind, own in evidence.items()},
        **disguise_columns(pairs, weighed),
        fewer_words=words,
    )
    return cautioned(judged, talking, _CONVERSATION)


def guarded_evidence(
    pairs: pd.DataFrame, model: Model, accounts: int, settings: LinkSettings
) -> tuple[Weighed, Guarded]:
    """Returns the evidence for measured `pairs` among so many `accounts`, and its total under the guards."""
    weighed, words = model.link.weigh(pairs, LINK_MEASURES), _fewer_words(pairs)
    # To be nearest among more accounts says more, but only up to the size at which the model has seen it.
    weighed.evidence["baseline"] += math.log10(min(accounts / model.accounts, 1))
    total, oddness = np.sum([*weighed.evidence.values()], axis=0), pairs["oddness"].to_numpy()
    beyond_text = sum(weighed.evidence.get(kind, 0) for kind in BEYOND_TEXT)
    return weighed, guarded(total, words, oddness, words < settings.fewest_words, accounts, accounts, beyond_text)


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


def _fewer_words(pairs: pd.DataFrame) -> np.ndarray:
    return np.minimum(pairs["words_a"].to_numpy(), pairs["words_b"].to_numpy())
