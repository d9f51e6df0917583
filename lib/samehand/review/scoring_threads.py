"""The two threads that score for all of a server's requests.

A search of the index takes much memory, which the allocator then keeps for the thread that made it.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_THREADS = ThreadPoolExecutor(2, "scoring")


def in_turn(score: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    return _THREADS.submit(score, *args, **kwargs).result()
