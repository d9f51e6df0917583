"""The features of every account: one shuffle, one tokenising, one pass."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from operator import itemgetter

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from samehand.features.catalogue import COUNTED
from samehand.features.counts import CountedPost
from samehand.features.measuring import Measurement, Recipe
from samehand.features.profile import PROFILE, TYPED_IN
from samehand.features.settings import FeaturesSettings
from samehand.runtime.spark.session import task_count
from samehand.text.sentences import HASHTAG, LINK, prose, tokenise

NEEDS_COLUMN = {"replies": "reply_to", "reposts": "repost_of"}
"""Features that would read 0 for everyone if the export had no such column."""
_COUNTED = pa.schema(
    [(name, pa.string()) for name in ("account", "language", "state")]
    + [(feature.name, pa.float64()) for feature in COUNTED]
)
_ACCOUNTS_PER_BATCH = 1000


def account_features(posts: DataFrame, settings: FeaturesSettings, profiles: DataFrame | None = None) -> DataFrame:
    """Returns `account`, and one double for each of FEATURES. What cannot be computed is null."""
    return completed(counted_features(posts, Recipe.from_settings(settings)), posts, profiles)


def counted_features(posts: DataFrame, recipe: Recipe, resumed: DataFrame | None = None) -> DataFrame:
    """Returns (account, language, state, COUNTED). An account's row depends on its own posts alone.

    `resumed` holds the (account, state) of an earlier result by the same recipe, to which `posts` are added.
    """
    prepared = posts.select(
        "account",
        prose().alias("prose"),
        F.unix_micros("time").alias("time"),
        F.size("mentions").alias("mentions"),
        F.regexp_count(F.regexp_replace("text", LINK, ""), F.lit(HASHTAG)).alias("hashtags"),
        F.regexp_count("text", F.lit(LINK)).alias("links"),
        F.col("reply_to").isNotNull().alias("is_reply"),
        F.col("repost_of").isNotNull().alias("is_repost"),
    )
    if resumed is None:
        prepared = prepared.withColumn("state", F.lit(None).cast("string"))
    else:
        prepared = prepared.unionByName(resumed.select("account", "state"), allowMissingColumns=True)
    session = posts.sparkSession
    in_order = prepared.repartition(task_count(session), "account").sortWithinPartitions("account")
    written = F.col("written") if recipe.models else F.lit(None).cast("string")
    rows = tokenise(in_order).select("account", "state", written.alias("written"), *CountedPost._fields)
    return rows.mapInArrow(partial(_measure, session.sparkContext.broadcast(recipe)), from_arrow_schema(_COUNTED))


def completed(counted: DataFrame, posts: DataFrame, profiles: DataFrame | None) -> DataFrame:
    """Adds what does not follow from an account's own posts: its profile, and which columns the corpus has."""
    filled = posts.agg(*((F.count(column) > 0).alias(column) for column in NEEDS_COLUMN.values()))
    table = counted.crossJoin(F.broadcast(filled))
    table = table.withColumns({name: F.when(F.col(column), F.col(name)) for name, column in NEEDS_COLUMN.items()})
    if profiles is None:
        table = table.withColumns({feature.name: F.lit(None).cast("double") for feature in PROFILE})
    else:
        offered = profiles.agg(*(F.max(F.when(F.isnotnull(name), "")).alias(f"no_{name}") for name in TYPED_IN))
        blanks = {name: F.coalesce(name, f"no_{name}") for name in TYPED_IN}
        profiles = profiles.crossJoin(F.broadcast(offered)).withColumns(blanks)
        described = (F.expr(feature.sql).cast("double").alias(feature.name) for feature in PROFILE)
        table = table.join(profiles.select("account", *described), "account", "left")
    return table.drop("language", "state", *NEEDS_COLUMN.values())


def _measure(recipe: Broadcast, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    accounts = _measure_accounts(recipe.value, batches)
    while rows := list(islice(accounts, _ACCOUNTS_PER_BATCH)):
        yield pa.RecordBatch.from_pylist(rows, _COUNTED)


def _measure_accounts(recipe: Recipe, batches: Iterator[pa.RecordBatch]) -> Iterator[dict[str, object]]:
    rows = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
    for account, own in groupby(rows, itemgetter(0)):
        measurement = Measurement(recipe)
        for _, state, written, *post in own:
            if state is None:
                measurement.add(CountedPost(*post), written)
            else:
                measurement.resume(state)
        language, values = measurement.finish()
        yield {"account": account, "language": language, "state": measurement.state(), **values}
