"""The paper's methods on Spark: labelled neighbours under both kernels, then a forest or a vote."""

from collections.abc import Iterator
from typing import get_args

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.kernel.search import nearest_neighbours
from samehand.kernel.shape import Kernel
from samehand.screening import votes

KERNELS = get_args(Kernel)
# NeighbourLists are this many times k long, so that k are left when a fold is hidden, and one search serves all folds.
_DEPTH = 3


def labelled_neighbours(everyone: DataFrame, examples: pd.DataFrame, k: int, p: int, scratch: str) -> DataFrame:
    """Returns (account, <kernel>_positive, <kernel>_folds, ...): the arrays of `votes.NeighbourLists`, or nulls."""
    known = everyone.sparkSession.createDataFrame(examples[["account", "label", "fold"]])
    described = F.broadcast(known.withColumnRenamed("account", "neighbour"))
    entry = F.struct("rank", (F.col("similarity") * F.col("label")).cast("float").alias("positive"), "fold")
    in_order = F.sort_array(F.collect_list(entry))
    table = everyone.select("account")
    for kernel in KERNELS:
        found = nearest_neighbours(everyone, kernel=kernel, k=_DEPTH * k, p=p, among=known, scratch=scratch)
        arrays = in_order["positive"].alias(f"{kernel}_positive"), in_order["fold"].alias(f"{kernel}_folds")
        table = table.join(found.join(described, "neighbour").groupBy("account").agg(*arrays), "account", "left")
    return table


def voted(
    table: DataFrame, examples: pd.DataFrame, learner: votes.Learner, k: int, seed: int
) -> tuple[np.ndarray, DataFrame]:
    """Returns the examples' cross-validated scores and everyone's (account, score), from `labelled_neighbours`."""
    accounts = table.sparkSession.createDataFrame(examples[["account"]])
    lists = _lists(table.join(accounts, "account").toPandas().set_index("account").loc[examples["account"]], k)
    labels, folds = examples["label"].to_numpy(), examples["fold"].to_numpy()
    tested = votes.cross_validated(learner, lists, labels, folds, k, seed)
    scorer = learner(votes.features(lists, k), labels, seed)

    def score(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            yield batch[["account"]].assign(score=scorer(votes.features(_lists(batch, k), k)))

    return tested, table.mapInPandas(score, "account string, score double")


def _lists(rows: pd.DataFrame, k: int) -> list[votes.NeighbourLists]:
    return [
        votes.NeighbourLists.padded(rows[f"{name}_positive"], rows[f"{name}_folds"], _DEPTH * k) for name in KERNELS
    ]
