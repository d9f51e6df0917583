"""Estimates from the pairs themselves what share of the accounts has a second one, and how many of those hide.

Both are found by expectation maximisation, as in Fellegi and Sunter's record linkage: a share is the one under which
the pairs' probabilities add up to that share.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from samehand.linkage.comparing.measures import LINK_MEASURES
from samehand.linkage.model import NEW_TYPING, Model
from samehand.linkage.scoring.probability import chance, judge, pair_prior
from samehand.linkage.settings import LinkSettings

USUAL_SHARE, _USUAL_WEIGHT = 0.1, 30
"""An estimate is drawn toward what is usual, as if so many further accounts or true pairs had shown that."""
_POSSIBLE = -1
"""A pair under this log10 ratio moves no estimate."""
_FOUND_SHARE = 0.9
"""Of the true pairs, those that become candidates."""
_LEAST_SHARE, _ROUNDS = 0.002, 200
_NEW_TYPING_RANGE = 0.05, 0.9
"""Where nobody seems to hide, the first who does must still be found."""


def with_prior(
    model: Model, tables: Iterable[pd.DataFrame], accounts: int, settings: LinkSettings, *, saved: bool = False
) -> tuple[Model, float]:
    """Returns the model with the corpus's own share of new typing, unless it was `saved`, and the estimated prior."""
    ratios, new_typing = [], []
    for pairs in tables:
        ratio = judge(pairs, model, accounts, settings)["log10_likelihood_ratio"].to_numpy()
        ratios.append(ratio[ratio > _POSSIBLE])
        new_typing.append(model.link.weigh(pairs[ratio > _POSSIBLE], LINK_MEASURES).new_typing)
    share, hiding = estimated_shares(np.concatenate(ratios), accounts, None if saved else np.concatenate(new_typing))
    link = model.link if saved else model.link.model_copy(update={"new_typing_share": hiding})
    return model.model_copy(update={"link": link}), share


def estimated_shares(
    log10_ratios: np.ndarray, accounts: int, new_typing: np.ndarray | None = None
) -> tuple[float, float]:
    """Returns the partners that the average account has, up to 1, and the share of those that are typed differently.

    The candidate pairs' ratios, and each one's chance of `new_typing` if it is true, are those under NEW_TYPING.
    """
    new_typing = np.full(len(log10_ratios), NEW_TYPING) if new_typing is None else new_typing
    new, same = new_typing / NEW_TYPING, (1 - new_typing) / (1 - NEW_TYPING)
    share, hiding = USUAL_SHARE, NEW_TYPING
    for _ in range(_ROUNDS):
        mixed = hiding * new + (1 - hiding) * same
        true = chance(log10_ratios + np.log10(mixed), pair_prior(share, accounts))
        partners = 2 * true.sum() / _FOUND_SHARE + USUAL_SHARE * _USUAL_WEIGHT
        hidden = (true * hiding * new / mixed).sum() + NEW_TYPING * _USUAL_WEIGHT
        share = np.clip(partners / (accounts + _USUAL_WEIGHT), _LEAST_SHARE, 1)
        hiding = np.clip(hidden / (true.sum() + _USUAL_WEIGHT), *_NEW_TYPING_RANGE)
    return float(f"{share:.2g}"), float(f"{hiding:.2g}")
