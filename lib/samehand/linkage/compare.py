"""Measures pairs of accounts on Spark, tile by tile."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.gather import gathered
from samehand.linkage.measures import MEASURES, measure
from samehand.linkage.prepare import prepared, without_pasted
from samehand.linkage.settings import LinkSettings
from samehand.linkage.signatures import Signatures
from samehand.linkage.signing import fit_spaces, signatures
from samehand.linkage.space import Space
from samehand.linkage.tiles import TILE, block_of, task_count
from samehand.linkage.worlds import REAL, World, worlds

ENDS = ["account_a", "account_b"]
_MEASURED = (
    "world int, account_a string, account_b string, owner_a string, owner_b string, words_a int, words_b int, "
    "oddness float, " + ", ".join(f"{name} float" for name in MEASURES)
)


def measured(pairs: DataFrame, signed: DataFrame, among: Sequence[World], spaces: Mapping[int, Space]) -> DataFrame:
    """`pairs` (world, account_a, account_b) with MEASURES, both owners and word counts, and the lesser `oddness`."""
    blocks = [block_of(end, among) for end in ENDS]
    tiled = pairs.withColumns({"first": F.least(*blocks), "second": F.greatest(*blocks)})
    wanted = tiled.select(*TILE, F.explode(F.array(*ENDS)).alias("account")).distinct()
    tiles = wanted.groupBy("world", "account").agg(F.collect_list(F.struct("first", "second")).alias("tiles"))
    members = signed.drop("search").join(tiles, ["world", "account"], "inner").select("*", F.inline("tiles"))
    one, other = (side.repartition(task_count(pairs), *TILE).groupBy(*TILE) for side in (tiled, members.drop("tiles")))
    widths = {number: space.widths for number, space in spaces.items()}
    return one.cogroup(other).applyInPandas(partial(_measure_tile, widths), _MEASURED)


def compare_pairs(posts: DataFrame, pairs: DataFrame, settings: LinkSettings, seed: int) -> DataFrame:
    """(account_a, account_b, MEASURES) for the given pairs of accounts of `posts`."""
    ready = without_pasted(prepared(posts).localCheckpoint())
    paired = pairs.select(F.explode(F.array(*ENDS)).alias("account"))
    active = posts.groupBy("account").count().where(F.col("count") >= settings.fewest_posts).select("account")
    accounts = gathered(ready, active.union(paired), settings, seed).localCheckpoint()
    real = worlds(accounts.count(), settings.fewest_posts, seed, training=False)
    spaces = fit_spaces(accounts, real)
    given = pairs.select(F.lit(REAL).alias("world"), *ENDS)
    signed = signatures(accounts.join(F.broadcast(paired.distinct()), "account", "left_semi"), real, spaces)
    return measured(given, signed, real, spaces).select(*ENDS, *MEASURES)


def measure_rows(pairs: pd.DataFrame, members: pd.DataFrame, widths: Sequence[int]) -> pd.DataFrame:
    """As `measured`, for pairs among these rows of SIGNATURE."""
    signed = Signatures.of(members, widths)
    a, b = (signed.accounts.get_indexer(pairs[end]) for end in ENDS)
    if (a < 0).any() or (b < 0).any():
        raise ValueError("A pair names an account that has no signature.")
    owners, words, oddness = (members[name].to_numpy() for name in ("owner", "words", "oddness"))
    about = {
        **{name: pairs[name].to_numpy() for name in ("world", *ENDS)},
        "owner_a": owners[a],
        "owner_b": owners[b],
        "words_a": words[a],
        "words_b": words[b],
        "oddness": oddness[[a, b]].min(0),
    }
    return measure(signed, a, b).assign(**about)


def _measure_tile(widths: Mapping[int, Sequence[int]], pairs: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    return measure_rows(pairs, members, widths[pairs["world"].iloc[0]])
