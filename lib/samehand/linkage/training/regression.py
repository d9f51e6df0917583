"""Logistic regression for labels that miss some positives (Elkan and Noto 2008), by maximum likelihood.

An example is labelled with probability `share * expit(x @ slopes + intercept)`. The share shows in the data as the
level at which the labelled fraction stops rising.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from threadpoolctl import threadpool_limits

_SHARE_GUESS, _SHARE_PULL = 2.0, 1.0
"""The share's logit is drawn toward the guess, so that a few examples cannot explain their errors away."""


class Regression(NamedTuple):
    slopes: np.ndarray
    intercept: float
    share: float
    """Of the positives, those that are labelled."""


def regress(
    design: np.ndarray, labelled: np.ndarray, certain: np.ndarray, weights: np.ndarray, penalty: float
) -> Regression:
    """`design` is (examples, columns), standardised. An example that is `certain` cannot be a missed positive."""
    x = np.column_stack([design, np.ones(len(design))])
    pull = np.r_[np.full(design.shape[1], penalty), 0, _SHARE_PULL]
    start = np.r_[np.zeros(design.shape[1]), np.log(labelled.mean()), _SHARE_GUESS]

    def chances(theta: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log chance of a label, and how it grows with the example's logit and with the share's."""
        logit, doubtful = x @ theta[:-1], ~certain
        log_chance = np.minimum(log_expit(logit) + doubtful * log_expit(theta[-1]), -1e-12)
        return log_chance, expit(-logit), doubtful * expit(-theta[-1])

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        log_chance, by_logit, by_share = chances(theta)
        miss = -np.expm1(log_chance)
        surprise = weights * (np.exp(log_chance) - labelled) / miss
        value = pull @ (theta - start) ** 2 / 2 - weights @ np.where(labelled, log_chance, np.log(miss))
        return value, np.r_[(surprise * by_logit) @ x, surprise @ by_share] + pull * (theta - start)

    def information(theta: np.ndarray) -> np.ndarray:
        log_chance, by_logit, by_share = chances(theta)
        root = np.sqrt(weights * np.exp(log_chance) / -np.expm1(log_chance))
        scores = np.column_stack([x * (root * by_logit)[:, None], root * by_share])
        return scores.T @ scores + np.diag(pull)

    # One thread, since the order of a parallel sum would show in the last digits.
    with threadpool_limits(1):
        theta = minimize(loss, start, jac=True, hess=information, method="trust-exact", options={"gtol": 1e-2}).x
    return Regression(theta[:-2], float(theta[-2]), float(expit(theta[-1])))
