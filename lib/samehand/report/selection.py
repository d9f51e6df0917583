"""The part of a scored run that the report shows. Its size depends on the settings, not on the corpus."""

import json
from functools import partial
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from samehand.linkage.tables import DECIDED, LEAD, TOO_LITTLE
from samehand.report.links_page import ACCOUNTS_LISTED, GROUPS_SHOWN, MEMBERS_SHOWN, SET_APART, Selection
from samehand.report.pair_view import PARTNERS_SHOWN
from samehand.report.typing_style import TYPING_STYLE
from samehand.runtime.spark.concurrency import together

ACCOUNTS_NAMED = 20_000
"""So many of the busiest accounts can be searched for."""


def select(links: DataFrame, groups: DataFrame, accounts: DataFrame, samples: DataFrame, pairs: int) -> Selection:
    """The `pairs` likeliest leads, a fifth as many of each other status, and what it takes to explain them."""
    best_first = [F.desc("probability"), F.desc("log10_likelihood_ratio"), F.col("account_a"), F.col("account_b")]
    status = F.col("status")
    shown = links.where(status == LEAD).orderBy(*best_first).limit(pairs)
    for other in (*DECIDED, TOO_LITTLE):
        shown = shown.unionByName(links.where(status == other).orderBy(*best_first).limit(max(pairs // 5, 1)))
    shown_links, group_members = together(lambda: _rows(shown), lambda: _rows(_first_members(groups)))
    names = _names(links, {link[side] for link in shown_links for side in ("account_a", "account_b")})
    members = _names(links, {member["account"] for member in group_members})
    among_members = links.join(members.toDF("account_a"), "account_a", "semi").join(
        members.toDF("account_b"), "account_b", "semi"
    )
    pair = ["account_a", "account_b", "probability", "status"]
    tables = {
        "samples": samples.join(names, "account", "semi"),
        "partners": _best_partners(links, names),
        "tallies": _tallies(links),
        "known": links.where(status.isin(*DECIDED)).select(*pair),
        "member_links": among_members.select(*pair).where(F.lit(bool(group_members))),
        "accounts": accounts.groupBy("status").agg(F.count("*").alias("accounts"), F.sum("posts").alias("posts")),
        "set_apart": _busiest(accounts.where(status.isin(*SET_APART)), ACCOUNTS_LISTED),
        "busiest": _busiest(accounts, ACCOUNTS_NAMED),
        "typing": samples.agg(F.array(*(F.avg(F.col("manners")[n]) for n in range(len(TYPING_STYLE)))).alias("shares")),
    }
    found = dict(zip(tables, together(*(partial(_rows, table) for table in tables.values())), strict=True))
    found |= {"samples": {row["account"]: row for row in found["samples"]}, "typing": found["typing"][0]["shares"]}
    count = group_members[0]["groups"] if group_members else 0
    return Selection(links=shown_links, members=group_members, groups=count, **found)


def _rows(table: DataFrame) -> list[dict[str, Any]]:
    return [row.asDict(recursive=True) for row in table.collect()]


def _names(beside: DataFrame, names: set[str]) -> DataFrame:
    # A literal stays in the JVM, where a list of rows would start a Python worker for every join.
    listed = F.from_json(F.lit(json.dumps(sorted(names))), "array<string>")
    return F.broadcast(beside.sparkSession.range(1, numPartitions=1).select(F.explode(listed).alias("account")))


def _best_partners(links: DataFrame, names: DataFrame) -> DataFrame:
    def seen_from(own: str, other: str) -> Column:
        sides = {f"account_{own}": "account", f"account_{other}": "partner", f"rank_{own}": "rank"}
        return F.struct(*(F.col(name).alias(role) for name, role in sides.items()))

    directed = links.select(F.inline(F.array(seen_from("a", "b"), seen_from("b", "a"))), "probability", "status")
    return directed.where(F.col("rank") <= PARTNERS_SHOWN).join(names, "account", "semi")


def _tallies(links: DataFrame) -> DataFrame:
    """How many links each status has at each whole percentage, and how many of those should be false."""
    level = F.coalesce(F.least(F.floor(F.col("probability") * 100), F.lit(99)), F.lit(0))
    false = F.coalesce(F.sum((1 - F.col("probability")).cast("decimal(20,9)")).cast("double"), F.lit(0.0))
    return links.groupBy("status", level.alias("level")).agg(F.count("*").alias("links"), false.alias("false"))


def _first_members(groups: DataFrame) -> DataFrame:
    place = F.row_number().over(Window.partitionBy("group").orderBy("account"))
    first = groups.where(F.col("group") <= GROUPS_SHOWN).withColumn("place", place)
    total = groups.agg(F.countDistinct("group").alias("groups"))
    return first.where(F.col("place") <= MEMBERS_SHOWN).crossJoin(total)


def _busiest(accounts: DataFrame, count: int) -> DataFrame:
    return accounts.select("account", "posts", "status", "reason").orderBy(F.desc("posts"), "account").limit(count)
