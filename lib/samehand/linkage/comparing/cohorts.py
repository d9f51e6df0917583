"""Sets each pair against its accounts' other candidates, which discounts the accounts that resemble everyone."""

from collections.abc import Mapping
from statistics import NormalDist

import numpy as np

from samehand.linkage.comparing.measures import COHORT_SIZE, MARGINS, OVERALL
from samehand.linkage.comparing.pairs import Columns
from samehand.runtime.compiler import cached

RIVALLED = list(dict.fromkeys(margin.of.name for margin in MARGINS))
"""The measures that have margins."""
_NONE = np.float32(-1e9)
_ROUNDING = 1e-3
"""A pair that is measured again finds its own value within this."""


def no_rivals(accounts: int, platforms: int) -> np.ndarray:
    """Returns an empty table of each account's best values: (accounts, partners' platforms, RIVALLED, places)."""
    return np.full((accounts, platforms, len(RIVALLED), COHORT_SIZE + 1), _NONE)


def add_rivals(rivals: np.ndarray, pairs: Mapping[str, np.ndarray], a: np.ndarray, b: np.ndarray) -> None:
    """Enters measured `pairs` in the table, in which their accounts have the rows `a` and `b`."""
    values = _values(pairs)
    for rows, platforms in ((a, pairs["platform_b"]), (b, pairs["platform_a"])):
        _enter(rivals, rows.astype(np.int64), np.array(platforms, np.int64), values)


def margins(rivals: np.ndarray, pairs: Mapping[str, np.ndarray], a: np.ndarray, b: np.ndarray) -> Columns:
    """Returns the MARGINS of measured `pairs` over their accounts' other candidates. A missing one counts as 0."""
    values, found = _values(pairs), {}
    for number, name in enumerate(RIVALLED):
        best = np.stack([rivals[a, pairs["platform_b"], number], rivals[b, pairs["platform_a"], number]])
        is_own = np.abs(best - values[:, number, None]) < _ROUNDING
        others = np.where(np.logical_or.accumulate(is_own, -1)[..., :-1], best[..., 1:], best[..., :-1])
        others[others == _NONE] = 0
        for margin in (margin for margin in MARGINS if margin.of.name == name):
            sides = np.asarray(pairs[name]) - others[..., margin.rivals].mean(-1)
            found[margin.name] = getattr(np, margin.merge)(sides, axis=0)
    return found


def cohort_fits(found: Mapping[str, np.ndarray], accounts: int) -> dict[str, float]:
    """Returns how well a new account fits its second to tenth best, given its fits to the nearest of some `accounts`.

    Posts in a rare language or of stock phrases fit many. The best is left out, as it may be the same person. The unit
    is what chance gives among so many accounts.
    """
    if accounts < 4 * COHORT_SIZE or len(found[OVERALL[0].name]) < 2:
        return {f"{own.name}_of_cohort": np.nan for own in OVERALL}
    chance = -NormalDist().inv_cdf(COHORT_SIZE / 2 / accounts)
    return {f"{own.name}_of_cohort": np.sort(found[own.name])[-COHORT_SIZE:][:-1].mean() / chance for own in OVERALL}


def _values(pairs: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.nan_to_num(np.column_stack([pairs[name] for name in RIVALLED]).astype(np.float32))


@cached()
def _enter(rivals: np.ndarray, rows: np.ndarray, platforms: np.ndarray, values: np.ndarray) -> None:
    for pair, row in enumerate(rows):
        for measure, value in enumerate(values[pair]):
            best, place = rivals[row, platforms[pair], measure], rivals.shape[3] - 1
            if value > best[place]:
                while place and best[place - 1] < value:
                    best[place], place = best[place - 1], place - 1
                best[place] = value
