"""Compiles loops for the CPU at hand, once per machine."""

from collections.abc import Callable
from typing import Any

import numba


def cached(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Returns Numba's `njit`, set to keep the machine code on disk, under the CPU's name and features."""

    def compile_(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # A container with nowhere to write compiles once per Python worker instead.
            return numba.njit(**options)(function)

    return compile_
