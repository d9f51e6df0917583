"""Stands in for `pyspark.daemon` in local mode, where a job has many short tasks and each one's start counts."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

PRELOAD = "SAMEHAND_PRELOAD"


def main() -> None:
    # Spark puts its archives first. They hold no bytecode, and every task reads their directories again.
    archives = ("pyspark.zip", "py4j-*-src.zip", "spark-core_*.jar")
    sys.path[:] = [entry for entry in sys.path if not any(map(Path(entry).match, archives))]
    sys.path_importer_cache.clear()
    # Loaded before the fork, these are shared by all workers, and skipped by the collection that ends each task.
    for name in ("pandas", "pyarrow.compute", "pyspark.daemon", *os.environ.get(PRELOAD, "").split()):
        import_module(name)
    if "numba" in sys.modules:  # It would otherwise load the rest of itself in each worker, at the first compiled call.
        import_module("numba.core.registry").cpu_target.target_context.refresh()
    # Spark reseeds only Python's own generator in each worker.
    os.register_at_fork(after_in_child=import_module("numpy.random").seed)
    gc.freeze()
    sys.modules["pyspark.daemon"].manager()


if __name__ == "__main__":
    main()
