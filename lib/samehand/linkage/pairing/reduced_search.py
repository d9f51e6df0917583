"""Candidate pairs in a large corpus, by the reduced search, and how many of the true nearest that finds."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from samehand.linkage.encoding.arrays import fields_of, to_bytes
from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.index.reduced import REDUCED_ROWS, Reduction
from samehand.linkage.index.search import SEARCHED_COLUMNS, nearest
from samehand.linkage.index.signature_files import SignatureFiles
from samehand.linkage.pairing.candidates import FOUND, as_rows, best_of, in_order, searched
from samehand.linkage.tables import ENDS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.folder.places import Place
from samehand.runtime.spark.concurrency import each_in_a_task, in_groups, task_count
from samehand.runtime.spark.task_files import SharedFile, shared
from samehand.text.words import code_of

_FITTED_TO, _RECALL_SAMPLE, _BLOCK_ACCOUNTS = 4000, 500, 8000


def reduced_nearest(
    spark: SparkSession, files: Sequence[SharedFile], copy: CorpusCopy, count: int, folder: Place | None
) -> DataFrame:
    """(account, partner, closeness, platform). Each task holds one block, and reads all the others past it."""
    ((fitted,),) = each_in_a_task(spark, _fit, [files], pa.schema({"reduction": pa.binary()})).collect()
    reduction = spark.sparkContext.broadcast(Reduction(**fields_of(fitted)))
    rows = each_in_a_task(spark, partial(_reduce, reduction), in_groups(files, task_count(spark)), REDUCED_ROWS)
    # By the names alone, so that no block depends on how the accounts came to be spread over the files.
    block_count = math.ceil(copy.accounts / _BLOCK_ACCOUNTS)
    placed = rows.withColumn("block", F.format_string("%d-%05d", "platform", F.crc32("account") % block_count))
    blocks = shared(placed.repartition(4 * block_count, "block"), _block_files, folder)
    return each_in_a_task(spark, partial(_search, reduction, blocks, count), blocks, FOUND)


def recall(files: Sequence[SharedFile], candidates: DataFrame, count: int) -> dict[str, float]:
    """For sampled accounts, the share of their `count` nearest, and of their very nearest, among the `candidates`."""
    spark = candidates.sparkSession
    exact = each_in_a_task(spark, partial(_against, files, count), in_groups(files, task_count(spark)), FOUND)
    wanted = best_of(exact, count).select(*in_order("account", "partner"), "account", "rank").localCheckpoint()
    found = candidates.join(F.broadcast(wanted), ENDS, "inner")
    tallies = (table.agg(F.count("*"), F.count_if(F.col("rank") == 1)).collect()[0] for table in (found, wanted))
    every, first = np.divide(*tallies).round(3).tolist()
    return {"sampled": wanted.select("account").distinct().count(), "all": every, "nearest": first}


def _sample(files: Sequence[SharedFile], pick: Callable[..., list[str]], size: int) -> Signatures:
    """`pick` takes the accounts with the least or the greatest hashes, so a recall is not of those fitted to."""
    held = SignatureFiles([file.path for file in files])
    names = (name for number in range(len(files)) for name in held.block(number, ["account"]).accounts)
    sample = held.signatures(pick(size, names, key=lambda name: (code_of(name), name)), ["account", *SEARCHED_COLUMNS])
    return sample.take(np.argsort(sample.accounts))


def _fit(files: Sequence[SharedFile]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"reduction": [to_bytes(Reduction.fit(_sample(files, heapq.nsmallest, _FITTED_TO)))]})


def _reduce(reduction: Broadcast, files: Sequence[SharedFile]) -> Iterator[pa.RecordBatch]:
    return (reduction.value.reduce(block).rows for file in files if (block := searched([file])))


def _block_files(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    if held := list(batches):
        rows = Signatures.joined([*map(Signatures, held)])
        for block, own in pd.Series(rows.accounts).sort_values().groupby(pd.Series(rows["block"])):
            yield f"{block}.arrow", rows.take(own.index.to_numpy()).content()


def _search(
    reduction: Broadcast, blocks: Sequence[SharedFile], count: int, own: SharedFile
) -> Iterator[pa.RecordBatch]:
    asked = Signatures.mapped(own.path)
    for _, others in groupby((Signatures.mapped(block.path) for block in blocks), lambda block: block.platforms[0]):
        yield as_rows(reduction.value.nearest(asked, others, count))


def _against(files: Sequence[SharedFile], count: int, own: Sequence[SharedFile]) -> Iterator[pa.RecordBatch]:
    asked = _sample(files, heapq.nlargest, _RECALL_SAMPLE)
    return (as_rows(nearest(asked, block, count, both_ways=False)) for file in own if (block := searched([file])))
