"""The stored `features` stage. It measures only the accounts whose posts changed since its last result."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.features.accounts import NEEDS_COLUMN, completed, counted_features
from samehand.features.measuring import Recipe
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage

VERSION = 1
_COUNTED = "counted.parquet"


def features(run: Run, ingested: Stage) -> Stage:
    """Holds features.parquet."""
    recipe = Recipe.from_settings(run.settings.features)
    method = f"{VERSION}-{recipe.digest()}"

    def build(stage: Stage) -> None:
        posts = ingested.table("posts.parquet")
        previous = run.previous("features")
        earlier = previous.table(_COUNTED) if previous and previous.facts["method"] == method else None
        counted = stage.write_table(_COUNTED, _bring_up_to_date(earlier, posts, recipe))
        profiles = ingested.table("profiles.parquet") if ingested.has("profiles.parquet") else None
        stage.write_table("features.parquet", completed(counted.drop("digest", "fresh"), posts, profiles))
        stage.facts |= {"method": method, **_summary(counted)}
        _note_what_is_missing(stage, recipe, ingested.facts["columns"])

    return run.stage("features", VERSION, build, needs=[ingested], inputs=[method, recipe.syntax_words > 0])


def _bring_up_to_date(earlier: DataFrame | None, posts: DataFrame, recipe: Recipe) -> DataFrame:
    digests = _digests(posts)
    if earlier is None:
        return counted_features(posts, recipe).join(digests, "account", "inner").withColumn("fresh", F.lit(True))
    digests = digests.localCheckpoint()
    kept = earlier.join(digests, ["account", "digest"], "left_semi").withColumn("fresh", F.lit(False))
    changed = digests.join(earlier, ["account", "digest"], "left_anti")
    fresh = counted_features(posts.join(changed, "account", "left_semi"), recipe).join(digests, "account", "inner")
    return fresh.withColumn("fresh", F.lit(True)).unionByName(kept)


def _digests(posts: DataFrame) -> DataFrame:
    """A sum of hashes of all that features read from a post, so that the order of posts does not matter."""
    read = ("text", "time", F.size("mentions"), "mentions", F.isnull("reply_to"), F.isnull("repost_of"))
    return posts.groupBy("account").agg(F.sum(F.xxhash64(*read).cast("decimal(20, 0)")).alias("digest"))


def _summary(counted: DataFrame) -> dict[str, object]:
    groups = counted.groupBy("language").agg(F.count("*"), F.count_if("fresh"), F.count("tree_depth")).collect()
    return {
        "accounts": sum(group[1] for group in groups),
        "accounts_recomputed": sum(group[2] for group in groups),
        "accounts_parsed": sum(group[3] for group in groups),
        "languages": dict(sorted((group[0] or "unknown", group[1]) for group in groups)),
    }


def _note_what_is_missing(stage: Stage, recipe: Recipe, columns: list[str]) -> None:
    languages = dict(stage.facts["languages"])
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
            f"word-list and syntax features were left out for {unknown:,} of {stage.facts['accounts']:,} accounts: "
            f"too few of their words are on the lists for {', '.join(recipe.lexicons.languages)}."
        )
    needs = {"the time between posts": "time", **NEEDS_COLUMN}
    if absent := [f"{what} (no {column})" for what, column in needs.items() if column not in columns]:
        stage.note(f"left out, since the posts lack a column: {', '.join(absent)}.")
