"""Gathers each account's posts into one row of bounded size."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.encoding.history import SAMPLE_KEYS
from samehand.linkage.settings import LinkSettings
from samehand.runtime.spark.concurrency import task_count

_MOST_NAMES = 20
"""Contacts read of one post."""


def histories(
    posts: DataFrame, accounts: DataFrame, settings: LinkSettings, seed: int, callers: DataFrame | None = None
) -> DataFrame:
    """Returns (account, platform, posts, calls, sample_key) for `accounts`, from prepared `posts`, for `History.rows`.

    Names become their CRC-32. `callers` has everyone's posts with their contacts, where `posts` has only some.
    """
    thread = F.col("thread")
    own = posts.join(accounts, "account", "left_semi").select(
        "account",
        "post_id",
        F.coalesce("platform", F.lit("")).alias("platform"),
        F.unix_seconds("time").alias("second"),
        F.coalesce(F.crc32(thread), F.lit(-1)).alias("thread"),
        F.coalesce(F.crc32(F.regexp_replace(thread, r"/[^/]*$", "")), F.lit(-1)).alias("room"),
        F.col("own_text").alias("text"),
        "words",
        "shingles",
        _codes("contacts").alias("contacts"),
        _codes("company").alias("company"),
    )
    # Whole days are drawn, since a sample of single posts would blur the account's rhythm.
    day_key = F.xxhash64(F.lit(seed), F.coalesce(F.floor(F.col("second") / 86400).cast("string"), "post_id"))
    post = F.struct("second", "thread", "post_id", "room", "text", "words", "shingles", "contacts", "company")
    written = _first(
        own,
        [day_key, F.col("second"), F.col("post_id")],
        settings.most_posts,
        post,
        "posts",
        F.max("platform").alias("platform"),
    )

    calls = (
        (callers or posts)
        .where(F.col("time").isNotNull())
        .select(
            F.unix_seconds("time").alias("second"),
            F.crc32("account").alias("caller"),
            F.explode("contacts").alias("account"),
        )
    )
    call = F.struct("second", "caller")
    called = _first(calls, [F.xxhash64(F.lit(seed), call), call], settings.most_posts, call, "calls")
    drawn = {
        "calls": F.coalesce("calls", F.array()),
        "sample_key": F.pmod(F.xxhash64(F.lit(seed), "account"), F.lit(SAMPLE_KEYS)),
    }
    return (
        written.join(called, "account", "left")
        .withColumns(drawn)
        .repartition(task_count(posts.sparkSession), "account")
    )


def _codes(names: str) -> Column:
    return F.transform(F.slice(names, 1, _MOST_NAMES), F.crc32)


def _first(rows: DataFrame, order: list[Column], count: int, item: Column, name: str, *further: Column) -> DataFrame:
    drawn = rows.withColumn("draw", F.row_number().over(Window.partitionBy("account").orderBy(*order)))
    return (
        drawn.where(F.col("draw") <= count)
        .groupBy("account")
        .agg(F.sort_array(F.collect_list(item)).alias(name), *further)
    )
