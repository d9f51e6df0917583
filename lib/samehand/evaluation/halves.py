"""Makes known pairs by splitting accounts in two."""

from typing import Literal

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.evaluation.design import FIRST, SECOND
from samehand.posts import POSTS

Rule = Literal["random", "interleaved", "time"]
_SMALLEST_SHARE = 0.2
_BREAK_SECONDS = 8 * 3600


def returning(posts: DataFrame) -> DataFrame:
    """Returns (account) of the accounts that the rule "time" cuts at a break between two visits."""
    return _in_order(posts, [F.col("time")]).where("returns").select("account").distinct()


def split_accounts(posts: DataFrame, accounts: DataFrame, rule: Rule, seed: int, *, even: bool = True) -> DataFrame:
    """Returns all posts, with each of `accounts` made two. `mentions_as_written` keeps the old names.

    The paper's halves are `even`, which gives a pair away through every feature that grows with an account's size.
    Otherwise the cut falls anywhere from a fifth to four fifths, and under the rule "time" in a break if there is one.

    A reply follows the post that it answers. A mention of a split account goes to the half of its time under the
    rule "time", and otherwise to either at random.
    """
    order = [F.xxhash64("post_id", F.lit(seed))] if rule == "random" else [F.col("time")]
    place, size = F.col("place"), F.col("size")
    draw = F.pmod(F.xxhash64("account", F.lit(seed)), F.lit(1000)) / 1000
    share = F.lit(0.5) if even else _SMALLEST_SHARE + draw * (1 - 2 * _SMALLEST_SHARE)
    in_first = F.least(F.ceil(share * size), F.greatest(size - 1, F.lit(1)))
    if rule == "time" and not even:
        breaks = F.when(F.col("returns"), F.struct(F.abs(place - 1 - in_first), (place - 1).alias("before")))
        in_first = F.coalesce(F.min(breaks).over(Window.partitionBy("account"))["before"], in_first)
    dealt = _in_order(posts.join(accounts, "account", "left_semi"), order).withColumn(
        "second", place % 2 == 0 if rule == "interleaved" else place > in_first
    )
    turns = dealt.groupBy(F.col("account").alias("name")).agg(
        F.min(F.when(F.col("second"), F.col("time"))).alias("turn")
    )

    at_random = F.xxhash64("post_id", "name", F.lit(seed)) < 0
    to_second = F.coalesce(F.col("time") >= F.col("turn"), at_random) if rule == "time" else at_random
    renamed = (
        posts.select("post_id", "time", F.explode("mentions").alias("name"))
        .join(turns, "name", "inner")
        .groupBy("post_id")
        .agg(F.map_from_entries(F.collect_set(F.struct("name", _half("name", to_second)))).alias("renamed"))
    )
    to_others = F.filter("mentions", lambda name: name != F.col("account"))
    changed = {
        "account": F.coalesce(_half("account", F.col("second")), F.col("account")),
        "mentions": F.transform(to_others, lambda name: F.coalesce(F.try_element_at("renamed", name), name)),
    }
    return (
        _without_own_parents(posts)
        .join(dealt.select("post_id", "second"), "post_id", "left")
        .join(renamed, "post_id", "left")
        .select(
            *(changed.get(name, F.col(name)).alias(name) for name in POSTS.names),
            F.col("mentions").alias("mentions_as_written"),
        )
    )


def as_written(halves: DataFrame) -> DataFrame:
    """Returns the split posts with the `mentions` that their text has, for steps that read the text."""
    return halves.withColumn("mentions", F.col("mentions_as_written")).select(*POSTS.names)


def under_both_names(halves: DataFrame) -> DataFrame:
    """Returns the split posts with each mention under both the half's name and the old one."""
    own = F.regexp_replace("account", f"({FIRST}|{SECOND})$", "")
    old = F.filter("mentions_as_written", lambda name: name != own)
    return halves.withColumn("mentions", F.array_union("mentions", old)).select(*POSTS.names)


def _in_order(posts: DataFrame, order: list[Column]) -> DataFrame:
    """Returns each post's `place` among its account's `size`, and whether it `returns` from a usable break."""
    own = Window.partitionBy("account")
    in_turn, second = own.orderBy(*order, "post_id"), F.unix_seconds("time")
    place, size = F.row_number().over(in_turn), F.count("*").over(own)
    central = F.least(place - 1, size - place + 1) >= _SMALLEST_SHARE * size
    returns = central & (second - F.lag(second).over(in_turn) >= _BREAK_SECONDS)
    return posts.select(
        "post_id", "account", "time", place.alias("place"), size.alias("size"), returns.alias("returns")
    )


def _without_own_parents(posts: DataFrame) -> DataFrame:
    """Detaches replies and reposts of an account's own posts, which would be edges between its two halves."""
    for column in ("reply_to", "repost_of"):
        own = posts.select(F.col("post_id").alias(column), "account", F.lit(True).alias("own"))
        orphaned = F.when(F.col("own"), F.concat(column, F.lit(FIRST))).otherwise(F.col(column))
        posts = posts.join(own, [column, "account"], "left").withColumn(column, orphaned).drop("own")
    return posts


def _half(name: str, second: Column) -> Column:
    """Returns the name of the first or the second half of an account, or null where `second` is null."""
    return F.concat(F.col(name), F.when(second, SECOND).when(~second, FIRST))
