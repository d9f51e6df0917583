"""Builds the `ingest` stage from the readers' rows: who is who, the privacy terms, posts, rejected rows, profiles."""

from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities, Settled, settle
from samehand.privacy.inheritance import Heirs, inherit
from samehand.privacy.pseudonyms import Key
from samehand.privacy.spellings import HashedSpellings
from samehand.privacy.tables import Pseudonymised, WithoutForgotten, display_names, pseudonymised
from samehand.privacy.terms import FORGOTTEN, IDENTITIES, SPELLINGS
from samehand.runtime.folder.stages import Stage, write_json
from samehand.runtime.progress import noting
from samehand.sources.cells.identifiers import digest
from samehand.sources.files.batches import PROFILE
from samehand.sources.rows import conform
from samehand.sources.rows.merging import check_unmerged
from samehand.sources.rows.naming import renamed, sightings
from samehand.sources.rows.row_counts import RowCounts
from samehand.sources.side.side_tables import read_profiles
from samehand.steps.ingesting.facts import (
    HEIRS,
    LEARNT,
    POSTS_FILE,
    PROFILES,
    REJECTED,
    IngestFacts,
    Pending,
    described,
    reasons_of,
    rejections,
)
from samehand.steps.ingesting.pending_rows import ROWS_FOLDER, posts_from, unique_rows
from samehand.steps.ingesting.reading import Inputs
from samehand.steps.ingesting.watching import WatchedAccounts, keep_watched
from samehand.steps.migration.heirs import named_accounts
from samehand.steps.run import Run

_RENAMED = "each user id is one account, under its latest name; where users share a name, the id follows it."


def build(
    run: Run, inputs: Inputs, watch: WatchedAccounts, stage: Stage, *, synthetic: bool, may_wait: bool
) -> IngestFacts:
    """Writes the stage's tables. If it `may_wait`, it can keep the readers' rows in place of the posts."""
    settings, privacy = run.settings.ingest, run.privacy
    asides: list[str] = []  # They follow the notes on rows that were left out, which matter more.
    with noting(asides.append):
        given = read_profiles(run.place(settings.profiles), settings).to_dict("records") if settings.profiles else None
        rows = as_read = inputs.read(stage)
    if not stage.has(ROWS_FOLDER):
        as_read.persist()
    try:
        counts = RowCounts(discreet=privacy.terms is not None, size=inputs.size)
        counts.add(conform.grouped(rows))
        counts.check(inputs.label, settings.max_rejected_share)
        if counts.may_merge and not settings.trust_names:
            check_unmerged(conform.bearers_of(rows), settings)
        forgotten, identities, disguise, forgetting = privacy.forgotten, privacy.identities, None, None
        settled, heirs = _settled(run, rows, counts)
        if settled:
            rows, forgotten, identities = renamed(rows, settled.renaming), settled.forgotten, settled.identities
            asides += [_RENAMED] * settled.renaming.changes_any
            given = given and _under_present_names(given, settled, privacy.key)
        pending = Pending(repeated_ids=counts.repeated_ids, written_names=counts.written_names)
        unique = unique_rows(rows, pending)
        profiles = conform.profiles_of(rows, unique.where(F.col("reason").isNull())) if counts.profiles else None
        profiles = profiles if given is None else _with_given_profiles(run, profiles, given)

        shown_as: list[str] = []
        if privacy.key:
            disguise = pseudonymised(privacy.key, rows, given or (), watch.given, settled, privacy.spellings)
        elif forgotten.accounts and profiles is not None:
            shown_as = display_names(forgotten.accounts, profiles, conform.usable_of(rows))
        if forgotten.accounts:
            forgetting = WithoutForgotten(forgotten.spelt(*shown_as), conform.usable_of(rows), identities.platforms)
        learnt = _learnt(privacy.key, settled, disguise, forgotten, identities, shown_as)
        write_json(stage.place / LEARNT, learnt | {HEIRS: heirs})

        waits = may_wait and stage.has(ROWS_FOLDER) and not settled
        everyones = conform.posts_of(unique, rows, resolve=False) if waits else posts_from(unique, rows, pending)
        everyones = disguise.posts(everyones) if disguise else everyones
        if disguise or forgetting:  # An export sorted by name would give the names away by its order.
            everyones = everyones.repartition("post_id").sortWithinPartitions("post_id")
        posts = forgetting.posts(everyones) if forgetting else everyones
        posts = posts if waits else stage.write_table(POSTS_FILE, posts)
        contents = described(posts)
        if not contents["rows_kept"]:
            raise InputError(
                f"All usable posts of {inputs.label} are by accounts that were given to `samehand forget`."
            )

        rejected = conform.rejected_of(rows)
        if contents["rows_kept"] < counts.usable:
            repeats = unique.where(F.col("reason").isNotNull())
            counts.add(conform.grouped(repeats), first_pass=False)
            counts.check(inputs.label, settings.max_rejected_share)
            rejected = rejected.unionByName(conform.rejected_of(repeats))
        rejected = rejected if counts.rejected else rejected.limit(0)
        rejected = disguise.rejected(rejected) if disguise else rejected
        if forgetting:
            rejected = forgetting.rejected_with(rejected, everyones)
            counts.rejected = reasons_of(stage.write_table(REJECTED, rejected))
        else:
            stage.write_table(REJECTED, rejected)

        if profiles is not None:
            for redaction in filter(None, [disguise, forgetting]):
                profiles = redaction.profiles(profiles)
            profiles = stage.write_table(PROFILES, profiles)
            if given is not None and (unmatched := profiles.join(posts, "account", "left_anti").count()):
                stage.note(f"{unmatched:,} of the {len(given):,} profiles name an account that has no posts.")
    finally:
        as_read.unpersist()
    for words in [*counts.notes, *([counts.summary()] if counts.rejected else []), *asides]:
        stage.note(words)
    if "reply_to" in contents["columns"]:
        _note_stray_replies(stage, posts)
    facts: IngestFacts = {
        **contents,
        **rejections(counts.rejected),
        "rows_read": counts.read,
        "pseudonymised": bool(disguise),
        "synthetic": synthetic,
    }
    if watch.held:
        facts["watched"] = keep_watched(run, stage, watch.with_heirs(heirs), disguise, forgetting, identities.aliases)
    if waits:
        facts["pending"] = pending
    else:
        (stage.place / ROWS_FOLDER).remove()
    return facts


def _settled(run: Run, rows: DataFrame, counts: RowCounts) -> tuple[Settled | None, Heirs]:
    """Works out who is who. That is None if a name is all that there is to an account."""
    privacy, before = run.privacy, run.privacy.identities
    inherits = before.inherited is None or bool(before.inherited)
    has_history = before.known or before.respelt or inherits or privacy.forgotten.traces
    if not (counts.stable_ids or run.settings.ingest.platforms or has_history):
        return None, {}
    settled = settle(seen := sightings(rows), before, privacy.key, privacy.forgotten)
    if not inherits:
        return settled, {}
    identities, heirs = inherit(seen, before, settled, privacy.key, privacy.stored_names(named_accounts(run.record)))
    return settled._replace(identities=identities), heirs


def _learnt(
    key: Key | None,
    settled: Settled | None,
    disguise: Pseudonymised | None,
    forgotten: Forgotten,
    identities: Identities,
    shown_as: list[str],
) -> dict[str, Any]:
    """Returns what later runs need to know the accounts again. `shown_as` are display names of the `forgotten`."""
    traces = frozenset(map(digest, settled.users_forgotten if settled else ()))
    learnt = {FORGOTTEN: Forgotten(traces=traces).spelt(*shown_as).to_json(key)}
    if settled:
        learnt[IDENTITIES] = identities.to_json(key)
    if key and disguise:
        spellings = HashedSpellings(key).adding(disguise.rules.owners())
        learnt[SPELLINGS] = spellings.without(lambda name: digest(name) in forgotten.accounts).to_json()
    return learnt


def _note_stray_replies(stage: Stage, posts: DataFrame) -> None:
    """Adds a note if most replies answer no known post: the two columns then probably spell their ids differently."""
    parents = posts.select(F.col("post_id").alias("reply_to"), F.lit(True).alias("held"))
    replies = posts.select("reply_to").dropna().join(parents, "reply_to", "left")
    total, held = replies.agg(F.count("*"), F.count("held")).collect()[0]
    if 2 * held < total:
        stage.note(
            f"{total - held:,} of {total:,} replies answer a post that is not in the input, and so give no contact. "
            "If that is a surprise, check that reply_to and post_id spell ids alike."
        )


def _under_present_names(profiles: list[dict], settled: Settled, key: Key | None) -> list[dict]:
    """Returns the profiles under their users' present names. Of one user's two, that with the present name counts."""

    def stored(name: str) -> str:
        own = key.pseudonym(name) if key else name
        return settled.identities.aliases.get(own, own)

    present = {stored(account): account for account in settled.renaming.of_user.values()}
    named = sorted(
        ((present.get(stored(row["account"]), row["account"]), row) for row in profiles),
        key=lambda one: one[0] == one[1]["account"],
    )
    return list({account: row | {"account": account} for account, row in named}.values())


def _with_given_profiles(run: Run, exported: DataFrame | None, given: list[dict]) -> DataFrame:
    """Returns the exports' profiles, with those of `--profiles` in the place of their accounts' own."""
    shape = conform.ROW_TYPE["profile"].dataType.simpleString().replace("struct<", "struct<account:string,")
    names = ["account", *PROFILE.names]
    profiles = run.engine.session().createDataFrame([tuple(row[name] for name in names) for row in given], shape)
    return profiles if exported is None else profiles.unionByName(exported.join(profiles, "account", "left_anti"))
