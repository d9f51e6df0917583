"""From rows to the posts table: the rules that need to see all rows, which are unique ids and known accounts."""

from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from samehand.posts import POSTS
from samehand.sources.batches import ROWS, batches
from samehand.sources.columns import POST_COLUMNS
from samehand.sources.readers.tabular import arrow_posts
from samehand.sources.records import Reason
from samehand.sources.rules import Rules
from samehand.sources.settings import IngestSettings

ROW_TYPE = from_arrow_schema(ROWS)


def posts_from_frame(table: DataFrame, settings: IngestSettings | None = None) -> DataFrame:
    """Any DataFrame of posts in the posts schema, under the rules of `ingest`. Unusable rows are left out."""
    rules = Rules(settings or IngestSettings())
    rows = frame_rows(table, rules, "The DataFrame")
    return posts_of(with_unique_ids(rows), rows, resolve="mentions" not in post_columns(table, rules, "The DataFrame"))


def frame_rows(table: DataFrame, rules: Rules, source: str) -> DataFrame:
    chosen = table.select([column.alias(field) for field, column in post_columns(table, rules, source).items()])
    return chosen.mapInArrow(partial(_read_batches, rules, source), ROW_TYPE)


def post_columns(table: DataFrame, rules: Rules, source: str) -> dict[str, Column]:
    paths = [
        path
        for field in table.schema
        for path in (
            [(field.name, inner) for inner in field.dataType.names]
            if isinstance(field.dataType, StructType)
            else [(field.name,)]
        )
    ]
    found = POST_COLUMNS.choosing(rules.settings.columns).require([".".join(path) for path in paths], source)
    return {field: F.col(".".join(map(_quoted, paths[index]))) for field, index in found.items()}


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _read_batches(rules: Rules, source: str, table: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    posts = (post for batch in table for post in arrow_posts({name: batch[name] for name in batch.schema.names}))
    return batches(rules.apply(posts, source))


def with_unique_ids(rows: DataFrame) -> DataFrame:
    """The usable rows, in which all but the earliest of those that share an id have been given a reason.

    Rows without an id of their own may be alike in everything, as when someone says "ok" twice: those are numbered.
    A copy that may have been cut short gives way to any other.
    """
    order = [F.col("maybe_cut"), F.col("time").asc_nulls_last(), *map(F.col, [*POSTS.names[1:], "leading_nick"])]
    alike = Window.partitionBy("post_id").orderBy(*order).rowsBetween(Window.unboundedPreceding, Window.currentRow)
    content = F.struct("account", "text")
    usable = rows.where((F.col("kind") == "post") & F.col("reason").isNull()).drop("profile")
    ranked = usable.withColumns({"place": F.row_number().over(alike), "same": content == F.first(content).over(alike)})
    later, derived = F.col("place") > 1, F.col("derived_id")
    repeat = F.when(F.col("same"), Reason.DUPLICATE.value).otherwise(Reason.REPEATED_POST_ID.value)
    numbered = F.when(later & derived, F.concat_ws("-", "post_id", F.col("place").cast("string")))
    settled = {"reason": F.when(later & ~derived, repeat), "post_id": F.coalesce(numbered, "post_id")}
    return ranked.withColumns(settled).drop("place", "same")


def posts_of(unique: DataFrame, rows: DataFrame, *, resolve: bool) -> DataFrame:
    """`resolve` may be false if no row has `written_mentions`, which saves three shuffles."""
    posts = unique.where(F.col("reason").isNull())
    if resolve:
        resolved = _resolved_mentions(posts, rows.select("account"))
        posts = posts.join(resolved, "post_id", "left").withColumn("mentions", F.coalesce("resolved", "mentions"))
    return posts.select(POSTS.names)


def _resolved_mentions(posts: DataFrame, accounts: DataFrame) -> DataFrame:
    """(post_id, resolved): names as their accounts spell them. A leading nick counts only if it is an account."""
    key = F.lower(F.regexp_replace("account", "^@", "")).alias("key")
    known = accounts.where(F.col("account").isNotNull()).groupBy(key).agg(F.collect_set("account").alias("spellings"))
    candidates = F.concat(F.array("leading_nick"), "mentions")
    written = posts.where("written_mentions").select("post_id", F.posexplode(candidates).alias("place", "name"))
    name, spellings = F.col("name"), F.col("spellings")
    matched = written.where(name.isNotNull()).join(known, F.lower(name) == F.col("key"), "left")
    account = (
        F.when(F.array_contains(spellings, name), name)
        .when(F.size(spellings) == 1, spellings[0])
        .when(F.col("place") > 0, name)
    )
    in_order = F.sort_array(F.collect_list(F.struct("place", account.alias("account"))))["account"]
    names = F.array_distinct(F.filter(in_order, lambda found: found.isNotNull()))
    return matched.groupBy("post_id").agg(names.alias("resolved"))


def rejected_of(rows: DataFrame) -> DataFrame:
    """Where each rejected row stood, why it was rejected, and what could be read of it."""
    place = [F.col("source"), F.col("where").alias("position")]
    return rows.where(F.col("reason").isNotNull()).select(
        *place, "reason", "detail", "post_id", "account", "time", "text"
    )


def profiles_of(rows: DataFrame, posts: DataFrame) -> DataFrame:
    """The latest profile of each account that has posts."""
    latest = F.max(F.struct("time", "profile"))["profile"].alias("profile")
    profiles = rows.where(F.col("kind") == "profile").groupBy("account").agg(latest)
    return profiles.join(posts, "account", "left_semi").select("account", "profile.*")
