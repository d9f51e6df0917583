"""Which run a page speaks of."""

from datetime import UTC, datetime
from typing import Any

from samehand.report.wording import Row
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import MARKER


def run_stamp(scored: Place, facts: Row) -> dict[str, Any]:
    """Returns the `id`, `version` and `time` of a score stage. An earlier samehand recorded neither of the last two."""
    time = facts.get("time") or datetime.fromtimestamp((scored / MARKER).modified(), UTC).isoformat(timespec="seconds")
    return {"id": scored.name, "version": facts.get("version"), "time": time}
