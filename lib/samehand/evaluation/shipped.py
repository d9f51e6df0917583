"""The model that `link` ships, under a ranking protocol: it trains itself on the same posts, and sees no key."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.linkage.pairing.pipeline import Keep, gather, pair_up
from samehand.linkage.pairing.statuses import Lists
from samehand.linkage.scoring.links import judged
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained
from samehand.linkage.training.suspects import without_suspects


def shipped_tally(posts: DataFrame, asked: DataFrame, settings: LinkSettings, seed: int, keep: Keep) -> DataFrame:
    """Returns (account_a, probability, linked, pairs) for the `asked` pairs. One that `link` does not find has 0."""
    corpus = gather(posts, Lists(), settings, seed, keep, training=True)
    pairs = pair_up(corpus, settings.model_copy(update={"paper_features": False}), keep).pairs
    examples = Examples.collect(pairs, corpus.accounts, ())
    examples.check(settings.fewest_posts)
    model = trained(without_suspects(examples, compared := corpus.statuses[COMPARED]))
    links = judged(pairs.where(F.col("world") == CORPUS), model, compared, settings)
    both_ways = links.select(F.inline(F.array(*map(_ordered, (ENDS, ENDS[::-1])))), "probability")
    scored = asked.select(*ENDS, "linked").join(both_ways, ENDS, "left").fillna({"probability": 0})
    return scored.groupBy("account_a", "probability", "linked").agg(F.count("*").alias("pairs"))


def _ordered(ends: list[str]) -> Column:
    return F.struct(*map(Column.alias, map(F.col, ends), ENDS))
