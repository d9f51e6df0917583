"""The index, the pairs and the model of a folder of format 1, whose measures are no longer taken."""

import subprocess
import sys
from pathlib import Path

from samehand.errors import InputError
from samehand.linkage import index
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import MARKER, STAGES, published_stages, read_json
from samehand.runtime.progress import say
from samehand.runtime.spark.task_files import TaskFolder

OUTDATED = ("pairs", "train", "alerts")
"""The stages that a migration withdraws. The links stay, so that the next run can tell what has moved."""


def renew_index(folder: Path) -> None:
    """Links the folder's posts again if an earlier samehand scored it. Spark runs in a process of its own."""
    marker = LocalPlace(folder / STAGES / "score" / published_stages(LocalPlace(folder)).get("score", "-") / MARKER)
    if not marker.exists() or _has_index(folder, read_json(marker)["facts"].get("basis", {})):
        return
    say(f"{folder} was written by an earlier samehand. Its index is built anew from its posts, this once.")
    if subprocess.run(
        [sys.executable, "-m", "samehand", "link", "--out", folder], stdout=subprocess.DEVNULL
    ).returncode:
        raise InputError(
            f"{folder} has no index yet. Mend the fault above, or run `samehand link INPUT --out {folder}`."
        )


def _has_index(folder: Path, basis: dict[str, str]) -> bool:
    """Tells whether the links on this `basis` need no new index. A missing one is reported when it is opened."""
    if "encoded" not in basis:
        return False
    try:
        return (
            index.stored_manifest(TaskFolder(str(folder / STAGES / "pairs" / basis["pairs"])))["format"] >= index.FORMAT
        )
    except FileNotFoundError:
        return True
