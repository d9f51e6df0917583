"""How far a pair stands out from the crowd of one account's other candidates."""

import numpy as np
import pandas as pd

from samehand.linkage.measures import MEASURES

CROWDED = (
    *("likeness", "characters", "shapes", "rare_characters", "words", "phrases", "rare_words", "rare_phrases"),
    *("contacts", "company", "callers", "rooms"),
)
CONTEXT = {f"{name}_over_crowd": (MEASURES[name], "mean") for name in CROWDED} | {
    "lesser_margin": ("style", "min"),
    "greater_margin": ("style", "max"),
    "margin_over_next": ("style", "mean"),
}
"""Each figure's kind of evidence, and how the two accounts' values become the pair's."""

_CROWD = 10


def standing_out(seen: pd.DataFrame) -> pd.DataFrame:
    """CONTEXT for rows (account, CROWDED) that hold all the candidates of their accounts.

    *_over_crowd      the measure, less the mean of the account's ten best with others
    *_margin          likeness, less the account's best with another
    margin_over_next  likeness, less the mean of its second to fifth best with others, which a third name leaves alone
    """
    accounts = pd.factorize(seen["account"])[0]
    found = {}
    for name in CROWDED:
        values = seen[name].to_numpy(np.float64)
        others = _best_others(accounts, np.nan_to_num(values))
        found[f"{name}_over_crowd"] = values - others.mean(1)
        if name == "likeness":
            found["lesser_margin"] = found["greater_margin"] = values - others[:, 0]
            found["margin_over_next"] = values - others[:, 1:5].mean(1)
    return pd.DataFrame({name: found[name] for name in CONTEXT}, index=seen.index)


def _best_others(accounts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(rows, _CROWD): the greatest values of the account's other rows, from the top; 0 where they run out."""
    order = np.lexsort([-values, accounts])
    ranks = np.empty(len(values), int)
    ranks[order] = np.arange(len(values)) - np.searchsorted(accounts[order], accounts[order])
    best = np.zeros((accounts.max() + 1, _CROWD + 1))
    top = ranks <= _CROWD
    best[accounts[top], ranks[top]] = values[top]
    places = np.arange(_CROWD)
    return best[accounts[:, None], places + (places >= ranks[:, None])]
