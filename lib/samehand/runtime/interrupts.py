"""Ctrl-C and SIGTERM, which both end a run as `KeyboardInterrupt`, whatever Spark makes of them."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SECONDS_BETWEEN_CANCELS = 0.2
_interrupted = threading.Event()


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes either signal cancel Spark's jobs within the block. Any error that follows counts as the interruption."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except Exception:
        raise_if_interrupted()
        raise
    finally:
        _interrupted.clear()
        for number, handler in usual.items():
            signal.signal(number, handler or signal.SIG_DFL)


def raise_if_interrupted() -> None:
    """Raises KeyboardInterrupt if a signal came, which the errors from a JVM that it ended could hide."""
    if _interrupted.is_set():
        raise KeyboardInterrupt from None


def reclaim_ctrl_c() -> None:
    """Replaces PySpark's handler, which calls the JVM over the very connection that was interrupted, and so fails."""
    if signal.getsignal(signal.SIGTERM) is _interrupt and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(*_: object) -> None:
    if not _interrupted.is_set():
        _interrupted.set()
        threading.Thread(target=_cancel_jobs, daemon=True).start()
    raise KeyboardInterrupt


def _cancel_jobs() -> None:
    """Cancels Spark's jobs again and again, since other threads of the run may start further ones."""
    with suppress(Exception):
        while _interrupted.is_set() and (context := sys.modules["pyspark"].SparkContext._active_spark_context):
            context.cancelAllJobs()
            time.sleep(_SECONDS_BETWEEN_CANCELS)
