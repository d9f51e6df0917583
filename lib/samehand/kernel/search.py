"""Exact nearest neighbours on Spark. No process holds the kernel matrix, or all the documents.

The possible neighbours are indexed once, as bands on shared storage. Each task then holds one block of rows while
the bands stream through it. Where all accounts are both rows and columns, a pair is met only from its shorter side,
and a last step merges what each account found as a row and as a column.
"""

import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.kernel import payloads
from samehand.kernel.plan import Blocks, task_memory
from samehand.kernel.settings import NeighboursSettings
from samehand.kernel.shape import Kernel, longest_document
from samehand.runtime.spark.task_tables import Mapped, computed

NEIGHBOURS = pa.schema(
    {"account": pa.string(), "neighbour": pa.string(), "rank": pa.int32(), "similarity": pa.float64()}
)
_HALVES = f"{payloads.SCHEMA}, band string, whole boolean"

# One band to a file, so that a reader holds one at a time. Compressing costs every task more than it saves.
_BAND_FILES = {"maxRecordsPerFile": "1", "compression": "none", "parquet.enable.dictionary": "false"}


def nearest_neighbours(
    documents: DataFrame,
    *,
    kernel: Kernel,
    k: int,
    p: int,
    among: DataFrame | None = None,
    scratch: str,
    blocks: Blocks | None = None,
) -> DataFrame:
    """Returns (account, neighbour, rank, similarity): each account's k most similar others, ties by account id.

    `documents` is (account, document), one row an account. `among` (account) limits who may be a neighbour. The
    index is written under `scratch` now, and must stay there until the result has been stored. `blocks` follows
    from the executors' memory unless it is given.
    """
    settings = NeighboursSettings(kernel=kernel, k=k, p=p)
    folder = f"{scratch}/kernel-{uuid.uuid4().hex}"
    measured = documents.withColumn("length", F.length("document"))
    stored = _store(described(measured, among, p), f"{folder}/documents")
    return computed([indexed_search(stored, settings, f"{folder}/bands", blocks)], NEIGHBOURS)


def indexed_search(stored: DataFrame, settings: NeighboursSettings, uri: str, blocks: Blocks | None = None) -> Mapped:
    """Indexes `described` documents under `uri`, and returns the search. They are read several times."""
    kernel, p, context = settings.kernel, settings.p, stored.sparkSession.sparkContext
    cores = context.defaultParallelism
    blocks = blocks or Blocks.within(*task_memory(dict(context.getConf().getAll()), cores), p)
    sizes = _sizes(stored, p)
    if not sizes.columns:
        return Mapped(stored.limit(0), lambda _: iter(()))
    k = min(settings.k, sizes.columns)

    columns = stored.where("eligible").repartition(blocks.tasks(0, sizes.column_characters, k, cores), "account")
    by_size = columns.sortWithinPartitions("length").select("account", "document")
    tasks = blocks.tasks(sizes.rows, sizes.row_characters, k, cores)
    rows = stored.select("account", "document").repartition(tasks, "account")
    inputs, files = _with_bands(rows, by_size, uri, kernel, p, blocks)
    if sizes.columns < sizes.rows or not blocks.symmetry_pays(sizes.rows, k, tasks, cores):
        return Mapped(inputs, _task("search_bands", files, kernel, k, p))
    halves = inputs.mapInArrow(_task("search_longer", files, kernel, k, p), _HALVES)
    by_band = halves.repartition(tasks, "band").sortWithinPartitions("band", F.desc("whole"))
    return Mapped(by_band.select(F.explode("pieces")), _task("merge_shortlists"))


def described(documents: DataFrame, among: DataFrame | None, p: int) -> DataFrame:
    """Keeps those of (account, document, length) that hold a gram, and marks the `eligible` as neighbours."""
    if among is None:
        marked = documents.withColumn("eligible", F.lit(True))
    else:
        marked = documents.join(among.select("account", F.lit(True).alias("eligible")).distinct(), "account", "left")
    return marked.select(
        "account",
        "document",
        "length",
        F.col("eligible").isNotNull().alias("eligible"),
    ).where(F.col("length") >= p)


def _sizes(stored: DataFrame, p: int) -> Any:
    sizes = stored.agg(
        F.count("*").alias("rows"),
        F.sum("length").alias("row_characters"),
        F.count_if("eligible").alias("columns"),
        F.sum(F.when(F.col("eligible"), F.col("length"))).alias("column_characters"),
        F.max("length").alias("longest"),
    ).collect()[0]
    if sizes.rows and sizes.longest > longest_document(p):
        account = stored.where(F.col("length") == sizes.longest).agg(F.min("account")).collect()[0][0]
        raise InputError(
            f"The account {account!r} wrote {sizes.longest:,} characters, and the string kernel takes up to "
            f"{longest_document(p):,} an account at p={p}. Leave it out, or narrow the input with --since and --until."
        )
    return sizes


def _with_bands(
    rows: DataFrame, columns: DataFrame, uri: str, kernel: Kernel, p: int, blocks: Blocks
) -> tuple[DataFrame, list[Path]]:
    """Indexes the columns under `uri`. Returns the search tasks' input, and the files that they open themselves.

    Python opens a mounted folder itself, since the JVM would copy each band many times for each task.
    """
    if mounted := re.fullmatch(r"file:(?://)?(/[^/].*)", uri, re.DOTALL):
        folder = Path(mounted[1])
        saved = columns.mapInArrow(_task("save_bands", kernel, p, blocks, folder), "name string")
        return rows, [folder / band.name for band in saved.collect()]
    bands = _store(columns.mapInArrow(_task("pack_bands", kernel, p, blocks), payloads.SCHEMA), uri, **_BAND_FILES)
    return _rows_then_bands(rows.mapInArrow(_task("pack_rows"), payloads.SCHEMA), bands), []


def _rows_then_bands(rows: DataFrame, bands: DataFrame) -> DataFrame:
    """Returns for each partition of `rows`, which is one payload, its pieces and then those of every band.

    A Cartesian product has each task read the bands from storage. A join would shuffle a copy for each task, and a
    broadcast would pass through the driver.
    """
    every_band = bands.select(F.col("pieces").alias("band")).coalesce(1)
    paired = every_band.crossJoin(rows.select(F.col("pieces").alias("rows")).hint("shuffle_replicate_nl"))
    # The low 33 bits of this id count a partition's rows.
    numbered = paired.withColumn("first", F.monotonically_increasing_id() % 2**33 == 0)
    return numbered.select(F.explode(F.when(F.col("first"), F.concat("rows", "band")).otherwise(F.col("band"))))


def _store(table: DataFrame, uri: str, **options: str) -> DataFrame:
    table.write.options(**options).parquet(uri)
    without_wildcards = re.sub(r"([\\*?\[\]{}])", r"\\\1", uri)
    return table.sparkSession.read.schema(table.schema).parquet(without_wildcards)


def _task(name: str, *arguments: Any) -> Callable[[Any], Iterator[pa.RecordBatch]]:
    """Returns a function of kernel.tasks, imported where it runs: the driver has no use for the compiler."""

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        from samehand.kernel import tasks

        return getattr(tasks, name)(batches, *arguments)

    return run
