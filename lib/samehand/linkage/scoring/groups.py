"""Groups of three or more accounts that links tie to one hand."""

import networkx as nx
import pandas as pd
from graphframes import GraphFrame
from networkx.utils import UnionFind
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

SMALLEST_GROUP = 3
STRONG = 0.99
"""A link below this probability never joins two sets of accounts on its own."""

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


def groups_among(pairs: pd.DataFrame) -> list[list[str]]:
    """The groups, each sorted, that these pairs make: ties, and pairs whose `status` is "ruled out"."""
    graph = _ties_that_respect_rulings(pairs)
    # Both ends of a bridge have other ties just when it stands between two sets of accounts.
    weak_bridges = [
        (a, b)
        for a, b in nx.bridges(graph)
        if graph[a][b]["strength"] < STRONG and graph.degree[a] > 1 and graph.degree[b] > 1
    ]
    graph.remove_edges_from(weak_bridges)
    return sorted(sorted(group) for group in nx.connected_components(graph) if len(group) >= SMALLEST_GROUP)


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


def _ties_that_respect_rulings(pairs: pd.DataFrame) -> nx.Graph:
    """Takes ties from the strongest down, and leaves out each that would bring a ruled-out pair together."""
    ties = []
    kept_apart: dict[str, set[str]] = {}  # by the root of a set of accounts, the roots that it may not join
    for a, b, probability, status in pairs[["account_a", "account_b", "probability", "status"]].to_numpy():
        if status == "ruled out":
            kept_apart.setdefault(a, set()).add(b)
            kept_apart.setdefault(b, set()).add(a)
        else:
            ties.append((2.0 if status == "confirmed" else probability, a, b))

    graph, sets = nx.Graph(), UnionFind()
    for strength, a, b in sorted(ties, key=lambda tie: (-tie[0], *tie[1:])):
        roots = {sets[a], sets[b]}
        if sets[b] in kept_apart.get(sets[a], ()):
            continue
        graph.add_edge(a, b, strength=strength)
        sets.union(a, b)
        for absorbed in roots - {sets[a]}:
            for other in kept_apart.pop(absorbed, ()):
                kept_apart.setdefault(sets[a], set()).add(other)
                kept_apart[other] = (kept_apart[other] - {absorbed}) | {sets[a]}
    return graph
