"""Spark for one run. It starts on first use, so that a run with nothing to compute never waits for it."""

from __future__ import annotations

import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samehand.runtime import progress
from samehand.runtime.folder.lock import LOCK_FILE
from samehand.runtime.folder.places import is_remote, local_place
from samehand.runtime.folder.stages import STAGES
from samehand.runtime.spark.executors import check_executors
from samehand.runtime.spark.local_jvm import Workload
from samehand.runtime.spark.settings import SparkSettings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

LOG = "spark.log"


class Engine:
    def __init__(self, settings: SparkSettings, out: str | Path, workload: Workload) -> None:
        """`out` is the output folder, which gets Spark's log."""
        self.log: Path | None = None
        self.description: dict[str, str] | None = None
        self._settings, self._out, self._workload = settings, out, workload
        self._spark: SparkSession | None = None
        self._starting: Future[SparkSession] | None = None

    def start_early(self) -> None:
        """Starts a local Spark beside the caller. Nothing stops it, so the process must end with its run."""
        from samehand.runtime.spark.session import is_local, is_submitted

        if is_submitted() or not is_local(self._settings.master):
            return

        def start(starting: Future[SparkSession]) -> None:
            try:
                starting.set_result(self._start())
            except Exception as error:
                starting.set_exception(error)

        self._starting = Future()
        threading.Thread(target=start, args=[self._starting], daemon=True).start()

    def session(self) -> SparkSession:
        if self._spark is None:
            from samehand.runtime.spark.session import running_session

            early = self._starting.result() if self._starting else None
            self._spark = early or running_session() or self._start()
            self.description = {"version": self._spark.version, "master": str(self._spark.sparkContext.master)}
        # Spark builds an expression under the settings of the calling thread's own session.
        session: Any = self._spark
        session._jvm.SparkSession.setActiveSession(session._jsparkSession)
        return self._spark

    def task_count(self) -> tuple[int, int]:
        """Returns the finished and the total tasks of the Spark stages that are running."""
        if self._spark is None:
            return 0, 0
        tracker = self._spark.sparkContext.statusTracker()
        active = [info for known in tracker.getActiveStageIds() if (info := tracker.getStageInfo(known))]
        return sum(info.numCompletedTasks for info in active), sum(info.numTasks for info in active)

    def _start(self) -> SparkSession:
        from samehand.runtime.spark.session import is_local, is_submitted, start_session

        # A remote folder cannot be opened before there is a session.
        path = None if is_remote(self._out) else local_place(self._out).path
        if not is_submitted():
            self.log = (path or Path(tempfile.mkdtemp(prefix="samehand-"))) / LOG
        spark = start_session(self._settings, self.log, progress.say, self._workload)
        if not is_local(str(spark.sparkContext.master)):
            with progress.working("waiting for executors", self.task_count):
                check_executors(spark.sparkContext, path and path / STAGES / LOCK_FILE)
        return spark
