"""The strict protocol's last step: learn from some accounts, then rank all the others for each query."""

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.forest import RandomForest
from samehand.classifiers.scoring import score_pairs
from samehand.evaluation.methods import ABLATION, possible
from samehand.evaluation.pair_features import Accounts
from samehand.evaluation.selection import kolmogorov_smirnov, selected


def ablation_forests(training: pd.DataFrame, significance: float, seed: int) -> dict[str, BinaryClassifier]:
    """A forest for each method of the ablation that the corpus allows."""
    methods, linked = possible(ABLATION, training.columns), training["linked"].to_numpy()
    tests = kolmogorov_smirnov(training[methods["samehand"]], linked)
    return {
        name: RandomForest(random_state=seed).fit(training[selected(tests, features, significance)], linked)
        for name, features in methods.items()
    }


def tally(asked: DataFrame, accounts: Accounts, classifiers: dict[str, BinaryClassifier]) -> DataFrame:
    """(method, account_a, probability, linked, pairs): how many of a query's candidates got each probability."""
    scores = score_pairs(asked, classifiers, ["account_a", "linked"], accounts.describe)
    return (
        scores.unpivot(["account_a", "linked"], list(classifiers), "method", "probability")
        # Rounding bounds the tally at a thousand rows a query, and is finer than the vote of one tree in a hundred.
        .groupBy("method", "account_a", F.round("probability", 3).alias("probability"), "linked")
        .agg(F.count("*").alias("pairs"))
    )
