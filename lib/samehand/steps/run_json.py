"""What run.json says of a run."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from samehand import __version__
from samehand.runtime.folder.store import FolderStore
from samehand.runtime.spark.engine import Engine
from samehand.settings import Settings

_SECRET = re.compile(r"secret|password|token|access[._]?key|[._]key\b|credential|[._]sas\b", re.IGNORECASE)


def described(
    command: str, inputs: Sequence[str], settings: Settings, engine: Engine, store: FolderStore
) -> dict[str, Any]:
    """Describes what was asked and what `store` built. A stage that ran alone tells the rows of the earlier ingest."""
    shown = settings.model_dump(mode="json")
    conf = shown["spark"]["conf"]
    conf |= {key: "(hidden)" for key in conf if _SECRET.search(key)}
    behind = store.used
    if not inputs and not any(stage.name == "ingest" for stage in behind):
        behind = [*filter(None, [store.published("ingest")]), *behind]
    ingested: dict[str, Any] = next((stage.facts for stage in behind if "rows_read" in stage.facts), {})
    return {
        "version": __version__,
        "python": sys.version.split()[0],
        "spark": engine.description,
        "command": command,
        "inputs": list(inputs),
        **{key: ingested[key] for key in ingested if key.startswith(("rows_", "rejected_"))},
        "prior": next((stage.facts["prior_used"] for stage in store.used if "prior_used" in stage.facts), None),
        "notes": [note for stage in behind for note in stage.notes],
        "stages": {
            stage.name: {"fingerprint": stage.fingerprint, **store.timings[stage.fingerprint], "facts": stage.facts}
            for stage in store.used
        },
        "settings": shown,
    }
