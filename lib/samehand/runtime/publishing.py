"""Replaces a folder's outputs so that a run killed at any point leaves the old ones or the new ones whole."""

from collections.abc import Mapping
from typing import Any

from samehand.runtime.places import Place
from samehand.runtime.stages import PUBLISHED, STAGES, published_stages, write_json

RECORD = "run.json"
_INCOMING, _OUTGOING, _READY = ".incoming", ".outgoing", ".ready"


def publish(folder: Place, outputs: Mapping[str, Place], stages: Mapping[str, str], record: dict[str, Any]) -> None:
    """All copying, which can fail on a full disk, comes before the first rename."""
    incoming = folder / STAGES / _INCOMING
    for name, source in outputs.items():
        _single_file(source).copy_to(incoming / name)
    write_json(incoming / RECORD, record)
    write_json(incoming / PUBLISHED, {"stages": {**published_stages(folder), **stages}})
    (incoming / _READY).write_bytes(b"")
    finish_publishing(folder)


def finish_publishing(folder: Place) -> None:
    """Carries through what a dead run had ready, and drops what it had not."""
    incoming, outgoing = folder / STAGES / _INCOMING, folder / STAGES / _OUTGOING
    if (incoming / _READY).exists():
        # The record goes last: it never describes outputs that are not there yet.
        for new in sorted(incoming.children(), key=lambda child: child.name == RECORD):
            if new.name.startswith("."):
                continue
            target = folder / STAGES / PUBLISHED if new.name == PUBLISHED else folder / new.name
            if target.exists() and (target.is_folder() or new.is_folder()):
                target.move_to(outgoing / new.name)
            new.move_to(target)
    incoming.remove()
    outgoing.remove()


def _single_file(source: Place) -> Place:
    """A table of one part goes out as a plain file, which one rename replaces with no gap."""
    parts = [child for child in source.children() if not child.name.startswith(("_", "."))]
    return parts[0] if source.name.endswith(".parquet") and len(parts) == 1 else source
