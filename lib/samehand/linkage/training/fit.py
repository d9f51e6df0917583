"""The one trainer: it fits the scorers of `link` and of `check` to their examples."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from samehand.linkage.comparing.measures import CHECK_MEASURES, LINK_MEASURES, Measure
from samehand.linkage.encoding.views import HOURS, TYPING
from samehand.linkage.model import (
    NEW_TYPING,
    RETURNERS_NEW_TYPING,
    RETURNERS_NEW_WORDS,
    Curve,
    Hypothesis,
    Model,
    Scorer,
)
from samehand.linkage.tables import ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.regression import Line, regress

FEWEST_SPLIT = 10
"""Accounts that must give true examples, for a scorer to be of writers at large and not of these few."""
_USUAL_SLOPES = {None: {"overall": 3.5, "hours": 0.5}, TYPING: {"lasting": 2.5, "hours": 0.5}}
_USUAL_INTERCEPT, _USUAL_RANGE = -3.5, [-3.0, 5.0]
"""The built-in line, in natural logs, by the habit that has changed. An overall fit of one deviation says nothing.
Learnt lines are drawn toward it, and a corpus that is too small to learn from gets it as it is."""
_EASY_SHARE, _EASY_KEPT = 0.8, 10
"""Of that share of the false examples that fit worst, one in so many stands for the rest."""
_ROUNDS, _ENOUGH_WORDS = 4, 600
_LN10 = math.log(10)


def trained(examples: Examples) -> Model:
    accounts = examples.accounts_per_copy()
    check = scorer(examples.matches, CHECK_MEASURES, 1 / accounts, RETURNERS_NEW_TYPING)
    check = check.model_copy(update={"new_words_share": RETURNERS_NEW_WORDS})
    return Model(link=link_scorer(examples, examples.pairs), check=check, accounts=accounts)


def link_scorer(examples: Examples, pairs: pd.DataFrame, hiding: float = NEW_TYPING) -> Scorer:
    """Fits to `pairs`, which are all or some of the `examples`."""
    return scorer(pairs, LINK_MEASURES, examples.partners_per_account() / examples.accounts_per_copy(), hiding)


def scorer(pairs: pd.DataFrame, measures: Mapping[str, Measure], odds: float, hiding: float) -> Scorer:
    """Fits to examples among which any one pair had these `odds` of being true."""
    with threadpool_limits(1):  # The order of a parallel sum would show in the last digits.
        same, new = (_hypothesis(pairs, measures, odds, changed) for changed in (None, TYPING))
    return Scorer(same_typing=same, new_typing=new, new_typing_share=hiding)


def can_teach(pairs: pd.DataFrame) -> bool:
    return pairs.loc[pairs["same"], "owner_a"].nunique() >= FEWEST_SPLIT


def without_likely_pairs(examples: Examples, accounts: int) -> Examples:
    """Leaves out the examples whose owners may be one person, in a corpus of so many `accounts`.

    The corpus's own second accounts meet in the copies as if they were strangers. A model that believes this is too
    shy of exactly the pairs that are sought.
    """
    odds, found = examples.partners_per_account() / examples.accounts_per_copy(), examples
    # Two short accounts on one subject look alike too, and are the very strangers that the model must learn from.
    shortness = np.maximum(_ENOUGH_WORDS / examples.real[["words_a", "words_b"]].min(axis=1).clip(1), 1)
    bar = np.log10(min(accounts, examples.accounts_per_copy()) * shortness**2)
    for _ in range(_ROUNDS if can_teach(examples.pairs) else 0):
        with threadpool_limits(1):
            fitted = _hypothesis(found.pairs, LINK_MEASURES, odds, None)
        ratios = fitted.intercept + sum(curve.weigh(examples.real[name]) for name, curve in fitted.curves.items())
        likely = examples.real.loc[ratios >= bar, ENDS]
        found = examples.without([*likely.itertuples(index=False, name=None)])
    return found


def model_inputs(pairs: pd.DataFrame, measures: Mapping[str, Measure] = LINK_MEASURES) -> pd.DataFrame:
    """Returns the measures of the examples `pairs` that there is something to learn from, within their bounds."""
    inputs = bounded(pairs[[name for name in measures if name in pairs]], measures)
    return inputs.loc[:, (inputs.max() > inputs.min()) & inputs[~pairs["same"]].notna().any()]


def bounded(inputs: pd.DataFrame, measures: Mapping[str, Measure] = LINK_MEASURES) -> pd.DataFrame:
    lowest, highest = np.array([measures[name].bounds for name in inputs]).T
    return pd.DataFrame(inputs.to_numpy(np.float64).clip(lowest, highest), inputs.index, inputs.columns)


def _hypothesis(pairs: pd.DataFrame, measures: Mapping[str, Measure], odds: float, changed: str | None) -> Hypothesis:
    usual = _USUAL_SLOPES[changed]
    if not can_teach(pairs):
        curves = {name: _curve(_USUAL_RANGE, slope, 0) for name, slope in usual.items()}
        return Hypothesis(curves=curves, intercept=round(_USUAL_INTERCEPT / _LN10, 6))
    if "disguised" in pairs:  # Strangers are met both ways, so that two who type alike by chance are no match.
        pairs = pairs[~pairs["same"] | (pairs["disguised"] == bool(changed))]
        pairs = pairs.assign(weight=pairs["weight"].where(pairs["same"], pairs["weight"] / 2))
    fit = pairs["lasting" if changed else "overall"]
    easy = ~pairs["same"] & (fit < fit.quantile(_EASY_SHARE)) & (pairs["same"].sum() * 2 * _EASY_KEPT < len(pairs))
    kept = (pairs["weight"] > 0) & (~easy | (np.arange(len(pairs)) % _EASY_KEPT == 0))
    pairs, weights = pairs[kept], (pairs["weight"] * np.where(easy, _EASY_KEPT, 1))[kept].to_numpy()
    same = pairs["same"].to_numpy()
    inputs = model_inputs(pairs, {name: own for name, own in measures.items() if not changed or own.habit != changed})
    centre = inputs[~same].mul(weights[~same], axis=0).sum() / inputs[~same].notna().mul(weights[~same], axis=0).sum()
    centre.update(
        {name: max(level, inputs[name].min()) for name in inputs if (level := measures[name].level) is not None}
    )
    slopes = np.array([usual.get(name, 0) for name in inputs])
    start = Line(slopes, _USUAL_INTERCEPT + slopes @ centre + math.log(odds))
    slopes, intercept = regress((inputs - centre).fillna(0).to_numpy(), same, weights, start)
    curves = {}
    for name, slope in zip(inputs, slopes, strict=True):
        if measures[name].habit == HOURS:
            # They are mixed with "other hours" by themselves, so their ratio must average 1 over strangers.
            slope, level = max(slope, 1e-6), max(slope, 1e-6) / 2
            intercept += slope * (level - centre[name])
        else:
            level = centre[name]
        curves[name] = _curve([inputs[name].min(), inputs[name].max()], slope, level)
    return Hypothesis(curves=curves, intercept=round((intercept - math.log(odds)) / _LN10, 6))


def _curve(values: list[float], slope: float, level: float) -> Curve:
    """Returns a straight line that weighs nothing at `level`. Its `slope` is in natural logs."""
    return Curve(values=values, weights=[round(slope * (value - level) / _LN10, 6) for value in values])
