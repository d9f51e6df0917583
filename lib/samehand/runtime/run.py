"""One command's work on one output folder: its stages, its outputs and its record."""

from __future__ import annotations

import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samehand import __version__
from samehand.errors import InputError
from samehand.runtime import progress
from samehand.runtime.executors import check_executors
from samehand.runtime.lock import LOCK_FILE, lock
from samehand.runtime.places import LocalPlace, Place, is_remote, place
from samehand.runtime.privacy import LOG, Privacy
from samehand.runtime.publishing import finish_publishing, publish, published_outputs
from samehand.runtime.settings import Settings
from samehand.runtime.stages import STAGES, Stage, fingerprint, published_stages, read_json, write_json

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_HISTORY = "used.json"
# A lost executor takes its share of every `localCheckpoint` with it, and Spark cannot recompute those.
_LOST_BLOCK = re.compile(r"Checkpoint block rdd_\w+ not found")
_ATTEMPTS = 3
_SECRET = re.compile(r"secret|password|token|access[._]?key|[._]key\b|credential|[._]sas\b", re.IGNORECASE)


class Run:
    def __init__(self, command: str, out: str | Path, settings: Settings, inputs: Sequence[str] = ()) -> None:
        self.command = command
        self.settings = settings
        self.log: Path | None = None
        self._out = out
        self._inputs = list(inputs)
        self._spark: SparkSession | None = None
        self._stages: list[Stage] = []
        self._timings: dict[str, dict[str, Any]] = {}
        self._outputs: dict[str, Stage] = {}
        self._ingested_before: Stage | None = None
        self._protected: list[Place] = []
        self._check_lock: Callable[[], None] = lambda: None

    @cached_property
    def folder(self) -> Place:
        return self.place(self._out)

    @property
    def spark(self) -> SparkSession:
        """The process's session, started on first use."""
        if self._spark is None:
            from pyspark.sql import SparkSession

            self._spark = SparkSession.getActiveSession() or self._start_spark()
        return self._spark

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.folder, pseudonymise=self.settings.ingest.pseudonymise, say=self.say)

    @property
    def forgotten(self) -> frozenset[str]:
        """SHA-256 digests of the accounts that this folder must keep out, by the names that its posts would have."""
        return self.privacy.forgotten.accounts

    def place(self, location: str | Path) -> Place:
        return place(location, lambda: self.spark)

    def say(self, words: str) -> None:
        progress.say(words)

    @contextmanager
    def opened(self) -> Iterator[Run]:
        """Holds the folder. Outputs and run.json are replaced only if the block ends without an error."""
        started, clock = datetime.now(UTC), time.monotonic()
        with lock(self.folder) as self._check_lock:
            published_stages(self.folder)  # Refuses a folder of a later format before anything in it is touched.
            finish_publishing(self.folder)
            if self.privacy.key:  # Also without the flag, which is easily left off.
                ingest = self.settings.ingest.model_copy(update={"pseudonymise": True})
                self.settings = self.settings.model_copy(update={"ingest": ingest})
            yield self
            self._check_lock()
            publish(self.folder, self._outputs, self._stages, self._record(started, time.monotonic() - clock))
            self._prune()

    def stage(
        self, name: str, version: int, build: Callable[[Stage], None], needs: Sequence[Stage] = (), inputs: Any = None
    ) -> Stage:
        """The stored result for these needs and inputs, built if there is none. Raise `version` as `build` changes."""
        stage = self._loaded_or_built(self._stored(name, fingerprint(name, version, needs, inputs)), build)
        stage.record_asked(self.settings.model_dump(mode="json", include={"ingest", "link"}))
        return stage

    def previous(self, name: str) -> Stage | None:
        """The most recently used complete result of a stage, whatever its inputs were."""
        stages = (self._stored(name, known) for known in self._history(name))
        return next((stage for stage in stages if stage.load()), None)

    def published(self, name: str) -> Stage | None:
        """The result of a stage that the last successful run left."""
        known = published_stages(self.folder).get(name)
        stage = self._stored(name, known) if known else None
        return stage if stage and stage.load() else None

    def require(self, name: str) -> Stage:
        """For a stage that runs alone: what an earlier command left in the folder."""
        stage = self.published(name)
        if stage is None:
            raise InputError(f"{self.folder} holds no `{name}` stage yet. Run `samehand {name}` on it first.")
        if not self.privacy.is_met:
            raise InputError(
                f"The stages in {self.folder} still hold names that are to be pseudonymised or forgotten. "
                "Run `samehand ingest INPUT` on it first, with the same options."
            )
        self._ingested_before = self.published("ingest")
        return self._use(stage, None)

    def protect(self, *inputs: Place) -> None:
        """No output will be written over these. The files that the settings name are protected anyway."""
        self._protected += inputs

    def check_outputs(self, *names: str) -> None:
        link, ours = self.settings.link, published_outputs(self.folder)
        named = filter(None, [self.settings.ingest.profiles, link.known, link.exclude, link.model])
        inputs = [*self._protected, *map(self.place, named)]
        taken = [self.folder / name for name in names if name not in ours]
        for output in (output.identity for output in taken if output.exists()):
            if lost := [given for given in inputs if f"{given.identity}/".startswith(f"{output}/")]:
                raise InputError(
                    f"The outputs in {self.folder} would be written over the input {lost[0]}. Choose another --out."
                )

    def publish(self, stage: Stage, *names: str) -> None:
        self.check_outputs(*names)
        self._outputs |= dict.fromkeys(names, stage)

    def clear(self, kept: Stage | None) -> None:
        """Deletes all that was stored or published before the folder's privacy terms changed."""
        self._check_lock()
        if self.log is None:  # Otherwise this run has already started it afresh.
            (self.folder / LOG).remove()
        self.privacy.clear(kept)

    def _start_spark(self) -> SparkSession:
        from samehand.runtime.session import is_local, is_submitted, start_session

        # A remote folder cannot be opened before there is a session.
        path = None if is_remote(self._out) or not isinstance(self.folder, LocalPlace) else self.folder.path
        if not is_submitted():
            self.log = (path or Path(tempfile.mkdtemp(prefix="samehand-"))) / LOG
        spark = start_session(self.settings.spark, self.log, self.say, light=self.command == "neighbours")
        if not is_local(str(spark.sparkContext.master)):
            with progress.working("waiting for executors", self._task_count):
                check_executors(spark.sparkContext, path and path / STAGES / LOCK_FILE)
        return spark

    def _loaded_or_built(self, stage: Stage, build: Callable[[Stage], None]) -> Stage:
        clock = time.monotonic()
        if stage.load():
            return self._use(stage, None)
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._use(self._built(stage, build), time.monotonic() - clock)
            except Exception as error:
                if not _LOST_BLOCK.search(str(error)):
                    raise
            self.say(f"{stage.name}: an executor was lost with part of the work; starting the stage again")
            stage = self._stored(stage.name, stage.fingerprint)
        return self._use(self._built(stage, build), time.monotonic() - clock)

    def _built(self, stage: Stage, build: Callable[[Stage], None]) -> Stage:
        self._check_lock()
        try:
            stage.discard()
            with progress.working(stage.name, self._task_count):
                build(stage)
            self._check_lock()
            stage.complete()
        except Exception:
            with suppress(Exception):  # The first error is the one to report.
                self._check_lock()  # What lies there now may be another run's.
                stage.discard()  # Gives the space back, which matters most when the disk is full.
            raise
        return stage

    def _stored(self, name: str, known: str) -> Stage:
        return Stage(self.folder, name, known, lambda: self.spark)

    def _use(self, stage: Stage, seconds: float | None) -> Stage:
        if any(used.fingerprint == stage.fingerprint for used in self._stages):
            return stage
        self._stages.append(stage)
        self._timings[stage.fingerprint] = {"reused": seconds is None, "seconds": round(seconds or 0, 2)}
        earlier = [known for known in self._history(stage.name) if known != stage.fingerprint]
        write_json(self.folder / STAGES / stage.name / _HISTORY, {"fingerprints": [stage.fingerprint, *earlier][:50]})
        self.say(f"{stage.name}: reused" if seconds is None else f"{stage.name}: done in {seconds:.1f} s")
        for note in stage.notes:
            self.say(f"  note: {note}")
        return stage

    def _history(self, name: str) -> list[str]:
        history = self.folder / STAGES / name / _HISTORY
        return read_json(history)["fingerprints"] if history.exists() else []

    def _prune(self) -> None:
        for name in {stage.name for stage in self._stages}:
            kept = {_HISTORY, *self._history(name)[: self.settings.keep_stages], *self._timings}
            for stored in (self.folder / STAGES / name).children():
                if stored.name not in kept and stored.is_folder():
                    self._stored(name, stored.name).discard()

    def _task_count(self) -> tuple[int, int]:
        if self._spark is None:
            return 0, 0
        tracker = self._spark.sparkContext.statusTracker()
        active = [info for known in tracker.getActiveStageIds() if (info := tracker.getStageInfo(known))]
        return sum(info.numCompletedTasks for info in active), sum(info.numTasks for info in active)

    def _record(self, started: datetime, seconds: float) -> dict[str, Any]:
        settings = self.settings.model_dump(mode="json")
        conf = settings["spark"]["conf"]
        conf |= {key: "(hidden)" for key in conf if _SECRET.search(key)}
        behind = {stage.fingerprint: stage for stage in [self._ingested_before, *self._stages] if stage}.values()
        ingested = next((stage.facts for stage in behind if stage.name == "ingest"), {})
        return {
            "version": __version__,
            "python": sys.version.split()[0],
            "spark": self._spark and {"version": self._spark.version, "master": self._spark.sparkContext.master},
            "command": self.command,
            "inputs": self._inputs,
            "started": started.isoformat(timespec="seconds"),
            "seconds": round(seconds, 2),
            **{key: ingested[key] for key in ingested if key.startswith(("rows_", "rejected_"))},
            "notes": [note for stage in behind for note in stage.notes],
            "stages": {
                stage.name: {"fingerprint": stage.fingerprint, **self._timings[stage.fingerprint], "facts": stage.facts}
                for stage in self._stages
            },
            "settings": settings,
        }
