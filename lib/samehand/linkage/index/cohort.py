"""Score normalisation: sets each pair against its accounts' other candidates, which tames those that resemble all."""

from collections.abc import Mapping

import numpy as np

from samehand.linkage.measures.registry import COHORT_MEASURES, COHORT_SIZE

NORMALISED = list(dict.fromkeys(entry.of for entry in COHORT_MEASURES.values()))
"""The measures that are read."""


def cohorts(accounts: np.ndarray, platforms: np.ndarray) -> np.ndarray:
    """Numbers the rows' cohorts: an account has one on each platform. `platforms` are those of the partners."""
    return accounts * (int(platforms.max(initial=0)) + 1) + platforms


def over_cohort(accounts: np.ndarray, measures: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Returns one side of COHORT_MEASURES, for rows that hold all the candidates of their accounts.

    Row i is a pair in the cohort number `accounts[i]`, and `measures` has its NORMALISED.
    """
    values = {name: np.asarray(measures[name], np.float64) for name in NORMALISED}
    others = {name: _best_others(accounts, np.nan_to_num(values[name])) for name in NORMALISED}
    return {
        name: (values[entry.of] - others[entry.of][:, entry.rivals].mean(1)).astype(np.float32)
        for name, entry in COHORT_MEASURES.items()
    }


def _best_others(accounts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(rows, COHORT_SIZE): the greatest values of the account's other rows, from the top; 0 where they run out."""
    order = np.lexsort([-values, accounts])
    ranks = np.empty(len(values), int)
    ranks[order] = np.arange(len(values)) - np.searchsorted(accounts[order], accounts[order])
    best = np.zeros((accounts.max() + 1, COHORT_SIZE + 1))
    top = ranks <= COHORT_SIZE
    best[accounts[top], ranks[top]] = values[top]
    places = np.arange(COHORT_SIZE)
    return best[accounts[:, None], places + (places >= ranks[:, None])]
