"""Opens a folder's record for a command that is no run."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from samehand.errors import InputError
from samehand.record.store import RECORD, Record
from samehand.runtime.folder.lock import lock
from samehand.runtime.folder.places import is_remote, place
from samehand.runtime.folder.publishing import RUN
from samehand.runtime.folder.stages import STAGES
from samehand.runtime.spark.engine import Engine
from samehand.runtime.spark.local_jvm import Workload
from samehand.runtime.spark.settings import SparkSettings
from samehand.steps.migration import migrate


@contextmanager
def opened_record(location: str | Path, spark: SparkSettings, *, restoring: bool = False) -> Iterator[Record]:
    """Gives the record of the folder at `location`. For a remote folder this starts Spark, and holds the lease.

    A caller that is `restoring` keeps runs out of a local folder too, and may name a new one.
    """
    folder = place(location, Engine(spark, location, Workload(light=True)).session)
    if not (restoring or any((folder / name).exists() for name in (RECORD, STAGES, RUN))):
        raise InputError(f"{folder} holds no run. Run `samehand link INPUT --out {folder}` first.")
    with lock(folder) if restoring or is_remote(location) else nullcontext(lambda: None) as check_lock:
        migrate(record := Record(folder, check_lock))
        yield record
