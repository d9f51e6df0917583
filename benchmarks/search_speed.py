"""Times the search for candidates alone, on the index of a finished run that was too large for the exact one."""

import argparse
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from threadpoolctl import threadpool_limits

from samehand.linkage.index import INDEX, stored_manifest
from samehand.linkage.pairing.searching import Searching, shard_plans
from samehand.linkage.pairing.tasks import Encoded, Tasks
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import CORPUS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import STAGES, published_stages
from samehand.runtime.spark.task_files import Files, TaskFolder

_ACCOUNTS_ASKED = 5000


def stage_folder(run: Path, name: str) -> Path:
    return run.absolute() / STAGES / name / published_stages(LocalPlace(run))[name]


def search_seconds(run: Path) -> tuple[float, float]:
    """Returns the CPU seconds that it takes to build the search, and to ask it for every account.

    The second is scaled up from the first blocks. All blocks are alike, being drawn by a hash.
    """
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        place, folder = LocalPlace(Path(scratch)), TaskFolder(scratch)
        (place.path / INDEX).mkdir()
        for file in (stage_folder(run, "pairs") / INDEX).iterdir():
            if not file.name.startswith(("projection", "sketches")):
                (place.path / INDEX / file.name).symlink_to(file)

        def timed(steps: Iterable[Files]) -> float:
            started = time.process_time()
            for name, content in (file for step in steps for file in step):
                (place / name).write_bytes(content)
            return time.process_time() - started

        corpus = CorpusCopy(CORPUS, stored_manifest(folder)["blocks"], 0, 0)
        tasks = Tasks(Encoded(folder, corpus.blocks), folder, LinkSettings())
        searching, known = Searching(tasks, corpus, is_exact=False), tasks.known(corpus)
        steps = [searching.projection(), *map(searching.sketches, range(corpus.blocks))]
        building = timed([*steps, *map(searching.shard, shard_plans(known))])
        timed([searching.nearest((corpus, corpus.blocks - 1))])  # It loads the compiled loops.
        blocks = range(min(int(known.starts.searchsorted(_ACCOUNTS_ASKED)), corpus.blocks))
        asked = sum(known.blocks[block]["compared"].sum() for block in blocks)
        return building, timed(searching.nearest((corpus, block)) for block in blocks) * known["compared"].sum() / asked


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the output folder of `link`")
    print("CPU seconds: {:.1f} to build, {:.1f} to search".format(*search_seconds(parser.parse_args().run)))
