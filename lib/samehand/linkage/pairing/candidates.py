"""Candidate pairs: each account with its nearest others, by search vector."""

import math
from collections.abc import Iterator, Sequence
from functools import partial, reduce

import numpy as np
import pandas as pd
from pyspark import Broadcast
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.index.search import SEARCHED_COLUMNS, cells_of, centres, nearest, search_vectors
from samehand.linkage.pairing.signatures import signatures_in
from samehand.linkage.pairing.tiles import BLOCK, TILE, block_count, block_of, task_count
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy

CELLS_PER_ACCOUNT = 10
_NEAREST = "world int, account string, partner string, closeness float, platform short"
_CENTRE_SAMPLE = 4000
_RECALL_SAMPLE = 300


def exact_nearest(encoded: DataFrame, copies: Sequence[CorpusCopy], count: int) -> DataFrame:
    """(world, account, partner, closeness, rank): every block meets every other."""
    placed = encoded.select("world", "account", *SEARCHED_COLUMNS, block_of("account", copies).alias("block"))
    met = placed.withColumn("other", F.explode(F.sequence(F.lit(0), block_count(copies) - 1)))
    tiled = met.withColumns({"first": F.least("block", "other"), "second": F.greatest("block", "other")})
    found = tiled.repartition(task_count(encoded), *TILE).groupBy(*TILE).applyInPandas(partial(_tile, count), _NEAREST)
    return _merged(found, count)


def nearest_in_cells(encoded: DataFrame, copy: CorpusCopy, count: int) -> DataFrame:
    """As `exact_nearest`, for one copy, but an account meets only those that share one of its cells.

    The cells grow in number with the root of the accounts, so the work grows with their power 1.5 at most.
    """
    vectors = encoded.where(F.col("world") == copy.number).select("world", "account", *SEARCHED_COLUMNS)
    sample = search_vectors(signatures_in(_sample(vectors, copy, _CENTRE_SAMPLE)))
    shared = encoded.sparkSession.sparkContext.broadcast(centres(sample, math.ceil(4 * math.sqrt(copy.accounts))))
    placed = vectors.mapInPandas(partial(_cells, shared), "account string, cells array<int>")
    members = placed.select("account", F.explode("cells").alias("cell"))
    # A cell that outgrows a tile is cut up, or a few popular ones would bring back the square.
    pieces = F.ceil(F.count("*").over(Window.partitionBy("cell")) / (2 * BLOCK))
    cut = members.withColumn("piece", F.pmod(F.xxhash64("account", "cell"), pieces)).join(vectors, "account", "inner")
    by_cell = cut.repartition(task_count(encoded), "cell", "piece").groupBy("cell", "piece")
    # Two accounts can share several cells.
    return _merged(by_cell.applyInPandas(partial(_cell, count), _NEAREST).distinct(), count)


def recall(encoded: DataFrame, found: DataFrame, copy: CorpusCopy, count: int) -> dict[str, float]:
    """For sampled accounts, the share of their `count` nearest, and of their very nearest, that `found` pairs up."""
    vectors = encoded.where(F.col("world") == copy.number).select("world", "account", *SEARCHED_COLUMNS)
    asked = encoded.sparkSession.sparkContext.broadcast(_sample(vectors, copy, _RECALL_SAMPLE))
    exact = _merged(vectors.mapInPandas(partial(_against, asked, count), _NEAREST), count)
    ends = [F.least("account", "partner").alias("account_a"), F.greatest("account", "partner").alias("account_b")]
    checked = exact.select("world", *ends, "rank").join(
        found.withColumn("found", F.lit(1)), ["world", "account_a", "account_b"], "left"
    )
    hit = F.coalesce("found", F.lit(0))
    shares = checked.agg(F.avg(hit), F.avg(F.when(F.col("rank") == 1, hit))).collect()[0]
    return {"sampled": len(asked.value), "all": round(shares[0], 3), "nearest": round(shares[1], 3)}


def candidate_pairs(nearest_lists: Sequence[DataFrame]) -> DataFrame:
    """(world, account_a < account_b): once, whether one of them found the other or both did."""
    ends = [F.least("account", "partner").alias("account_a"), F.greatest("account", "partner").alias("account_b")]
    return reduce(DataFrame.unionByName, nearest_lists).select("world", *ends).distinct()


def _sample(vectors: DataFrame, copy: CorpusCopy, size: int) -> pd.DataFrame:
    key = F.xxhash64(F.lit(copy.seed), "account")
    drawn = vectors.select("account").orderBy(key).limit(size)
    return vectors.join(F.broadcast(drawn), "account", "semi").withColumn("key", key).toPandas().sort_values("key")


def _merged(found: DataFrame, count: int) -> DataFrame:
    rank = F.row_number().over(
        Window.partitionBy("world", "account", "platform").orderBy(F.desc("closeness"), "partner")
    )
    return found.withColumn("rank", rank).where(F.col("rank") <= count)


def _nearest(one: pd.DataFrame, other: pd.DataFrame | None, count: int, *, both_ways: bool = True) -> pd.DataFrame:
    """No split crosses platforms, so such pairs would teach a training copy only that they are false."""
    world, among = one["world"].iloc[0], None if other is None else signatures_in(other)
    found = nearest(signatures_in(one), among, count, both_ways=both_ways, across=world == CORPUS)
    return pd.DataFrame(found._asdict()).assign(world=world)


def _tile(count: int, rows: pd.DataFrame) -> pd.DataFrame:
    _, first, second = (rows[name].iloc[0] for name in TILE)
    one, other = (rows[rows["block"] == block] for block in (first, second))
    if one.empty or other.empty:
        return pd.DataFrame()
    return _nearest(one, None if first == second else other, count)


def _cell(count: int, rows: pd.DataFrame) -> pd.DataFrame:
    return _nearest(rows, None, count)


def _cells(centres: Broadcast, batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    held = centres.value.astype(np.float32)
    for rows in batches:
        cells = cells_of(search_vectors(signatures_in(rows)), held, CELLS_PER_ACCOUNT)
        yield pd.DataFrame({"account": rows["account"], "cells": list(cells.astype(np.int32))})


def _against(asked: Broadcast, count: int, batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for rows in batches:
        yield _nearest(asked.value, rows, count, both_ways=False)
