"""The stored `neighbours` stage."""

from typing import TypedDict

from samehand.errors import InputError
from samehand.kernel.search import NEIGHBOURS, described, indexed_search
from samehand.posts import DOCUMENTS, joining
from samehand.runtime.folder.stages import Stage
from samehand.runtime.spark.task_tables import stored_in
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.ingesting.pending_rows import texts
from samehand.steps.run import Run

OUTPUT = "neighbours.parquet"


class NeighboursFacts(TypedDict):
    accounts: int
    accounts_with_neighbours: int


def neighbours(run: Run, ingested: Ingested) -> Stage[NeighboursFacts]:
    settings = run.settings.neighbours
    accounts = ingested.facts["accounts"]
    if accounts < 2:
        raise InputError(
            "The input holds a single account, and neighbours need at least two. Check the account column."
        )

    def build(stage: Stage) -> NeighboursFacts:
        documents = stored_in(stage, f"{stage.scratch.name}/documents", joining(texts(run, ingested)), DOCUMENTS)
        search = indexed_search(described(documents, None, settings.p), settings, (stage.scratch / "bands").uri)
        served = stored_in(stage, OUTPUT, search, NEIGHBOURS).where("rank = 1").count()
        if served < accounts:
            stage.note(
                f"{accounts - served:,} of {accounts:,} accounts have no neighbour: "
                f"they share no run of {settings.p} characters with another."
            )
        return {"accounts": accounts, "accounts_with_neighbours": served}

    return run.store.stage("neighbours", 1, build, needs=[ingested], inputs=settings)
