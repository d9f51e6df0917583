"""Checks, before any work, that a cluster's executors can do it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from samehand import __version__
from samehand.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkContext


def check_executors(context: SparkContext, shared: Path | None) -> None:
    """Raises unless every executor has this samehand and sees the file `shared`, or its results would be lost."""
    wanted = shared and str(shared)

    def look(_: int) -> tuple[str, str | None, bool]:
        # A closure travels by value, so it also runs where samehand is missing.
        import socket
        from importlib import import_module, util

        version = import_module("samehand").__version__ if util.find_spec("samehand") else None
        return socket.gethostname(), version, not wanted or Path(wanted).exists()

    tasks = context.defaultParallelism
    for host, version, sees in context.parallelize(range(tasks), tasks).map(look).collect():
        if version != __version__:
            raise InputError(
                f"The executor on {host} has {f'samehand {version}' if version else 'no samehand'}, and the driver "
                f"has {__version__}. Ship the environment that `make dist` builds; see docs/reference/cluster.md."
            )
        if not sees:
            raise InputError(
                f"The executor on {host} cannot see the output folder. Give --out a URI such as hdfs:///... or "
                "s3a://..., or a path that every node mounts."
            )
