"""The paper's network features for the accounts of every world, each in its own world's graph."""

from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.graph.measures import MEASURES, measure_edges
from samehand.graph.settings import GraphSettings
from samehand.linkage.worlds import World


def world_edges(in_worlds: DataFrame, contacts: DataFrame) -> DataFrame:
    """(world, src, dst, weight). Whoever addresses a split account addresses the part that posted last.

    `contacts` (post_id, contacts) never names a post's own writer, so no edge joins two parts of one account.
    """
    when = ["world", "time", "post_id"]
    posted = in_worlds.select(*when, "owner", F.col("account").alias("part"))
    calls = in_worlds.join(contacts, "post_id", "inner").select(
        *when, F.explode("contacts").alias("owner"), F.col("account").alias("src")
    )
    same_owner = Window.partitionBy("world", "owner")
    so_far = same_owner.orderBy("time", "post_id")
    uncompared = F.concat_ws(" ", "world", "owner")
    dst = F.coalesce(F.last("part", ignorenulls=True).over(so_far), F.min("part").over(same_owner), uncompared)
    dealt = posted.unionByName(calls, allowMissingColumns=True).withColumn("dst", dst)
    return dealt.dropna(subset="src").groupBy("world", "src", "dst").agg(F.count("*").alias("weight"))


def network_features(arcs: DataFrame, worlds: Sequence[World], settings: GraphSettings) -> DataFrame:
    """(account, network): the list of MEASURES, for each account with an edge."""

    def measured(world: World) -> DataFrame:
        own = arcs.where(F.col("world") == world.number).drop("world")
        return measure_edges(own.select(F.col("src").alias("account")), own, settings)

    return reduce(DataFrame.unionByName, map(measured, worlds)).select("account", F.array(*MEASURES).alias("network"))
