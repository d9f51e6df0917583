"""What users tell the linker: settled pairs, which a folder keeps; accounts to leave out or watch; a saved model."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from samehand.errors import InputError
from samehand.linkage.comparing.measures import OPTIONAL
from samehand.linkage.model import Model
from samehand.linkage.training.second_opinion import check_second_opinion
from samehand.privacy.clearing import Clearing, StoredNames
from samehand.privacy.local_names import LocalNames
from samehand.record.decisions import DIFFERENT, KNOWN, OPEN, SAME, WITHDRAWN, Decision, rewritten
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import published_stages
from samehand.runtime.progress import note
from samehand.sources.side.side_tables import read_accounts, read_judgements
from samehand.steps.decisions.entries import settled
from samehand.steps.decisions.feeding import from_known
from samehand.steps.decisions.respelling import respell
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.ingesting.watching import watch_list
from samehand.steps.linking.job import Linking
from samehand.steps.run import Run


def linking(run: Run) -> Linking:
    """Reads the side files that the run names, so that a fault in one is told before the long work."""
    logged, rows = _as_stored(run, run.record.decisions.all()), _as_stored(run, _read_known(run))
    unlogged = from_known(logged, rows, notes_are_cleared=run.privacy.terms is not None)
    (known, disputed), listed = settled([*logged, *unlogged]), {row.pair for row in rows}
    saved = _saved_model(run)
    check_second_opinion(run.settings.link, split=saved is None)
    return Linking(
        run.store,
        run.settings,
        known=known,
        given=[verdict for verdict in known if verdict[:2] in listed],
        excluded=_listed(run, "link.exclude"),
        not_bots=_listed(run, "link.not_bots"),
        watched=watch_list(run).accounts,
        saved=saved,
        disputed=disputed,
        unlogged=unlogged,
        identities=run.privacy.identities,
    )


def linking_with(run: Run, read: Callable[[], Ingested]) -> tuple[Linking, Ingested]:
    """Returns the job, and the posts that `read` gives. The side files are read again if those show who was renamed."""
    job, before = linking(run), run.privacy.identities
    ingested = read()
    respelt = respell(run.record, run.privacy, LocalNames(ingested.place))
    return job if run.privacy.identities == before and not respelt else linking(run), ingested


def remember(run: Run, job: Linking) -> None:
    """Adds what `--known` says to the decision log."""
    ingested = [stage.place for stage in run.store.used if stage.name == "ingest"]
    clearing, seen = (
        Clearing(run.privacy, LocalNames(*ingested or [run.folder])),
        published_stages(run.folder).get("score"),
    )
    news = filter(None, (rewritten(decision, clearing) for decision in job.unlogged))
    run.record.decisions.append(decision._replace(run=seen) for decision in news)


def _listed(run: Run, key: str) -> list[str]:
    """Returns the accounts of the file that the setting `key` names, or if that is gone, of the record's copy."""
    copy = run.record.settings.copies().get(key)
    file = run.file(key, has_copy=copy is not None)
    run.copies[key] = listed = run.privacy.stored_names(
        read_accounts(file, run.settings.ingest) if file else copy or ()
    )
    return listed


def _saved_model(run: Run) -> Model | None:
    if run.settings.link.model is None:
        return None
    copy = run.record.settings.copies().get("link.model")
    with tempfile.TemporaryDirectory() as scratch:
        if (file := run.file("link.model", has_copy=copy is not None)) is None:
            (file := LocalPlace(Path(scratch, "model.json"))).write_bytes(str(copy).encode())
        model = Model.read(file)
        run.copies["link.model"] = file.read_bytes().decode()
    if model is None:
        note(f"{run.settings.link.model} weighs the measures of an earlier samehand, so a new model is learnt instead.")
    elif model.weighed("link") & {own.name for own in OPTIONAL} and not run.settings.link.paper_features:
        raise InputError(f"{run.settings.link.model} needs the paper's features. Add --set link.paper_features=true.")
    return model


def _read_known(run: Run) -> list[Decision]:
    if run.settings.link.known is None:
        return []
    decisions = []
    for row in read_judgements(run.place(run.settings.link.known), run.settings.ingest):
        said = {True: SAME, False: DIFFERENT, None: WITHDRAWN if row.reviewer else OPEN}[row.same]
        decisions.append(Decision(*row.pair, said, row.reviewer, row.note, KNOWN))
    return decisions


def _as_stored(run: Run, decisions: list[Decision]) -> list[Decision]:
    renamed = (rewritten(decision, StoredNames(run.privacy)) for decision in decisions)
    return [decision for decision in renamed if decision and decision.account_a != decision.account_b]
