"""`link --update`: the `pairs` and `train` stages, made from the last ones and the accounts that have new posts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.index import pairs as index_pairs
from samehand.linkage.index import stored
from samehand.linkage.index.blocks import Block, merged
from samehand.linkage.index.cohort import NORMALISED
from samehand.linkage.measures.registry import code_digest
from samehand.linkage.pairing.histories import histories
from samehand.linkage.pairing.indexing import write_blocks
from samehand.linkage.pairing.preparation import in_context, prepared, without_pasted
from samehand.linkage.pairing.statuses import account_statuses
from samehand.linkage.settings import LATER_SCORING, PAIRING, SCORING
from samehand.linkage.tables import CORPUS, ENDS, EXCLUDED, PLATFORMS
from samehand.report.samples import samples
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spark.concurrency import together
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import (
    ACCOUNTS,
    ACTIVE,
    PAIRS,
    SAMPLES,
    PairsFacts,
    indexed,
    is_scored,
    last_post,
    note_new_posts,
    overruled,
    read_from,
)
from samehand.steps.linking.train import MODEL, SELF_CHECKED, TrainFacts, real_pairs
from samehand.steps.run import Run

MOST_ACCOUNTS = 5000
"""The driver measures the pairs of the accounts that changed, so with more than these a full run takes over."""
_DAYS_UNTIL_DUE, _SHARE_UNTIL_DUE = 7, 0.5


class FullRunNeededError(Exception):
    """Says why an update cannot be made."""


def carry_settings_over(run: Run) -> str | None:
    """Returns what rules an update out, if anything."""
    paired, scored = run.store.published("pairs"), run.store.published("score")
    if not (paired and scored and "full_run" in paired.facts and is_scored(run.store)):
        return "the folder holds no finished run with an index"
    asked, scoring, given = paired.asked()["link"], scored.asked()["link"], run.settings.link
    kept = {key: asked.get(key) for key in (*PAIRING, "exclude", "not_bots", "model")}
    kept |= {key: scoring[key] for key in SCORING}
    kept |= {key: scoring[key] for key in LATER_SCORING & scoring.keys()}
    if other := sorted(key for key in PAIRING | SELF_CHECKED if getattr(run.settings.link, key) != kept[key]):
        return f"link.{other[0]} has another value than in the last run"
    if given.model and run.place(given.model).identity != (asked["model"] and run.place(asked["model"]).identity):
        return "--model names another model than in the last run"
    if kept["paper_features"]:
        return "the paper's features cannot be brought up to date"
    if paired.facts["full_run"]["code"] != code_digest():
        return "samehand has changed since the last full run"
    return None


def updated(
    run: Run, job: Linking, ingested: Ingested, obstacle: str | None
) -> tuple[Stage[PairsFacts], Stage[TrainFacts]]:
    """Returns the pairs and the model for these posts. `obstacle` is what `carry_settings_over` returned."""
    earlier, trained, scored = map(run.store.published, ("pairs", "train", "score"))
    if obstacle or not (earlier and trained and scored):
        raise FullRunNeededError(obstacle or "the folder's results were cleared of names")
    if earlier.facts["full_run"].get("not_bots") != overruled(job):
        raise FullRunNeededError("--not-bots names other accounts than in the last run")
    if earlier.asked()["ingest"].get("platforms", {}).keys() != run.settings.ingest.platforms.keys():
        raise FullRunNeededError("--platform names other platforms than in the last run")
    if earlier.facts["read"] == read_from(job, ingested):
        return run.store.use(earlier), run.store.use(trained)
    paired = job.store.stage(
        "pairs", 1, partial(_build, job, ingested, earlier), [ingested, earlier], ["update", job.excluded]
    )

    def keep_model(stage: Stage) -> TrainFacts:
        stage.write_bytes(MODEL, trained.read_bytes(MODEL))
        return {"pairs": paired.fingerprint, "self_check": scored.facts["self_check"]}

    return paired, job.store.stage("train", 1, keep_model, [paired, trained], "update")


def _build(job: Linking, ingested: Ingested, earlier: Stage[PairsFacts], stage: Stage) -> PairsFacts:
    settings, seed, posts = job.settings.link, job.settings.seed, all_posts(ingested)
    index, active, placed = together(
        lambda: stored.StoredIndex.open(earlier.place / stored.FOLDER),
        lambda: note_new_posts(stage, posts, job.store),
        lambda: stage.keep("placed", in_context(posts)),
    )
    changed, gone = _changed(job, posts, earlier.table(ACCOUNTS), stage.table(ACTIVE) if active else None, index)
    replaced = [*changed, *gone]
    stays = ~F.col("account").isin(replaced)

    own = stage.keep("prepared", prepared(placed.where(F.col("account").isin(changed))))
    own = stage.keep("own", without_pasted(own, _written_elsewhere(own, index, set(replaced))))
    statuses = account_statuses(own, job.lists, settings)
    accounts = stage.write_table(ACCOUNTS, earlier.table(ACCOUNTS).where(stays).unionByName(statuses))
    held = indexed(accounts.where(~stays), job.watched)

    def index_and_pairs() -> stored.StoredIndex:
        written = histories(own, held, settings, seed, callers=placed).join(held, "account", "inner")
        blocks = _renewed(stage, index, written, set(replaced))
        stored.write_index(stage.place / stored.FOLDER, index.fitted, index.block_count, blocks)
        renewed = stored.StoredIndex.open(stage.place / stored.FOLDER)
        stage.write_table(PAIRS, _rescored(earlier, renewed, changed, replaced, settings.candidates))
        return renewed

    def all_samples() -> None:
        sampled = samples(own.join(held, "account", "semi"), seed, earlier.table(SAMPLES), index.fitted.space.everyday)
        stage.write_table(SAMPLES, earlier.table(SAMPLES).where(stays).unionByName(sampled))

    index, _ = together(index_and_pairs, all_samples)
    full_run = earlier.facts["full_run"].copy()
    full_run["encoded_since"] += len(changed)
    stage.note(f"brought up to date: {len(changed):,} accounts were read again, and {len(gone):,} have left the posts.")
    days = ((last_post(accounts) or 0) - (full_run["last_post"] or 0)) / 86400
    if days > _DAYS_UNTIL_DUE or full_run["encoded_since"] > _SHARE_UNTIL_DUE * len(index.accounts):
        stage.note(
            f"a full run is due: since the last one, {days:.0f} days of posts have come and accounts were read again "
            f"{full_run['encoded_since']:,} times. Run `samehand link` without --update."
        )
    return {
        **earlier.facts,
        "accounts": {row.status: row["count"] for row in sorted(accounts.groupBy("status").count().collect())},
        "accounts_indexed": len(index.accounts),
        "accounts_with_new_posts": active,
        "read": read_from(job, ingested),
        "full_run": full_run,
    }


def _changed(
    job: Linking, posts: DataFrame, before: DataFrame, active: DataFrame | None, index: stored.StoredIndex
) -> tuple[list[str], list[str]]:
    """The accounts to read again, and those that have no posts any more."""
    name, present = F.col("account"), posts.select("account", F.lit(True).alias("present")).distinct()
    unindexed = [account for account in job.watched if account not in index.numbers]
    moved = ((F.col("status") == EXCLUDED) != name.isin(list(job.excluded))) | name.isin(unindexed)
    found = before.join(present, "account", "left").where(moved | F.isnull("present")).select("account", "present")
    found = found.union(active.withColumn("present", F.lit(True))) if active else found
    rows = found.distinct().limit(MOST_ACCOUNTS + 1).collect()
    changed, gone = (sorted(row.account for row in rows if bool(row.present) == wanted) for wanted in (True, False))
    if len(rows) > MOST_ACCOUNTS:
        raise FullRunNeededError(f"more than {MOST_ACCOUNTS:,} accounts have changed")
    if 2 * sum(account in index.numbers for account in gone) > len(index.accounts):
        raise FullRunNeededError("most accounts of the last run have left the posts")
    return changed, gone


def _written_elsewhere(own: DataFrame, index: stored.StoredIndex, replaced: set[str]) -> DataFrame:
    shingles = own.select(F.explode("shingles").alias("shingle")).toPandas()["shingle"].to_numpy(np.int64)
    others = [written for written in index.writers_of(np.unique(shingles)) if written[0] not in replaced]
    return _on_spark(own, pd.DataFrame(others, columns=["account", "shingle"]), "account string, shingle long")


def _renewed(
    stage: Stage, index: stored.StoredIndex, written: DataFrame, replaced: set[str]
) -> Iterator[tuple[int, list[bytes]]]:
    """Each block, with the accounts of the histories `written` in the place of the `replaced` ones."""
    numbers = write_blocks(written, index.fitted.space, index.fitted.match_space, index.block_count, stage.scratch)
    fresh = {number: Block.open(stage.scratch, number) for number in numbers}
    for number in range(index.block_count):
        old, new = index.blocks.get(number), fresh.get(number)
        parts = [(old, set(old.accounts) - replaced)] if old else []
        if block := merged([*parts, *([(new, replaced)] if new else [])]):
            yield number, block.contents()


def _rescored(
    earlier: Stage, index: stored.StoredIndex, changed: list[str], replaced: list[str], count: int
) -> DataFrame:
    """The pairs table. A changed account meets its nearest and its earlier candidates; all other rows stay."""
    table, compared = earlier.table(PAIRS), set(index.accounts[index.compared])
    touched = F.col("account_a").isin(replaced) | F.col("account_b").isin(replaced)
    kept = table.where((F.col("world") != CORPUS) | ~touched)
    if not (asked := compared.intersection(changed)):
        return kept
    before = real_pairs(earlier).where(touched).select(*ENDS).toPandas().itertuples(index=False, name=None)
    wanted = index_pairs.candidates_of(index, asked, count) | {pair for pair in before if compared.issuperset(pair)}
    partners = _on_spark(
        table, pd.DataFrame({"account": sorted({name for pair in wanted for name in pair})}), "account string"
    )
    others = (
        real_pairs(earlier)
        .where(~touched)
        .select(*ENDS, *PLATFORMS, *NORMALISED, F.explode(F.array(*ENDS)).alias("account"))
    )
    cohorts = others.join(partners, "account", "semi").drop("account").toPandas().drop_duplicates(ENDS)
    fresh = index_pairs.normalised(index_pairs.measured(index, wanted), cohorts).assign(world=CORPUS)
    return kept.unionByName(_on_spark(table, fresh[table.columns], table.schema))


def _on_spark(beside: DataFrame, frame: pd.DataFrame, schema: Any) -> DataFrame:
    return beside.sparkSession.createDataFrame(frame, schema)
