"""Runs a command, and measures its time and the peak memory of each kind of process under it."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

GIB = 2**30
_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Measured:
    """Memory is resident bytes. `workers` is the peak of all Python workers together, `task` of them and the JVM.

    `unshared` is that of `task` without the files that the workers map, whose pages the system can take back.
    """

    seconds: float
    cpu_seconds: float
    driver: int
    jvm: int
    workers: int
    task: int
    unshared: int
    whole: int
    printed: str

    @property
    def memory(self) -> str:
        parts = {"driver": self.driver, "JVM": self.jvm, "workers": self.workers}
        split = ", ".join(f"{name} {size / GIB:.2f}" for name, size in parts.items())
        return f"{self.whole / GIB:.2f} GiB" + (f" ({split})" if self.jvm else "")


def samehand(*arguments: object, cores: int, path: Path | None = None) -> Measured:
    return python("-m", "samehand", *arguments, "--master", f"local[{cores}]", cores=cores, path=path)


def python(*arguments: object, cores: int | None = None, path: Path | None = None) -> Measured:
    """With `cores`, and where the system allows it, the command may use only so many. `path` has modules to prefer."""
    environment = os.environ | ({"PYTHONPATH": str(path.absolute())} if path else {})
    command = [sys.executable, *map(str, arguments)]
    peaks: Counter[str] = Counter()
    cpu: dict[int, float] = {}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.monotonic()
        process = psutil.Popen(command, stdout=out, stderr=err, env=environment)
        if cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(process.pid, sorted(os.sched_getaffinity(0))[:cores])
        while (status := _wait(process)) is None:
            with suppress(psutil.Error):
                peaks |= _sample([process, *process.children(recursive=True)], cpu)
        seconds = time.monotonic() - started
        out.seek(0)
        err.seek(0)
        if status:
            raise subprocess.CalledProcessError(status, command, stderr=err.read())
        kinds = {kind: peaks[kind] for kind in ("driver", "jvm", "workers", "task", "unshared", "whole")}
        return Measured(seconds, sum(cpu.values()), printed=out.read(), **kinds)


def wait_for_class_archive() -> None:
    """A first run leaves a process that builds it."""
    running = psutil.process_iter(["cmdline"])
    psutil.wait_procs([process for process in running if "-Xshare:dump" in (process.info["cmdline"] or ())], 300)


def cpu_seconds(process: psutil.Process) -> float:
    """So far, of a driver, its JVM and its workers."""
    return sum(sum(part.cpu_times()[:4]) for part in [process, *process.children(recursive=True)])


def _wait(process: psutil.Popen) -> int | None:
    with suppress(psutil.TimeoutExpired):
        return process.wait(_SAMPLE_SECONDS)
    return None


def _sample(family: Sequence[psutil.Process], cpu: dict[int, float]) -> Counter[str]:
    sizes, mapped = Counter[str](), 0
    for process in family:
        with suppress(psutil.Error), process.oneshot():
            size = process.memory_info().rss
            cpu[process.pid] = sum(process.cpu_times()[:2])
            if process is family[0]:
                sizes["driver"] = size
            elif "".join(process.cmdline()).endswith(".worker_daemon"):  # One that has ended has no words.
                sizes["workers"] += size
                mapped += getattr(process.memory_info(), "shared", 0)
            else:
                # For an instant, a process that the JVM starts shows the JVM's own memory.
                sizes["jvm"] = max(sizes["jvm"], size)
    sizes["whole"] = sizes.total()
    sizes["task"] = sizes["jvm"] + sizes["workers"]
    sizes["unshared"] = sizes["task"] - mapped
    return sizes
