"""The links table: judged pairs, with the reviewers' verdicts and each account's ranking."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import judge
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import (
    CONFIRMED,
    DISPUTED,
    ENDS,
    EVIDENCE_COLUMNS,
    IDENTITY_COLUMNS,
    LEAD,
    PLATFORMS,
    RULED_OUT,
    TELLING,
)

LIKELY = 0.5
"""A link of this probability is always listed, and is followed from run to run."""

_JUDGED = (
    "account_a string, account_b string, probability double, log10_likelihood_ratio double, status string, "
    "caution string, " + ", ".join(f"{name} double" for name in EVIDENCE_COLUMNS)
)
_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)


def judged(pairs: DataFrame, model: LinkModel, accounts: int, settings: LinkSettings) -> DataFrame:
    return pairs.mapInPandas(partial(_judge, model, accounts, settings), _JUDGED)


def across_platforms(pairs: DataFrame, posts: DataFrame) -> DataFrame:
    """Returns the `pairs` whose accounts are on different platforms."""
    accounts, placed = posts.select("account", "platform").distinct(), pairs
    for end, platform in zip(ENDS, PLATFORMS, strict=True):
        placed = placed.join(accounts.toDF(end, platform), end, "inner")
    return placed.where(~F.col(PLATFORMS[0]).eqNullSafe(F.col(PLATFORMS[1]))).select(pairs.columns)


def settled(known: Sequence[tuple[str, str, bool | None]], accounts: DataFrame) -> DataFrame:
    """(account_a, account_b, same): the verdicts on pairs of which both accounts have posts. Null is disputed."""
    listed = pd.DataFrame(known, columns=[*ENDS, "same"])
    table = accounts.sparkSession.createDataFrame(listed, "account_a string, account_b string, same boolean")
    for end in ENDS:
        table = table.join(accounts.select(F.col("account").alias(end)), end, "left_semi")
    return table.select(*ENDS, "same")


def links(pairs: DataFrame, verdicts: DataFrame | None, partners: int) -> DataFrame:
    """Of judged pairs, each account's best partners, all that are likely and all that are settled; with their ranks."""
    if verdicts is not None:
        same = F.col("same")
        verdicts = verdicts.withColumn("decided", F.when(same, CONFIRMED).when(~same, RULED_OUT).otherwise(DISPUTED))
        status = F.coalesce("decided", "status")
        probability = F.coalesce(same.cast("double"), "probability")
        pairs = pairs.join(verdicts, ENDS, "full").withColumns({"status": status, "probability": probability})
    strength = [F.desc("probability"), F.desc("log10_likelihood_ratio"), *map(F.col, ENDS)]
    seen = pairs.select(*ENDS, "probability", "log10_likelihood_ratio", F.explode(F.array(*ENDS)).alias("account"))
    ranked = seen.withColumn("rank", F.row_number().over(Window.partitionBy("account").orderBy(*strength)))
    ranks = ranked.groupBy(*ENDS).agg(_rank_for("a"), _rank_for("b"))
    listed = (F.least("rank_a", "rank_b") <= partners) | (F.col("probability") >= LIKELY)
    further = IDENTITY_COLUMNS if "shared" in pairs.columns else []
    listed |= F.col("evidence_signals") >= TELLING if further else F.lit(False)
    kept = pairs.join(ranks, ENDS, "inner").where(listed | F.col("status").isin(RULED_OUT, DISPUTED))
    told = ["probability", "log10_likelihood_ratio", "status", "caution", "rank_a", "rank_b"]
    return kept.select(*ENDS, *told, *EVIDENCE_COLUMNS, *further)


def expected_false(table: DataFrame) -> list[dict[str, float]]:
    """At some thresholds, how many leads there are, and how many are false if their probabilities are right."""
    leads = table.where((F.col("status") == LEAD) & (F.col("probability") >= min(_THRESHOLDS)))
    doubt = (1 - F.col("probability")).cast("decimal(20,9)")  # Its sum is the same in any order.
    doubts = [F.when(F.col("probability") >= threshold, doubt) for threshold in _THRESHOLDS]
    counts, sums = leads.agg(F.array(*map(F.count, doubts)), F.array(*map(F.sum, doubts))).collect()[0]
    return [
        {"threshold": threshold, "links": count, "expected_false": round(float(total or 0), 2)}
        for threshold, count, total in zip(_THRESHOLDS, counts, sums, strict=True)
    ]


def _rank_for(end: str) -> Column:
    return F.max(F.when(F.col("account") == F.col(f"account_{end}"), F.col("rank"))).alias(f"rank_{end}")


def _judge(
    model: LinkModel, accounts: int, settings: LinkSettings, batches: Iterator[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    for pairs in batches:
        yield pairs[ENDS].join(judge(pairs, model, accounts, settings))
