"""Readies posts for linkage: whose words they are, whom they address, and who is writing around them."""

import re
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.own_text import masked, shingles, template, unquoted

# How bridges pass on what someone else wrote: `<nick> text`, `[nick] text`, `**nick**: text`.
_RELAYED = re.compile(
    r"\s*(?:\[\w+\]\s*)?(?:`?<([^<>\s]{2,32})>`?|\[([^\[\]\s]{2,32})\]|\*\*([^*\n]{2,32})\*\*:?):?\s+\S"
)
_OWN_WORDS = "own_text string, shingles array<long>, opening long, ending long, relays string"
# Scripts written without spaces count a word for every two characters.
_UNSPACED = r"\p{IsHan}\p{IsHiragana}\p{IsKatakana}\p{IsThai}\p{IsLao}\p{IsKhmer}\p{IsMyanmar}"
_WORD = rf"[{_UNSPACED}]{{1,2}}|[\p{{L}}\p{{M}}\p{{N}}&&[^{_UNSPACED}]]+"


def prepared(posts: DataFrame) -> DataFrame:
    """Each post's account, post_id, time, thread, text, own_text and shingles, and these:

    contacts  the accounts that it mentions, answers or reposts
    company   who wrote the two posts before it and the two after it, in its thread on its day
    opening   with `ending`: hashes that a template keeps from post to post
    relays    the name under which it passes on someone else's words, if it looks that way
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
    described = answering.withColumn("around", around).select(
        "account",
        "post_id",
        "time",
        "thread",
        F.when(F.col("repost_of").isNull(), F.col("text")).otherwise("").alias("text"),
        _others(addressed).alias("contacts"),
        _others(F.col("around")).alias("company"),
    )
    kept = ", ".join(f"{name} {kind}" for name, kind in described.dtypes)
    return described.mapInArrow(_with_own_words, f"{kept}, {_OWN_WORDS}")


def without_pasted(posts: DataFrame) -> DataFrame:
    """Empties `own_text` where half of a post's word runs also stand in another account's posts; counts `words`.

    The first to write a passage loses it too: who copied whom, or whether both copied a manual, cannot be told.
    """
    runs = posts.select("post_id", "account", F.explode("shingles").alias("shingle"))
    writers = Window.partitionBy("shingle")
    shared = runs.withColumn("shared", F.min("account").over(writers) != F.max("account").over(writers))
    copies = shared.groupBy("post_id").agg(F.avg(F.col("shared").cast("int")).alias("share")).where("share >= 0.5")
    own = F.when(F.col("share").isNull(), F.col("own_text")).otherwise("")
    marked = posts.join(copies, "post_id", "left").withColumn("own_text", own)
    return marked.withColumn("words", F.regexp_count("own_text", F.lit(_WORD))).drop("share", "shingles")


def _others(accounts: Column) -> Column:
    return F.array_sort(F.array_distinct(F.filter(accounts, lambda name: name != F.col("account"))))


def _with_own_words(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        texts = batch["text"].to_pylist()
        plain = list(map(masked, texts, batch["contacts"].to_pylist()))
        own, templates = list(map(unquoted, plain)), list(map(template, plain))
        relays = [found and found[found.lastindex or 0] for found in map(_RELAYED.match, texts)]
        added = {
            "own_text": pa.array(own, pa.string()),
            "shingles": pa.array([shingles(text) for text in own], pa.list_(pa.int64())),
            "opening": pa.array([opening for opening, _ in templates], pa.int64()),
            "ending": pa.array([ending for _, ending in templates], pa.int64()),
            "relays": pa.array(relays, pa.string()),
        }
        yield pa.record_batch([*batch.columns, *added.values()], names=[*batch.schema.names, *added])
