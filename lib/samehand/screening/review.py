"""What a reviewer gets: who is flagged, their lines with the telling ones first, and their nearest known cases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pyspark import Broadcast
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.kernel.search import nearest_neighbours
from samehand.screening.text_model import TextModel
from samehand.text.documents import normalise

_CASES = 3


def marked(scores: DataFrame, threshold: float, budget: int | None) -> tuple[float, DataFrame]:
    """Returns the threshold in force, and the scores with `flagged`. A score of 0 is never flagged."""
    reached = F.col("score") >= threshold
    if budget:
        place = F.struct((-F.col("score")).alias("lack"), "account")
        within = scores.where("score > 0").orderBy(F.desc("score"), "account").limit(budget)
        if last := within.agg(F.max(place)).collect()[0][0]:
            threshold = -last.lack
            reached = (F.col("score") > threshold) | (F.col("score") == threshold) & (F.col("account") <= last.account)
    flagged = (reached & (F.col("score") > 0)).alias("flagged")
    return threshold, scores.select("account", "score", flagged, *scores.columns[2:])


def ranked_lines(posts: DataFrame, chosen: DataFrame, model: Broadcast[TextModel]) -> DataFrame:
    """Returns (account, rank, score, post_id, thread, time, text) for every post of `chosen` (account, fold).

    Each line is read alone, by the model that was fitted without its writer's fold.
    """

    def score(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            margins = model.value.margins([normalise(text) for text in batch["text"]])
            yield batch.assign(score=margins[np.arange(len(batch)), batch["fold"]])

    lines = posts.join(chosen, "account").select("account", "post_id", "thread", "time", "text", "fold")
    scored = lines.mapInPandas(score, lines.withColumn("score", F.lit(0.0)).schema)
    rank = F.row_number().over(Window.partitionBy("account").orderBy(F.desc("score"), "post_id"))
    return scored.select("account", rank.alias("rank"), "score", "post_id", "thread", "time", "text")


def nearest_cases(everyone: DataFrame, flagged: DataFrame, positives: DataFrame, p: int, scratch: str) -> DataFrame:
    """Returns (account, neighbour, rank, similarity): the known positives nearest to each flagged account."""
    concerned = everyone.join(flagged.select("account").union(positives.select("account")), "account", "left_semi")
    found = nearest_neighbours(concerned, kernel="presence", k=_CASES, p=p, among=positives, scratch=scratch)
    return found.join(flagged, "account", "left_semi")
