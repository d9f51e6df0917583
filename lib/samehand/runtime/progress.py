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


def note(words: str) -> None:
    """Tells the user of something in a file that was read, and keeps it wherever `noting` says."""
    _NOTES.get()(words)


@contextmanager
def noting(keep: Callable[[str], None]) -> Iterator[None]:
    """Within the block, `keep` takes each `note`."""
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
    started = time.monotonic()

    def tell() -> None:
        finished, total = tasks()
        counted = f", {finished:,} of {total:,} tasks of the present step" if total else ""
        say(f"{name}: running for {time.monotonic() - started:.0f} s{counted}")

    say(f"{name}: started")
    with _every(HEARTBEAT_SECONDS, tell):
        yield


@contextmanager
def _bar(name: str, tasks: TaskCount) -> Iterator[None]:
    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(name, total=None)

        def advance() -> None:
            finished, total = tasks()
            if finished < total:
                progress.update(bar, completed=finished, total=total)

        with _every(REDRAW_SECONDS, advance):
            yield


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
