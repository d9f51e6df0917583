"""The linker within the study: its measures of any pairs, and its own ranking, for which it sees no key."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.comparing.measures import MEASURED
from samehand.linkage.comparing.pairs import both_ways
from samehand.linkage.comparing.string_kernels import KERNELS
from samehand.linkage.index import block_of
from samehand.linkage.pairing.pipeline import Pairing
from samehand.linkage.pairing.preparation import encode
from samehand.linkage.pairing.tasks import Tasks
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import ENDS
from samehand.linkage.training.copies import CorpusCopy
from samehand.runtime.folder.memory_store import MemoryStore
from samehand.runtime.folder.stages import Stage
from samehand.settings import Settings
from samehand.steps.ingesting.facts import held_posts
from samehand.steps.linking.job import Linking
from samehand.steps.linking.link import link_posts
from samehand.steps.linking.score import LINKS

EVIDENCE_OF = {own.name: own.evidence for own in MEASURED} | dict.fromkeys(KERNELS, "subject")
"""The measures that `compared_pairs` gives, each with its kind of evidence."""


def compared_pairs(posts: DataFrame, pairs: DataFrame, settings: LinkSettings, seed: int, stage: Stage) -> DataFrame:
    """Returns (account_a, account_b, measures) for `pairs` of accounts of `posts`, whose index is left in `stage`."""
    names = [row[0] for row in pairs.select(F.explode(F.array(*ENDS))).distinct().collect()]
    chosen = LinkSettings(fewest_posts=settings.fewest_posts, find_bots=False, paper_features=True)
    encoded = encode(posts, stage.shared, settings.most_posts, seed, None)
    pairing = Pairing.of(Tasks(encoded, encoded.folder, chosen, watched=names), stage.shared, seed, training=False)
    pairing.model_writers()
    schema = ", ".join([*(f"{end} string" for end in ENDS), *(f"{name} float" for name in EVIDENCE_OF)])
    return pairs.select(*ENDS).mapInPandas(partial(_measured, pairing.tasks, pairing.copies[0]), schema)


def linked_tally(posts: DataFrame, asked: DataFrame, settings: Settings) -> DataFrame:
    """Returns (account_a, probability, linked, pairs) for the `asked` pairs. One that `link` does not find has 0."""
    plain = {"paper_features": False, "second_opinion": None, "update": False, "partners": 1000}
    settings = settings.model_copy(update={"link": settings.link.model_copy(update=plain)})
    with tempfile.TemporaryDirectory(prefix="samehand-") as folder:
        job = Linking(MemoryStore(Path(folder), posts.sparkSession), settings)
        links = link_posts(job, job.store.stage("ingest", 0, partial(held_posts, posts)))[-1].frame(LINKS)
    both = pd.concat(
        links[[*ends, "probability"]].set_axis([*ENDS, "probability"], axis=1) for ends in (ENDS, ENDS[::-1])
    )
    scored = asked.select(*ENDS, "linked").join(posts.sparkSession.createDataFrame(both), ENDS, "left")
    return (
        scored.fillna({"probability": 0}).groupBy("account_a", "probability", "linked").agg(F.count("*").alias("pairs"))
    )


def _measured(tasks: Tasks, corpus: CorpusCopy, batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    writers = tasks.known(corpus).blocks
    for batch in batches:
        ordered = batch.sort_values(ENDS)
        for blocks, pairs in ordered.groupby(
            [ordered[end].map(partial(block_of, blocks=corpus.blocks)) for end in ENDS]
        ):
            one, other = (writers[block] for block in blocks)
            a, b = (pd.Index(own.accounts).get_indexer(pairs[end]) for own, end in zip((one, other), ENDS, strict=True))
            found = both_ways(one, other, a, b)
            yield pairs.assign(**{name: found[name].astype("float32") for name in EVIDENCE_OF})
