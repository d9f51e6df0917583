"""Spark's classes, parsed and verified ahead of time, so that a local run starts sooner."""

import atexit
import hashlib
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

from samehand.runtime.cache import cache_folder

_SECONDS_BETWEEN_TRIES = 3600
_OTHERS_KEPT = 2
"""Archives of other Javas or Sparks. Each takes over 100 MB."""
# Java 17 can crash on an archived class that a profiler or an agent asks to rewrite.
_AGENT = re.compile(r"-javaagent|-agentlib|-agentpath|FlightRecord")
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "SPARK_SUBMIT_OPTS")


class ClassArchive:
    """Java's class archive for one installation. Its name has its size, so one that was cut short is never used."""

    def __init__(self, java_home: Path, spark_jars: Path, libraries: str) -> None:
        self._java, self._folder = java_home / "bin" / "java", cache_folder().resolve() / "classes"
        self.options: list[str] = []
        self._recorded: Path | None = None
        if any(_AGENT.search(os.environ.get(name, "")) for name in _OPTION_VARIABLES):
            return
        with suppress(OSError):  # Without a cache to write to, every run starts slowly.
            installed = [(path, path.stat().st_ctime_ns) for path in (self._java, spark_jars)]
            name = hashlib.sha256(repr([installed, libraries]).encode()).hexdigest()[:12]
            self._prune(name)
            classes = self._folder / f"{name}.list"
            if archive := next(self._folder.glob(f"{name}.*.jsa"), None):
                archive.touch()
                self.options = [f"-XX:SharedArchiveFile={archive}"]
            elif not classes.exists() and os.pathsep not in str(classes):  # Java would see two files.
                self._folder.mkdir(parents=True, exist_ok=True)
                classes.touch()
                self.options, self._recorded = [f"-XX:DumpLoadedClassList={classes}"], classes
                atexit.register(self._give_up)

    def build_after_exit(self, class_path: str) -> None:
        """Has an archive of this run's classes built after it ends, if there is none. Nothing waits for that."""
        if self._recorded:
            command = [*filter(None, [shutil.which("nice")]), sys.executable, "-m", __name__]
            command += [str(self._java), class_path, str(self._recorded)]
            atexit.register(subprocess.Popen, command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
            self._recorded = None

    def _give_up(self) -> None:
        """Deletes the list of classes if the run ends before Spark has started, so that the next run records one."""
        if self._recorded:
            self._recorded.unlink(missing_ok=True)

    def _prune(self, name: str) -> None:
        """Deletes all but this archive, the most recently used others, and the files of a build in progress."""
        files = sorted(self._folder.glob("*"), key=lambda file: -file.stat().st_mtime)
        whole = [file for file in files if file.suffixes == [f".{file.stat().st_size}", ".jsa"]]
        others = [file for file in whole if not file.name.startswith(name)]
        for file in files:
            under_way = file.suffix != ".jsa" and time.time() - file.stat().st_mtime < _SECONDS_BETWEEN_TRIES
            if file in others[_OTHERS_KEPT:] or not (under_way or file in whole):
                file.unlink(missing_ok=True)


def _build(java: str, class_path: str, recorded: str) -> None:
    classes, part = Path(recorded), Path(recorded).with_suffix(".part")
    files = [f"-XX:SharedClassListFile={classes}", f"-XX:SharedArchiveFile={part}"]
    subprocess.run([java, "-Xshare:dump", "-cp", class_path, *files], check=True)
    part.replace(part.with_suffix(f".{part.stat().st_size}.jsa"))
    classes.unlink()


if __name__ == "__main__":
    _build(*sys.argv[1:])
