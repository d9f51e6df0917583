"""Spreads work over the cores: Spark jobs side by side, and items over tasks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

T = TypeVar("T")
_AT_ONCE = 3


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Returns what each of `jobs` returns. If any fails, the first error is raised once those under way have ended.

    A small Spark job spends most of its time being planned, on one core.
    """
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(lambda job: job(), jobs))


def task_count(spark: SparkSession) -> int:
    """For stages whose work is far greater than their bytes, by which Spark would size them."""
    return int(spark.conf.get("spark.sql.shuffle.partitions") or 1)


def in_groups(items: Sequence[T], count: float) -> list[Sequence[T]]:
    """Deals `items` out to about `count` groups, none of them empty."""
    groups = min(max(round(count), 1), len(items))
    return [items[start::groups] for start in range(groups)]


def each_in_a_task(
    spark: SparkSession, work: Callable[[T], Iterator[pa.RecordBatch]], items: Sequence[T], schema: pa.Schema
) -> DataFrame:
    """Returns the rows that `work` gives for each of `items`."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (rows for batch in batches for number in batch["id"].to_pylist() for rows in work(items[number]))

    return spark.range(len(items), numPartitions=len(items)).mapInArrow(run, from_arrow_schema(schema))
