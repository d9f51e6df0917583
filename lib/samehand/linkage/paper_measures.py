"""The linkage paper's features as measures of a pair: a distance for each family, and both text similarities.

Profiles are left out, since a pretend account has none.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.features.accounts import account_features
from samehand.features.catalogue import COUNTED
from samehand.features.edits import edit_distances, sample_texts
from samehand.features.meaning import centres, word_vectors
from samehand.features.settings import FeaturesSettings
from samehand.linkage.worlds import LOTS, World
from samehand.linkage.writing import Writing

_FAMILIES = {
    "gaps": "timing",
    "activity": "style",
    "characters": "style",
    "words": "words",
    "sentences": "style",
    "lexicons": "words",
    "syntax": "style",
}
_TEXT_SIMILARITIES = {"paper_edit_distance": "style", "paper_meaning": "words"}
_LISTS = _FAMILIES | {"network": "contacts"}
PAPER_MEASURES = {f"paper_{family}": kind for family, kind in _LISTS.items()} | _TEXT_SIMILARITIES
# Fewer posts than `evaluate` compares, since every candidate pair of every world costs their square.
_EDIT_POSTS, _DIMENSIONS = 10, 50


def world_posts(posts: DataFrame, gathered: DataFrame, worlds: Sequence[World]) -> DataFrame:
    """The posts of every world, with their `world` and real `owner`. An account's name starts with its world.

    A post without words of its own, such as a repost or a pasted one, is left out.
    """
    authors = gathered.mapInArrow(partial(_authors, worlds), "account string, post_id string, world int")
    return posts.withColumnRenamed("account", "owner").join(authors, "post_id", "inner")


def paper_profiles(
    posts: DataFrame, in_worlds: DataFrame, network: DataFrame, settings: FeaturesSettings, seed: int
) -> DataFrame:
    """(account, a list of features for each family, its Word2Vec centre, a sample of its texts)."""
    in_worlds = in_worlds.drop("world", "owner")
    usable = [feature for feature in COUNTED if feature.survives_split]
    families = {feature.name: "gaps" if feature.name.startswith("gap_") else feature.family for feature in usable}
    lists = (F.array(*(name for name in families if families[name] == family)) for family in _FAMILIES)
    return (
        account_features(in_worlds, settings)
        .select("account", *map(Column.alias, lists, _FAMILIES))
        .join(network, "account", "left")
        .join(centres(in_worlds, word_vectors(posts, _DIMENSIONS, seed)), "account", "left")
        .join(sample_texts(in_worlds, _EDIT_POSTS, seed), "account", "left")
    )


def with_paper_measures(pairs: DataFrame, profiles: DataFrame) -> DataFrame:
    keyed = pairs.withColumns({f"key_{end}": F.concat_ws(" ", "world", f"account_{end}") for end in "ab"})
    named = keyed.select(*(F.col(f"key_{end}").alias(f"account_{end}") for end in "ab"))
    edits = edit_distances(named, profiles.select("account", "texts").dropna()).toDF("key_a", "key_b", "edits")
    joined = keyed.join(edits, ["key_a", "key_b"], "left")
    for end in "ab":
        side = profiles.select(F.col("account").alias(f"key_{end}"), F.struct(*_LISTS, "centre").alias(end))
        joined = joined.join(side, f"key_{end}", "left")
    a, b = F.col("a.centre"), F.col("b.centre")
    meaning = F.try_divide(_product(a, b), F.sqrt(_product(a, a) * _product(b, b)))
    found = [*(_canberra(F.col("a")[family], F.col("b")[family]) for family in _LISTS), F.col("edits"), meaning]
    return joined.select(*pairs.columns, *map(Column.alias, (value.cast("float") for value in found), PAPER_MEASURES))


def _product(a: Column, b: Column) -> Column:
    return F.aggregate(F.zip_with(a, b, lambda x, y: x * y), F.lit(0.0), lambda total, term: total + term)


def _canberra(a: Column, b: Column) -> Column:
    """The mean of |a - b| / (|a| + |b|), over the features that both have and not both at 0."""
    terms = F.array_compact(F.zip_with(a, b, lambda x, y: F.try_divide(F.abs(x - y), F.abs(x) + F.abs(y))))
    return F.try_divide(F.aggregate(terms, F.lit(0.0), lambda total, term: total + term), F.size(terms))


def _authors(worlds: Sequence[World], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for writing in Writing.rows(batches):
        for world in worlds:
            for part in world.accounts_of(writing) if writing.lot < world.share * LOTS else ():
                own = part.posts.field("post_id").filter([bool(text) for text in part.texts()])
                names = pa.repeat(f"{world.number} {part.account}", len(own))
                numbers = pa.repeat(pa.scalar(world.number, pa.int32()), len(own))
                yield pa.record_batch({"account": names, "post_id": own, "world": numbers})
