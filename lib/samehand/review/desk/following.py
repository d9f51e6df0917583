"""Keeps the desk on the folder's latest run."""

import gc
import threading
from functools import lru_cache
from pathlib import Path

from samehand.errors import InputError
from samehand.record.store import Record
from samehand.review.desk.open_run import OpenRun
from samehand.review.terms import OutdatedRunError, Terms
from samehand.runtime.folder.stages import PUBLISHED, STAGES

PREPARED = 500
"""So many pairs at the head of the queue are rendered before anyone asks."""


class Follower:
    def __init__(self, folder: Path, queue_length: int) -> None:
        self._folder, self._queue_length, self.record = folder, queue_length, Record(folder)
        self.reviewers = lru_cache(1)(lambda revision: self.record.reviewers.listed())
        self._stamp = lru_cache(1)(lambda revision: Terms.stamp(self.record))
        self._turn = threading.Lock()
        self._seen: list[object] = []
        self._prepared: list[object] | None = None
        self._open: OpenRun | None = None

    def current(self, revision: int | None = None) -> OpenRun:
        """Looks at the folder on every call, so that no answer comes from results that `forget` has replaced."""
        with self._turn:
            seen = [_version(self._folder / STAGES / PUBLISHED), self._stamp(revision or self.record.revision())]
            if seen != self._seen and self._open:
                self._open = None
                gc.collect()  # Only now are the old run's deleted files unmapped.
            if self._open is None:
                try:
                    self._open, self._seen = OpenRun(self._folder, self._queue_length), seen
                except InputError as refusal:
                    raise OutdatedRunError(str(refusal)) from None
            return self._open

    def prepare(self, stopped: threading.Event) -> None:
        """Opens a new run or drops a withdrawn one, also while nobody asks, and renders the head of its queue."""
        opened, seen = self.current(), self._seen
        if self._prepared is not seen:
            for row in opened.rows()[:PREPARED]:
                if stopped.is_set() or self.current() is not opened:
                    return
                opened.rendered(tuple(row["accounts"]), opened.pairs.standing())
            self._prepared = seen


def _version(file: Path) -> object:
    try:
        found = file.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size
