"""How large the blocks may be, given the memory of a task, and so how many tasks a search takes."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from samehand.kernel.shape import key_words

MIB = 2**20
TASK_MEMORY = 2048 * MIB
# The interpreter with NumPy, Arrow and LLVM loaded.
_IDLE_WORKER = 300 * MIB
# A neighbour's score, its id held up to three times over, and its row of the result.
_BYTES_PER_NEIGHBOUR = 200
# Below this, a task costs more to start than to run.
_SMALLEST_TASK = 100_000
# A shortlist's entry on its way to the merge, and the disk that all of them may take for each core.
_BYTES_PER_ENTRY, _SHUFFLE_PER_CORE = 16, 4096 * MIB


@dataclass(frozen=True)
class Blocks:
    """Upper bounds. They change time and memory, never the result."""

    row_characters: int
    row_neighbours: int
    band_characters: int
    band_bytes: int
    # Postings name a column in 16 bits, and the running sums of this many columns stay close to the core.
    band_columns: int = 16_384
    # Using symmetry sends k neighbours for each column from each task. That pays from so many rows a neighbour.
    rows_for_symmetry: int = 500

    @classmethod
    def within(cls, heap: int, worker: int, p: int) -> "Blocks":
        """Returns the block sizes for a task with this many bytes of JVM heap and of Python worker."""
        free = max(worker - _IDLE_WORKER, 64 * MIB)
        # Text that never repeats a gram: the string, its code points, entries, keys and hash table.
        per_character = 48 + 8 * key_words(p)
        # The JVM holds several copies of a block on its way from Parquet to Arrow.
        message = max(heap // 16, MIB)
        characters = min(int(0.7 * free) // per_character, message // 3)
        return cls(characters, int(0.3 * free) // _BYTES_PER_NEIGHBOUR, min(characters // 2, 8_000_000), message)

    def tasks(self, accounts: int, characters: int, k: int, cores: int) -> int:
        """Returns the fewest tasks that fit, in whole waves; at least two, so that none holds all documents."""
        needed = max(math.ceil(characters / self.row_characters), math.ceil(accounts * k / self.row_neighbours), 1)
        waves = math.ceil(needed / cores)
        return max(needed, min(waves * cores, characters // _SMALLEST_TASK), 2)

    def symmetry_pays(self, accounts: int, k: int, tasks: int, cores: int) -> bool:
        shuffled = accounts * k * tasks * _BYTES_PER_ENTRY
        return accounts >= tasks * k * self.rows_for_symmetry and shuffled <= cores * _SHUFFLE_PER_CORE


def task_memory(conf: Mapping[str, str], cores: int) -> tuple[int, int]:
    """Returns one task's bytes of JVM heap and of Python memory, from Spark's properties and the cores in all."""
    master = conf.get("spark.master", "local")
    local = master == "local" or master.startswith("local[")
    contained = master.startswith(("yarn", "k8s"))
    executor_cores = cores if local else int(conf.get("spark.executor.cores", 1 if contained else min(cores, 8)))
    slots = max(executor_cores // int(conf.get("spark.task.cpus", 1)), 1)
    heap = _bytes(conf.get("spark.driver.memory" if local else "spark.executor.memory", "1g"))
    if "spark.executor.pyspark.memory" in conf:
        python = _bytes(conf["spark.executor.pyspark.memory"])
    elif "spark.executor.memoryOverhead" in conf and contained:
        python = _bytes(conf["spark.executor.memoryOverhead"])
    elif contained:
        # Without a share of its own, Python lives in the container's overhead.
        factor = float(conf.get("spark.executor.memoryOverheadFactor", 0.1 if master == "yarn" else 0.4))
        python = max(int(factor * heap), 384 * MIB)
    else:
        python = TASK_MEMORY * slots
    return min(heap // slots, TASK_MEMORY), min(python // slots, TASK_MEMORY)


def _bytes(size: str) -> int:
    """Returns the bytes of a size as Spark spells it. A bare number is in MiB."""
    digits, unit = re.findall(r"(\d+)([kmgtpb]?)", size.lower())[0]
    return int(digits) * 1024 ** "bkmgtp".index(unit or "m")
