"""Keeps the desk on the folder's latest run."""

import gc
import threading
from contextlib import suppress
from pathlib import Path

from samehand.errors import InputError
from samehand.record.store import Record
from samehand.review.desk.open_run import OpenRun
from samehand.review.terms import OutdatedRunError, Terms
from samehand.runtime.folder.stages import PUBLISHED, STAGES

PREPARED = 500
"""So many pairs at the head of the queue are rendered before anyone asks."""
_LOOK_SECONDS = 1


class Follower:
    def __init__(self, folder: Path, queue_length: int) -> None:
        self._folder, self._queue_length = folder, queue_length
        self._record = Record(folder)
        self._turn = threading.Lock()
        self._seen: list[object] = []
        self._open: OpenRun | None = None

    def current(self) -> OpenRun:
        """Looks at the folder on every call, so that no answer comes from results that `forget` has replaced."""
        with self._turn:
            seen = [_version(self._folder / STAGES / PUBLISHED), *Terms.stamp(self._record)]
            if seen != self._seen and self._open:
                self._open = None
                gc.collect()  # Only now are the old run's deleted files unmapped.
            if self._open is None:
                try:
                    self._open, self._seen = OpenRun(self._folder, self._queue_length), seen
                except InputError as refusal:
                    raise OutdatedRunError(str(refusal)) from None
            return self._open

    def follow(self, stopped: threading.Event) -> None:
        """Until `stopped`, opens each new run and drops a withdrawn one, also while nobody asks."""
        prepared = None
        while not stopped.is_set():
            with suppress(InputError):
                if self.current() and prepared is not self._seen:
                    prepared = self._seen
                    self._prepare(stopped)
            stopped.wait(_LOOK_SECONDS)

    def _prepare(self, stopped: threading.Event) -> None:
        opened = self.current()
        for pair in opened.queue.waiting[:PREPARED]:
            if stopped.is_set() or self.current() is not opened:
                return
            opened.rendered(pair)


def _version(file: Path) -> object:
    try:
        found = file.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
