"""Encodes the posts on Spark: whom each addresses, who is writing around it, and then its own words."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from samehand.linkage.encoding.post_features import IN_CONTEXT, encoded, in_histories
from samehand.linkage.index import FEATURES, block_file
from samehand.linkage.pairing.tasks import Encoded
from samehand.linkage.writers.arrays import as_row, compressed, file_of, mapped
from samehand.posts import content_hash
from samehand.runtime.spark.task_files import Files, SharedFolder
from samehand.text.own_words import LONGEST

_BLOCK_CHARACTERS, _CHARACTERS_FOR_A_ROW = 4_000_000, 40


def block_count(posts: DataFrame) -> int:
    """Returns in how many blocks these posts fit. As a power of two, that seldom changes from one run to the next."""
    size = posts.agg(F.sum(F.least(F.length("text"), F.lit(LONGEST)) + _CHARACTERS_FOR_A_ROW)).collect()[0][0]
    return 2 ** max(math.ceil(math.log2((size or 1) / _BLOCK_CHARACTERS)), 1)


def encode(posts: DataFrame, folder: SharedFolder, most_posts: int, seed: int, earlier: Encoded | None) -> Encoded:
    """Reads `posts`, and stores them in `folder`. A post that is in the `earlier` table is taken over from there."""
    blocks, spark = block_count(posts), posts.sparkSession
    placed = in_context(posts).withColumn("block", F.crc32("account") % blocks)
    # A row without an account stands for each block, so that an empty one gets its files too.
    marks = spark.range(blocks, numPartitions=1).toDF("block")
    rows = placed.unionByName(marks, allowMissingColumns=True)
    by_block = rows.repartition(blocks, F.lit(_task_keys(spark, blocks))[F.col("block").cast("int")])
    folder.fill_from(by_block, partial(block_files, most_posts, seed, earlier))
    return Encoded(folder.readable(), blocks)


def in_context(posts: DataFrame) -> DataFrame:
    """Returns the posts as IN_CONTEXT has them.

    contacts  the accounts that a post mentions, answers or reposts
    company   who wrote the two posts before it and the two after it, in its thread on its day
    """
    authors = posts.select(F.col("post_id").alias("parent"), F.col("account").alias("answered"))
    # A post without a parent joins under its own id, or all of those would meet in one task.
    answering = posts.withColumn("parent", F.coalesce("reply_to", "repost_of", "post_id")).join(
        authors, "parent", "left"
    )
    addressed = F.concat(F.coalesce("mentions", F.array()), F.array("answered"))
    placed = F.col("thread").isNotNull() | F.col("time").isNotNull()
    in_thread = Window.partitionBy("thread", F.to_date("time"), F.when(~placed, F.col("post_id")))
    around = F.array(*(F.lag("account", step).over(in_thread.orderBy("time", "post_id")) for step in (-2, -1, 1, 2)))
    told = answering.withColumns({"around": around, "content": content_hash()}).withColumns(
        {
            "platform": F.coalesce("platform", F.lit("")),
            "second": F.unix_seconds("time"),
            "text": F.when(F.col("repost_of").isNull(), F.substring("text", 1, 10 * LONGEST)).otherwise(""),
            "contacts": _others(addressed),
            "company": _others(F.col("around")),
        }
    )
    key = F.xxhash64("content", "platform", "post_id", "thread", "text", F.size("contacts"), "contacts", "company")
    return told.withColumn("key", key).select(IN_CONTEXT.names)


def block_files(most_posts: int, seed: int, earlier: Encoded | None, batches: Iterator[pa.RecordBatch]) -> Files:
    """Yields the files of each `block` among rows IN_CONTEXT: its posts, and counts of the changes."""
    if not (given := list(batches)):
        return
    rows = pa.concat_batches(given)
    for block in pc.unique(rows["block"]).to_pylist():
        own = rows.filter(pc.and_(pc.equal(rows["block"], block), rows["account"].is_valid()))
        before = earlier and mapped(earlier.folder.path(block_file(FEATURES, "posts", block % earlier.blocks)))
        posts, read = encoded(in_histories(own.select(IN_CONTEXT.names).cast(IN_CONTEXT), most_posts, seed), before)
        gone = np.isin(before["content"], posts["content"], invert=True).sum() if before else 0
        yield block_file(FEATURES, "posts", block), compressed(posts)
        yield block_file("scratch", "read", block), file_of(as_row({"posts": read, "gone": gone}))


def _task_keys(spark: SparkSession, blocks: int) -> list[int]:
    """Returns for each block a number that Spark's hash sends to a partition of its own, so that no task gets two."""
    numbers = spark.range(30 * blocks, numPartitions=1).select(F.col("id").cast("int"))
    keys: dict[int, int] = dict(numbers.select(F.pmod(F.hash("id"), F.lit(blocks)), "id").collect())
    return [keys.get(block, 0) for block in range(blocks)]


def _others(accounts: Column) -> Column:
    return F.array_sort(F.array_distinct(F.filter(accounts, lambda name: name != F.col("account"))))
