"""The part of the `score` stage that weighs signals, profiles and names."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.identity.evidence import FEWEST_KNOWN, Identity, merged
from samehand.linkage.identity.profiles import comparable, has_evidence
from samehand.linkage.identity.stored import FILES, Stored
from samehand.linkage.index.stored import FOLDER, StoredIndex
from samehand.linkage.scoring.identity import with_identity
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import pair_prior
from samehand.linkage.scoring.unlisted import judged_from_index, unread
from samehand.linkage.tables import BOT, ENDS, EXCLUDED, IDENTITY_COLUMNS
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, PairsFacts, accounts_in_prior
from samehand.text.platforms import unqualified

PROFILES = "profiles.parquet"
MOST_MEASURED = 10_000
"""The driver measures the writing of pairs that only a shared value brings together, for so many of the strongest."""
_MEASURED_AT_ONCE = 1000


def identity_inputs(job: Linking, ingested: Ingested) -> list[Any]:
    """Returns what the links depend on besides the writing, for a fingerprint."""
    given, names = job.signals, job.settings.link.use_names
    if given.table is None and not names and not ingested.has(PROFILES):
        return []
    hashes = None if given.table is None else int(pd.util.hash_pandas_object(given.table, index=False).sum())
    return [hashes, given.avatars, given.notes, names, job.watched]


def stored_identity(scored: Stage | None) -> Stored | None:
    return Stored.of([*map(scored.read_bytes, FILES)]) if scored and scored.has(FILES[0]) else None


def fitted_identity(job: Linking, ingested: Ingested, paired: Stage[PairsFacts], stage: Stage) -> Identity | None:
    """Returns the corpus's signals and profiles with their weights, and stores them; or None if there are none."""
    if not identity_inputs(job, ingested):
        return None
    given, profiles = job.signals, comparable(_profiles(job, ingested, paired), names=job.settings.link.use_names)
    if job.settings.link.use_names and ingested.facts["pseudonymised"]:
        stage.note("link.use_names has no effect, since pseudonyms have replaced the names.")
    if given.table is None and not has_evidence(profiles):
        return None
    for note in given.notes:
        stage.note(note)
    signals, accounts = merged([given.table]), accounts_in_prior(paired)
    identity = Identity(signals, profiles if has_evidence(profiles) else profiles[:0], accounts)
    if absent := len(set(signals["account"]) - set(profiles.index)):
        stage.note(f"{absent:,} of the {signals['account'].nunique():,} accounts with signals have no posts here.")
    if learnt := identity.learn([(a, b) for a, b, same in job.known if same]):
        identity = Identity(identity.signals, identity.profiles, accounts, learnt)
        stage.note(f"weights learnt from the confirmed pairs: {', '.join(learnt)}. Any others have their defaults.")
    else:
        stage.note(f"signals and profiles have their default weights. {FEWEST_KNOWN} confirmed pairs would teach them.")
    for name, content in zip(FILES, Stored(identity, given.key).contents(), strict=True):
        stage.write_bytes(name, content)
    return identity


def weighed(job: Linking, judged: DataFrame, identity: Identity, paired: Stage[PairsFacts]) -> DataFrame:
    """Returns `judged` pairs with the evidence of `identity` added."""
    prior, shipped = pair_prior(job.settings.link.prior, accounts_in_prior(paired)), judged.sparkSession.sparkContext
    added = {name: F.lit(None).cast("string" if name == "shared" else "double") for name in IDENTITY_COLUMNS}
    schema = judged.withColumns(added).schema
    return judged.mapInPandas(partial(_weigh, shipped.broadcast(identity), prior, schema.names), schema)


def further_pairs(
    job: Linking, judged: DataFrame, identity: Identity, model: LinkModel, paired: Stage[PairsFacts], stage: Stage
) -> DataFrame:
    """Returns, judged by their writing, the pairs that share a rare value and are not among the `judged`."""
    spark, settings, accounts = judged.sparkSession, job.settings.link, accounts_in_prior(paired)
    among = paired.table(ACCOUNTS).where(~F.col("status").isin(BOT, EXCLUDED)).select("account").toPandas()["account"]
    if not (found := identity.values.candidates(set(among))):
        return judged.limit(0)
    new = spark.createDataFrame(pd.DataFrame(sorted(found), columns=ENDS)).join(judged, ENDS, "anti").toPandas()
    a, b = (new[end].to_numpy() for end in ENDS)
    strength = identity.weigh(a, b, np.zeros(len(new))).sum(axis=1, numeric_only=True)
    ranked = new.assign(strength=-strength).sort_values(["strength", *ENDS])
    pairs = list(ranked[ENDS].itertuples(index=False, name=None))
    index = StoredIndex.open(paired.place / FOLDER) if pairs and "full_run" in paired.facts else None
    held = [pair for pair in pairs if index and all(name in index.numbers for name in pair)]
    tables = [unread(set(pairs) - set(held), accounts, settings)]
    if len(held) > MOST_MEASURED:
        stage.note(f"left out: the weakest {counted(len(held) - MOST_MEASURED, 'pair')} that only share a value.")
    if index:
        for start in range(0, min(len(held), MOST_MEASURED), _MEASURED_AT_ONCE):
            some = set(held[start : start + _MEASURED_AT_ONCE])
            tables.append(judged_from_index(index, some, model, accounts, settings))
    if not (filled := [table[judged.columns] for table in tables if len(table)]):
        return judged.limit(0)
    return spark.createDataFrame(pd.concat(filled, ignore_index=True), judged.schema)


def account_profiles(accounts: DataFrame, profiles: DataFrame | None, platforms: Sequence[str] = ()) -> pd.DataFrame:
    """Returns by each of `accounts`, which have their `last` post, what `comparable` takes.

    Times leave Spark as seconds, which no time zone can shift.
    """
    table = accounts.select("account", F.unix_seconds("last").alias("last"))
    if profiles is not None:
        table = table.join(profiles.withColumn("created", F.unix_seconds("created")), "account", "left")
    told = table.toPandas().set_index("account")
    return told.assign(user_name=[unqualified(name, platforms) for name in told.index])


def _profiles(job: Linking, ingested: Ingested, paired: Stage[PairsFacts]) -> pd.DataFrame:
    profiles = account_profiles(
        paired.table(ACCOUNTS), ingested.table(PROFILES) if ingested.has(PROFILES) else None, job.identities.platforms
    )
    digests = pd.Series(job.signals.avatars, dtype=object).reindex(profiles.index)
    return profiles.assign(avatar=digests.where(digests.notna(), profiles.get("avatar")))


def _weigh(
    identity: Broadcast, prior: float, columns: list[str], batches: Iterator[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    for pairs in batches:
        yield with_identity(pairs, identity.value, prior)[columns]
