"""Progress bars on a terminal, plain lines anywhere else. All of it goes to standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from samehand.runtime.forecast import Forecast

TaskCount = Callable[[], tuple[int, int]]
HEARTBEAT_SECONDS = 60.0
REDRAW_SECONDS = 0.5
WARNING = "WARNING: "
"""Opens a note that is said again at the end of the run."""

_NOTES = ContextVar[Callable[[str], None]]("notes", default=lambda words: say(f"note: {words}"))
_FORECAST = ContextVar[Forecast | None]("forecast", default=None)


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
def forecasting() -> Iterator[None]:
    """Within the block, `working` tells the time left, once it knows what to `expect` and a step is `finished`."""
    token = _FORECAST.set(Forecast())
    try:
        yield
    finally:
        _FORECAST.reset(token)


def expect(costs: Mapping[str, float]) -> None:
    if forecast := _FORECAST.get():
        forecast.expect(costs)


def finished(step: str) -> None:
    if forecast := _FORECAST.get():
        forecast.finished(step)


@contextmanager
def working(name: str, tasks: TaskCount) -> Iterator[None]:
    """Shows that `name` is under way; `tasks` gives the finished and total tasks of the running Spark stages."""
    with (_bar if sys.stderr.isatty() else _lines)(name, tasks, _FORECAST.get()):
        yield


@contextmanager
def _lines(name: str, tasks: TaskCount, forecast: Forecast | None) -> Iterator[None]:
    started = time.monotonic()

    def tell() -> None:
        done, total = tasks()
        counted = f", {done:,} of {total:,} tasks of the present step" if total else ""
        say(f"{name}: running for {time.monotonic() - started:.0f} s{counted}{_time_left(forecast)}")

    say(f"{name}: started{_time_left(forecast)}")
    with _every(HEARTBEAT_SECONDS, tell):
        yield


@contextmanager
def _bar(name: str, tasks: TaskCount, forecast: Forecast | None) -> Iterator[None]:
    label = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(name, total=None)

        def advance() -> None:
            progress.update(bar, description=name + _time_left(forecast))
            done, total = tasks()
            if done < total:
                progress.update(bar, completed=done, total=total)

        with _every(REDRAW_SECONDS, advance):
            yield


def _time_left(forecast: Forecast | None) -> str:
    if not forecast or (seconds := forecast.seconds_left()) is None:
        return ""
    roughly = f"{round(seconds / 60):,} minutes" if seconds >= 90 else f"{max(round(seconds, -1), 10):.0f} seconds"
    return f" (the run has about {roughly} left)"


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
