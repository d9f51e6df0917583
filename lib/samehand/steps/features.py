"""The stored `features` stage. It reads only the posts that its last result did not count."""

from typing import TypedDict

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.features.accounts import NEEDS_COLUMN, completed, counted_features
from samehand.features.measuring import Recipe
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.facts import PROFILES, Ingested
from samehand.steps.run import Run

VERSION = 2
_COUNTED, _DIGESTS = "counted.parquet", "digests.parquet"


class FeaturesFacts(TypedDict):
    method: str
    accounts: int
    accounts_recomputed: int
    accounts_parsed: int
    languages: dict[str, int]


def features(run: Run, ingested: Ingested) -> Stage[FeaturesFacts]:
    """Returns the stage that holds features.parquet."""
    recipe = Recipe.from_settings(run.settings.features)
    method = f"{VERSION}-{recipe.digest()}"

    def build(stage: Stage) -> FeaturesFacts:
        posts = ingested.table("posts.parquet")
        previous = run.store.previous("features")
        if previous and previous.facts["method"] == method:
            digests = stage.write_table(_DIGESTS, _compared(posts, previous.table(_DIGESTS)))
            counted = _brought_up_to_date(previous.table(_COUNTED), posts, digests, recipe)
        else:
            stage.write_table(_DIGESTS, posts.groupBy("account").agg(*_digest()))
            counted = counted_features(posts, recipe).withColumn("fresh", F.lit(True))
        counted = stage.write_table(_COUNTED, counted)
        profiles = ingested.table(PROFILES) if ingested.has(PROFILES) else None
        stage.write_table("features.parquet", completed(counted.drop("fresh"), posts, profiles))
        facts = _summary(counted, method)
        _note_what_is_missing(stage, facts, recipe, ingested.facts["columns"])
        return facts

    return run.store.stage("features", VERSION, build, needs=[ingested], inputs=[method, recipe.syntax_words > 0])


def _hash() -> Column:
    """Returns a hash of all that the features read from a post."""
    read = ("text", "time", F.size("mentions"), "mentions", F.isnull("reply_to"), F.isnull("repost_of"))
    return F.xxhash64(*read).cast("decimal(20, 0)")


def _digest() -> list[Column]:
    """Returns the digest of an account's posts, a sum in which their order does not matter, and their latest time."""
    return [F.sum(_hash()).alias("digest"), F.max("time").alias("latest")]


def _compared(posts: DataFrame, earlier: DataFrame) -> DataFrame:
    """Returns each account's digest, whether its posts up to the time `since` are `intact`, and if any were `added`."""
    known = earlier.select("account", F.col("digest").alias("known"), F.col("latest").alias("since"))
    later = F.coalesce(F.col("time") > F.col("since"), F.lit(False))
    intact = F.coalesce(F.sum(F.when(~later, _hash())) == F.first("known"), F.lit(False))
    return (
        posts.join(known, "account", "left")
        .groupBy("account")
        .agg(*_digest(), F.first("since").alias("since"), intact.alias("intact"), F.max(later).alias("added"))
    )


def _brought_up_to_date(earlier: DataFrame, posts: DataFrame, digests: DataFrame, recipe: Recipe) -> DataFrame:
    """Returns all counts. An account with only later posts resumes its own, and any other change starts afresh."""
    changed = digests.where("added OR NOT intact").select("account", "intact", "since")
    unread = posts.join(changed, "account", "inner").where("NOT intact OR time > since")
    resumed = earlier.join(digests.where("intact AND added"), "account", "left_semi")
    kept = earlier.join(digests.where("intact AND NOT added"), "account", "left_semi")
    fresh = counted_features(unread, recipe, resumed)
    return fresh.withColumn("fresh", F.lit(True)).unionByName(kept.withColumn("fresh", F.lit(False)))


def _summary(counted: DataFrame, method: str) -> FeaturesFacts:
    groups = counted.groupBy("language").agg(F.count("*"), F.count_if("fresh"), F.count("tree_depth")).collect()
    return {
        "method": method,
        "accounts": sum(group[1] for group in groups),
        "accounts_recomputed": sum(group[2] for group in groups),
        "accounts_parsed": sum(group[3] for group in groups),
        "languages": dict(sorted((group[0] or "unknown", group[1]) for group in groups)),
    }


def _note_what_is_missing(stage: Stage, facts: FeaturesFacts, recipe: Recipe, columns: list[str]) -> None:
    languages = dict(facts["languages"])
    unknown = languages.pop("unknown", 0)
    unparsed = [language for language in languages if language not in recipe.models]
    if recipe.syntax_words == 0:
        stage.note("syntax was left out: features.syntax_words is 0.")
    elif not recipe.models:
        stage.note("syntax was left out: there is no parser. `samehand models` builds them.")
    elif unparsed:
        stage.note(f"syntax was left out for accounts that write {', '.join(unparsed)}: there is no parser for them.")
    if unknown:
        stage.note(
            f"word-list and syntax features were left out for {unknown:,} of {facts['accounts']:,} accounts: "
            f"too few of their words are on the lists for {', '.join(recipe.lexicons.languages)}."
        )
    needs = {"the time between posts": "time", **NEEDS_COLUMN}
    if absent := [f"{what} (no {column})" for what, column in needs.items() if column not in columns]:
        stage.note(f"left out, since the posts lack a column: {', '.join(absent)}.")
