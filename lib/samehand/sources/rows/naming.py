"""Gives the readers' rows their final names, on Spark: a platform's own, and one for each user id."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.sources.cells.user_names import Renaming, Sighting
from samehand.sources.rows.conform import stable_id
from samehand.sources.rows.records import UNKNOWN_POST

_NAMED = ("account", "post_id", "thread", "reply_to", "leading_nick")


def on_platform(rows: DataFrame, platform: str) -> DataFrame:
    """Puts `platform:` before every name and id of `rows`, unless the platform is ""."""
    if not platform:
        return rows

    def own(name: Column) -> Column:
        return F.concat(F.lit(f"{platform}:"), name)

    repost = F.when(F.col("repost_of") == UNKNOWN_POST, UNKNOWN_POST).otherwise(own(F.col("repost_of")))
    further = {"repost_of": repost, "mentions": F.transform("mentions", own), "platform": F.lit(platform)}
    return rows.withColumns({name: own(F.col(name)) for name in _NAMED} | further)


def sightings(rows: DataFrame) -> list[Sighting]:
    """Returns each name under which each user posts."""
    second = F.coalesce(F.unix_seconds("time"), F.lit(0))
    named = _posts(rows).groupBy("platform", "user", "account", "user_name", "former_name")
    seen = named.agg(F.min(second).alias("first"), F.max(second).alias("last")).select(*Sighting._fields)
    return [Sighting(*row) for row in seen.collect()]


def renamed(rows: DataFrame, renaming: Renaming) -> DataFrame:
    """Returns `rows` with each author, profile and mention under the name of its account."""
    if not renaming.changes_any:
        return rows
    local = _bearers_by_file(rows, renaming.shared, renaming) if renaming.shared else {}
    return rows.mapInArrow(partial(_rename, renaming, local), rows.schema)


def _posts(rows: DataFrame) -> DataFrame:
    posts = rows.where((F.col("kind") == "post") & F.col("account").isNotNull())
    return posts.withColumns({"user": stable_id(), "platform": F.coalesce("platform", F.lit(""))})


def _bearers_by_file(rows: DataFrame, names: Collection[str], renaming: Renaming) -> dict[tuple[str, str], str]:
    """Returns by (file, name) the account that a shared name means there: the only user who posts under it."""
    bearing = _posts(rows).where(F.col("account").isin(sorted(names))).groupBy("source", "account", "platform")
    sole = bearing.agg(F.collect_set("user").alias("users")).where(F.size("users") == 1)
    return {(row.source, row.account): renaming.of_user[row.platform, row.users[0]] for row in sole.collect()}


def _rename(
    renaming: Renaming, local: dict[tuple[str, str], str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    def meant(source: str, name: str) -> str:
        return local.get((source, name)) or renaming.of_name.get(name, name)

    for batch in batches:
        rows = batch.select(
            ["kind", "source", "platform", "user_id", "account", "mentions", "leading_nick"]
        ).to_pylist()
        cells: dict[str, list] = {"account": [], "mentions": [], "leading_nick": []}
        for row in rows:
            source, account, mentions = row["source"], row["account"], row["mentions"]
            by_name = meant(source, account) if row["kind"] == "profile" and not row["user_id"] else account
            cells["account"].append(account and renaming.of_user.get((row["platform"] or "", row["user_id"]), by_name))
            cells["mentions"].append(mentions and list(dict.fromkeys(meant(source, name) for name in mentions)))
            cells["leading_nick"].append(meant(source, row["leading_nick"]))
        yield pa.record_batch([cells.get(name, batch[name]) for name in batch.schema.names], schema=batch.schema)
