"""Builds stages, or reuses those that an output folder already holds."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from samehand.runtime import progress
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import STAGES, Facts, Stage, fingerprint, published_stages, read_json, write_json
from samehand.runtime.spark.engine import Engine

_HISTORY = "used.json"
# A lost executor takes its share of every `localCheckpoint` with it, and Spark cannot recompute those.
_LOST_BLOCK = re.compile(r"Checkpoint block rdd_\w+ not found")
_ATTEMPTS = 3

Build = Callable[[Stage[Any]], Facts]
"""Writes a stage's tables and files, and returns its facts."""


class Store(Protocol):
    def stage(
        self, name: str, version: int, build: Build[Facts], needs: Sequence[Stage] = (), inputs: Any = None
    ) -> Stage[Facts]:
        """Returns the result for these `needs` and `inputs`, built if there is none. `version` follows `build`."""

    def published(self, name: str) -> Stage[Any] | None:
        """Returns the result of a stage that the last successful run left."""

    def stored(self, name: str, known: str) -> Stage[Any] | None:
        """Returns the result that has this fingerprint, if the store still holds it."""

    def use(self, stage: Stage[Facts]) -> Stage[Facts]:
        """Counts an earlier result as a part of this run."""


class FolderStore(Store):
    def __init__(self, folder: Place, engine: Engine, asked: Callable[[], dict[str, Any]]) -> None:
        """`asked` gives the settings to record beside each result that is used."""
        self.used: list[Stage] = []
        self.timings: dict[str, dict[str, Any]] = {}
        self.check_lock: Callable[[], None] = lambda: None
        self.is_disowned = False
        """Whether earlier runs' results hold an account that is being forgotten, so that nothing may build on them."""
        self._folder, self._engine, self._asked = folder, engine, asked

    def stage(
        self, name: str, version: int, build: Build[Facts], needs: Sequence[Stage] = (), inputs: Any = None
    ) -> Stage[Facts]:
        stage = self._stored(name, fingerprint(name, version, needs, inputs))
        stage = self._loaded_or_built(stage, build)
        stage.record_asked(self._asked())
        return stage

    def published(self, name: str) -> Stage[Any] | None:
        known = None if self.is_disowned else published_stages(self._folder).get(name)
        return self.stored(name, known) if known else None

    def stored(self, name: str, known: str) -> Stage[Any] | None:
        used = (stage for stage in self.used if stage.fingerprint == known)  # Its files have been handed to the tasks.
        return next(used, None) or (stage if (stage := self._stored(name, known)).load() else None)

    def previous(self, name: str) -> Stage[Any] | None:
        """Returns the most recently used complete result of a stage, whatever its inputs were."""
        stages = (self._stored(name, known) for known in self._history(name) if not self.is_disowned)
        return next((stage for stage in stages if stage.load()), None)

    def use(self, stage: Stage[Facts], seconds: float | None = None) -> Stage[Facts]:
        """Counts a result as a part of this run. `seconds` is what building it took; None says that it was reused."""
        if stage.fingerprint in self.timings:
            return stage
        self.used.append(stage)
        self.timings[stage.fingerprint] = {"reused": seconds is None, "seconds": round(seconds or 0, 2)}
        earlier = [known for known in self._history(stage.name) if known != stage.fingerprint]
        write_json(self._folder / STAGES / stage.name / _HISTORY, {"fingerprints": [stage.fingerprint, *earlier][:50]})
        progress.log(f"{stage.name}: reused" if seconds is None else f"{stage.name}: done in {seconds:.1f} s")
        for note in stage.notes:
            progress.say(f"note: {note}")
        return stage

    def prune(self, keep: int) -> None:
        """Removes all but the `keep` most recently used results of each stage that this run used."""
        for name in {stage.name for stage in self.used}:
            kept = {_HISTORY, *self._history(name)[:keep], *self.timings}
            for stored in (self._folder / STAGES / name).children():
                if stored.name not in kept and stored.is_folder():
                    self._stored(name, stored.name).discard()

    def _loaded_or_built(self, stage: Stage, build: Build[Facts]) -> Stage[Facts]:
        clock = time.monotonic()
        if stage.load():
            return self.use(stage)
        for _ in range(_ATTEMPTS - 1):
            try:
                return self.use(self._built(stage, build), time.monotonic() - clock)
            except Exception as error:
                if not _LOST_BLOCK.search(str(error)):
                    raise
            progress.say(f"{stage.name}: an executor was lost with part of the work; starting the stage again")
            stage = self._stored(stage.name, stage.fingerprint)
        return self.use(self._built(stage, build), time.monotonic() - clock)

    def _built(self, stage: Stage, build: Build[Facts]) -> Stage[Facts]:
        self.check_lock()
        try:
            stage.discard()
            with progress.working(stage.name, self._engine.task_count):
                facts = build(stage)
            self.check_lock()
            stage.complete(facts)
        except Exception:
            with suppress(Exception):  # The first error is the one to report.
                self.check_lock()  # What lies there now may be another run's.
                stage.discard()  # Gives the space back, which matters most when the disk is full.
            raise
        return stage

    def _stored(self, name: str, known: str) -> Stage[Any]:
        return Stage(self._folder, name, known, self._engine.session)

    def _history(self, name: str) -> list[str]:
        history = self._folder / STAGES / name / _HISTORY
        return read_json(history)["fingerprints"] if history.exists() else []
