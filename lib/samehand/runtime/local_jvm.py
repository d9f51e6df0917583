"""Options for the JVM of a local run, where starting up and warming up are much of the time."""

import atexit
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

from samehand.runtime.cache import cache_folder

_ALWAYS = (
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    # Each step by which the heap or the space for classes grows costs a full collection.
    "-XX:InitialRAMPercentage=10.0",
    "-XX:MetaspaceSize=256m",
)
# The optimising compiler keeps a core busy for minutes. On few cores, only a job with much work in the JVM repays it.
_FEW_CORES = 4
_QUICK_COMPILER = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m")
_SECONDS_BETWEEN_TRIES = 3600
# Java 17 can crash on an archived class that a profiler or an agent asks to rewrite.
_AGENT = re.compile(r"-javaagent|-agentlib|-agentpath|FlightRecord")
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS")


def java_options(archive: "ClassArchive", *, light: bool) -> str:
    compiler = _QUICK_COMPILER if light and (os.cpu_count() or 1) <= _FEW_CORES else ()
    return shlex.join([*_ALWAYS, *compiler, *archive.options])


class ClassArchive:
    """Spark's classes, parsed and verified ahead of time. Java passes over an archive that does not fit."""

    def __init__(self, java_home: Path, spark_jars: Path, libraries: str) -> None:
        self._java = java_home / "bin" / "java"
        name = hashlib.sha256(repr([self._java, spark_jars, libraries]).encode()).hexdigest()[:12]
        self._file = cache_folder().resolve() / "classes" / f"{name}.jsa"
        self._list = self._file.with_suffix(".list")
        self.options: list[str] = []
        self._recording = False
        if any(_AGENT.search(os.environ.get(name, "")) for name in _OPTION_VARIABLES):
            return
        with suppress(OSError):  # Without a cache to write to, every run starts slowly.
            installed = max(path.stat().st_ctime for path in (self._java, spark_jars))
            if self._file.exists() and self._file.stat().st_mtime > installed:
                self.options = [f"-XX:SharedArchiveFile={self._file}"]
            elif not self._under_way() and os.pathsep not in str(self._file):  # Java would see two files.
                self._list.parent.mkdir(parents=True, exist_ok=True)
                self._list.touch()
                self.options, self._recording = [f"-XX:DumpLoadedClassList={self._list}"], True

    def _under_way(self) -> bool:
        return self._list.exists() and time.time() - self._list.stat().st_mtime < _SECONDS_BETWEEN_TRIES

    def build_after_exit(self, class_path: str) -> None:
        """From the classes that this run will have used, if there is no archive yet. Nothing waits for it."""
        if self._recording:
            command = [*filter(None, [shutil.which("nice")]), str(self._java), "-Xshare:dump", "-cp", class_path]
            command += [f"-XX:SharedClassListFile={self._list}", f"-XX:SharedArchiveFile={self._file}"]
            atexit.register(subprocess.Popen, command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
