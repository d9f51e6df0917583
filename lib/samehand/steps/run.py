"""One command's hold on one output folder, from taking its lock to publishing."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from samehand.privacy.terms import Privacy
from samehand.runtime.folder.lock import lock
from samehand.runtime.folder.places import LocalPlace, Place, place
from samehand.runtime.folder.publishing import Outputs, finish_publishing, publish
from samehand.runtime.folder.stages import STAGES, Stage, published_stages
from samehand.runtime.folder.store import FolderStore
from samehand.runtime.interrupts import raise_if_interrupted
from samehand.runtime.progress import noting, say
from samehand.runtime.spark.engine import LOG, Engine
from samehand.settings import Settings
from samehand.steps.run_json import record
from samehand.steps.workloads import workload


class Run:
    def __init__(self, command: str, out: str | Path, settings: Settings, inputs: Sequence[str] = ()) -> None:
        self.settings = settings
        self.engine = Engine(settings.spark, out, workload(command, inputs, update=settings.link.update))
        self.folder = self.place(out)
        self.store = FolderStore(
            self.folder, self.engine, lambda: self.settings.model_dump(mode="json", include={"ingest", "link"})
        )
        self.outputs = Outputs(self.folder)
        self.failures: dict[str, Exception] = {}
        """By stage, the errors that did not keep the other results from being published."""
        self._notes: list[str] = []
        self._command, self._inputs = command, inputs
        named = [
            settings.ingest.profiles,
            settings.link.known,
            settings.link.exclude,
            settings.link.not_bots,
            settings.link.model,
            settings.link.watch,
            settings.link.signals,
        ]
        self.outputs.protect(*map(self.place, filter(None, named)))

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.folder, pseudonymise=self.settings.ingest.pseudonymise, say=say)

    def carry_over(self, earlier: dict[str, object]) -> None:
        """Gives those of the `earlier` link settings that were left off this time their earlier values."""
        given = self.settings.link
        left_off = {key: earlier[key] for key in earlier.keys() - given.model_fields_set}
        self.settings = self.settings.model_copy(update={"link": given.model_copy(update=left_off)})

    def start_spark_early(self) -> None:
        """Does so if it is sure to be needed. A run that reuses all its stages never starts it."""
        is_new = isinstance(self.folder, LocalPlace) and not (self.folder / STAGES / "ingest").exists()
        if is_new and all(map(os.path.exists, self._inputs)):
            self.engine.start_early()

    def place(self, location: str | Path) -> Place:
        return place(location, self.engine.session)

    @contextmanager
    def opened(self) -> Iterator[Run]:
        """Holds the folder. Outputs and run.json are replaced only if the block ends without an error."""
        started, clock = datetime.now(UTC), time.monotonic()
        with lock(self.folder) as self.store.check_lock:
            published_stages(self.folder)  # Refuses a folder of a later format before anything in it is touched.
            finish_publishing(self.folder)
            self.privacy.readmit()
            if self.privacy.key:  # Also without the flag, which is easily left off.
                ingest = self.settings.ingest.model_copy(update={"pseudonymise": True})
                self.settings = self.settings.model_copy(update={"ingest": ingest})
            with noting(self._note):
                yield self
            raise_if_interrupted()
            self.store.check_lock()
            told = record(self._command, self._inputs, self.settings, self.engine, self.store)
            told["notes"] += self._notes
            told["notes"] += [f"the `{name}` stage failed, so its result was not renewed." for name in self.failures]
            told |= {"started": started.isoformat(timespec="seconds"), "seconds": round(time.monotonic() - clock, 2)}
            publish(self.folder, self.outputs.stages, self.store.used, told)
            self.store.prune(self.settings.keep_stages)

    def _note(self, words: str) -> None:
        if words not in self._notes:
            self._notes.append(words)
            say(f"note: {words}")

    def clear(self, kept: Stage | None) -> None:
        """Deletes all but `kept` that was stored or published before the folder's privacy terms changed."""
        from samehand.steps.decisions.clearing import clear_log  # Slow to import, and seldom needed.

        self.store.check_lock()
        if self.engine.log is None:  # Otherwise this run has already started it afresh.
            (self.folder / LOG).remove()
        self.privacy.clear(kept, lambda: clear_log(self.folder, self.privacy, kept))
