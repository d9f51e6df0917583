"""What the desk does by itself. A chore that fails is tried again, and the pages say so meanwhile."""

import logging
import threading
from collections.abc import Callable

from samehand.errors import InputError

PAUSE_SECONDS = 10
"""The wait after a failure."""


class Chores:
    def __init__(self, stopped: threading.Event) -> None:
        self._stopped = stopped
        self._failing: dict[str, bool] = {}

    def start(self, what: str, chore: Callable[[], object], seconds: float) -> threading.Thread:
        """Does `chore` every so many `seconds` on a thread of its own. `what` follows "The desk could not"."""
        self._failing[what] = False
        (thread := threading.Thread(target=self._repeat, args=[what, chore, seconds], daemon=True)).start()
        return thread

    def troubles(self) -> list[str]:
        failing = (what for what, fails in self._failing.items() if fails)
        return [f"The desk could not {what}. It keeps trying, and its log says why." for what in failing]

    def _repeat(self, what: str, chore: Callable[[], object], seconds: float) -> None:
        while not self._stopped.is_set():
            try:
                chore()
                self._failing[what] = False
            except Exception as error:
                if not self._failing[what]:
                    trace = not isinstance(error, InputError)
                    logging.getLogger(__name__).error("The desk could not %s: %s", what, error, exc_info=trace)
                self._failing[what] = True
            self._stopped.wait(PAUSE_SECONDS if self._failing[what] else seconds)
