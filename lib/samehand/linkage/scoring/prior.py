"""Estimates from the links themselves what share of the accounts has a second one."""

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy.optimize import minimize_scalar

from samehand.linkage.tables import ENDS

_CLEAR = 10


def estimated_shares(judged: DataFrame, accounts: int) -> list[float]:
    """Returns a low and a high estimate, from the `judged` candidate pairs among so many `accounts`.

    An account's evidence of having a second is its mean likelihood ratio with all others. The low share counts the
    accounts for which that is clear. The high one adds those that go unseen if they are as hard to find as splits.
    """
    ratios = judged.select(F.explode(F.array(*ENDS)).alias("account"), F.pow(10.0, "log10_likelihood_ratio").alias("r"))
    means = ratios.groupBy("account").agg(F.round(F.log10(F.sum("r") / (accounts - 1) + 1e-6), 1).alias("log10"))
    levels, counts = np.array(sorted(means.groupBy("log10").count().collect()), float).T
    clear = round(float(counts[10**levels >= _CLEAR].sum() / counts.sum()), 3)
    return sorted([clear, likeliest_share(10**levels, counts)])


def likeliest_share(ratios: np.ndarray, counts: np.ndarray) -> float:
    """Fits a mixture of accounts with and without a second, of which `counts` have these likelihood `ratios`."""
    fitted = minimize_scalar(lambda share: -counts @ np.log1p(share * (ratios - 1)), bounds=(0, 1), method="bounded")
    return round(float(fitted.x), 3)
