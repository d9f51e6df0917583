"""The `ingest` stage: exports in, posts.parquet and rejected.parquet out."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import islice
from typing import NotRequired, TypedDict

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.posts import with_all_columns
from samehand.privacy.identities import Settled, settle
from samehand.privacy.pseudonyms import Key
from samehand.privacy.tables import WithoutForgotten, pseudonymised
from samehand.privacy.terms import IDENTITIES
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.publishing import published_outputs
from samehand.runtime.folder.stages import Stage, published_stages, write_json
from samehand.runtime.progress import note, noting, working
from samehand.runtime.spark import task_tables
from samehand.sources.cells.identifiers import digest
from samehand.sources.files.batches import PROFILE, ROWS, file_rows
from samehand.sources.files.discovery import InputFile, discover, fixed_part, versions
from samehand.sources.files.formats import format_of, is_media
from samehand.sources.files.platforms import check_apart, inputs_by_platform
from samehand.sources.files.tasks import export_of, readings
from samehand.sources.readers.stack_exchange import check_one_site
from samehand.sources.rows import conform, spark_tables
from samehand.sources.rows.naming import on_platform, renamed, sightings
from samehand.sources.rows.row_counts import RowCounts
from samehand.sources.rows.rules import Row, Rules
from samehand.sources.side.side_tables import read_profiles
from samehand.steps.ingesting.pending_rows import (
    ROWS_FOLDER,
    Pending,
    posts_from,
    rows_folder,
    stored_rows,
    unique_rows,
)
from samehand.steps.ingesting.watching import WATCHED, Watched, WatchList, keep_watched, remember_watched, watch_list
from samehand.steps.run import Run

VERSION = 5
OUTPUTS = ("posts.parquet", "rejected.parquet", "profiles.parquet", WATCHED)
OPTIONAL_COLUMNS = ("time", "thread", "reply_to", "repost_of", "mentions")
PROBED_FILES, PROBED_ROWS = 20, 200
_RENAMED = "each user id is one account, under its latest name; where users share a name, the id follows it."


class _Contents(TypedDict):
    rows_kept: int
    accounts: int
    columns: list[str]
    """The optional ones that hold data."""


class _Rejections(TypedDict):
    rows_rejected: int
    rejected_by_reason: dict[str, int]


class IngestFacts(_Contents, _Rejections):
    rows_read: int
    pseudonymised: bool
    synthetic: bool
    watched: NotRequired[Watched]
    pending: NotRequired[Pending]
    """Present while the stage holds the readers' rows in place of posts.parquet."""


Ingested = Stage[IngestFacts]


def ingest(run: Run, inputs: Sequence[str], *, synthetic: bool = False, texts_only: bool = False) -> Ingested:
    """Reads `inputs`, which are files, folders, globs or tables. `synthetic` marks the demo's posts as such.

    A caller that asks for `texts_only` reads them with `texts`: posts.parquet may be left to `completed`.
    """
    settings, names = run.settings.ingest, [str(name) for name in inputs]
    if not names:
        raise InputError("Name at least one input: a file, a folder or a glob.")
    rules, by_platform = Rules(settings), inputs_by_platform(names, settings)
    read: Callable[[Stage], DataFrame]
    state: object
    size = 0
    if settings.format in ("table", "spark"):
        tables = {name: spark_tables.open_table(run.engine.session(), name, settings) for name in sorted(set(names))}
        state = {name: spark_tables.version(table, rules, name) for name, table in tables.items()}
        read = partial(_read_tables, tables, by_platform, rules)
    else:
        _refuse_to_search_the_output(run, names)
        found = {platform: discover(own, run.place, run.folder) for platform, own in by_platform.items()}
        files = [file for own in found.values() for file in own]
        run.outputs.protect(*(file.place for file in files))
        for platform, own in found.items():
            if not own:
                raise InputError(f"{', '.join(by_platform[platform])} holds no files.")
            check_one_site(file.place.uri for file in own)
        check_apart(found)
        state, read = versions(files), partial(_read_files, run, found, rules)
        size = sum(file.size for file in files if not is_media(file.place.name))
    profiles = versions(discover([settings.profiles], run.place)) if settings.profiles else None
    run.outputs.check(*OUTPUTS)
    asked = {"settings": settings, "inputs": state, "profiles": profiles, "privacy": run.privacy.terms}
    label = names[0] if len(names) == 1 else "the input"

    watch = watch_list(run, asked)
    if watch.accounts and (earlier := run.store.published("ingest")):
        completed(run, earlier)  # Their posts are taken over from it.
    may_wait = texts_only and not watch.accounts and _serves_only_neighbours(run)
    build = partial(_build, run, read, rules, watch, label, size, synthetic, may_wait)
    stage = run.store.stage(
        "ingest", VERSION, build, inputs=[asked, synthetic, *([watch.facts] if watch.accounts else [])]
    )
    run.privacy.adopt(stage)
    remember_watched(run, watch)
    if not run.privacy.is_met:
        run.clear(stage)
    return stage if may_wait else completed(run, stage)


def texts(run: Run, stage: Ingested) -> DataFrame:
    """Returns (post_id, account, time, text) of the posts, whether or not the stage is `completed`."""
    if pending := stage.facts.get("pending"):
        posts = unique_rows(stored_rows(run, stage), pending).where(F.col("reason").isNull())
    else:
        posts = stage.table("posts.parquet")
    return posts.select("post_id", "account", "time", "text")


def completed(run: Run, stage: Ingested) -> Ingested:
    """Gives the stage its posts.parquet, if that is pending. It needs no export, and may be cut short and run again."""
    facts = stage.facts.copy()
    if pending := facts.pop("pending", None):
        run.store.check_lock()
        with working("the rest of ingest", run.engine.task_count):
            rows = stored_rows(run, stage)
            contents = described(
                stage.write_table("posts.parquet", posts_from(unique_rows(rows, pending), rows, pending))
            )
        run.store.check_lock()
        stage.complete({**facts, **contents})
    (stage.place / ROWS_FOLDER).remove()
    return stage


def _serves_only_neighbours(run: Run) -> bool:
    """Other results are renewed from posts.parquet, or are opened with it by commands that have no Spark."""
    origins = set(published_outputs(run.folder).values())
    return origins <= {"neighbours"} and published_stages(run.folder).keys() <= {"ingest", "neighbours"}


def without_forgotten(run: Run, earlier: Ingested) -> Ingested:
    """The stage as `ingest` would now build it, but from its stored tables: the exports may be gone."""

    def build(stage: Stage) -> IngestFacts:
        posts = with_all_columns(earlier.table("posts.parquet"))
        forgetting = WithoutForgotten(run.privacy.forgotten, posts, run.privacy.identities.platforms)
        contents = described(stage.write_table("posts.parquet", forgetting.posts(posts)))
        rejected = forgetting.rejected_with(earlier.table("rejected.parquet"), posts)
        rejections = _rejections(_reasons(stage.write_table("rejected.parquet", rejected)))
        if earlier.has(WATCHED):
            stage.write_table(WATCHED, forgetting.posts(with_all_columns(earlier.table(WATCHED))))
        if earlier.has("profiles.parquet"):
            stage.write_table("profiles.parquet", forgetting.profiles(earlier.table("profiles.parquet")))
        return {**earlier.facts, **contents, **rejections}

    return run.store.stage("ingest", VERSION, build, needs=[earlier], inputs=run.privacy.terms)


def _refuse_to_search_the_output(run: Run, names: list[str]) -> None:
    """The next run would read this one's outputs as posts."""
    for name in filter(str.strip, names):
        if run.place(fixed_part(name)).identity == run.folder.identity:
            raise InputError(
                f"The outputs in {run.folder} would be written over the input {name}. Choose another --out."
            )


def _read_tables(tables: dict[str, DataFrame], by_platform: dict[str, list[str]], rules: Rules, _: Stage) -> DataFrame:
    for words in sorted({words for name, table in tables.items() for words in conform.unread(table, rules, name)}):
        note(words)
    named = [(platform, name) for platform, own in by_platform.items() for name in sorted(set(own))]
    return reduce(
        DataFrame.unionByName,
        [on_platform(conform.frame_rows(tables[name], rules, name), platform) for platform, name in named],
    )


def _read_files(run: Run, found: dict[str, list[InputFile]], rules: Rules, stage: Stage) -> DataFrame:
    formats = {platform: _probe(files, rules) for platform, files in found.items()}
    if len(mixed := formats.get("", ())) > 1:
        note(
            f"the inputs have several formats ({', '.join(sorted(mixed))}), and one name in two of them is one "
            "account. If they are of different platforms, give each as --platform NAME=INPUT."
        )
    read = []
    for platform, files in found.items():
        planned = readings(run.engine.session(), files, rules, stage.scratch / f"platform-{platform}")
        # What is to be pseudonymised or forgotten must never reach the output folder.
        if run.privacy.terms is None and isinstance(folder := rows_folder(stage.place, platform), LocalPlace):
            rows = task_tables.stored(planned, ROWS, folder.path)
        else:
            rows = task_tables.computed(planned, ROWS)
        read.append(on_platform(rows, platform))
    return reduce(DataFrame.unionByName, read)


def _probe(files: list[InputFile], rules: Rules) -> set[str]:
    """Reads the top of some files here, so that the commonest faults are told before Spark starts.

    Returns the formats of those that hold posts.
    """
    local = [file for file in files[:: -(-len(files) // PROBED_FILES)] if isinstance(file.place, LocalPlace)]
    rows: list[Row] = []
    formats = set()
    for file in local:
        export = export_of(file, rules)
        rows += (top := list(islice(file_rows(export, rules, file.named), PROBED_ROWS)))
        if posts := [row for row in top if row.kind == "post"]:
            # Several platforms' exports are JSON lines, and their user ids tell them apart.
            formats.add(next((row.user_id.partition(":")[0] for row in posts if row.user_id), format_of(export)))
        pa.default_memory_pool().release_unused()  # Or the driver grows with every file.
    faults = [row for row in rows if row.kind == "fatal"]
    if len(local) == len(files) and not any(row.kind in ("post", "profile") for row in rows):
        faults += [row for row in rows if row.kind == "skipped"]
        if not faults:
            raise InputError(f"{files[0].place} holds no posts: it is empty, or has only a header.")
    if faults:
        raise InputError(faults[0].detail)
    return formats


def _settled(run: Run, stage: Stage, rows: DataFrame, counts: RowCounts) -> Settled | None:
    """Works out who is who, and stores that in the stage. Returns None if a name is all that there is to an account."""
    privacy = run.privacy
    if not (counts.stable_ids or run.settings.ingest.platforms or privacy.identities.known or privacy.forgotten.traces):
        return None
    settled = settle(sightings(rows), privacy.identities, privacy.key, privacy.forgotten)
    traces = sorted(map(digest, settled.users_forgotten))
    write_json(stage.place / IDENTITIES, {**settled.identities.to_json(privacy.key), "traces": traces})
    return settled


def _build(
    run: Run,
    read: Callable[[Stage], DataFrame],
    rules: Rules,
    watch: WatchList,
    label: str,
    size: int,
    synthetic: bool,
    may_wait: bool,
    stage: Stage,
) -> IngestFacts:
    settings, privacy = rules.settings, run.privacy
    asides: list[str] = []  # They follow the notes on rows that were left out, which matter more.
    with noting(asides.append):
        given = read_profiles(run.place(settings.profiles), settings).to_dict("records") if settings.profiles else None
        rows = as_read = read(stage)
    if not stage.has(ROWS_FOLDER):
        as_read.persist()
    try:
        counts = RowCounts(discreet=privacy.terms is not None, size=size)
        counts.add(conform.grouped(rows))
        counts.check(label, settings.max_rejected_share)
        forgotten, identities = privacy.forgotten, privacy.identities
        if settled := _settled(run, stage, rows, counts):
            rows, forgotten, identities = renamed(rows, settled.renaming), settled.forgotten, settled.identities
            asides += [_RENAMED] * settled.renaming.changes_any
            given = given and _under_present_names(given, settled, privacy.key)
        disguise = pseudonymised(privacy.key, rows, given or (), watch.given, settled) if privacy.key else None
        forgetting = (
            WithoutForgotten(forgotten, conform.usable_of(rows), identities.platforms) if forgotten.accounts else None
        )

        pending = Pending(repeated_ids=counts.repeated_ids, written_names=counts.written_names)
        waits = may_wait and stage.has(ROWS_FOLDER) and not settled
        unique = unique_rows(rows, pending)
        everyones = conform.posts_of(unique, rows, resolve=False) if waits else posts_from(unique, rows, pending)
        everyones = disguise.posts(everyones) if disguise else everyones
        if disguise or forgetting:  # An export sorted by name would give the names away by its order.
            everyones = everyones.repartition("post_id").sortWithinPartitions("post_id")
        posts = forgetting.posts(everyones) if forgetting else everyones
        posts = posts if waits else stage.write_table("posts.parquet", posts)
        contents = described(posts)
        if not contents["rows_kept"]:
            raise InputError(f"All usable posts of {label} are by accounts that were given to `samehand forget`.")

        rejected = conform.rejected_of(rows)
        if contents["rows_kept"] < counts.usable:
            repeats = unique.where(F.col("reason").isNotNull())
            counts.add(conform.grouped(repeats), first_pass=False)
            counts.check(label, settings.max_rejected_share)
            rejected = rejected.unionByName(conform.rejected_of(repeats))
        rejected = rejected if counts.rejected else rejected.limit(0)
        rejected = disguise.rejected(rejected) if disguise else rejected
        if forgetting:
            rejected = forgetting.rejected_with(rejected, everyones)
            counts.rejected = _reasons(stage.write_table("rejected.parquet", rejected))
        else:
            stage.write_table("rejected.parquet", rejected)

        profiles = conform.profiles_of(rows, unique.where(F.col("reason").isNull())) if counts.profiles else None
        if given is not None:
            profiles = _with_given_profiles(run, profiles, given)
        if profiles is not None:
            for redaction in filter(None, [disguise, forgetting]):
                profiles = redaction.profiles(profiles)
            profiles = stage.write_table("profiles.parquet", profiles)
            if given is not None and (unmatched := profiles.join(posts, "account", "left_anti").count()):
                stage.note(f"{unmatched:,} of the {len(given):,} profiles name an account that has no posts.")
    finally:
        as_read.unpersist()
    for words in [*counts.notes, *([counts.summary()] if counts.rejected else []), *asides]:
        stage.note(words)
    if "reply_to" in contents["columns"]:
        _note_stray_replies(stage, posts)
    rejections = _rejections(counts.rejected)
    facts: IngestFacts = {
        **contents,
        **rejections,
        "rows_read": counts.read,
        "pseudonymised": bool(disguise),
        "synthetic": synthetic,
    }
    if watch.accounts:
        keep_watched(run, stage, watch, disguise, forgetting, identities.aliases)
        facts["watched"] = watch.facts
    if waits:
        facts["pending"] = pending
    else:
        (stage.place / ROWS_FOLDER).remove()
    return facts


def _note_stray_replies(stage: Stage, posts: DataFrame) -> None:
    """Some are normal. If most are, the two columns probably spell their ids differently."""
    parents = posts.select(F.col("post_id").alias("reply_to"), F.lit(True).alias("held"))
    replies = posts.select("reply_to").dropna().join(parents, "reply_to", "left")
    total, held = replies.agg(F.count("*"), F.count("held")).collect()[0]
    if 2 * held < total:
        stage.note(
            f"{total - held:,} of {total:,} replies answer a post that is not in the input, and so give no contact. "
            "If that is a surprise, check that reply_to and post_id spell ids alike."
        )


def described(posts: DataFrame) -> _Contents:
    """Counts the posts and accounts of a posts table, and tells which optional columns hold data."""
    filled = [F.size(name) > 0 if name == "mentions" else F.col(name).isNotNull() for name in OPTIONAL_COLUMNS]
    kept, accounts, *held = posts.agg(F.count("*"), F.count_distinct("account"), *map(F.max, filled)).collect()[0]
    columns = [name for name, holds in zip(OPTIONAL_COLUMNS, held, strict=True) if holds]
    return {"rows_kept": kept, "accounts": accounts, "columns": columns}


def _reasons(rejected: DataFrame) -> Counter[str]:
    return Counter({row.reason: row["count"] for row in rejected.groupBy("reason").count().orderBy("reason").collect()})


def _rejections(reasons: Counter[str]) -> _Rejections:
    return {"rows_rejected": reasons.total(), "rejected_by_reason": dict(sorted(reasons.items()))}


def _under_present_names(profiles: list[dict], settled: Settled, key: Key | None) -> list[dict]:
    """Of two profiles of one user, that under the present name counts."""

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
    """A profile from `--profiles` replaces the export's own."""
    shape = conform.ROW_TYPE["profile"].dataType.simpleString().replace("struct<", "struct<account:string,")
    names = ["account", *PROFILE.names]
    profiles = run.engine.session().createDataFrame([tuple(row[name] for name in names) for row in given], shape)
    return profiles if exported is None else profiles.unionByName(exported.join(profiles, "account", "left_anti"))
