"""Estimates from the pairs themselves what share of the accounts has a second one, and how many of those hide.

Both are found by expectation maximisation, as in Fellegi and Sunter's record linkage: a share is the one under which
the pairs' probabilities add up to that share.
"""

from functools import partial

import numpy as np
import pandas as pd

from samehand.linkage.model import NEW_TYPING, Model
from samehand.linkage.scoring.probability import chance, guarded_evidence, pair_prior
from samehand.linkage.settings import LinkSettings
from samehand.runtime.spark.table_parts import TableParts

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
    model: Model, pairs: TableParts, accounts: int, settings: LinkSettings, *, saved: bool = False
) -> tuple[Model, float]:
    """Returns the model with the corpus's own share of new typing, unless it was `saved`, and the estimated prior."""
    tallies = pairs.map(partial(_tally, model, accounts, settings))
    tally = pd.concat(tallies).groupby(["ratio", "new_typing"], as_index=False).sum()
    ratios, new_typing, counts = (tally[name].to_numpy() for name in tally)
    share, hiding = estimated_shares(ratios, accounts, None if saved else new_typing, counts)
    link = model.link if saved else model.link.model_copy(update={"new_typing_share": hiding})
    return model.model_copy(update={"link": link}), share


def estimated_shares(
    log10_ratios: np.ndarray, accounts: int, new_typing: np.ndarray | None = None, counts: np.ndarray | int = 1
) -> tuple[float, float]:
    """Returns the partners that the average account has, up to 1, and the share of those that are typed differently.

    The candidate pairs' ratios, and each one's chance of `new_typing` if it is true, are those under NEW_TYPING.
    Each ratio stands for its `counts` of pairs.
    """
    new_typing = np.full(len(log10_ratios), NEW_TYPING) if new_typing is None else new_typing
    new, same = new_typing / NEW_TYPING, (1 - new_typing) / (1 - NEW_TYPING)
    share, hiding = USUAL_SHARE, NEW_TYPING
    for _ in range(_ROUNDS):
        mixed = hiding * new + (1 - hiding) * same
        true = counts * chance(log10_ratios + np.log10(mixed), pair_prior(share, accounts))
        partners = 2 * true.sum() / _FOUND_SHARE + USUAL_SHARE * _USUAL_WEIGHT
        hidden = (true * hiding * new / mixed).sum() + NEW_TYPING * _USUAL_WEIGHT
        share = np.clip(partners / (accounts + _USUAL_WEIGHT), _LEAST_SHARE, 1)
        hiding = np.clip(hidden / (true.sum() + _USUAL_WEIGHT), *_NEW_TYPING_RANGE)
    return float(f"{share:.2g}"), float(f"{hiding:.2g}")


def _tally(model: Model, accounts: int, settings: LinkSettings, pairs: pd.DataFrame) -> pd.DataFrame:
    """Counts the pairs by their rounded ratio and chance of new typing, so that no estimate need read them all."""
    weighed, (ratio, _) = guarded_evidence(pairs, model, accounts, settings)
    rounded = pd.DataFrame({"ratio": ratio.round(2), "new_typing": weighed.new_typing.round(3)})
    return rounded[ratio > _POSSIBLE].value_counts(sort=False).reset_index()
