"""The posts table, which every reader gives and every job takes."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField, StructType, TimestampType

from samehand.runtime.spark.task_tables import Mapped, computed
from samehand.text.documents import normalise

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
        StructField("url", StringType()),
        StructField("platform", StringType()),
    ]
)
DOCUMENTS = pa.schema([("account", pa.string()), ("document", pa.string()), ("length", pa.int32())])
_ACCOUNTS_PER_BATCH, _CHARACTERS_PER_BATCH = 2000, 2**23
"""A batch may become a row group of a Parquet file, which Java reads whole."""


def content_hash() -> Column:
    """Returns a hash that identifies a post across exports, whose ids need not be stable."""
    return F.xxhash64("account", "time", "text")


def documents(posts: DataFrame) -> DataFrame:
    """Returns (account, document): each account's posts in order of time and id, joined by a space and normalised."""
    return computed([joining(posts)], DOCUMENTS).drop("length")


def joining(posts: DataFrame) -> Mapped:
    """Returns the work that gives `documents`, with their lengths in code points, which Java is slow to count."""
    in_order = posts.repartition("account").sortWithinPartitions("account", "time", "post_id", "text")
    return Mapped(in_order.select("account", "text"), _joined)


def _joined(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # In Python, since the JVM's idea of case and white space varies with its version and locale.
    posts = chain.from_iterable(zip(*batch.to_pydict().values(), strict=True) for batch in batches)
    texts = ((account, filter(None, map(itemgetter(1), own))) for account, own in groupby(posts, itemgetter(0)))
    held, characters = [], 0
    for account, own in texts:
        document = normalise(" ".join(own))
        held.append({"account": account, "document": document, "length": len(document)})
        characters += len(document)
        if len(held) == _ACCOUNTS_PER_BATCH or characters >= _CHARACTERS_PER_BATCH:
            yield pa.RecordBatch.from_pylist(held, DOCUMENTS)
            held, characters = [], 0
    if held:
        yield pa.RecordBatch.from_pylist(held, DOCUMENTS)
