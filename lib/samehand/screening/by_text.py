"""The default method: the text model's view of a participant's own words, and of the others' in the conversation."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from pyspark import Broadcast
from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from samehand.screening.terms import LONGEST_READ
from samehand.screening.text_model import TextModel

# Of each class. Together they fit a task of 2 GiB.
TRAINING_CHARACTERS = {0: 17_000_000, 1: 5_000_000}
# With fewer positives, the weight of the context would be a guess.
FEWEST_FOR_CONTEXT = 20
OWN, CONTEXT = ["own_text"], ["others_text", "company"]


def training_rows(examples: pd.DataFrame) -> pd.DataFrame:
    """Returns as many examples of each class as fit, the same amount from each fold."""
    read = examples["length"].clip(upper=LONGEST_READ)
    before = read.groupby([examples["label"], examples["fold"]]).cumsum() - read
    return examples[before < examples["label"].map(TRAINING_CHARACTERS) / examples["fold"].nunique()]


def fit_text_model(everyone: DataFrame, rows: pd.DataFrame, seed: int) -> bytes:
    """Fits the text model in one task, so that the driver holds no text, and returns its bytes."""

    def fit(partition: Iterable[Row]) -> Iterator[bytes]:
        _, documents, labels, folds = zip(*sorted(partition), strict=True)
        yield TextModel.fit(documents, np.array(labels), np.array(folds), seed).to_bytes()

    chosen = everyone.sparkSession.createDataFrame(rows[["account", "label", "fold"]])
    read = F.substring("document", 1, LONGEST_READ)
    training = everyone.join(chosen, "account").select("account", read, "label", "fold")
    return training.repartition(1).rdd.mapPartitions(fit).collect()[0]


def margins(everyone: DataFrame, model: Broadcast[TextModel]) -> DataFrame:
    """Returns (account, margins): one for each fold's model."""

    def score(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            yield batch[["account"]].assign(margins=list(model.value.margins(batch["document"].tolist())))

    return everyone.select("account", "document").mapInPandas(score, "account string, margins array<double>")


def evidence(placed: DataFrame, scored: DataFrame, posts: DataFrame, folds: int) -> DataFrame:
    """Returns (account, own_text, others_text, company), from `placed` (account, conversation, fold, example).

    The others' words are read by the model that was fitted without the participant's fold. So they bring no label of
    that fold with them, and where folds keep conversations whole, none of the conversation.
    """
    members = posts.select(F.col("thread").alias("conversation"), "account").distinct().join(scored, "account")
    # Exact sums, so that the order of the rows cannot matter.
    totals = [F.sum(F.col("margins")[fold].cast("decimal(20, 12)")).cast("double") for fold in range(folds)]
    rooms = members.groupBy("conversation").agg(F.array(*totals).alias("totals"), F.count("*").alias("members"))
    unseen = F.col("margins")[F.col("fold")]
    averaged = F.aggregate("margins", F.lit(0.0), lambda total, margin: total + margin) / folds
    # Dividing by one more than there are others draws a small conversation toward the ordinary.
    others = (F.col("totals")[F.col("fold")] - unseen) / F.col("members")
    joined = placed.join(scored, "account").join(rooms, "conversation", "left")
    return joined.select(
        "account",
        F.when(F.col("example"), unseen).otherwise(averaged).alias("own_text"),
        F.coalesce(F.round(others, 9), F.lit(0.0)).alias("others_text"),
        F.coalesce(1 - 1 / F.col("members"), F.lit(0.0)).alias("company"),
    )


def blended(table: DataFrame, examples: pd.DataFrame, names: list[str]) -> tuple[np.ndarray, DataFrame]:
    """Returns the examples' cross-validated scores and everyone's, by logistic regression on the columns `names`."""
    accounts = table.sparkSession.createDataFrame(examples[["account"]])
    rows = table.join(accounts, "account").toPandas().set_index("account").loc[examples["account"], names].to_numpy()
    blend = make_pipeline(StandardScaler(), LogisticRegression())
    weights = {"logisticregression__sample_weight": examples["weight"].to_numpy()}
    split = PredefinedSplit(examples["fold"])
    tested = cross_val_predict(blend, rows, examples["label"], cv=split, params=weights, method="predict_proba")
    scaler, fitted = blend.fit(rows, examples["label"], **weights)
    terms = zip(names, scaler.mean_, fitted.coef_[0] / scaler.scale_, strict=True)
    odds = sum(((F.col(name) - mean) * slope for name, mean, slope in terms), F.lit(fitted.intercept_[0]))
    return tested[:, 1], table.select("account", (1 / (1 + F.exp(-odds))).alias("score"), "own_text", "others_text")
