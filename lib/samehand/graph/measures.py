"""Each account's place in the conversation graph."""

from functools import partial

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy import sparse

from samehand.graph import single_task
from samehand.graph.edges import edges
from samehand.graph.rules import CENTRALITIES
from samehand.graph.settings import GraphSettings

MEASURES = (*CENTRALITIES, "triangles", "clustering")
_MEASURED = (
    "id string, pagerank long, hub long, authority long, eigenvector long,"
    " community string, degree long, triangles long, settled boolean"
)


def measures(posts: DataFrame, settings: GraphSettings) -> DataFrame:
    """Returns (account, the six MEASURES, community) for everyone who posts or is addressed."""
    return measure_edges(posts.select("account"), edges(posts).localCheckpoint(), settings).drop("settled")


def measure_edges(accounts: DataFrame, arcs: DataFrame, settings: GraphSettings) -> DataFrame:
    """Returns what `measures` does from stored edges, and a column `settled` that is false if the rounds ran out."""
    vertices = accounts.select(F.col("account").alias("id")).union(arcs.select("dst")).distinct()
    count = arcs.count()
    if count == 0:
        unknown = [F.lit(None).cast("long" if name == "triangles" else "double").alias(name) for name in MEASURES]
        return vertices.select(F.col("id").alias("account"), *unknown, F.expr("id AS community")).withColumn(
            "settled", F.lit(True)
        )
    if count > settings.single_task_edges:
        from samehand.graph import distributed

        return _scaled(distributed.measure(vertices, arcs, settings))
    return _scaled(_in_one_task(vertices, arcs, settings))


def _in_one_task(vertices: DataFrame, arcs: DataFrame, settings: GraphSettings) -> DataFrame:
    hashed = vertices.select("id", F.xxhash64("id").alias("turns"), F.lit(0).alias("graph")).groupBy("graph")
    together = hashed.cogroup(arcs.withColumn("graph", F.lit(0)).groupBy("graph"))
    return together.applyInPandas(partial(_measure_tables, settings), _MEASURED)


def _measure_tables(settings: GraphSettings, vertices: pd.DataFrame, arcs: pd.DataFrame) -> pd.DataFrame:
    vertices = vertices.sort_values("id")
    names = pd.Index(vertices["id"])
    ends = names.get_indexer(arcs["src"]), names.get_indexer(arcs["dst"])
    weights = sparse.csr_array((arcs["weight"].to_numpy(np.int64), ends), shape=(len(names), len(names)))
    measured = single_task.measure(weights, vertices["turns"].to_numpy(), settings)
    return measured.assign(id=names, community=names[measured["community"]])


def _scaled(measured: DataFrame) -> DataFrame:
    """Scales the centralities as NetworkX does: the eigenvector to length 1, and the others to a sum of 1."""
    measured = measured.localCheckpoint()
    exact = F.col("eigenvector").cast("decimal(18, 0)")
    totals = [F.sum(exact * exact) if name == "eigenvector" else F.sum(name) for name in CENTRALITIES]
    scale = dict(zip(CENTRALITIES, map(float, measured.agg(*totals).collect()[0]), strict=True))
    scale["eigenvector"] **= 0.5
    possible = F.greatest(F.col("degree") * (F.col("degree") - 1) / 2, F.lit(1.0))
    return measured.select(
        F.col("id").alias("account"),
        *((F.col(name) / scale[name]).alias(name) for name in CENTRALITIES),
        "triangles",
        (F.col("triangles") / possible).alias("clustering"),
        "community",
        "settled",
    )
