"""Readies posts for linkage: whose words they are, whom they address, and who is writing around them."""

import re
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from samehand.text.own_words import PASTED_SHARE, own_words
from samehand.text.platforms import unqualified

# How bridges pass on what someone else wrote: `<nick> text`, `[nick] text`, `**nick**: text`.
_RELAYED = re.compile(
    r"\s*(?:\[\w+\]\s*)?(?:`?<([^<>\s]{2,32})>`?|\[([^\[\]\s]{2,32})\]|\*\*([^*\n]{2,32})\*\*:?):?\s+\S"
)
_FEWEST_TEMPLATED = 5
_OWN_WORDS = pa.schema(
    {"own_text": pa.string(), "words": pa.int32(), "shingles": pa.list_(pa.int64())}
    | {"opening": pa.int64(), "ending": pa.int64(), "relays": pa.string()}
)


def in_context(posts: DataFrame) -> DataFrame:
    """Returns each post's account, platform, post_id, time, thread and text, and these:

    contacts  the accounts that it mentions, answers or reposts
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
    return answering.withColumn("around", around).select(
        "account",
        (F.col("platform") if "platform" in posts.columns else F.lit(None).cast("string")).alias("platform"),
        "post_id",
        "time",
        "thread",
        F.when(F.col("repost_of").isNull(), F.col("text")).otherwise("").alias("text"),
        _others(addressed).alias("contacts"),
        _others(F.col("around")).alias("company"),
    )


def prepared(posts: DataFrame) -> DataFrame:
    """Adds to posts `in_context` the fields of `OwnWords`, `templated`, and the name whose words a post `relays`."""
    read = posts.mapInArrow(_with_own_words, StructType([*posts.schema, *from_arrow_schema(_OWN_WORDS)]))
    return _without_repeats(read)


def _without_repeats(posts: DataFrame) -> DataFrame:
    """Marks `posts` as `templated` where many of their account's open or end alike, such as a weekly notice.

    All but the first of those lose their `own_text`.
    """
    templated, repeated = F.lit(False), F.lit(False)
    for end in ("opening", "ending"):
        alike = Window.partitionBy("account", end).orderBy("time", "post_id")
        uses = F.count(end).over(alike.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing))
        templated |= uses >= _FEWEST_TEMPLATED
        repeated |= (uses >= _FEWEST_TEMPLATED) & (F.row_number().over(alike) > 1)
    marked = posts.repartition("account").withColumns({"templated": templated, "repeated": repeated})
    return _emptied(marked, F.col("repeated")).drop("repeated")


def without_pasted(posts: DataFrame, elsewhere: DataFrame | None = None) -> DataFrame:
    """Empties `own_text` where half of a post's word runs also stand in another account's posts.

    The first to write a passage loses it too: who copied whom, or whether both copied a manual, cannot be told.
    `elsewhere` has the (account, shingle) of accounts whose posts are not given.
    """
    runs = posts.select("post_id", "account", F.explode("shingles").alias("shingle"))
    runs = runs if elsewhere is None else runs.unionByName(elsewhere, allowMissingColumns=True)
    writers = Window.partitionBy("shingle")
    shared = runs.withColumn("shared", F.min("account").over(writers) != F.max("account").over(writers))
    copies = (
        shared.groupBy("post_id")
        .agg(F.avg(F.col("shared").cast("int")).alias("share"))
        .where(F.col("share") >= PASTED_SHARE)
    )
    return _emptied(posts.join(copies, "post_id", "left"), F.isnotnull("share")).drop("share")


def _emptied(posts: DataFrame, where: Column) -> DataFrame:
    nothing = {"own_text": "", "words": 0}
    return posts.withColumns({name: F.when(where, none).otherwise(F.col(name)) for name, none in nothing.items()})


def _others(accounts: Column) -> Column:
    return F.array_sort(F.array_distinct(F.filter(accounts, lambda name: name != F.col("account"))))


def _with_own_words(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        texts = batch["text"].to_pylist()
        relays = [found and found[found.lastindex or 0] for found in map(_RELAYED.match, texts)]
        contacts = zip(batch["contacts"].to_pylist(), batch["platform"].to_pylist(), strict=True)
        typed = (
            [unqualified(name, [platform]) for name in names] if platform else names for names, platform in contacts
        )
        read = zip(*map(own_words, texts, typed), strict=True)
        added = map(pa.array, [*read, relays], _OWN_WORDS.types)
        yield pa.record_batch([*batch.columns, *added], names=batch.schema.names + _OWN_WORDS.names)
