"""Measures pairs of accounts on Spark, tile by tile."""

from collections.abc import Sequence

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.measures.registry import MEASURES, measure
from samehand.linkage.pairing.signatures import signatures_in
from samehand.linkage.pairing.tiles import TILE, block_of, task_count
from samehand.linkage.tables import ENDS
from samehand.linkage.training.copies import CorpusCopy

_MEASURED = (
    "world int, account_a string, account_b string, owner_a string, owner_b string, words_a int, words_b int, "
    "oddness float, platform_a short, platform_b short, " + ", ".join(f"{name} float" for name in MEASURES)
)


def measured(pairs: DataFrame, encoded: DataFrame, copies: Sequence[CorpusCopy]) -> DataFrame:
    """Returns `pairs` (world, account_a, account_b) with what `measure` gives for their signatures in `encoded`."""
    blocks = [block_of(end, copies) for end in ENDS]
    tiled = pairs.withColumns({"first": F.least(*blocks), "second": F.greatest(*blocks)})
    wanted = tiled.select(*TILE, F.explode(F.array(*ENDS)).alias("account")).distinct()
    tiles = wanted.groupBy("world", "account").agg(F.collect_list(F.struct("first", "second")).alias("tiles"))
    members = encoded.join(tiles, ["world", "account"], "inner").select("*", F.inline("tiles"))
    one, other = (side.repartition(task_count(pairs), *TILE).groupBy(*TILE) for side in (tiled, members.drop("tiles")))
    return one.cogroup(other).applyInPandas(_measure_tile, _MEASURED)


def _measure_tile(pairs: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    a, b = (pd.Index(members["account"]).get_indexer(pairs[end]) for end in ENDS)
    if (a < 0).any() or (b < 0).any():
        raise ValueError("A pair names an account that has no signature.")
    return pd.DataFrame(measure(signatures_in(members), a, b)).assign(world=pairs["world"].to_numpy())
