"""Runs independent Spark jobs side by side. A small one spends most of its time being planned, on one core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_AT_ONCE = 3


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Returns what each of `jobs` returns. If any fails, the first error is raised once those under way have ended."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(lambda job: job(), jobs))


def task_count(table: "DataFrame") -> int:
    """For stages whose work is far greater than their bytes, by which Spark would size them."""
    return int(table.sparkSession.conf.get("spark.sql.shuffle.partitions") or 1)
