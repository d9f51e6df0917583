"""Tiles: two blocks of one copy's accounts, which is the most that any task of the linker holds."""

import math
from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy

BLOCK = 2500
TILE = ("world", "first", "second")

_GROWTH_BY_SPLITTING = 1.4


def block_count(copies: Sequence[CorpusCopy]) -> Column:
    """In a row's copy."""

    def count(copy: CorpusCopy) -> int:
        return math.ceil(copy.accounts * (1 if copy.number == CORPUS else _GROWTH_BY_SPLITTING) / BLOCK)

    return F.coalesce(*(F.when(F.col("world") == copy.number, count(copy)) for copy in copies))


def block_of(account: str, copies: Sequence[CorpusCopy]) -> Column:
    return F.pmod(F.xxhash64(account), block_count(copies)).cast("int")


def task_count(table: DataFrame) -> int:
    """For stages whose work is far greater than their bytes, by which Spark would size them."""
    return int(table.sparkSession.conf.get("spark.sql.shuffle.partitions") or 1)
