"""Candidate pairs: each account with its nearest others, by an exhaustive search."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations_with_replacement
from typing import TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.index.search import SEARCHED_COLUMNS, Nearest, nearest
from samehand.linkage.index.signature_files import SignatureFiles
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.task_files import SharedFile

_TILE_ACCOUNTS = 2500
"""About so many lie along a side of a tile, which is all that a task holds."""
_NEAREST = pa.schema(
    {"account": pa.string(), "partner": pa.string(), "closeness": pa.float32(), "platform": pa.int16()}
)
T = TypeVar("T")


def exact_nearest(spark: SparkSession, files: Sequence[SharedFile], copy: CorpusCopy, count: int) -> DataFrame:
    """(account, partner, closeness, platform, rank): every block meets every other."""
    sides = in_groups(files, copy.accounts_after_splitting / _TILE_ACCOUNTS)
    # No split crosses platforms, so such pairs would teach a training copy only that they are false.
    search = partial(_tile, count, copy.number == CORPUS)
    return best_of(found_by(spark, search, list(combinations_with_replacement(sides, 2))), count)


def candidate_pairs(found: DataFrame) -> DataFrame:
    """(account_a < account_b): once, whether one of them found the other or both did."""
    ends = [F.least("account", "partner").alias("account_a"), F.greatest("account", "partner").alias("account_b")]
    return found.select(*ends).distinct()


def in_groups(items: Sequence[T], count: float) -> list[Sequence[T]]:
    groups = min(max(round(count), 1), len(items))
    return [items[start::groups] for start in range(groups)]


def found_by(spark: SparkSession, search: Callable[[T], Iterator[Nearest]], jobs: Sequence[T]) -> DataFrame:
    """Runs `search` on each of `jobs`, in a task of its own."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        numbers = (number for batch in batches for number in batch["id"].to_pylist())
        return (pa.record_batch(list(found), schema=_NEAREST) for number in numbers for found in search(jobs[number]))

    return spark.range(len(jobs), numPartitions=len(jobs)).mapInArrow(run, from_arrow_schema(_NEAREST))


def best_of(found: DataFrame, count: int) -> DataFrame:
    rank = F.row_number().over(Window.partitionBy("account", "platform").orderBy(F.desc("closeness"), "partner"))
    return found.withColumn("rank", rank).where(F.col("rank") <= count)


def searched(files: Sequence[SharedFile]) -> Signatures | None:
    """Returns what a search reads of the accounts in `files`, or None if they have none."""
    held = SignatureFiles([file.path for file in files])
    blocks = [block for number in range(len(files)) if (block := held.block(number, ["account", *SEARCHED_COLUMNS]))]
    return Signatures.joined(blocks) if blocks else None


def _tile(count: int, across: bool, sides: tuple[Sequence[SharedFile], Sequence[SharedFile]]) -> Iterator[Nearest]:
    one = searched(sides[0])
    other = None if sides[0] == sides[1] else searched(sides[1])
    if one and (other or sides[0] == sides[1]):
        yield nearest(one, other, count, across=across)
