"""Which accounts are compared, and why the others are set apart."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import BOT, COMPARED, EXCLUDED, TOO_FEW_POSTS

_FEWEST_REPEATS, _REPEATED_SHARE = 12, 1 / 3
_FEWEST_RELAYED_NAMES, _RELAYED_SHARE = 5, 0.8


def account_statuses(posts: DataFrame, excluded: Sequence[str], settings: LinkSettings) -> DataFrame:
    """Returns (account, posts, characters, words, first, last, status, reason) for prepared `posts`."""
    counted = posts.groupBy("account").agg(
        F.count("*").alias("posts"),
        F.sum(F.length("own_text")).alias("characters"),
        F.sum("words").alias("words"),
        F.min("time").alias("first"),
        F.max("time").alias("last"),
        (F.count("opening") - F.least(*(F.size(F.collect_set(end)) for end in ("opening", "ending")))).alias("repeats"),
        F.count("relays").alias("relayed"),
        F.size(F.collect_set("relays")).alias("names"),
    )
    written, repeats, relayed, names = map(F.col, ("posts", "repeats", "relayed", "names"))
    repeats_itself = F.lit(settings.find_bots) & (repeats >= _FEWEST_REPEATS) & (repeats >= _REPEATED_SHARE * written)
    is_relay = F.lit(settings.find_bots) & (names >= _FEWEST_RELAYED_NAMES) & (relayed >= _RELAYED_SHARE * written)
    rules = [
        (F.col("account").isin(list(excluded)), EXCLUDED, F.lit("on the list of accounts to exclude")),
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
