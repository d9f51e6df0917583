"""The `ingest` stage: exports in, posts.parquet and rejected.parquet out."""

from collections.abc import Sequence
from functools import partial
from uuid import uuid4

from samehand.errors import InputError
from samehand.privacy.clearing import StoredNames
from samehand.runtime.folder.stages import fingerprint, read_json
from samehand.runtime.folder.store import Build
from samehand.sources.files.discovery import discover, versions
from samehand.steps.erasing import clear_record
from samehand.steps.ingesting.building import build
from samehand.steps.ingesting.facts import HEIRS, LEARNT, OUTPUTS, Ingested, IngestFacts
from samehand.steps.ingesting.pending_rows import completed, serves_only_neighbours
from samehand.steps.ingesting.reading import found_inputs
from samehand.steps.ingesting.stored_posts import stored_posts
from samehand.steps.ingesting.watching import WatchedAccounts, keep_watched, remember_watched, watch_list
from samehand.steps.late_options import refuse_late_options
from samehand.steps.migration.heirs import bequeath
from samehand.steps.run import Run

VERSION = 8


def ingest(run: Run, inputs: Sequence[str], *, synthetic: bool = False, texts_only: bool = False) -> Ingested:
    """Reads `inputs`, or without any, takes the posts that the folder holds. `synthetic` marks the demo's posts.

    A caller that asks for `texts_only` reads them with `texts`: posts.parquet may be left to `completed`.
    """
    watch = watch_list(run)
    may_wait = texts_only and not watch.held and serves_only_neighbours(run)
    stage = _read(run, list(map(str, inputs)), watch, synthetic, may_wait) if inputs else _restated(run, watch)
    _take_in(run, stage, watch)
    if run.privacy.shows_real_names:
        run.clear(stage)
    elif not run.privacy.is_met:  # The old results go on answering until this run's are ready.
        run.store.is_disowned = True
    return stage if may_wait else completed(run, stage)


def _read(run: Run, names: list[str], watch: WatchedAccounts, synthetic: bool, may_wait: bool) -> Ingested:
    settings, inputs = run.settings.ingest, found_inputs(run, names)
    run.file("ingest.profiles", has_copy=False)
    profiles = versions(discover([settings.profiles], run.place)) if settings.profiles else None
    run.outputs.check(*OUTPUTS)
    asked = [settings, inputs.versions, profiles, run.privacy.terms, synthetic]
    return _stage(run, watch, asked, partial(build, run, inputs, watch, synthetic=synthetic, may_wait=may_wait))


def _restated(run: Run, watch: WatchedAccounts) -> Ingested:
    """Returns the stage of the folder's stored posts, under today's privacy terms and watch list."""
    if (stored := stored_posts(run)) is None:
        raise InputError(f"Name at least one INPUT: a file, a folder or a glob. {run.folder} holds no posts yet.")
    if stored.pseudonymised != bool(run.privacy.key):
        raise InputError(f"Pseudonyms are made as the exports are read. Name them, as {run.folder} has real names.")
    refuse_late_options(run, "ingest", sections=["ingest"])
    if stored.stage and run.privacy.is_met and watch.is_as_in(stored.stage):
        return run.store.use(stored.stage)

    def restate(stage: Ingested) -> IngestFacts:
        facts, forgetting = stored.copy_to(stage, run.privacy)
        if watch.held:
            facts["watched"] = keep_watched(run, stage, watch, None, forgetting, run.privacy.identities.aliases)
        return facts

    return _stage(run, watch, [stored.stage.fingerprint if stored.stage else uuid4().hex, run.privacy.terms], restate)


def _stage(run: Run, watch: WatchedAccounts, asked: object, build: Build[IngestFacts]) -> Ingested:
    """Returns the stage for `asked`. An earlier one is reused if the record's posts are just those that it gave."""
    earlier = filter(None, [run.store.published("ingest"), run.store.previous("ingest")]) if watch.held else ()
    for stage in filter(watch.is_as_in, earlier):
        inputs = [asked, watch.listed, stage.facts["watched"]["basis"]]
        if fingerprint("ingest", VERSION, (), inputs) == stage.fingerprint:
            break
    else:
        inputs = [asked, watch.listed, watch.basis]
    return run.store.stage("ingest", VERSION, build, inputs=inputs)


def _take_in(run: Run, stage: Ingested, watch: WatchedAccounts) -> None:
    """Gives the record what the stage has learnt and the watched accounts' posts, in one transaction."""
    privacy, before = run.privacy, run.privacy.forgotten
    learnt = read_json(stage.place / LEARNT) if stage.has(LEARNT) else {}
    heirs = {name: own for name, own in learnt.get(HEIRS, {}).items() if privacy.identities.is_inherited(name)}
    privacy.adopt(learnt)
    with run.record.writing():
        if not privacy.is_met or privacy.forgotten != before:
            clear_record(run.record, privacy, stage)
        else:
            privacy.save()
            if privacy.identities.aliases or privacy.identities.barred:
                run.record.rewrite(StoredNames(privacy))
        bequeath(run.record, heirs)
        remember_watched(run, stage, watch.with_heirs(heirs))
