"""One command's hold on one output folder, from taking its lock to publishing."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from samehand.errors import InputError
from samehand.privacy.terms import Privacy
from samehand.record.alerts import ALERTS
from samehand.record.settings import Copy
from samehand.record.store import Record
from samehand.runtime.folder.lock import lock
from samehand.runtime.folder.places import LocalPlace, Place, place
from samehand.runtime.folder.publishing import Outputs, finish_publishing, publish, withdraw
from samehand.runtime.folder.stages import STAGES, Stage
from samehand.runtime.folder.store import FolderStore
from samehand.runtime.interrupts import raise_if_interrupted
from samehand.runtime.progress import note, noting, say
from samehand.runtime.spark.engine import LOG, Engine
from samehand.settings import Settings
from samehand.steps import remembering
from samehand.steps.deleted_posts import withdraw_outdated
from samehand.steps.erasing import clear_record, purge
from samehand.steps.migration import migrate
from samehand.steps.run_json import described
from samehand.steps.workloads import workload


class Run:
    def __init__(self, command: str, out: str | Path, settings: Settings, inputs: Sequence[str] = ()) -> None:
        self.given = self.settings = settings
        """Once the run is `opened`, `settings` also has those that the folder remembers."""
        self.engine = Engine(settings.spark, out, workload(command, inputs, update=settings.link.update))
        self.folder = self.place(out)
        self.store = FolderStore(
            self.folder, self.engine, lambda: self.settings.model_dump(mode="json", include={"ingest", "link"})
        )
        self.outputs = Outputs(self.folder)
        self.copies: dict[str, Copy] = {}
        """By setting, what its file holds. The record keeps that for when the file is gone."""
        self._notes: list[str] = []
        self._command, self._inputs = command, inputs
        named = attrgetter(*remembering.FILES, "link.known", "link.watch")(settings)
        self.outputs.protect(*map(self.place, filter(None, named)))

    @cached_property
    def record(self) -> Record:
        return Record(self.folder, lambda: self.store.check_lock())

    @cached_property
    def privacy(self) -> Privacy:
        return Privacy(self.record, pseudonymise=self.given.ingest.pseudonymise)

    def start_spark_early(self) -> None:
        """Starts Spark if it is sure to be needed. A run that reuses all its stages never starts it."""
        is_new = isinstance(self.folder, LocalPlace) and not (self.folder / STAGES / "ingest").exists()
        if is_new and self._inputs and all(map(os.path.exists, self._inputs)):
            self.engine.start_early()

    def place(self, location: str | Path) -> Place:
        return place(location, self.engine.session)

    def file(self, key: str, *, has_copy: bool) -> Place | None:
        """Returns the file that a setting names, or None if it is unset or the record's copy must stand in for it."""
        if not (location := attrgetter(key)(self.settings)):
            return None
        if attrgetter(key)(self.given) or self.place(location).exists():
            return self.place(location)
        if not has_copy:
            raise InputError(
                f"{location}, which an earlier run was given as {key}, is gone. Give another file, or drop it with "
                f"`samehand settings {self.folder} --unset {key}`."
            )
        note(f"{location} is gone, so the folder's copy of it stands in for {key}.")
        return None

    @contextmanager
    def opened(self) -> Iterator[Run]:
        """Holds the folder. Its results and its remembered settings change only if the block ends without an error."""
        started, clock = datetime.now(UTC), time.monotonic()
        with lock(self.folder) as self.store.check_lock:
            migrate(self.record)
            finish_publishing(self.folder)
            self._recall_settings()
            with noting(self._note):
                yield self
            raise_if_interrupted()
            self.store.check_lock()
            self._remember_settings()
            told = described(self._command, self._inputs, self.settings, self.engine, self.store)
            told["notes"] += self._notes
            told |= {"started": started.isoformat(timespec="seconds"), "seconds": round(time.monotonic() - clock, 2)}
            told["outputs"] = [ALERTS] * self.record.write_alerts()
            outdated = [] if self.store.is_disowned else withdraw_outdated(self.folder, self.store)
            publish(self.folder, self.outputs.stages, self.store.used, told, alone=self.store.is_disowned)
            if self.store.is_disowned:
                self._purge()
            for name, known in outdated:
                Stage(self.folder, name, known, self.engine.session).discard()
            self.store.prune(self.settings.keep_stages)

    def clear(self, kept: Stage | None) -> None:
        """Meets the privacy terms at once, by deleting all results. `kept` is the ingest stage to go on from."""
        self.store.check_lock()
        clear_record(self.record, self.privacy, *filter(None, [kept]))
        withdraw(self.folder, kept)
        self._purge()
        self.store.is_disowned = False

    def _purge(self) -> None:
        if self.engine.log is None:  # Otherwise this run has already started it afresh.
            (self.folder / LOG).remove()
        purge(self.record, self.privacy, self.store.used)

    def _recall_settings(self) -> None:
        has_inputs, given = bool(self._inputs), remembering.given_values(self.given)
        self.settings = remembering.with_remembered(self.given, self.record, has_inputs=has_inputs)
        if self.privacy.key:  # Also without the flag, which is easily left off.
            ingest = self.settings.ingest.model_copy(update={"pseudonymise": True})
            self.settings = self.settings.model_copy(update={"ingest": ingest})
        earlier = remembering.remembered(self.record, has_inputs=has_inputs)
        if recalled := remembering.as_toml({key: earlier[key] for key in earlier if key not in given}):
            say(f"From earlier runs: {', '.join(recalled)}. `samehand settings {self.folder} --unset KEY` drops one.")

    def _remember_settings(self) -> None:
        if self._command in remembering.COMMANDS:
            with self.record.writing():
                remembering.remember(self.given, self.record, has_inputs=bool(self._inputs))
                self.record.settings.keep_copies(self.copies)
                self.record.lapse()

    def _note(self, words: str) -> None:
        if words not in self._notes:
            self._notes.append(words)
            say(f"note: {words}")
