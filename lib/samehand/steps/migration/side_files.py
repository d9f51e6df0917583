"""Folders of format 1, which kept in single files and in their stages what the record holds now."""

import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from samehand.errors import InputError
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities
from samehand.privacy.terms import CLEARED, IDENTITIES, KEY, Cleared, keep_out
from samehand.record.alerts import ALERTS
from samehand.record.decisions import DESK, DIFFERENT, REMEMBERED, SAME, WITHDRAWN, Decision, time_after
from samehand.record.reviewers import Reviewer
from samehand.record.store import RECORD, Record
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.publishing import RUN, published_outputs
from samehand.runtime.folder.stages import FORMAT, PUBLISHED, STAGES, published_stages, read_json, write_json
from samehand.runtime.progress import say
from samehand.steps.decisions.entries import settled
from samehand.steps.migration import SIDE_FILES
from samehand.steps.migration.from_stages import is_pseudonymised, take_from_stages
from samehand.steps.migration.stages import OUTDATED

_LOG_FORMAT = 1


def take_over(record: Record) -> None:
    """Fills the record, and then deletes the files that it replaces. Run again after a kill, it adds nothing twice."""
    folder = record.folder
    with record.writing():
        _take_privacy(record)
        _take_decisions(record)
        record.watch.add(_read(folder / "watch.json").get("accounts", ()), "watch.json")
        record.reviewers.put(Reviewer(**entry) for entry in _read(folder / "reviewers.json").get("reviewers", ()))
        if _is_old(folder):
            take_from_stages(record)
    with record.writing():  # No other process is reading the files meanwhile.
        if _is_old(folder):
            # The new format also keeps a release, which would see no privacy terms, from writing here.
            outputs = {name: stage for name, stage in published_outputs(folder).items() if name != ALERTS}
            stages = {name: known for name, known in published_stages(folder).items() if name not in OUTDATED}
            write_json(folder / STAGES / PUBLISHED, {"stages": stages, "outputs": outputs})
        for file in (found := [folder / name for name in SIDE_FILES if (folder / name).exists()]):
            file.remove()
    if found:
        say(f"Moved into {folder / RECORD}: {', '.join(file.name for file in found)}.")


def _is_old(folder: Place) -> bool:
    return (_read(folder / STAGES / PUBLISHED) or _read(folder / RUN)).get("format", FORMAT) < FORMAT


def _read(file: Place) -> dict[str, Any]:
    return read_json(file) if file.exists() else {}


def _take_privacy(record: Record) -> None:
    folder, facts = record.folder, record.facts
    if (state := _read(folder / "privacy.json")) and facts.get(CLEARED) is None:
        facts.set(KEY, state["key"])
        facts.set(CLEARED, Cleared(state["cleared"], bool(state["key"]) and is_pseudonymised(folder) is not False))
    # The readers spell some names differently now, and the next exports will show which.
    if facts.get(IDENTITIES) is None and ((identities := _read(folder / "identities.json")) or _is_old(folder)):
        facts.set(IDENTITIES, (identities or Identities().to_json(None)) | {"inherited": None})
    if listed := _read(folder / "forgotten.json"):
        forgotten = Forgotten.from_json(listed).inheriting(Forgotten())
        keep_out(record, forgotten.to_json(None) | {"key": listed.get("key")})


def _take_decisions(record: Record) -> None:
    """Copies the old decision log and verdicts.json into the record. Ids stay, as a bot may have read up to one."""
    log, file, logged = record.decisions, record.folder / "verdicts.json", _logged(record.folder / "decisions.sqlite")
    known = set(log.all())
    log.put((None if known else number, one) for number, one in logged.items() if one not in known)

    # verdicts.json listed what files had settled. It could be older than the log, be edited, or be deleted.
    agreed, disputed = settled(decision for decision in log.all() if decision.source != DESK)
    expected, found = ({(a, b): same for a, b, same in pairs} for pairs in (agreed, _read(file).get("pairs", ())))
    pairs = {*found, *(expected if logged else ())}
    changed = [pair for pair in sorted(pairs) if expected.get(pair) != found.get(pair)]
    changed += disputed if logged and not file.exists() else []
    time, said = time_after(log.all()), {True: SAME, False: DIFFERENT, None: WITHDRAWN}
    if file.exists() and all(decision.source == DESK for decision in log.all()):
        time = datetime.fromtimestamp(file.modified(), UTC).isoformat(timespec="microseconds")
    log.append(Decision(a, b, said[found.get((a, b))], source=REMEMBERED, time=time) for a, b in changed)


def _logged(file: Place) -> dict[int, Decision]:
    if not file.exists():
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        if not isinstance(file, LocalPlace):  # A local folder that was copied to a store.
            content, file = file.read_bytes(), LocalPlace(Path(scratch, file.name))
            file.write_bytes(content)
        try:
            with closing(sqlite3.connect(file.path)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > _LOG_FORMAT:
                    raise sqlite3.DatabaseError(f"it has the unknown format {version}")
                rows = connection.execute(f"SELECT id, {', '.join(Decision._fields)} FROM decisions") if version else ()
                return {number: Decision(*fields) for number, *fields in rows}
        except sqlite3.DatabaseError as error:
            raise InputError(f"The decision log {file} cannot be read: {error}. Restore it from a backup.") from None
