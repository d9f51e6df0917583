"""The stored `pairs` stage, which also holds the index."""

from collections.abc import Iterator
from functools import partial
from typing import TypedDict

import pandas as pd

from samehand.errors import InputError
from samehand.linkage import index
from samehand.linkage.model import Model
from samehand.linkage.pairing.pairs_table import PAIRS, part_file
from samehand.linkage.pairing.pipeline import Pairing
from samehand.linkage.pairing.tasks import ACCOUNT_COLUMNS, Earlier, Tasks
from samehand.linkage.settings import PAIRING
from samehand.linkage.tables import BOT, COMPARED, CORPUS, EXCLUDED
from samehand.runtime.folder.stages import Stage, fingerprint
from samehand.runtime.folder.store import Store
from samehand.runtime.spark.table_parts import Columns, TableParts
from samehand.runtime.spark.task_files import TaskFolder
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.linking.encode import EncodeFacts, code_digest, encoded
from samehand.steps.linking.job import Linking

MATCHES, ACCOUNTS, ACTIVE = "matches.parquet", "accounts.parquet", "active.parquet"
_NEEDS_COLUMN = {"time": "when accounts are active", "thread": "rooms and threads"}
_JUDGED_ON_THE_DRIVER = 30_000
"""The pairs of so many accounts are judged in less time than Spark takes to start."""
_DAYS_UNTIL_DUE, _SHARE_UNTIL_DUE = 7, 0.5


class FullRun(TypedDict):
    """What the last full run was, whose space and model the updates after it keep."""

    fingerprint: str
    shape: str
    compared: int
    last_post: int
    renewed_since: int
    """How many writers the updates have modelled anew."""


class PairsFacts(TypedDict):
    accounts: dict[str, int]
    """How many have each status."""
    accounts_indexed: int
    accounts_with_new_posts: int
    search_recall: dict[str, float] | None
    split: bool
    """Whether the pairs include those of training copies."""
    synthetic: bool
    encoded: str
    """The fingerprint of the `encode` stage."""
    read: str
    full_run: FullRun


def pairs(
    job: Linking, ingested: Ingested, features: Stage[EncodeFacts], updating: Stage[PairsFacts] | None = None
) -> Stage[PairsFacts]:
    """Returns the `pairs` stage, which holds PAIRS, MATCHES, ACCOUNTS, ACTIVE and the index.

    An update gives the stage that it is `updating`, and only the accounts that have changed since are measured.
    """
    read = fingerprint("read", 1, [features], [job.lists, job.watched])
    if updating and updating.facts["read"] == read:
        return job.store.use(updating)
    build = partial(_build, job, ingested, features, updating, read)
    return job.store.stage("pairs", 3, build, [features, *filter(None, [updating])], [shape(job, features), read])


def shape(job: Linking, features: Stage[EncodeFacts]) -> str:
    """Returns a fingerprint of all that must stay as it was, for the last run's pairs to be brought up to date."""
    chosen, paper = job.settings, None
    if chosen.link.paper_features:
        from samehand.features.measuring import Recipe

        paper = [Recipe.from_settings(chosen.features).digest(), chosen.graph]
    asked = [chosen.link.model_dump(include=PAIRING), chosen.seed, job.saved is None, sorted(job.identities.platforms)]
    return fingerprint("shape", 1, (), [asked, paper, features.facts["blocks"], code_digest("text", "linkage")])


def pair_tables(paired: Stage, *, real: bool = True) -> Iterator[pd.DataFrame]:
    """Yields part by part the measured pairs of the corpus as it is, or else those of its training copies."""
    return (paired.frame(f"{PAIRS}/{name}") for name in _parts(paired, real=real))


def real_pairs(paired: Stage[PairsFacts], stage: Stage) -> TableParts:
    """Returns the measured pairs of the corpus. Work on a large one is spread over tasks of the `stage`."""
    names = [f"{PAIRS}/{name}" for name in _parts(paired, real=True)]
    if accounts_in_prior(paired) <= _JUDGED_ON_THE_DRIVER:
        return TableParts([partial(paired.frame, name) for name in names])
    folder = paired.shared.readable(PAIRS)
    return TableParts([partial(_read_part, folder, name) for name in names], stage.shared)


def opened_index(store: Store, paired: str, model: Model) -> index.StoredIndex:
    """Opens the index in the `pairs` stage that has this fingerprint."""
    return index.StoredIndex.open(*index_folders(store, paired), model)


def index_folders(store: Store, paired: str) -> tuple[TaskFolder, TaskFolder]:
    """Returns the folders from which any task can open that index."""
    stage = store.stored("pairs", paired)
    features = stage and store.stored("encode", stage.facts["encoded"])
    if not (stage and features):
        raise InputError("The folder no longer holds the pairs behind these results. Run `samehand link` on it.")
    return encoded(features).folder, stage.shared.readable(index.INDEX)


def accounts_in_prior(paired: Stage[PairsFacts]) -> int:
    """Returns over how many accounts the prior is spread: those that the last full run compared."""
    return paired.facts["full_run"]["compared"]


def is_scored(job: Linking) -> bool:
    """Tells whether the published links come from the published pairs."""
    paired, scored = job.store.published("pairs"), job.store.published("score")
    return bool(paired and scored and scored.facts.get("basis", {}).get("pairs") == paired.fingerprint)


def _build(
    job: Linking,
    ingested: Ingested,
    features: Stage[EncodeFacts],
    updating: Stage[PairsFacts] | None,
    read: str,
    stage: Stage,
) -> PairsFacts:
    settings, folder, last = job.settings.link, stage.shared, job.store.published("pairs")
    earlier = last and job.store.stored("encode", last.facts["encoded"])
    before = Earlier(encoded(earlier), last.shared.readable(index.INDEX)) if last and earlier else None
    tasks = Tasks(encoded(features), folder.readable(), settings, job.lists, job.watched, before, bool(updating))
    pairing = Pairing.of(tasks, folder, job.settings.seed, training=job.saved is None and not updating)
    kept = partial(pair_tables, updating) if updating else tuple
    if updating:
        for name in index.SPACE_FILES:
            folder.put(name, updating.read_bytes(name))
        for name in (MATCHES, *(f"{PAIRS}/{own}" for own in _parts(updating, real=False))):
            stage.write_bytes(name, updating.read_bytes(name))
    pairing.model_writers()
    pairing.measure(kept)
    if settings.paper_features:
        from samehand.steps.linking.paper import with_paper_features

        tables = with_paper_features(job, ingested, pairing, pairing.pairs(kept), stage)
        (stage.place / PAIRS).remove()
        for table in tables:
            stage.write_frame(part_file(table["training_copy"].iloc[0], 0), table)
    else:
        pairing.store_pairs(kept)
    if not updating:
        stage.write_frame(MATCHES, pairing.matches())
    accounts = pairing.accounts
    stage.write_frame(ACCOUNTS, accounts[ACCOUNT_COLUMNS].sort_values("account"))
    active = accounts.loc[accounts["active"], ["account"]]
    # Running again, or after a run that died before its alerts, must lose no alert.
    pending = last.frame(ACTIVE)["account"] if last and (active.empty or not is_scored(job)) else ()
    stage.write_frame(ACTIVE, accounts.loc[accounts["active"] | accounts["account"].isin(pending), ["account"]])
    statuses, latest = accounts["status"].value_counts().sort_index().to_dict(), accounts["last"].max()
    second = 0 if pd.isna(latest) else int(latest.timestamp())
    full_run = FullRun(
        fingerprint=stage.fingerprint,
        shape=shape(job, features),
        compared=statuses[COMPARED],
        last_post=second,
        renewed_since=0,
    )
    facts = PairsFacts(
        accounts=statuses,
        accounts_indexed=int(accounts["indexed"].sum()),
        accounts_with_new_posts=len(active),
        search_recall=None if pairing.is_exact or updating else pairing.search_recall(),
        split=job.saved is None,
        synthetic=ingested.facts["synthetic"],
        encoded=features.fingerprint,
        read=read,
        full_run=_brought_forward(updating, pairing, second, stage) if updating else full_run,
    )
    for words in _notes(job, ingested, facts):
        stage.note(words)
    return facts


def _read_part(folder: TaskFolder, name: str, columns: Columns) -> pd.DataFrame:
    return pd.read_parquet(folder.path(name), columns=columns, use_threads=False)


def _parts(paired: Stage, *, real: bool) -> list[str]:
    names = (file.name for file in (paired.place / PAIRS).children())
    return [name for name in names if name.startswith("part-") and name.startswith(f"part-{CORPUS}-") == real]


def _brought_forward(updating: Stage[PairsFacts], pairing: Pairing, last_post: int, stage: Stage) -> FullRun:
    full_run, accounts = updating.facts["full_run"].copy(), pairing.accounts[pairing.accounts["indexed"]]
    full_run["renewed_since"] += (renewed := int(accounts["changed"].sum()))
    stage.note(f"brought up to date: {renewed:,} accounts have changed.")
    days = (last_post - full_run["last_post"]) / 86400
    if days > _DAYS_UNTIL_DUE or full_run["renewed_since"] > _SHARE_UNTIL_DUE * len(accounts):
        stage.note(
            f"a full run is due: since the last one, {days:.0f} days of posts have come and accounts have changed "
            f"{full_run['renewed_since']:,} times. Run `samehand link` without --update."
        )
    return full_run


def _notes(job: Linking, ingested: Ingested, facts: PairsFacts) -> Iterator[str]:
    settings = job.settings.link
    if bots := facts["accounts"].get(BOT):
        yield f"accounts set apart as bots or relays: {bots:,}. The report lists them, and --not-bots overrules it."
    if unknown := len(job.excluded) - facts["accounts"].get(EXCLUDED, 0):
        yield f"of the accounts to exclude, {unknown:,} have no posts here. Check their spelling."
    if found := facts["search_recall"]:
        yield (
            f"above {settings.exact_up_to:,} accounts the search for candidates is not exhaustive. On a sample of "
            f"{found['sampled']}, it found the nearest account for {found['nearest']:.1%}, and {found['all']:.1%} "
            f"of the {settings.candidates} nearest."
        )
    for column in sorted(_NEEDS_COLUMN.keys() - ingested.facts["columns"]):
        yield f"evidence from {_NEEDS_COLUMN[column]} was left out: the posts have no {column}."
