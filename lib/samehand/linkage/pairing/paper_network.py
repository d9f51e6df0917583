"""The paper's network features for the accounts of every copy, each in its own copy's graph."""

from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.graph.measures import MEASURES, measure_edges
from samehand.graph.settings import GraphSettings
from samehand.linkage.training.copies import CorpusCopy


def edges_in_copies(in_copies: DataFrame, contacts: DataFrame) -> DataFrame:
    """Returns (training_copy, src, dst, weight). An edge to a split account goes to the part that posted last.

    `contacts` (post_id, contacts) never names a post's own writer, so no edge joins two parts of one account.
    """
    when = ["training_copy", "time", "post_id"]
    posted = in_copies.select(*when, "owner", F.col("account").alias("part"))
    calls = in_copies.join(contacts, "post_id", "inner").select(
        *when, F.explode("contacts").alias("owner"), F.col("account").alias("src")
    )
    same_owner = Window.partitionBy("training_copy", "owner")
    so_far = same_owner.orderBy("time", "post_id")
    uncompared = F.concat_ws(" ", "training_copy", "owner")
    dst = F.coalesce(F.last("part", ignorenulls=True).over(so_far), F.min("part").over(same_owner), uncompared)
    dealt = posted.unionByName(calls, allowMissingColumns=True).withColumn("dst", dst)
    return dealt.dropna(subset="src").groupBy("training_copy", "src", "dst").agg(F.count("*").alias("weight"))


def network_features(arcs: DataFrame, copies: Sequence[CorpusCopy], settings: GraphSettings) -> DataFrame:
    """Returns (account, network), the list of MEASURES, for each account with an edge."""

    def measured(copy: CorpusCopy) -> DataFrame:
        own = arcs.where(F.col("training_copy") == copy.number).drop("training_copy")
        return measure_edges(own.select(F.col("src").alias("account")), own, settings)

    return reduce(DataFrame.unionByName, map(measured, copies)).select("account", F.array(*MEASURES).alias("network"))
