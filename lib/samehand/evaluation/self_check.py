"""How well the model does on split accounts that it was not fitted to, at the user's prior."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from samehand.evaluation.ranking import SURE, score_links
from samehand.linkage.model import Model
from samehand.linkage.scoring.probability import judge, pair_prior, with_probability
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import link_scorer

_FOLDS = 2
_PROBABILITY_BANDS = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)
_WORD_BANDS = (0, 100, 300, 1000, 3000, None)


def self_check(examples: Examples, model: Model, settings: LinkSettings, share: float) -> dict[str, Any]:
    """Returns how well the `examples` are told apart, where this `share` of the accounts has a second one.

    Nobody knows whether the parts of two accounts that the run finds likely are true pairs, so they are left out;
    `at_worst` counts them all as false.
    """
    pairs, truth = held_out(examples, model, settings, share), examples.true_pairs
    pairs["unknown"] = pairs["weight"] == 0
    # Splitting made true pairs commoner than the prior says that they are.
    pairs["weight"] = np.where(pairs["same"], share / examples.partners_per_account(), 1)
    clear = pairs[~pairs["unknown"]]
    sizes = examples.accounts["training_copy"].value_counts()
    every_pair = int((sizes * (sizes - 1) // 2).sum()) - int(pairs["unknown"].sum())
    return {
        "pairs": every_pair,
        "true_pairs": len(truth),
        "among_candidates": round(pairs["same"].sum() / len(truth), 3),
        "cllr": round(cllr(clear["log10_likelihood_ratio"], clear["same"], len(truth), every_pair - len(truth)), 3),
        "mrr": round(score_links(_named_by_copy(clear), _named_by_copy(truth))["mrr"], 3),
        "reliability": _reliability(pairs),
        "by_text": _by_text(clear, truth),
    }


def held_out(examples: Examples, model: Model, settings: LinkSettings, share: float) -> pd.DataFrame:
    """Returns the copies' pairs, each judged by a model that saw no true pair of its first account's owner."""
    pairs, accounts = examples.pairs, examples.accounts_per_copy()
    owners = pd.Index([*sorted(set(pairs.loc[pairs["same"], "owner_a"])), *sorted(set(pairs["owner_a"]))]).unique()
    folds = owners.get_indexer(pairs["owner_a"]) % _FOLDS
    scorers = (link_scorer(examples, pairs[folds != fold], model.link.new_typing_share) for fold in range(_FOLDS))
    models = (model.model_copy(update={"link": own}) for own in scorers)
    judged = pd.concat(judge(pairs[folds == fold], own, accounts, settings) for fold, own in enumerate(models))
    told = with_probability(judged, pair_prior(share, accounts)).join(judged["fewer_words"])
    return pairs[["training_copy", "same", "weight"]].join(told)[pairs["training_copy"] != CORPUS].copy()


def cllr(log10_ratios: pd.Series, same: pd.Series, true_pairs: int, false_pairs: int) -> float:
    """Returns the cost of Brümmer and du Preez (2006), over all pairs. Those that were not scored share one ratio."""
    missed, unscored = true_pairs - same.sum(), false_pairs - (~same).sum()
    rest = ((missed + 0.5) / true_pairs) / ((unscored + 0.5) / false_pairs)
    bits = log10_ratios.to_numpy() * np.log2(10)
    of_true = np.logaddexp2(0, -bits[same]).sum() + missed * np.log2(1 + 1 / rest)
    of_false = np.logaddexp2(0, bits[~same]).sum() + unscored * np.log2(1 + rest)
    return float(of_true / true_pairs + of_false / false_pairs) / 2


def _named_by_copy(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.assign(**{end: pairs["training_copy"].astype(str) + " " + pairs[end] for end in ENDS})


def _reliability(pairs: pd.DataFrame) -> list[dict[str, float]]:
    bands = pd.cut(pairs["probability"], _PROBABILITY_BANDS, include_lowest=True)
    return [
        {
            "predicted": _mean(clear, "probability"),
            "observed": _mean(clear, "same"),
            "at_worst": _mean(band, "same"),
            "pairs": len(clear),
        }
        for _, band in pairs.groupby(bands, observed=True)
        if len(clear := band[~band["unknown"]])
    ]


def _by_text(pairs: pd.DataFrame, truth: pd.DataFrame) -> list[dict[str, Any]]:
    rows = []
    for low, high in pairwise(_WORD_BANDS):
        within = f"{low} <= fewer_words" + (f" < {high}" if high else "")
        if true_pairs := len(truth.query(within)):
            sure = pairs[pairs["probability"] >= SURE].query(within)
            found = {"recall": round(sure["same"].sum() / true_pairs, 3), "precision": _mean(sure, "same")}
            rows.append({"words_from": low, "words_to": high, "true_pairs": true_pairs, **found})
    return rows


def _mean(pairs: pd.DataFrame, column: str) -> Any:
    return round(float(np.average(pairs[column], weights=pairs["weight"])), 4) if len(pairs) else None
