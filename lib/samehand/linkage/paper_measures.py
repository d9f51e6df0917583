"""The linkage paper's features as measures of a pair: for each family, how far apart the two accounts lie.

Profiles and places in the graph are left out, since a pretend account has neither.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.features.accounts import account_features
from samehand.features.catalogue import COUNTED
from samehand.features.settings import FeaturesSettings
from samehand.linkage.worlds import LOTS, World
from samehand.linkage.writing import Writing

_FAMILIES = {
    "activity": "timing",
    "characters": "style",
    "words": "words",
    "sentences": "style",
    "lexicons": "words",
    "syntax": "style",
}
PAPER_MEASURES = {f"paper_{family}": kind for family, kind in _FAMILIES.items()}


def paper_profiles(
    posts: DataFrame, gathered: DataFrame, worlds: Sequence[World], settings: FeaturesSettings
) -> DataFrame:
    """(account, a list of features for each family) in every world; the account's name starts with its world."""
    authors = gathered.mapInArrow(partial(_authors, worlds), "account string, post_id string")
    features = account_features(posts.drop("account").join(authors, "post_id", "inner"), settings)
    lists = (
        F.array(*(feature.name for feature in COUNTED if feature.family == family and feature.survives_split))
        for family in _FAMILIES
    )
    return features.select("account", *map(Column.alias, lists, _FAMILIES))


def with_paper_measures(pairs: DataFrame, profiles: DataFrame) -> DataFrame:
    joined = pairs
    for end in "ab":
        side = profiles.select(F.col("account").alias(f"key_{end}"), F.struct(*_FAMILIES).alias(end))
        joined = joined.join(side, F.concat_ws(" ", "world", f"account_{end}") == F.col(f"key_{end}"), "left")
    distances = (_canberra(F.col("a")[family], F.col("b")[family]) for family in _FAMILIES)
    return joined.select(*pairs.columns, *map(Column.alias, distances, PAPER_MEASURES))


def _canberra(a: Column, b: Column) -> Column:
    """The mean of |a - b| / (|a| + |b|), over the features that both have and not both at 0."""
    terms = F.array_compact(F.zip_with(a, b, lambda x, y: F.try_divide(F.abs(x - y), F.abs(x) + F.abs(y))))
    return F.try_divide(F.aggregate(terms, F.lit(0.0), lambda total, term: total + term), F.size(terms)).cast("float")


def _authors(worlds: Sequence[World], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for writing in Writing.rows(batches):
        for world in worlds:
            for part in world.accounts_of(writing) if writing.lot < world.share * LOTS else ():
                names = pa.repeat(f"{world.number} {part.account}", len(part))
                yield pa.record_batch({"account": names, "post_id": part.posts.field("post_id")})
