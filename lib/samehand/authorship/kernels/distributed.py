"""The attribution kernel in blocks on Spark, for thousands of texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyspark import RDD, StorageLevel
from pyspark.sql import SparkSession

from samehand.authorship.kernels.representations import Representation, blocks


def spark_kernels(
    spark: SparkSession, representation: Representation, known: Sequence[str], unknown: Sequence[str]
) -> np.ndarray:
    """Returns what `local_kernels` does. Each block is embedded once, and a task compares two blocks."""

    def embedded(numbered: list[tuple[int, Sequence[str]]]) -> RDD[tuple[int, Any]]:
        spread = spark.sparkContext.parallelize(numbered, max(len(numbered), 1))
        vectors = spread.mapValues(representation.embed).persist(StorageLevel.DISK_ONLY)
        vectors.count()
        return vectors

    def tile(pair: tuple[tuple[int, Any], tuple[int, Any]]) -> tuple[int, int, np.ndarray]:
        (top, rows), (left, columns) = pair
        return top, left, representation.compare(rows, columns)

    columns, others = embedded(blocks(known)), embedded(blocks(unknown, len(known)))
    kernel = np.empty((len(known) + len(unknown), len(known)))
    try:
        tiles = columns.union(others).cartesian(columns).map(tile)
        # A few hundred tiles to a job, which keeps each result far below spark.driver.maxResultSize.
        for start in range(0, tiles.getNumPartitions(), 256):
            wanted = range(start, min(start + 256, tiles.getNumPartitions()))
            for top, left, values in spark.sparkContext.runJob(tiles, list, list(wanted)):
                kernel[top : top + values.shape[0], left : left + values.shape[1]] = values
    finally:
        columns.unpersist()
        others.unpersist()
    return kernel
