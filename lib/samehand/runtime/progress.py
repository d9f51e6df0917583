"""Progress bars on a terminal, plain lines anywhere else. All of it goes to standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

TaskCount = Callable[[], tuple[int, int]]


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


@contextmanager
def working(name: str, tasks: TaskCount) -> Iterator[None]:
    """Shows that `name` is under way; `tasks` gives the finished and total tasks of the running Spark stages."""
    if not sys.stderr.isatty():
        say(f"{name}: started")
        yield
        return
    columns = SpinnerColumn(), TextColumn(name, markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    done = threading.Event()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(name, total=None)

        def follow() -> None:
            while not done.wait(0.5):
                finished, total = tasks()
                if finished < total:
                    progress.update(bar, completed=finished, total=total)

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            done.set()
            follower.join()
