"""The strict protocol's last step: learn from some accounts, then rank all the others for each query."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.forest import RandomForest
from samehand.classifiers.scoring import score_pairs
from samehand.evaluation.design import FALSE_PER_TRUE
from samehand.evaluation.methods import ABLATION, possible
from samehand.evaluation.pair_features import Accounts
from samehand.evaluation.selection import kolmogorov_smirnov, selected


class TwoForests(BinaryClassifier):
    """The mean of a forest on all pairs and one on 1 true pair in 10. The first alone gives many true pairs 0."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        fewer = (labels == 1) | (np.cumsum(labels == 0) <= FALSE_PER_TRUE * labels.sum())
        samples = (values, labels), (values[fewer], labels[fewer])
        self.forests_ = [RandomForest(random_state=self.random_state).fit(*sample) for sample in samples]

    def _probability(self, values: np.ndarray) -> np.ndarray:
        return np.mean([forest.predict_proba(values)[:, 1] for forest in self.forests_], axis=0)


def ablation_forests(training: pd.DataFrame, significance: float, seed: int) -> dict[str, BinaryClassifier]:
    """Fits forests for each method that the corpus allows. The false pairs of `training` must be in random order."""
    methods, linked = possible(ABLATION, training.columns), training["linked"].to_numpy()
    tests = kolmogorov_smirnov(training[methods["samehand"]], linked)
    return {
        name: TwoForests(seed).fit(training[selected(tests, features, significance)], linked)
        for name, features in methods.items()
    }


def tally(asked: DataFrame, accounts: Accounts, classifiers: dict[str, BinaryClassifier]) -> DataFrame:
    """Returns (method, account_a, probability, linked, pairs), which counts a query's candidates by probability."""
    scores = score_pairs(asked, classifiers, ["account_a", "linked"], accounts.describe)
    return (
        scores.unpivot(["account_a", "linked"], list(classifiers), "method", "probability")
        # Rounding bounds the tally at a thousand rows a query, and is finer than the vote of one tree in a hundred.
        .groupBy("method", "account_a", F.round("probability", 3).alias("probability"), "linked")
        .agg(F.count("*").alias("pairs"))
    )
