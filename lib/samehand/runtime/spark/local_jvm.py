"""Options for the JVM of a local run, where starting up and warming up are much of the time."""

import os
import shlex
from typing import NamedTuple

from samehand.runtime.spark.class_archive import ClassArchive

PATIENT_ALLOCATION = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:GCLockerRetryAllocationCount=100",
)
"""Native compression holds off collections, and after two waits Java would give up as if the heap were full."""
_ALWAYS = (
    *PATIENT_ALLOCATION,
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    # Each step by which the heap or the space for classes grows costs a full collection.
    "-XX:InitialRAMPercentage=10.0",
    "-XX:MetaspaceSize=256m",
)
# The optimising compiler keeps a core busy for minutes. On few cores, only a job with much work in the JVM repays it.
_FEW_CORES = 4
_QUICK_COMPILER = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m")


class Workload(NamedTuple):
    light: bool = False
    """Whether little of the work is the JVM's."""
    modules: tuple[str, ...] = ()
    """Those that the Python workers will need. They are loaded while Spark starts."""


def java_options(archive: ClassArchive, *, light: bool) -> str:
    compiler = _QUICK_COMPILER if light and (os.cpu_count() or 1) <= _FEW_CORES else ()
    return shlex.join([*_ALWAYS, *compiler, *archive.options])
