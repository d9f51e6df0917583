"""The stored `graph` stage."""

from typing import TypedDict

from pyspark.sql import functions as F

from samehand.graph.edges import edges
from samehand.graph.measures import measure_edges
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.run import Run


class GraphFacts(TypedDict):
    vertices: int
    edges: int
    converged: bool


def graph(run: Run, ingested: Ingested) -> Stage[GraphFacts]:
    """Returns the stage that holds graph.parquet, and the edges.parquet that it was measured on."""
    settings = run.settings.graph

    def build(stage: Stage) -> GraphFacts:
        posts = ingested.table("posts.parquet")
        arcs = stage.write_table("edges.parquet", edges(posts))
        measured = measure_edges(posts.select("account"), arcs, settings)
        stage.write_table("graph.parquet", measured.drop("settled"))
        accounts, settled = measured.agg(F.count("*"), F.expr("every(settled)")).collect()[0]
        if not (count := arcs.count()):
            stage.note("network measures were left out: no post mentions, answers or reposts another account.")
        return {"vertices": accounts, "edges": count, "converged": settled}

    return run.store.stage("graph", 1, build, needs=[ingested], inputs=settings)
