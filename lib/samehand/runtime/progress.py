"""Progress bars on a terminal, plain lines anywhere else. All of it goes to standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

TaskCount = Callable[[], tuple[int, int]]
HEARTBEAT_SECONDS = 60.0
REDRAW_SECONDS = 0.5
WARNING = "WARNING: "
"""Opens a note that is said again at the end of the run."""

_NOTES = ContextVar[Callable[[str], None]]("notes", default=lambda words: say(f"note: {words}"))


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def log(words: str) -> None:
    """Says `words` only in a log. On a terminal the bars show the progress, and what was found stays in view."""
    if not sys.stderr.isatty():
        say(words)


def note(words: str) -> None:
    """Tells the user of something in a file that was read, and keeps it wherever `noting` says."""
    _NOTES.get()(words)


@contextmanager
def noting(keep: Callable[[str], None]) -> Iterator[None]:
    """Hands each `note` within the block to `keep`."""
    token = _NOTES.set(keep)
    try:
        yield
    finally:
        _NOTES.reset(token)


@contextmanager
def working(name: str, tasks: TaskCount) -> Iterator[None]:
    """Shows that `name` is under way; `tasks` gives the finished and total tasks of the running Spark stages."""
    with (_bar if sys.stderr.isatty() else _lines)(name, tasks):
        yield


@contextmanager
def _lines(name: str, tasks: TaskCount) -> Iterator[None]:
    started, pace = time.monotonic(), Pace()

    def tell() -> None:
        done, total = tasks()
        counted = f", {done:,} of {total:,} tasks of the present step" if total else ""
        say(f"{name}: running for {time.monotonic() - started:.0f} s{counted}{pace.time_left(done, total)}")

    say(f"{name}: started")
    with _every(HEARTBEAT_SECONDS, tell):
        yield


@contextmanager
def _bar(name: str, tasks: TaskCount) -> Iterator[None]:
    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar, pace = progress.add_task(name, total=None), Pace()

        def advance() -> None:
            done, total = tasks()
            progress.update(bar, description=name + pace.time_left(done, total))
            if done < total:
                progress.update(bar, completed=done, total=total)

        with _every(REDRAW_SECONDS, advance):
            yield


class Pace:
    """Tells how long the present step will still take, from how fast its own tasks have ended."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._first, self._last = clock, (0, clock()), (0, 0)

    def time_left(self, done: int, total: int) -> str:
        if total != self._last[1] or done < self._last[0]:  # Another step has begun.
            self._first = done, self._clock()
        self._last, (before, since) = (done, total), self._first
        if not before < done < total:
            return ""
        seconds = (self._clock() - since) / (done - before) * (total - done)
        roughly = f"{round(seconds / 60):,} minutes" if seconds >= 90 else f"{max(round(seconds, -1), 10):.0f} seconds"
        return f" (this step has about {roughly} left)"


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            with suppress(Exception):  # If Spark has died, the work itself reports it.
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
