"""Which accounts are compared, and why the others are set apart."""

from collections.abc import Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import BOT, COMPARED, EXCLUDED, TOO_FEW_POSTS

_FEWEST_REPEATS, _REPEATED_SHARE = 12, 1 / 3
_FREE_SHARE, _MOST_TEMPLATES = 0.2, 25
"""A person who repeats that much has a few notices, and writes freely besides."""
_FEWEST_RELAYED_NAMES, _RELAYED_SHARE = 5, 0.8


class Lists(NamedTuple):
    """The accounts whose status the user decides."""

    excluded: Sequence[str] = ()
    not_bots: Sequence[str] = ()


def account_statuses(posts: DataFrame, lists: Lists, settings: LinkSettings) -> DataFrame:
    """Returns (account, posts, characters, words, first, last, status, reason) for prepared `posts`."""
    templates = (F.size(F.collect_set(F.when(F.col("templated"), F.col(end)))) for end in ("opening", "ending"))
    counted = posts.groupBy("account").agg(
        F.count("*").alias("posts"),
        F.sum(F.length("own_text")).alias("characters"),
        F.sum("words").alias("words"),
        F.min("time").alias("first"),
        F.max("time").alias("last"),
        (F.count("opening") - F.least(*(F.size(F.collect_set(end)) for end in ("opening", "ending")))).alias("repeats"),
        F.count_if(~F.col("templated")).alias("free"),
        F.least(*templates).alias("templates"),
        F.count("relays").alias("relayed"),
        F.size(F.collect_set("relays")).alias("names"),
    )
    written, repeats, relayed, names = map(F.col, ("posts", "repeats", "relayed", "names"))
    guarded = F.lit(settings.find_bots) & ~F.col("account").isin(list(lists.not_bots))
    writes_freely = F.col("free") >= F.greatest(F.lit(settings.fewest_posts), _FREE_SHARE * written)
    is_person = writes_freely & (F.col("templates") <= _MOST_TEMPLATES)
    repeats_itself = guarded & (repeats >= _FEWEST_REPEATS) & (repeats >= _REPEATED_SHARE * written) & ~is_person
    is_relay = guarded & (names >= _FEWEST_RELAYED_NAMES) & (relayed >= _RELAYED_SHARE * written)
    rules = [
        (F.col("account").isin(list(lists.excluded)), EXCLUDED, F.lit("on the list of accounts to exclude")),
        (written < settings.fewest_posts, TOO_FEW_POSTS, F.lit(f"fewer than {settings.fewest_posts} posts")),
        (
            is_relay,
            BOT,
            F.format_string("passes on the words of %d names, in %d of %d posts", names, relayed, written),
        ),
        (repeats_itself, BOT, F.format_string("%d of %d posts open or end like an earlier one", repeats, written)),
    ]
    status = F.coalesce(*(F.when(applies, status) for applies, status, _ in rules), F.lit(COMPARED))
    reason = F.coalesce(*(F.when(applies, reason) for applies, _, reason in rules))
    return counted.select(
        "account", "posts", "characters", "words", "first", "last", status.alias("status"), reason.alias("reason")
    )
