"""One fold of the paper's cross-validation. It is seeded and needs no Spark, so it gives the same figures anywhere."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.model_selection import StratifiedKFold

from samehand.classifiers.catalogue import make_classifier
from samehand.evaluation.methods import METHODS, WITH_PROFILES, possible
from samehand.evaluation.pair_features import of_kinds
from samehand.evaluation.selection import kolmogorov_smirnov, selected

FIGURES = ["auc", "precision", "recall", "accuracy", "linked_precision", "linked_recall", "linked_f1"]


@dataclass(frozen=True)
class Trial:
    """One classifier on one sample of pairs, by several methods."""

    classifier: str
    methods: tuple[str, ...]
    users: int
    false_pairs: int
    folds: int
    repeats: int
    significance: float
    seed: int

    def pairs(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["users"] == self.users) & (table["draw"] < self.false_pairs)]


def run_fold(pairs: pd.DataFrame, trial: Trial, number: int) -> list[dict[str, float | str]]:
    """Returns figures for each method on fold `number` of folds × repeats. Selection sees only the training pairs."""
    repeat, fold = divmod(number, trial.folds)
    linked = pairs["linked"].to_numpy()
    dealer = StratifiedKFold(trial.folds, shuffle=True, random_state=trial.seed + repeat)
    train, test = list(dealer.split(linked, linked))[fold]
    methods = possible({name: (METHODS | WITH_PROFILES)[name] for name in trial.methods}, pairs.columns)
    words = of_kinds(pairs.columns, "word") if trial.classifier == "neural" else []
    used = list(dict.fromkeys(feature for features in methods.values() for feature in features))
    training, held = pairs[used + words].iloc[train], pairs[used + words].iloc[test]
    tests = kolmogorov_smirnov(training[used], linked[train])

    rows: list[dict[str, float | str]] = []
    fitted: dict[tuple[str, ...], dict[str, float]] = {}  # Selection can make two methods the same.
    for method, features in methods.items():
        kept = tuple(selected(tests, features, trial.significance))
        if kept not in fitted:
            classifier = make_classifier(trial.classifier, trial.seed * 10_000 + number)
            if words:
                classifier.set_params(words=len(words) // 2)
            classifier.fit(training[[*kept, *words]].to_numpy(), linked[train])
            fitted[kept] = figures(linked[test], classifier.predict_proba(held[[*kept, *words]].to_numpy())[:, 1])
        rows.append({"method": method, "repeat": repeat + 1, "fold": fold + 1, "features": len(kept), **fitted[kept]})
    return rows


def figures(linked: np.ndarray, probability: np.ndarray) -> dict[str, float]:
    """Returns `FIGURES`.

    Precision and recall are the paper's: both classes', weighted by their size, so recall is accuracy. A class that is
    never predicted adds 0 to the weighted precision; `linked_precision` is then missing.
    """
    said = probability > 0.5
    true, false = linked.sum(), (~linked).sum()
    hits, rejections = (said & linked).sum(), (~said & ~linked).sum()
    precision, accuracy = hits / max(said.sum(), 1), (hits + rejections) / len(linked)
    return {
        "auc": (rankdata(probability)[linked].sum() - true * (true + 1) / 2) / (true * false),
        "precision": (true * precision + false * rejections / max((~said).sum(), 1)) / len(linked),
        "recall": accuracy,
        "accuracy": accuracy,
        "linked_precision": precision if said.any() else np.nan,
        "linked_recall": hits / true,
        "linked_f1": 2 * hits / (said.sum() + true),
    }
