"""Candidate pairs: each account with its nearest others, by an exhaustive search."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.index.search import SEARCHED_COLUMNS, Nearest, nearest
from samehand.linkage.index.signature_files import SignatureFiles
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.spark.concurrency import each_in_a_task, in_groups
from samehand.runtime.spark.task_files import SharedFile

_TILE_ACCOUNTS = 2500
"""About so many lie along a side of a tile, which is all that a task holds."""
FOUND = pa.schema(zip(Nearest._fields, [pa.string(), pa.string(), pa.float32(), pa.int16()], strict=True))


def exact_nearest(spark: SparkSession, files: Sequence[SharedFile], copy: CorpusCopy, count: int) -> DataFrame:
    """(account, partner, closeness, platform, rank): every block meets every other."""
    sides = in_groups(files, copy.accounts_after_splitting / _TILE_ACCOUNTS)
    # No split crosses platforms, so such pairs would teach a training copy only that they are false.
    search = partial(_tile, count, copy.number == CORPUS)
    return best_of(each_in_a_task(spark, search, list(combinations_with_replacement(sides, 2)), FOUND), count)


def candidate_pairs(found: DataFrame) -> DataFrame:
    """(account_a < account_b): once, whether one of them found the other or both did."""
    return found.select(*in_order("account", "partner")).distinct()


def in_order(one: str, other: str) -> list[Column]:
    return [F.least(one, other).alias("account_a"), F.greatest(one, other).alias("account_b")]


def as_rows(found: Nearest) -> pa.RecordBatch:
    return pa.record_batch(list(found), schema=FOUND)


def best_of(found: DataFrame, count: int) -> DataFrame:
    rank = F.row_number().over(Window.partitionBy("account", "platform").orderBy(F.desc("closeness"), "partner"))
    return found.withColumn("rank", rank).where(F.col("rank") <= count)


def searched(files: Sequence[SharedFile]) -> Signatures | None:
    """Returns what a search reads of the accounts in `files`, or None if they have none."""
    held = SignatureFiles([file.path for file in files])
    blocks = [block for number in range(len(files)) if (block := held.block(number, ["account", *SEARCHED_COLUMNS]))]
    return Signatures.joined(blocks) if blocks else None


def _tile(
    count: int, across: bool, sides: tuple[Sequence[SharedFile], Sequence[SharedFile]]
) -> Iterator[pa.RecordBatch]:
    one = searched(sides[0])
    other = None if sides[0] == sides[1] else searched(sides[1])
    if one and (other or sides[0] == sides[1]):
        yield as_rows(nearest(one, other, count, across=across))
