"""How long a run will still take, from what its steps usually cost and from its own pace so far."""

import time
from collections.abc import Callable, Mapping

_NEARLY = 0.9
"""A step that is still running is taken to have done no more than this share."""


class Forecast:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        """The first step starts now."""
        self._steps, self._costs, self._clock = list[str](), list[float](), clock
        self._started = clock()
        self._reached = 0, 0.0

    def expect(self, costs: Mapping[str, float]) -> None:
        """`costs` are those of the steps in their order, in any unit. A run that reuses results tells none."""
        self._steps, self._costs = list(costs), list(costs.values())

    def finished(self, step: str) -> None:
        if step in self._steps:
            self._reached = self._steps.index(step) + 1, self._clock() - self._started

    def seconds_left(self) -> float | None:
        steps, taken = self._reached
        if not 0 < steps < len(self._steps):
            return None
        done, elapsed = sum(self._costs[:steps]), self._clock() - self._started
        pace = max(taken / done, elapsed / (done + _NEARLY * self._costs[steps]))
        return pace * sum(self._costs) - elapsed
