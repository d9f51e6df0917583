"""The index, the pairs and the model of a folder of format 1, whose measures are no longer taken."""

import subprocess
import sys
from pathlib import Path

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import MARKER, STAGES, published_stages, read_json
from samehand.runtime.progress import say

OUTDATED = ("pairs", "train", "alerts")
"""The stages that a migration withdraws. The links stay, so that the next run can tell what has moved."""


def renew_index(folder: Path) -> None:
    """Links the folder's posts again if an earlier samehand scored it. Spark runs in a process of its own."""
    marker = LocalPlace(folder / STAGES / "score" / published_stages(LocalPlace(folder)).get("score", "-") / MARKER)
    if not marker.exists() or "encoded" in read_json(marker)["facts"].get("basis", {}):
        return
    say(f"{folder} was written by an earlier samehand. Its index is built anew from its posts, this once.")
    if subprocess.run(
        [sys.executable, "-m", "samehand", "link", "--out", folder], stdout=subprocess.DEVNULL
    ).returncode:
        raise InputError(
            f"{folder} has no index yet. Mend the fault above, or run `samehand link INPUT --out {folder}`."
        )
