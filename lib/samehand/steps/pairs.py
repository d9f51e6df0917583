"""The stored `pairs` stage, which also holds the index."""

from functools import partial
from typing import TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.features.measuring import Recipe
from samehand.linkage.index import blocks
from samehand.linkage.measures.registry import code_digest
from samehand.linkage.pairing.histories import histories
from samehand.linkage.pairing.paper_features import paper_profiles, posts_in_copies, with_paper_measures
from samehand.linkage.pairing.paper_network import edges_in_copies, network_features
from samehand.linkage.pairing.pipeline import Pairing, pair_up
from samehand.linkage.pairing.signatures import index_blocks, signatures
from samehand.linkage.settings import PAIRING
from samehand.linkage.tables import COMPARED, CORPUS, EXCLUDED
from samehand.report.samples import samples
from samehand.runtime.stages import Stage
from samehand.settings import Settings
from samehand.steps.ingest import Ingested
from samehand.steps.linking import Linking

PAIRS, ACCOUNTS, SAMPLES = "pairs.parquet", "accounts.parquet", "samples.parquet"
_NEEDS_COLUMN = {"time": "when accounts are active", "thread": "rooms and threads"}


class PairsFacts(TypedDict):
    accounts: dict[str, int]
    """How many have each status."""
    search_recall: dict[str, float] | None
    split: bool
    """Whether the pairs include those of training copies."""
    synthetic: bool


def pairs(job: Linking, ingested: Ingested) -> Stage[PairsFacts]:
    """Holds PAIRS and ACCOUNTS; and where it is stored, SAMPLES and the index."""
    chosen, training = job.settings, job.saved is None
    paper = [Recipe.from_settings(chosen.features).digest(), chosen.graph] if chosen.link.paper_features else None
    inputs = [chosen.link.model_dump(include=PAIRING), chosen.seed, job.excluded, training, paper, code_digest()]
    return job.store.stage("pairs", 2, partial(_build, job, ingested), needs=[ingested], inputs=inputs)


def _build(job: Linking, ingested: Ingested, stage: Stage) -> PairsFacts:
    def keep(name: str, table: DataFrame) -> DataFrame:
        return stage.write_table(ACCOUNTS, table) if name == "accounts" else stage.keep(name, table)

    settings, posts, training = job.settings.link, ingested.table("posts.parquet"), job.saved is None
    pairing = pair_up(posts, job.excluded, settings, job.settings.seed, keep, training=training)
    stage.write_table(
        PAIRS, _with_paper(stage, posts, pairing, job.settings) if settings.paper_features else pairing.pairs
    )
    if stage.is_stored:
        _write_index(stage, pairing, job.settings)
    if bots := pairing.statuses.get("bot"):
        stage.note(f"accounts set apart as bots or relays: {bots:,}. accounts.parquet says why.")
    if unknown := len(job.excluded) - pairing.statuses.get("excluded", 0):
        stage.note(f"of the accounts to exclude, {unknown:,} have no posts here. Check their spelling.")
    if found := pairing.search_recall:
        stage.note(
            f"above {settings.exact_up_to:,} accounts the search for candidates is not exhaustive. On a sample of "
            f"{found['sampled']}, it found the nearest account for {found['nearest']:.1%}, and {found['all']:.1%} "
            f"of the {settings.candidates} nearest."
        )
    for column in sorted(_NEEDS_COLUMN.keys() - ingested.facts["columns"]):
        stage.note(f"evidence from {_NEEDS_COLUMN[column]} was left out: the posts have no {column}.")
    synthetic = ingested.facts["synthetic"]
    return {
        "accounts": pairing.statuses,
        "search_recall": pairing.search_recall,
        "split": training,
        "synthetic": synthetic,
    }


def _with_paper(stage: Stage, posts: DataFrame, pairing: Pairing, settings: Settings) -> DataFrame:
    in_copies = stage.keep("copies", posts_in_copies(posts, pairing.histories, pairing.copies))
    arcs = stage.keep("edges", edges_in_copies(in_copies, pairing.posts.select("post_id", "contacts")))
    network = network_features(arcs, pairing.copies, settings.graph)
    profiles = stage.keep("paper", paper_profiles(posts, in_copies, network, settings.features, settings.seed))
    return with_paper_measures(stage.keep("placed", pairing.pairs), profiles)


def _write_index(stage: Stage, pairing: Pairing, settings: Settings) -> None:
    """The index also holds the accounts that were not compared, unless they were excluded or hardly wrote."""
    status = F.col("status")
    indexed = pairing.accounts.where(
        (status == COMPARED) | (status != EXCLUDED) & (F.col("posts") >= blocks.FEWEST_POSTS)
    )
    others = histories(pairing.posts, indexed.where(status != COMPARED), settings.link, settings.seed)
    further = signatures(others, pairing.copies[:1], {CORPUS: pairing.space}).withColumn("compared", F.lit(False))
    compared = pairing.signatures.where(F.col("world") == CORPUS).withColumn("compared", F.lit(True))
    count = blocks.block_count(indexed.count())
    blocks.write_index(stage.place / blocks.FOLDER, pairing.space, count, index_blocks(compared.union(further), count))
    stage.write_table(
        SAMPLES, samples(pairing.posts.join(indexed.where(status == COMPARED), "account", "semi"), settings.seed)
    )
