"""Compiles loops that allocate nothing, as the kernel's are."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import intrinsic

from samehand.runtime.compiler import cached

# The loops never allocate: NumPy hands them every array. Without reference counts, passing one on costs nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
# Numba looks for changes only in a loop's own file, but the kernel's loops take in steps from the others.
_REVISION = zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a loop of the kernel that Python calls."""
    function.__qualname__ += f"_{_REVISION:x}"
    return cached(**_OPTIONS)(function)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a step that is inlined into other compiled loops, since a call would copy every array's header."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function)


def called(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a hot loop that has the registers to itself. It must open with `not_inlined()`."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=False, **_OPTIONS)(function)


@intrinsic
def not_inlined(typing: Any) -> Any:
    """Keeps the calling function whole. Inlined into a long one, a loop reloads its pointers from the stack."""
    return numba.void(), lambda context, builder, *_: builder.function.attributes.add("noinline")
