"""What users tell the linker: settled pairs, which a folder keeps; accounts to leave out or watch; a saved model."""

from collections.abc import Sequence

from samehand.errors import InputError
from samehand.linkage.measures.registry import PAPER_MEASURES
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.tables import Verdict
from samehand.linkage.training.second_opinion import check_second_opinion
from samehand.privacy.pseudonyms import stored_name
from samehand.privacy.terms import VERDICTS
from samehand.runtime.stages import read_json, write_json
from samehand.sources.identifiers import digest
from samehand.sources.side_tables import read_accounts, read_pairs
from samehand.steps.linking import Linking
from samehand.steps.run import Run
from samehand.steps.watching import given_watch_list


def linking(run: Run) -> Linking:
    """Reads the side files that the run names, so that a fault in one is told before the long work."""
    stored = read_json(run.folder / VERDICTS)["pairs"] if (run.folder / VERDICTS).exists() else []
    given, reopened = _read_known(run)
    latest = {(a, b): same for a, b, same in _as_stored(run, stored) if (a, b) not in reopened}
    latest |= {(a, b): same for a, b, same in given}
    known, saved = sorted((a, b, same) for (a, b), same in latest.items()), _saved_model(run)
    check_second_opinion(run.settings.link, split=saved is None)
    return Linking(
        run.store, run.settings, known, given, _excluded(run), run.privacy.stored_names(given_watch_list(run)), saved
    )


def remember(run: Run, known: Sequence[Verdict]) -> None:
    """Keeps verdicts in the run's folder, for all later runs."""
    if known or (run.folder / VERDICTS).exists():
        write_json(run.folder / VERDICTS, {"pairs": known})


def _excluded(run: Run) -> list[str]:
    if run.settings.link.exclude is None:
        return []
    listed = read_accounts(run.place(run.settings.link.exclude), run.settings.ingest)
    return sorted(map(stored_name(run.settings.ingest), listed))


def _saved_model(run: Run) -> LinkModel | None:
    if run.settings.link.model is None:
        return None
    model = LinkModel.read(run.place(run.settings.link.model))
    if model.curves.keys() & PAPER_MEASURES and not run.settings.link.paper_features:
        raise InputError(f"{run.settings.link.model} needs the paper's features. Add --set link.paper_features=true.")
    return model


def _read_known(run: Run) -> tuple[list[Verdict], set[tuple[str, str]]]:
    """The verdicts of `--known`, and the pairs that it reopens."""
    if run.settings.link.known is None:
        return [], set()
    table = read_pairs(run.place(run.settings.link.known), run.settings.ingest)
    given = _as_stored(run, table[["account_a", "account_b", "same"]].to_numpy().tolist())
    reopened = _as_stored(run, [(a, b, False) for a, b in table.attrs["reopened"]])
    return given, {(a, b) for a, b, _ in reopened}


def _as_stored(run: Run, pairs: list[Verdict]) -> list[Verdict]:
    name, forgotten = stored_name(run.settings.ingest), run.privacy.forgotten.accounts
    kept = (pair for pair in pairs if forgotten.isdisjoint(digest(n) for end in pair[:2] for n in (end, name(end))))
    return [(min(name(a), name(b)), max(name(a), name(b)), bool(same)) for a, b, same in kept]
