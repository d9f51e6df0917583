"""Computes the linkage paper's features in each copy of the corpus, and the measures that compare them."""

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
from samehand.linkage.comparing.paper import FAMILIES, PAPER_MEASURES
from samehand.linkage.pairing.tasks import Tasks
from samehand.linkage.training.copies import CorpusCopy

_COUNTED = [family for family in FAMILIES if family != "network"]
# Fewer posts than `evaluate` compares, since every candidate pair of every copy costs their square.
_EDIT_POSTS, _DIMENSIONS = 10, 50


def posts_in_copies(posts: DataFrame, tasks: Tasks, copies: Sequence[CorpusCopy]) -> DataFrame:
    """Returns every copy's posts, with its number and their real `owner`. An account's name starts with its copy.

    A post without words of its own, such as a repost or a pasted one, is left out.
    """
    authors = posts.sparkSession.range(copies[0].blocks).mapInArrow(
        partial(_authors, tasks, copies), "account string, post_id string, training_copy int"
    )
    return posts.withColumnRenamed("account", "owner").join(authors, "post_id", "inner")


def paper_profiles(
    posts: DataFrame, in_copies: DataFrame, network: DataFrame, settings: FeaturesSettings, seed: int
) -> DataFrame:
    """Returns (account, a list of features for each family, its Word2Vec centre, a sample of its texts)."""
    in_copies = in_copies.drop("training_copy", "owner")
    usable = [feature for feature in COUNTED if feature.survives_split]
    families = {feature.name: "gaps" if feature.name.startswith("gap_") else feature.family for feature in usable}
    lists = (F.array(*(name for name in families if families[name] == family)) for family in _COUNTED)
    return (
        account_features(in_copies, settings)
        .select("account", *map(Column.alias, lists, _COUNTED))
        .join(network, "account", "left")
        .join(centres(in_copies, word_vectors(posts, _DIMENSIONS, seed)), "account", "left")
        .join(sample_texts(in_copies, _EDIT_POSTS, seed), "account", "left")
    )


def with_paper_measures(pairs: DataFrame, profiles: DataFrame) -> DataFrame:
    keyed = pairs.withColumns({f"key_{end}": F.concat_ws(" ", "training_copy", f"account_{end}") for end in "ab"})
    named = keyed.select(*(F.col(f"key_{end}").alias(f"account_{end}") for end in "ab"))
    edits = edit_distances(named, profiles.select("account", "texts").dropna()).toDF("key_a", "key_b", "edits")
    joined = keyed.join(edits, ["key_a", "key_b"], "left")
    for end in "ab":
        side = profiles.select(F.col("account").alias(f"key_{end}"), F.struct(*FAMILIES, "centre").alias(end))
        joined = joined.join(side, f"key_{end}", "left")
    found = (F.expr(sql).cast("float").alias(name) for name, (*_, sql) in PAPER_MEASURES.items())
    return joined.select(*pairs.columns, *found)


def _authors(tasks: Tasks, copies: Sequence[CorpusCopy], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for block in (block for batch in batches for block in batch["id"].to_pylist()):
        compared = tasks.compared(block)
        for copy in (copy for copy in copies if block < copy.blocks):
            for part in copy.of(compared)[0].accounts:
                own = compared.posts.rows["post_id"].take(part.rows[compared.posts.lengths[part.rows] > 0])
                names = pa.repeat(f"{copy.number} {part.account}", len(own))
                numbers = pa.repeat(pa.scalar(copy.number, pa.int32()), len(own))
                yield pa.record_batch({"account": names, "post_id": own, "training_copy": numbers})
