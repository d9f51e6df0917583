"""Compiles loops for the CPU at hand, once per machine."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# The loops never allocate: NumPy hands them every array. Without reference counts, passing one on costs nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
# Numba looks for changes only in a loop's own file, but the kernel's loops take in steps from the others.
_REVISION = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def cached(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Numba's `njit`, keeping the machine code on disk, under the CPU's name and features."""

    def compile_(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:
            # A container with nowhere to write compiles once per Python worker instead.
            return numba.njit(**options)(function)

    return compile_


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """A loop of the kernel that Python calls."""
    function.__qualname__ += f"_{_REVISION:x}"
    return cached(**_OPTIONS)(function)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """A step that only compiled loops call, and that becomes a part of them: a call would copy every array's header."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function)
