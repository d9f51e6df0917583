"""The stored `pairs` stage, which also holds the index."""

from collections.abc import Sequence
from functools import partial
from typing import NotRequired, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.features.measuring import Recipe
from samehand.linkage.index import stored
from samehand.linkage.measures.registry import code_digest
from samehand.linkage.pairing.indexing import IndexBuild
from samehand.linkage.pairing.paper_features import paper_profiles, posts_in_copies, with_paper_measures
from samehand.linkage.pairing.paper_network import edges_in_copies, network_features
from samehand.linkage.pairing.pipeline import Corpus, gather, pair_up
from samehand.linkage.settings import PAIRING
from samehand.linkage.tables import COMPARED, EXCLUDED
from samehand.posts import content_hash
from samehand.report.samples import samples
from samehand.runtime import progress
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import Stage, fingerprint
from samehand.runtime.folder.store import Store
from samehand.runtime.spark.concurrency import together
from samehand.settings import Settings
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.costs import GATHERING, MEASURING, link_costs
from samehand.steps.linking.job import Linking

PAIRS, ACCOUNTS, SAMPLES = "pairs.parquet", "accounts.parquet", "samples.parquet"
ACTIVE, _SEEN = "active.parquet", "seen.parquet"
_NEEDS_COLUMN = {"time": "when accounts are active", "thread": "rooms and threads"}


class FullRun(TypedDict):
    fingerprint: str
    code: str
    compared: int
    last_post: int | None
    not_bots: NotRequired[str]
    """A fingerprint of the accounts that the user holds to be no bots."""
    encoded_since: int
    """How many accounts the updates after it have encoded."""


class PairsFacts(TypedDict):
    """Those that are not required come with the index."""

    accounts: dict[str, int]
    """How many have each status."""
    search_recall: dict[str, float] | None
    split: bool
    """Whether the pairs include those of training copies."""
    synthetic: bool
    accounts_indexed: NotRequired[int]
    accounts_with_new_posts: NotRequired[int]
    read: NotRequired[str]
    full_run: NotRequired[FullRun]


def pairs(job: Linking, ingested: Ingested) -> Stage[PairsFacts]:
    """Holds PAIRS and ACCOUNTS; and where it is stored, SAMPLES, ACTIVE and the index."""
    chosen, training = job.settings, job.saved is None
    paper = [Recipe.from_settings(chosen.features).digest(), chosen.graph] if chosen.link.paper_features else None
    inputs = [chosen.link.model_dump(include=PAIRING), chosen.seed, job.lists, training, paper, code_digest()]
    return job.store.stage("pairs", 2, partial(_build, job, ingested), needs=[ingested], inputs=inputs)


def _build(job: Linking, ingested: Ingested, stage: Stage) -> PairsFacts:
    settings, posts, training = job.settings.link, all_posts(ingested), job.saved is None
    outputs = {"accounts": ACCOUNTS} | ({} if settings.paper_features else {"pairs": PAIRS})

    def keep(name: str, table: DataFrame) -> DataFrame:
        return stage.write_table(outputs[name], table) if name in outputs else stage.keep(name, table)

    corpus = gather(posts, job.lists, settings, job.settings.seed, keep, training=training)
    progress.expect(link_costs(ingested.facts["rows_kept"], corpus.statuses[COMPARED], settings.exact_up_to))
    progress.finished(GATHERING)
    if stage.is_stored:
        index = IndexBuild(stage.place / stored.FOLDER, corpus, indexed(corpus.accounts, job.watched), settings)
        mounted = index.signature_files if isinstance(stage.place, LocalPlace) else None
        pairing = pair_up(corpus, settings, keep, stage.scratch, mounted)
    else:
        pairing = pair_up(corpus, settings, keep)
    if settings.paper_features:
        stage.write_table(PAIRS, _with_paper(stage, posts, corpus, pairing.pairs, job.settings))
    progress.finished(MEASURING)
    if bots := corpus.statuses.get("bot"):
        stage.note(
            f"accounts set apart as bots or relays: {bots:,}. accounts.parquet says why, and --not-bots overrules it."
        )
    if unknown := len(job.excluded) - corpus.statuses.get("excluded", 0):
        stage.note(f"of the accounts to exclude, {unknown:,} have no posts here. Check their spelling.")
    if found := pairing.search_recall:
        stage.note(
            f"above {settings.exact_up_to:,} accounts the search for candidates is not exhaustive. On a sample of "
            f"{found['sampled']}, it found the nearest account for {found['nearest']:.1%}, and {found['all']:.1%} "
            f"of the {settings.candidates} nearest."
        )
    for column in sorted(_NEEDS_COLUMN.keys() - ingested.facts["columns"]):
        stage.note(f"evidence from {_NEEDS_COLUMN[column]} was left out: the posts have no {column}.")
    facts = PairsFacts(
        accounts=corpus.statuses,
        search_recall=pairing.search_recall,
        split=training,
        synthetic=ingested.facts["synthetic"],
    )
    if stage.is_stored:
        held = corpus.posts.join(index.accounts, "account", "semi")
        facts["accounts_indexed"], _, facts["accounts_with_new_posts"], latest = together(
            lambda: index.complete(pairing.space, pairing.encoded),
            lambda: stage.write_table(SAMPLES, samples(held, job.settings.seed, everyday=pairing.space.everyday)),
            lambda: note_new_posts(stage, posts, job.store),
            lambda: last_post(corpus.accounts),
        )
        facts["read"] = read_from(job, ingested)
        facts["full_run"] = FullRun(
            fingerprint=stage.fingerprint,
            code=code_digest(),
            compared=corpus.statuses[COMPARED],
            last_post=latest,
            not_bots=overruled(job),
            encoded_since=0,
        )
    return facts


def read_from(job: Linking, ingested: Ingested) -> str:
    """Returns a fingerprint of the posts and of the accounts whose status the user decides."""
    return fingerprint("read", 1, [ingested], job.lists)


def overruled(job: Linking) -> str:
    return fingerprint("not-bots", 1, (), job.not_bots)


def accounts_in_prior(paired: Stage[PairsFacts]) -> int:
    """Returns over how many accounts the prior is spread: those that the last full run compared."""
    return paired.facts["full_run"]["compared"] if "full_run" in paired.facts else paired.facts["accounts"][COMPARED]


def _with_paper(stage: Stage, posts: DataFrame, corpus: Corpus, pairs: DataFrame, settings: Settings) -> DataFrame:
    in_copies = stage.keep("copies", posts_in_copies(posts, corpus.histories, corpus.copies))
    arcs = stage.keep("edges", edges_in_copies(in_copies, corpus.posts.select("post_id", "contacts")))
    network = network_features(arcs, corpus.copies, settings.graph)
    profiles = stage.keep("paper", paper_profiles(posts, in_copies, network, settings.features, settings.seed))
    return with_paper_measures(pairs, profiles)


def indexed(accounts: DataFrame, watched: Sequence[str]) -> DataFrame:
    """Returns (account, compared) for those of `accounts`, with their statuses, that belong in the index."""
    compared, listed = F.col("status") == COMPARED, F.col("account").isin(list(watched))
    wanted = compared | listed | (F.col("status") != EXCLUDED) & (F.col("posts") >= stored.FEWEST_POSTS)
    return accounts.where(wanted).select("account", compared.alias("compared"))


def note_new_posts(stage: Stage, posts: DataFrame, store: Store) -> int:
    """Stores as ACTIVE the accounts with `posts` that the last run did not see, and returns their number.

    If there are none, ACTIVE stays as it was, so that running again loses no alert.
    """
    hashed = posts.select("account", content_hash().alias("content"))
    stage.write_table(_SEEN, hashed.select("content"))
    earlier = store.published("pairs")
    seen = earlier if earlier and earlier.has(_SEEN) else None
    unseen = hashed.join(seen.table(_SEEN), "content", "anti") if seen else hashed
    active = unseen.select("account")
    if seen and not is_scored(store):  # The run died between two stages, before its alerts.
        active = active.union(seen.table(ACTIVE))
    count = stage.write_table(ACTIVE, active.distinct()).count()
    if seen and not count:
        stage.write_table(ACTIVE, seen.table(ACTIVE))
    return count


def is_scored(store: Store) -> bool:
    """Tells whether the published links come from the published pairs."""
    paired, scored = store.published("pairs"), store.published("score")
    return bool(paired and scored and scored.facts.get("basis", {}).get("pairs") == paired.fingerprint)


def last_post(accounts: DataFrame) -> int | None:
    """Returns the second of the latest post of `accounts`, with their statuses."""
    return accounts.agg(F.unix_seconds(F.max("last"))).collect()[0][0]
