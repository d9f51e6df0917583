"""Estimates from the pairs themselves what share of the accounts has a second one."""

import numpy as np

from samehand.linkage.scoring.probability import chance, pair_prior

USUAL_SHARE, _USUAL_WEIGHT = 0.1, 30
"""An estimate is drawn toward this share, as if so many further accounts had shown it."""
_FOUND_SHARE = 0.9
"""Of the true pairs, those that become candidates."""
_LEAST_SHARE, _ROUNDS = 0.002, 200


def estimated_share(log10_ratios: np.ndarray, accounts: int) -> float:
    """Returns the partners that the average account has, up to 1, from the candidate pairs among so many `accounts`.

    This is expectation maximisation, as in Fellegi and Sunter's record linkage: the share is the one under which the
    pairs' probabilities add up to that share.
    """
    ratios, share = np.sort(log10_ratios[log10_ratios > -1]), USUAL_SHARE
    for _ in range(_ROUNDS):
        partners = 2 * chance(ratios, pair_prior(share, accounts)).sum() / _FOUND_SHARE
        share = np.clip((partners + USUAL_SHARE * _USUAL_WEIGHT) / (accounts + _USUAL_WEIGHT), _LEAST_SHARE, 1)
    return float(f"{share:.2g}")
