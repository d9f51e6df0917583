"""From posts to measured pairs, in the corpus as it is and in its training copies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.encoding.space import Space
from samehand.linkage.measures.registry import ALL_NEEDS, MEASURES, NEEDS, OPTIONAL
from samehand.linkage.pairing.candidates import candidate_pairs, exact_nearest, nearest_in_cells, recall
from samehand.linkage.pairing.histories import histories
from samehand.linkage.pairing.measuring import measured
from samehand.linkage.pairing.normalisation import normalised
from samehand.linkage.pairing.preparation import in_context, prepared, without_pasted
from samehand.linkage.pairing.signatures import fit_spaces, signatures
from samehand.linkage.pairing.statuses import Lists, account_statuses
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, ENDS
from samehand.linkage.training.copies import CorpusCopy, corpus_copies

FEWEST_ACCOUNTS = 20
"""With fewer, nothing tells a writer's habit from the community's."""

Keep = Callable[[str, DataFrame], DataFrame]
"""Computes a table that is read more than once, under a name, and gives it back."""


@dataclass(frozen=True)
class Pairing:
    posts: DataFrame
    """Prepared, of all accounts."""
    accounts: DataFrame
    """Each with its status."""
    statuses: dict[str, int]
    """How many accounts have each."""
    histories: DataFrame
    """Of the compared accounts."""
    copies: list[CorpusCopy]
    space: Space
    """Of the corpus as it is."""
    pairs: DataFrame
    """Of all copies, with MEASURES and COHORT_MEASURES. Not yet computed."""
    search_recall: dict[str, float] | None
    """None where the search was exhaustive."""


def pair_up(
    posts: DataFrame, lists: Lists, settings: LinkSettings, seed: int, keep: Keep, *, training: bool
) -> Pairing:
    """Finds and measures the candidate pairs among the accounts that are compared. Only `training` splits any."""
    ready = keep("own", without_pasted(keep("prepared", prepared(in_context(posts)))))
    accounts = keep("accounts", account_statuses(ready, lists, settings))
    span = F.coalesce(F.unix_seconds(F.max("last")) - F.unix_seconds(F.min("first")), F.lit(0))
    kinds = {
        row.status: row
        for row in accounts.groupBy("status").agg(F.count("*").alias("size"), span.alias("span")).collect()
    }
    statuses = {status: kinds[status].size for status in sorted(kinds)}
    _check_enough(statuses, settings)
    written = keep("histories", histories(ready, accounts.where(F.col("status") == COMPARED), settings, seed))
    copies = corpus_copies(
        statuses[COMPARED], settings.fewest_posts, seed, training=training, span=kinds[COMPARED].span
    )
    needs = ALL_NEEDS if settings.paper_features else NEEDS
    spaces = fit_spaces(written, copies, needs)
    encoded = keep("signatures", signatures(written, copies, spaces, needs))
    candidates, search_recall = _candidates(encoded, copies, settings, keep)
    pairs = normalised(keep("measured", measured(candidates, encoded, copies)), statuses[COMPARED])
    pairs = pairs if settings.paper_features else pairs.drop(*OPTIONAL)
    return Pairing(ready, accounts, statuses, written, copies, spaces[CORPUS], pairs, search_recall)


def compare_pairs(posts: DataFrame, pairs: DataFrame, settings: LinkSettings, seed: int) -> DataFrame:
    """Returns (account_a, account_b, MEASURES) for the given `pairs` of accounts of `posts`."""
    ready = without_pasted(prepared(in_context(posts)).localCheckpoint())
    paired = pairs.select(F.explode(F.array(*ENDS)).alias("account"))
    active = posts.groupBy("account").count().where(F.col("count") >= settings.fewest_posts).select("account")
    written = histories(ready, active.union(paired), settings, seed).localCheckpoint()
    corpus = corpus_copies(written.count(), settings.fewest_posts, seed, training=False)
    wanted = written.join(F.broadcast(paired.distinct()), "account", "left_semi")
    encoded = signatures(wanted, corpus, fit_spaces(written, corpus, ALL_NEEDS), ALL_NEEDS)
    return measured(pairs.select(F.lit(CORPUS).alias("world"), *ENDS), encoded, corpus).select(*ENDS, *MEASURES)


def _check_enough(statuses: dict[str, int], settings: LinkSettings) -> None:
    if sum(statuses.values()) == 1:
        raise InputError("All posts are by a single account, so there is no pair to compare. Check the account column.")
    if statuses.get(COMPARED, 0) < FEWEST_ACCOUNTS:
        apart = "".join(f"; {status}: {count:,}" for status, count in statuses.items() if status != COMPARED)
        raise InputError(
            f"Too few accounts: linking needs {FEWEST_ACCOUNTS} with {settings.fewest_posts} or more posts "
            f"(found: {statuses.get(COMPARED, 0)}{apart}). Give more posts, or lower link.fewest_posts."
        )


def _candidates(
    encoded: DataFrame, copies: Sequence[CorpusCopy], settings: LinkSettings, keep: Keep
) -> tuple[DataFrame, dict[str, float] | None]:
    corpus, *split = copies
    if corpus.accounts <= settings.exact_up_to:
        return keep("candidates", candidate_pairs([exact_nearest(encoded, copies, settings.candidates)])), None
    found = [nearest_in_cells(encoded, corpus, settings.candidates)]
    if split:
        found.append(exact_nearest(encoded.where(F.col("world") != CORPUS), split, settings.candidates))
    candidates = keep("candidates", candidate_pairs(found))
    return candidates, recall(encoded, candidates, corpus, settings.candidates)
