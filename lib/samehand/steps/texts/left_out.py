"""Telling the user which of their texts `attribute` or `verify` did not use."""

from collections.abc import Mapping, Sequence

from samehand.authorship.inputs.collection import Collection
from samehand.authorship.kernels.representations import SHORTEST_TEXT
from samehand.runtime.folder.stages import Stage

NOT_TEXT = "Files that are not text by their extension were not read"


def too_short(kind: str, *collections: Collection) -> dict[str, list[str]]:
    names = [name for collection in collections for name in collection.unusable()]
    return {f"{kind} that are empty or under {SHORTEST_TEXT} characters were left out": names}


def noted(stage: Stage, left_out: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Notes each reason that has names, and returns those."""
    found = {reason: names for reason, names in left_out.items() if names}
    for reason, names in found.items():
        stage.note(f"{reason}: {listed(names)}.")
    return found


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more (see run.json)" if len(names) > 5 else "")
