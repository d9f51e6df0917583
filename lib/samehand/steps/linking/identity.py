"""The part of the `score` stage that weighs signals, profiles and names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.identity.evidence import FEWEST_KNOWN, Identity, merged
from samehand.linkage.identity.profiles import comparable, has_evidence
from samehand.linkage.identity.stored import FILES, Stored
from samehand.linkage.index import StoredIndex
from samehand.linkage.scoring.links import lacking, pairs_in
from samehand.linkage.scoring.unlisted import judged_from_index, unread
from samehand.linkage.tables import BOT, ENDS, EXCLUDED
from samehand.report.wording import counted
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spark.table_parts import TableParts
from samehand.steps.ingesting.facts import PROFILES, Ingested
from samehand.steps.ingesting.watching import all_posts
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import ACCOUNTS, PairsFacts, accounts_in_prior
from samehand.text.platforms import unqualified

MOST_MEASURED = 10_000
"""The driver measures the writing of pairs that only a shared value brings together, for so many of the strongest."""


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
    given, profiles = job.signals, comparable(_profiles(job, ingested), names=job.settings.link.use_names)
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


def further_pairs(
    job: Linking, judged: TableParts, identity: Identity, index: StoredIndex, paired: Stage[PairsFacts], stage: Stage
) -> list[pd.DataFrame]:
    """Returns, judged by their writing, the pairs that share a rare value and are not among the `judged`."""
    accounts = paired.frame(ACCOUNTS)
    found = identity.values.candidates(set(accounts["account"][~accounts["status"].isin([BOT, EXCLUDED])]))
    new = pd.DataFrame(sorted(lacking(found, judged)), columns=ENDS)
    if new.empty:
        return []
    a, b = (new[end].to_numpy() for end in ENDS)
    strength = identity.weigh(a, b, np.zeros(len(new))).sum(axis=1, numeric_only=True)
    pairs = [*pairs_in(new.assign(strength=-strength).sort_values(["strength", *ENDS]))]
    held = [pair for pair in pairs if all(name in index.numbers for name in pair)]
    if len(held) > MOST_MEASURED:
        stage.note(f"left out: the weakest {counted(len(held) - MOST_MEASURED, 'pair')} that only share a value.")
    tables = [unread(short)] if (short := set(pairs) - set(held)) else []
    if held:
        tables.append(judged_from_index(index, held[:MOST_MEASURED], accounts_in_prior(paired), job.settings.link))
    return tables


def account_profiles(accounts: DataFrame, profiles: DataFrame | None, platforms: Sequence[str] = ()) -> pd.DataFrame:
    """Returns by each of `accounts`, which have their `last` post, what `comparable` takes.

    Times leave Spark as seconds, which no time zone can shift.
    """
    table = accounts.select("account", F.unix_seconds("last").alias("last"))
    if profiles is not None:
        table = table.join(profiles.withColumn("created", F.unix_seconds("created")), "account", "left")
    told = table.toPandas().set_index("account")
    return told.assign(user_name=[unqualified(name, platforms) for name in told.index])


def _profiles(job: Linking, ingested: Ingested) -> pd.DataFrame:
    accounts = all_posts(ingested).groupBy("account").agg(F.max("time").alias("last"))
    given = ingested.table(PROFILES) if ingested.has(PROFILES) else None
    profiles = account_profiles(accounts, given, job.identities.platforms).sort_index()
    digests = pd.Series(job.signals.avatars, dtype=object).reindex(profiles.index)
    return profiles.assign(avatar=digests.where(digests.notna(), profiles.get("avatar")))
