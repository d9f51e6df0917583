"""Takes out of a folder what its privacy terms forbid: first out of the record, and then out of its files."""

from collections.abc import Sequence

from samehand.privacy.clearing import Clearing
from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import Privacy
from samehand.record.alerts import ALERTS
from samehand.record.store import RECORD, REPLACED, Record
from samehand.runtime.folder.publishing import RUN, published_outputs
from samehand.runtime.folder.stages import STAGES, Stage
from samehand.runtime.progress import say
from samehand.runtime.spark.engine import LOG
from samehand.steps.watching import ingested_place


def clear_record(record: Record, privacy: Privacy, *stages: Stage) -> None:
    """Stores the terms, and rewrites the record under them. The results with the old names must still be there."""
    names = LocalNames(*(stage.place for stage in stages), ingested_place(record.folder), record.folder)
    with record.writing():  # So a decision is either in the log by now, or is made under the new terms.
        privacy.save()
        record.lapse()
        record.rewrite(Clearing(privacy, names))


def purge(record: Record, privacy: Privacy, kept: Sequence[Stage]) -> None:
    """Deletes all stages but `kept`. That it is done is noted last, so that the next run finishes a killed one's."""
    folder = record.folder
    for stage in (folder / STAGES).children():
        if own := [used.fingerprint for used in kept if used.name == stage.name]:
            for stored in stage.children():
                if stored.is_folder() and stored.name not in own:
                    stored.remove()
        elif stage.is_folder() and not stage.name.startswith("."):
            stage.remove()
    for name in (REPLACED, f".{REPLACED}.draft", f".{ALERTS}.draft"):
        (folder / name).remove()
    record.write_alerts()
    record.database.compact()
    privacy.mark_cleared()
    ours = (STAGES, RECORD, RUN, LOG, ALERTS, *published_outputs(folder))
    if others := [child.name for child in folder.children() if child.name not in ours]:
        say(f"Check these in {folder} yourself, as no stored stage wrote them: {', '.join(others)}")
