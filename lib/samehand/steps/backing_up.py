"""Copies a folder's record to a file, and back."""

import os
import tempfile
from pathlib import Path

from samehand.errors import InputError
from samehand.privacy.terms import CLEARED, FORGOTTEN, KEY, Privacy, keep_out
from samehand.record.database import DamagedRecordError, Database
from samehand.record.store import RECORD, REPLACED, Record
from samehand.runtime.progress import say
from samehand.steps.erasing import clear_record


def back_up(record: Record, file: Path) -> None:
    """Writes the record as it is at one moment to `file`, whole or not at all, and for its owner's eyes only."""
    if not record.exists():
        raise InputError(f"{record.folder} holds no record. Run `samehand link INPUT --out {record.folder}` first.")
    if file.resolve() == record.database.file or (file.exists() and not _is_a_record(file)):
        raise InputError(f"{file} exists, and is no earlier backup. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".samehand-", dir=file.parent) as scratch:
            (draft := Path(scratch, RECORD)).touch(0o600)
            record.database.copy_to(draft)
            draft.replace(file)
        os.fsync(parent := os.open(file.parent, os.O_RDONLY))  # Or a power cut could undo the rename.
        os.close(parent)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None


def restore(file: Path, record: Record) -> None:
    """Puts the backup `file` in the record's place. Whoever was forgotten or revoked since then stays so."""
    if not file.is_file():
        raise InputError(f"There is no backup at {file}.")
    with tempfile.TemporaryDirectory(prefix="samehand-") as scratch:
        Database(file).copy_to(Path(scratch, RECORD))
        backup = Record(Path(scratch))
        try:
            if (key := record.exists() and record.facts.get(KEY)) and key != backup.facts.get(KEY):
                raise InputError(
                    f"{record.folder} is pseudonymised, and {file} is not, or under another key. "
                    "Restore it into a new folder."
                )
            _set_aside(record, Path(scratch, REPLACED))
        except DamagedRecordError:
            (record.folder / RECORD).move_to(record.folder / REPLACED)
            for name in (RECORD, f"{RECORD}-journal"):
                record.database.file.with_name(name).unlink(missing_ok=True)
            say(f"The damaged record is now {record.folder / REPLACED}. Repeat each `forget` that followed the backup.")
        with record.writing():
            cleared, forgotten, revoked = *record.facts.several(CLEARED, FORGOTTEN), record.reviewers.revoked()
            record.database.replace_with(backup.database)
            record.facts.set(CLEARED, cleared)  # It tells of this folder's stages, which stay.
            record.reviewers.revoke_tokens(revoked)
            if forgotten and forgotten["accounts"]:
                keep_out(record, forgotten)
                clear_record(record, Privacy(record))
    record.database.compact()


def _set_aside(record: Record, scratch: Path) -> None:
    """Copies the present record aside, so that a restore by mistake costs none of the decisions since the backup."""
    if record.exists() and record.revision():
        record.database.copy_to(scratch)
        (replaced := record.folder / REPLACED).write_bytes(scratch.read_bytes())
        say(f"The record as it was until now is in {replaced}.")


def _is_a_record(file: Path) -> bool:
    try:
        return file.is_file() and (not file.stat().st_size or bool(Database(file).version()))
    except DamagedRecordError:
        return False
