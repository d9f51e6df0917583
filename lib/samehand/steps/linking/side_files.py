"""What users tell the linker: settled pairs, which a folder keeps; accounts to leave out or watch; a saved model."""

from collections.abc import Callable

from samehand.errors import InputError
from samehand.linkage.measures.registry import OPTIONAL
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.training.second_opinion import check_second_opinion
from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import VERDICTS
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import published_stages, write_json
from samehand.sources.side.side_tables import read_accounts, read_judgements
from samehand.steps.decisions.clearing import Clearing, with_stored_names
from samehand.steps.decisions.entries import DIFFERENT, KNOWN, OPEN, SAME, WITHDRAWN, Decision, settled
from samehand.steps.decisions.feeding import filed, from_known, from_remembered, read_remembered
from samehand.steps.decisions.log import DecisionLog
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.ingesting.watching import given_watch_list
from samehand.steps.linking.job import Linking
from samehand.steps.run import Run


def linking(run: Run) -> Linking:
    """Reads the side files that the run names, so that a fault in one is told before the long work."""
    logged, rows = _as_stored(run, log.decisions() if (log := _log(run)) else []), _as_stored(run, _read_known(run))
    unlogged = from_remembered(logged, read_remembered(run.folder, run.privacy))
    unlogged += from_known([*logged, *unlogged], rows, notes_are_cleared=run.privacy.terms is not None)
    (known, disputed), listed = settled([*logged, *unlogged]), {row.pair for row in rows}
    saved = _saved_model(run)
    check_second_opinion(run.settings.link, split=saved is None)
    return Linking(
        run.store,
        run.settings,
        known=known,
        given=[verdict for verdict in known if verdict[:2] in listed],
        excluded=_listed(run, run.settings.link.exclude),
        not_bots=_listed(run, run.settings.link.not_bots),
        watched=run.privacy.stored_names(given_watch_list(run)),
        saved=saved,
        disputed=disputed,
        unlogged=unlogged,
        identities=run.privacy.identities,
    )


def linking_with(run: Run, read: Callable[[], Ingested]) -> tuple[Linking, Ingested]:
    """Returns the job, and the posts that `read` gives. The side files are read again if those show who was renamed."""
    job, before = linking(run), run.privacy.identities
    ingested = read()
    return job if run.privacy.identities == before else linking(run), ingested


def remember(run: Run, job: Linking) -> None:
    """Keeps what the job's files said for all later runs: in verdicts.json, and in a local folder's decision log."""
    log = _log(run)
    if (
        log
        and (aliases := run.privacy.identities.aliases)
        and any(name in aliases for one in log.decisions() for name in one.pair)
    ):
        log.rewrite(
            lambda decision: with_stored_names(decision, run.privacy) or decision
        )  # The desk finds a pair by name.
    if log and job.unlogged:
        ingested = [stage.place for stage in run.store.used if stage.name == "ingest"]
        cleared = Clearing(run.privacy, LocalNames(*ingested or [run.folder]))
        seen = published_stages(run.folder).get("score")
        news = [decision._replace(run=seen) for decision in map(cleared, job.unlogged) if decision]
        with log.writing() as append:
            append(news)
    pairs, disputed = filed(log.decisions() if log else job.unlogged)
    if pairs or disputed or (run.folder / VERDICTS).exists():
        write_json(run.folder / VERDICTS, {"pairs": pairs})


def _log(run: Run) -> DecisionLog | None:
    """SQLite needs a local file, so a folder on a remote store has verdicts.json alone."""
    return DecisionLog(run.folder.path) if isinstance(run.folder, LocalPlace) else None


def _listed(run: Run, location: str | None) -> list[str]:
    if location is None:
        return []
    listed = read_accounts(run.place(location), run.settings.ingest)
    return sorted(set(map(run.privacy.stored_name, listed)))


def _saved_model(run: Run) -> LinkModel | None:
    if run.settings.link.model is None:
        return None
    model = LinkModel.read(run.place(run.settings.link.model))
    if model.curves.keys() & OPTIONAL and not run.settings.link.paper_features:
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
    return [stored for decision in decisions if (stored := with_stored_names(decision, run.privacy))]
