"""Groups of three or more accounts that links tie to one hand."""

import pandas as pd
from graphframes import GraphFrame
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.scoring.ties import groups_among

_GROUPS = "group int, account string, size int"
_ANY_NUMBER_OF_ROUNDS = 2**31 - 2  # GraphFrames 0.11 spells its default `2 ^ 31 - 2`, which is 31.


def groups(links: DataFrame, threshold: float) -> DataFrame:
    """(group, account, size) from the leads of at least `threshold` and the confirmed pairs. Group 1 is the largest."""
    status, probability = F.col("status"), F.col("probability")
    counted = status.isin("confirmed", "ruled out") | ((status == "lead") & (probability >= threshold))
    # Materialised, because GraphFrames reads its input more than once.
    pairs = links.where(counted).select("account_a", "account_b", "probability", "status").localCheckpoint()
    ties = pairs.where(status != "ruled out")
    degrees = ties.select(F.explode(F.array("account_a", "account_b")).alias("account")).groupBy("account").count()
    if degrees.where(F.col("count") > 1).isEmpty():
        return links.sparkSession.createDataFrame([], _GROUPS)

    placed = pairs.join(_components(ties, degrees), F.xxhash64("account_a") == F.col("id"), "inner")
    members = placed.groupBy("component").applyInPandas(_members, "account string, first string, size int")
    number = F.dense_rank().over(Window.orderBy(F.desc("size"), "first"))
    return members.select(number.alias("group"), "account", "size")


def _components(ties: DataFrame, accounts: DataFrame) -> DataFrame:
    # Were two hashes to collide, two components would share a task, where they are told apart by name.
    vertices = accounts.select(F.xxhash64("account").alias("id")).distinct()
    edges = ties.select(F.xxhash64("account_a").alias("src"), F.xxhash64("account_b").alias("dst"))
    cached = GraphFrame(vertices, edges).connectedComponents(algorithm="graphx", max_iter=_ANY_NUMBER_OF_ROUNDS)
    components = cached.select("id", "component").localCheckpoint()
    cached.unpersist()
    return components


def _members(component: pd.DataFrame) -> pd.DataFrame:
    rows = [(account, group[0], len(group)) for group in groups_among(component) for account in group]
    return pd.DataFrame(rows, columns=["account", "first", "size"])
