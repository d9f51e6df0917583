"""From rows to the posts table: the rules that need to see all rows, which are unique ids and known accounts."""

from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from samehand.posts import POSTS
from samehand.runtime.spark.task_tables import Mapped, computed
from samehand.sources.cells.user_names import STABLE_IDS
from samehand.sources.files.batches import ROWS, batches
from samehand.sources.readers.tabular import ArrowRows
from samehand.sources.rows.columnar import table_rows
from samehand.sources.rows.columns import POST_COLUMNS, ignored
from samehand.sources.rows.merging import MANY_NAMES, NAMES_COMPARED, Bearers
from samehand.sources.rows.records import Reason
from samehand.sources.rows.row_counts import Group
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings

ROW_TYPE = from_arrow_schema(ROWS)
_MOST_DOUBTFUL = 1000


def posts_from_frame(table: DataFrame, settings: IngestSettings | None = None) -> DataFrame:
    """Returns any DataFrame of posts in the posts schema, by the rules of `ingest`, and without unusable rows."""
    rules = Rules(settings or IngestSettings())
    rows = frame_rows(table, rules, "The DataFrame")
    return posts_of(with_unique_ids(rows), rows, resolve="mentions" not in post_columns(table, rules, "The DataFrame"))


def frame_rows(table: DataFrame, rules: Rules, source: str) -> DataFrame:
    return computed([frame_reading(table, rules, source)], ROWS)


def frame_reading(table: DataFrame, rules: Rules, source: str) -> Mapped:
    chosen = table.select([column.alias(field) for field, column in post_columns(table, rules, source).items()])
    return Mapped(chosen, partial(_read_batches, rules, source))


def post_columns(table: DataFrame, rules: Rules, source: str) -> dict[str, Column]:
    paths, found = _matched(table, rules, source)
    return {field: F.col(".".join(map(_quoted, paths[index]))) for field, index in found.items()}


def unread(table: DataFrame, rules: Rules, source: str) -> list[str]:
    """Returns a note on the columns of `table` that are ignored, if any are."""
    paths, found = _matched(table, rules, source)
    return [f"of the posts, {words}"] if (words := ignored([".".join(path) for path in paths], found)) else []


def _matched(table: DataFrame, rules: Rules, source: str) -> tuple[list[tuple[str, ...]], dict[str, int]]:
    paths: list[tuple[str, ...]] = [
        path
        for field in table.schema
        for path in (
            [(field.name, inner) for inner in field.dataType.names]
            if isinstance(field.dataType, StructType)
            else [(field.name,)]
        )
    ]
    return paths, POST_COLUMNS.choosing(rules.settings.columns).require([".".join(path) for path in paths], source)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _read_batches(rules: Rules, source: str, table: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    read = (ArrowRows({name: batch[name] for name in batch.schema.names}) for batch in table)
    return batches(row for columns in read for row in table_rows(columns, rules, source))


def stable_id() -> Column:
    """Returns a row's `user_id`, if it is one of the `STABLE_IDS`."""
    return F.when(F.col("user_id").rlike(f"^({'|'.join(STABLE_IDS)})"), F.col("user_id"))


def usable_of(rows: DataFrame) -> DataFrame:
    return rows.where((F.col("kind") == "post") & F.col("reason").isNull()).drop("profile")


def with_unique_ids(rows: DataFrame) -> DataFrame:
    """Returns the usable rows, in which all but the earliest of those that share an id have been given a reason.

    Rows without an id of their own may be alike in everything, as when someone says "ok" twice: those are numbered.
    A copy that may have been cut short gives way to any other.
    """
    order = [F.col("maybe_cut"), F.col("time").asc_nulls_last(), *map(F.col, [*POSTS.names[1:], "leading_nick"])]
    alike = Window.partitionBy("post_id").orderBy(*order).rowsBetween(Window.unboundedPreceding, Window.currentRow)
    content = F.struct("account", "text")
    compared = {"place": F.row_number().over(alike), "same": content == F.first(content).over(alike)}
    ranked = usable_of(rows).withColumns(compared)
    later, derived = F.col("place") > 1, F.col("derived_id")
    repeat = F.when(F.col("same"), Reason.DUPLICATE.value).otherwise(Reason.REPEATED_POST_ID.value)
    numbered = F.when(later & derived, F.concat_ws("-", "post_id", F.col("place").cast("string")))
    settled = {"reason": F.when(later & ~derived, repeat), "post_id": F.coalesce(numbered, "post_id")}
    return ranked.withColumns(settled).drop("place", "same")


def posts_of(unique: DataFrame, rows: DataFrame, *, resolve: bool, few: bool = False) -> DataFrame:
    """Returns the posts table. Written mentions become accounts if `resolve`, and without a shuffle if `few`."""
    posts = unique.where(F.col("reason").isNull())
    if resolve:
        written, names = F.col("written_mentions"), F.concat(F.array("leading_nick"), "mentions")
        lists = usable_of(rows).where(written).select(names.alias("names")).distinct()
        # Other rows join under a list that matches none and is their own, or all of them would meet in one task.
        keyed = posts.withColumn("names", F.when(written, names).otherwise(F.array("post_id", F.lit(None))))
        resolved = _resolved(lists, rows.select("account"))
        posts = keyed.join(F.broadcast(resolved) if few else resolved, "names", "left")
        posts = posts.withColumn("mentions", F.coalesce("resolved", "mentions"))
    return posts.select(POSTS.names)


def _resolved(lists: DataFrame, accounts: DataFrame) -> DataFrame:
    """Returns (names, resolved), spelt as the accounts are. The first, a leading nick, stays only if it is one."""
    key = F.lower(F.regexp_replace("account", r"^([^:@]+:)?@", "$1")).alias("key")
    spellings = F.count("*").over(Window.partitionBy("key"))
    known = accounts.dropna().distinct().select("account", key).withColumn("sole", spellings == 1)
    written = lists.select("names", F.posexplode("names").alias("place", "name"))
    name = F.col("name")
    meant = (F.lower(name) == F.col("key")) & (F.col("sole") | (name == F.col("account")))
    matched = written.where(name.isNotNull()).join(known, meant, "left")
    account = F.coalesce("account", F.when(F.col("place") > 0, name))
    in_order = F.sort_array(F.collect_list(F.struct("place", account.alias("account"))))["account"]
    names = F.array_distinct(F.filter(in_order, lambda found: found.isNotNull()))
    return matched.groupBy("names").agg(names.alias("resolved"))


def grouped(rows: DataFrame) -> list[Group]:
    """Counts the readers' rows by what became of them, in one job."""
    remark = F.when(F.col("kind") == "remark", F.col("detail")).alias("remark")
    first = F.struct((-F.col("size")).alias("rank"), "source", F.length("where").alias("digits"), "where", "detail")
    example = F.min(first).alias("example")
    size, usable = F.count("*").alias("rows"), (F.col("kind") == "post") & F.col("reason").isNull()
    # Apart, since finding an example takes a sort, and nearly all rows need none.
    odd = rows.where(~usable).groupBy("kind", "reason", remark).agg(size, example, F.sum("size").alias("size"))
    ids = F.count_distinct(F.xxhash64("post_id")).alias("ids")
    names = F.when(F.col("written_mentions"), F.octet_length(F.concat_ws(" ", "leading_nick", "mentions")))
    users = F.count(stable_id()).alias("users")
    mixed = (F.min("service") != F.max("service")) | (F.count(F.coalesce("writer_id", "writer_name")) > 0)
    sound = rows.where(usable).agg(
        F.lit("post").alias("kind"), size, F.sum(names).alias("written"), ids, users, mixed.alias("may_merge")
    )
    counted = odd.unionByName(sound, allowMissingColumns=True).where("rows > 0").collect()
    return [Group(*(group[name] for name in Group._fields)) for group in counted]


def bearers_of(rows: DataFrame) -> list[Bearers]:
    """Returns the `Bearers` of the accounts that may be several people, the likeliest first."""
    signs = {
        "services": F.when(F.col("platform").isNull(), F.col("service")),
        "user_ids": F.col("writer_id"),
        "names": F.col("writer_name"),
    }
    lists = (F.slice(F.array_sort(F.collect_set(sign)), 1, NAMES_COMPARED).alias(name) for name, sign in signs.items())
    sure = (F.size("services") > 1) | (F.size("user_ids") > 1)
    doubtful = usable_of(rows).groupBy("account").agg(*lists).where(sure | (F.size("names") >= MANY_NAMES))
    return [Bearers(*row) for row in doubtful.orderBy(~sure, -F.size("names"), "account").take(_MOST_DOUBTFUL)]


def rejected_of(rows: DataFrame) -> DataFrame:
    """Returns where each rejected row stood, why it was rejected, and what could be read of it."""
    place = [F.col("source"), F.col("where").alias("position")]
    return rows.where(F.col("reason").isNotNull()).select(
        *place, "reason", "detail", "post_id", "account", "time", "text"
    )


def profiles_of(rows: DataFrame, posts: DataFrame) -> DataFrame:
    """Returns the latest profile of each account that has posts."""
    latest = F.max(F.struct("time", "profile"))["profile"].alias("profile")
    profiles = rows.where(F.col("kind") == "profile").groupBy("account").agg(latest)
    return profiles.join(posts, "account", "left_semi").select("account", "profile.*")
