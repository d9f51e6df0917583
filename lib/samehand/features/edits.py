"""The mean Levenshtein distance between two accounts' posts, and the sample of posts that it is taken on."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from samehand.text.sentences import plain_text

LONGEST_POST = 1000  # A comparison costs the product of both lengths.
PAIRS_A_BLOCK = 100_000
POST_PAIRS_A_CALL = 4_000_000


def sample_texts(posts: DataFrame, most: int, seed: int) -> DataFrame:
    """Returns (account, texts): up to `most` of its plain texts that are not empty, in a seeded order."""
    texts = posts.select("account", "post_id", F.substring(plain_text(), 1, LONGEST_POST).alias("text"))
    place = F.row_number().over(Window.partitionBy("account").orderBy(F.xxhash64(F.lit(seed), "post_id"), "post_id"))
    return (
        texts.where(F.col("text") != "")
        .withColumn("place", place)
        .where(F.col("place") <= most)
        .groupBy("account")
        .agg(F.sort_array(F.collect_list(F.struct("place", "text")))["text"].alias("texts"))
    )


def edit_distances(pairs: DataFrame, texts: DataFrame) -> DataFrame:
    """Returns (account_a, account_b, edit_distance), null where either has no text. Texts travel once a block."""
    blocks = max(pairs.sparkSession.sparkContext.defaultParallelism * 2, pairs.count() // PAIRS_A_BLOCK)
    blocked = pairs.select("account_a", "account_b", F.pmod(F.xxhash64("account_b"), F.lit(blocks)).alias("block"))
    needed = blocked.select(F.col("block").alias("home"), F.explode(F.array("account_a", "account_b")).alias("account"))
    supplied = needed.distinct().join(texts, "account", "inner").select("home", "account", "texts")
    # Partitioned by hand, because Spark would judge these few bytes to be one task's work.
    return (
        blocked.repartition(blocks, "block")
        .groupBy("block")
        .cogroup(supplied.repartition(blocks, "home").groupBy("home"))
        .applyInPandas(mean_distances, "account_a string, account_b string, edit_distance double")
    )


def mean_distances(pairs: pd.DataFrame, texts: pd.DataFrame) -> pd.DataFrame:
    """Returns the distances in one block of `pairs` (account_a, account_b), from its `texts` (account, texts)."""
    posts = {account: list(own) for account, own in zip(texts["account"], texts["texts"], strict=True)}
    longest = max(map(len, posts.values()), default=1)
    partners, means = pairs["account_b"].to_numpy(), np.full(len(pairs), np.nan)
    usable = np.flatnonzero(pairs["account_a"].isin(posts) & pairs["account_b"].isin(posts))
    for account, places in pairs.iloc[usable].groupby("account_a").indices.items():
        step = max(1, POST_PAIRS_A_CALL // (len(posts[account]) * longest))
        for start in range(0, len(places), step):
            rows = usable[places[start : start + step]]
            theirs = [posts[partner] for partner in partners[rows]]
            sizes = np.array([len(own) for own in theirs])
            distances = cdist(posts[account], [text for own in theirs for text in own], scorer=Levenshtein.distance)
            means[rows] = np.add.reduceat(distances.sum(axis=0), sizes.cumsum() - sizes) / sizes / len(distances)
    return pairs[["account_a", "account_b"]].assign(edit_distance=means)
