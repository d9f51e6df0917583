"""Tiles: two blocks of one world's accounts, which is the most that any task of the linker holds."""

import math
from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.linkage.worlds import REAL, World

BLOCK = 2500
TILE = ("world", "first", "second")

_GROWTH_BY_SPLITTING = 1.4


def block_count(worlds: Sequence[World]) -> Column:
    """In a row's world."""

    def count(world: World) -> int:
        return math.ceil(world.accounts * (1 if world.number == REAL else _GROWTH_BY_SPLITTING) / BLOCK)

    return F.coalesce(*(F.when(F.col("world") == world.number, count(world)) for world in worlds))


def block_of(account: str, worlds: Sequence[World]) -> Column:
    return F.pmod(F.xxhash64(account), block_count(worlds)).cast("int")


def task_count(table: DataFrame) -> int:
    """For stages whose work is far greater than their bytes, by which Spark would size them."""
    return int(table.sparkSession.conf.get("spark.sql.shuffle.partitions") or 1)
