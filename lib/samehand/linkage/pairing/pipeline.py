"""From posts to measured pairs, in the corpus as it is and in its training copies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.linkage.encoding.space import Space
from samehand.linkage.measures.registry import ALL_NEEDS, MEASURES, NEEDS, OPTIONAL
from samehand.linkage.pairing.candidates import candidate_pairs, exact_nearest
from samehand.linkage.pairing.histories import histories
from samehand.linkage.pairing.measuring import measured
from samehand.linkage.pairing.normalisation import normalised
from samehand.linkage.pairing.preparation import in_context, prepared, without_pasted
from samehand.linkage.pairing.reduced_search import recall, reduced_nearest
from samehand.linkage.pairing.signatures import SAMPLED_ACCOUNTS, fit_space, signature_files
from samehand.linkage.pairing.statuses import Lists, account_statuses
from samehand.linkage.pairing.whole import whole_pairs
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import COMPARED, CORPUS, ENDS
from samehand.linkage.training.copies import CorpusCopy, corpus_copies
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.spark.concurrency import together
from samehand.runtime.spark.task_files import SharedFile

FEWEST_ACCOUNTS = 20
"""With fewer, nothing tells a writer's habit from the community's."""

Keep = Callable[[str, DataFrame], DataFrame]
"""Computes a table that is read more than once, under a name, and gives it back."""


@dataclass(frozen=True)
class Corpus:
    posts: DataFrame
    """Prepared, of all accounts."""
    accounts: DataFrame
    """Each with its status."""
    statuses: dict[str, int]
    """How many accounts have each."""
    histories: DataFrame
    """Of the compared accounts."""
    copies: list[CorpusCopy]


@dataclass(frozen=True)
class Pairing:
    pairs: DataFrame
    """Of all copies, with MEASURES and COHORT_MEASURES, kept under the name "pairs"."""
    space: Space
    """Of the corpus as it is."""
    search_recall: dict[str, float] | None = None
    """None where the search was exhaustive."""
    encoded: Path | None = None
    """The signatures of all compared accounts, where one task has left them in a mounted file."""


def gather(posts: DataFrame, lists: Lists, settings: LinkSettings, seed: int, keep: Keep, *, training: bool) -> Corpus:
    """Decides which accounts are compared, and gathers their own words. Only `training` splits any."""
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
    return Corpus(ready, accounts, statuses, written, copies)


def pair_up(
    corpus: Corpus,
    settings: LinkSettings,
    keep: Keep,
    folder: Place | None = None,
    indexed: Callable[[Space], list[SharedFile]] | None = None,
) -> Pairing:
    """Finds and measures the candidate pairs of each copy.

    A large corpus shares files between tasks, in `folder` if there is one. `indexed` can give the signatures of the
    corpus as it is, in its space, so that an index spares encoding them twice.
    """
    needs, real = ALL_NEEDS if settings.paper_features else NEEDS, corpus.copies[0]

    def kept(pairs: DataFrame) -> DataFrame:
        return keep("pairs", pairs if settings.paper_features else pairs.drop(*OPTIONAL))

    if real.accounts <= min(SAMPLED_ACCOUNTS, settings.exact_up_to):
        file = folder.path / "signatures.arrow" if isinstance(folder, LocalPlace) else None
        pairs, space = whole_pairs(corpus.histories, corpus.copies, needs, settings.candidates, kept, file)
        return Pairing(pairs, space, encoded=file)

    def paired(copy: CorpusCopy) -> Pairing:
        space, spark = fit_space(corpus.histories, copy, needs), corpus.histories.sparkSession
        if copy is real and indexed and not settings.paper_features:
            files = indexed(space)
        else:
            files = signature_files(corpus.histories, copy, space, needs, folder)
        exact, count = copy is not real or real.accounts <= settings.exact_up_to, settings.candidates
        found = (
            exact_nearest(spark, files, copy, count) if exact else reduced_nearest(spark, files, copy, count, folder)
        )
        candidates = keep(f"candidates-{copy.number}", candidate_pairs(found))
        checked = None if exact else recall(files, candidates, count)
        return Pairing(keep(f"measured-{copy.number}", measured(candidates, files, copy.number)), space, checked)

    copies = together(*(partial(paired, copy) for copy in corpus.copies))
    every = reduce(DataFrame.union, (copy.pairs for copy in copies))
    return replace(copies[0], pairs=kept(normalised(every, real.accounts)))


def compare_pairs(posts: DataFrame, pairs: DataFrame, settings: LinkSettings, seed: int) -> DataFrame:
    """Returns (account_a, account_b, MEASURES) for the given `pairs` of accounts of `posts`."""
    ready = without_pasted(prepared(in_context(posts)).localCheckpoint())
    paired = pairs.select(F.explode(F.array(*ENDS)).alias("account"))
    active = posts.groupBy("account").count().where(F.col("count") >= settings.fewest_posts).select("account")
    written = histories(ready, active.union(paired), settings, seed).localCheckpoint()
    (corpus,) = corpus_copies(written.count(), settings.fewest_posts, seed, training=False)
    wanted = written.join(F.broadcast(paired.distinct()), "account", "left_semi")
    files = signature_files(wanted, corpus, fit_space(written, corpus, ALL_NEEDS), ALL_NEEDS, None)
    return measured(pairs, files, CORPUS).select(*ENDS, *MEASURES)


def _check_enough(statuses: dict[str, int], settings: LinkSettings) -> None:
    if sum(statuses.values()) == 1:
        raise InputError("All posts are by a single account, so there is no pair to compare. Check the account column.")
    if statuses.get(COMPARED, 0) < FEWEST_ACCOUNTS:
        apart = "".join(f"; {status}: {count:,}" for status, count in statuses.items() if status != COMPARED)
        raise InputError(
            f"Too few accounts: linking needs {FEWEST_ACCOUNTS} with {settings.fewest_posts} or more posts "
            f"(found: {statuses.get(COMPARED, 0)}{apart}). Give more posts, or lower link.fewest_posts."
        )
