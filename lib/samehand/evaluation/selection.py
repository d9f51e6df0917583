"""Feature selection by the two-sample Kolmogorov-Smirnov test, true pairs against false ones."""

import numpy as np
import pandas as pd
from scipy.special import kolmogorov


def kolmogorov_smirnov(features: pd.DataFrame, linked: np.ndarray) -> pd.DataFrame:
    """Returns (statistic, p_value) by feature, without missing values. The p-value is asymptotic, after Stephens."""
    columns = features.to_numpy().T
    true, false = (np.sort(np.compress(side, columns, axis=1), axis=1) for side in (linked, ~linked))
    statistic, size = np.zeros(len(columns)), np.ones(len(columns))
    for index, (few, many) in enumerate(zip(true, false, strict=True)):
        few, many = few[: few.searchsorted(np.nan)], many[: many.searchsorted(np.nan)]
        if len(few) and len(many):
            # The widest gap between two step functions lies just before or just after a step of either one.
            statistic[index] = max(
                np.abs(few.searchsorted(few, side) / len(few) - many.searchsorted(few, side) / len(many)).max()
                for side in ("left", "right")
            )
            size[index] = np.sqrt(len(few) * len(many) / (len(few) + len(many)))
    p_value = kolmogorov((size + 0.12 + 0.11 / size) * statistic)
    return pd.DataFrame({"statistic": statistic, "p_value": p_value}, index=features.columns)


def selected(tests: pd.DataFrame, features: list[str], significance: float) -> list[str]:
    """Returns the significant ones of `features`, or else the one nearest to it, since a classifier needs something."""
    p_values = tests.loc[features, "p_value"]
    return list(p_values.index[p_values <= significance]) or [p_values.idxmin()]
