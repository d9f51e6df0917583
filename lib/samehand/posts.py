"""The posts table, which every reader gives and every job takes."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField, StructType, TimestampType

from samehand.text import normalise

POSTS = StructType(
    [
        StructField("post_id", StringType()),
        StructField("account", StringType()),
        StructField("text", StringType()),
        StructField("time", TimestampType()),
        StructField("thread", StringType()),
        StructField("reply_to", StringType()),
        StructField("repost_of", StringType()),
        StructField("mentions", ArrayType(StringType())),
    ]
)


def documents(posts: DataFrame) -> DataFrame:
    """(account, document): each account's posts in time order, ties by id, joined by a space and normalised."""
    in_order = F.sort_array(F.collect_list(F.struct("time", "post_id", "text")))
    joined = posts.groupBy("account").agg(F.array_join(in_order["text"], " ").alias("document"))
    return joined.mapInArrow(_normalised, "account string, document string")


def _normalised(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # In Python, since the JVM's idea of case and white space varies with its version and locale.
    for batch in batches:
        folded = pa.array([normalise(text) for text in batch["document"].to_pylist()], pa.string())
        yield pa.record_batch([batch["account"], folded], names=["account", "document"])
