"""How long a run will still take, from what its steps usually cost and from its own pace so far."""

import time
from collections.abc import Callable, Mapping

_NEARLY = 0.9
"""A step that is still running is taken to have done no more than this share."""


class Forecast:
    def __init__(self, costs: Mapping[str, float], clock: Callable[[], float] = time.monotonic) -> None:
        """`costs` are those of the steps in their order, in any unit. The first step starts now, and sets the pace."""
        self._steps, self._costs, self._clock = list(costs), list(costs.values()), clock
        self._started = clock()
        self._reached = 0, 0.0

    def finished(self, step: str) -> None:
        """Unless the first step was done, the run is reusing results, and its pace says nothing."""
        if step in self._steps and (self._reached[0] or step == self._steps[0]):
            self._reached = self._steps.index(step) + 1, self._clock() - self._started

    def seconds_left(self) -> float | None:
        steps, taken = self._reached
        if not 0 < steps < len(self._steps):
            return None
        done, elapsed = sum(self._costs[:steps]), self._clock() - self._started
        pace = max(taken / done, elapsed / (done + _NEARLY * self._costs[steps]))
        return pace * sum(self._costs) - elapsed
