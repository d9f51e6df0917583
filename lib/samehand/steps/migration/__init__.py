"""Brings a folder that a release wrote up to date. No other package knows an earlier format."""

from samehand.record.database import RecordError
from samehand.record.store import Record
from samehand.runtime.folder.publishing import RUN
from samehand.runtime.folder.stages import FORMAT, PUBLISHED, STAGES, read_json

SIDE_FILES = (
    "decisions.sqlite",
    "decisions.sqlite-journal",
    "verdicts.json",
    "watch.json",
    "reviewers.json",
    "identities.json",
    "forgotten.json",
    "privacy.json",
)
"""What the record replaces, in the order in which a migration can delete them and be cut short."""


def migrate(record: Record) -> None:
    """Moves what an earlier samehand kept in a folder into its `record`. A folder of a later format is refused."""
    folder = record.folder
    marked = next((file for file in (folder / STAGES / PUBLISHED, folder / RUN) if file.exists()), None)
    if (marked and read_json(marked)["format"] < FORMAT) or any((folder / name).exists() for name in SIDE_FILES):
        from samehand.steps.migration.side_files import take_over  # Slow to import, and needed once.

        try:
            take_over(record)
        except (RecordError, PermissionError) as error:
            advice = "That needs write access, once; a copy of the folder will do."
            raise RecordError(f"An earlier samehand wrote {folder}, which must be migrated. {advice} {error}") from None
