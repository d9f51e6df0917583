"""What each command will ask of a local Spark, which must be known before that starts."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from samehand.runtime.spark.local_jvm import Workload

_LINKING = {"link", "demo", "pairs", "train", "score", "report", "forget"}
_READING = "samehand.sources.files.tasks"
_PAIRING = ("samehand.linkage.pairing.preparation", "samehand.linkage.pairing.pipeline")
_SMALL_BYTES = 16 * 2**20


def workload(command: str, inputs: Sequence[str], *, update: bool) -> Workload:
    if command == "neighbours":
        return Workload(light=True, modules=(_READING, "samehand.kernel.tasks"))
    if command not in _LINKING:
        return Workload()
    pairs_up = bool(inputs) or command in ("link", "demo", "pairs", "forget")
    return Workload(
        light=update or (_is_small(inputs) and (bool(inputs) or command not in ("link", "forget"))),
        modules=(_READING, *_PAIRING) if pairs_up else (),
    )


def _is_small(inputs: Sequence[str]) -> bool:
    """Tells whether the inputs are small local files. A glob, a table or a remote file counts as large."""
    paths = [Path(name) for name in inputs]
    sizes = (file.stat().st_size for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    try:
        return all(total <= _SMALL_BYTES for total in accumulate(sizes))
    except (OSError, ValueError):
        return False
