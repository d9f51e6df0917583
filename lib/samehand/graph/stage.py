"""The stored `graph` stage."""

from pyspark.sql import functions as F

from samehand.graph.edges import edges
from samehand.graph.measures import measure_edges
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage


def graph(run: Run, ingested: Stage) -> Stage:
    """Holds graph.parquet, and the edges.parquet that it was measured on."""
    settings = run.settings.graph

    def build(stage: Stage) -> None:
        posts = ingested.table("posts.parquet")
        arcs = stage.write_table("edges.parquet", edges(posts))
        measured = measure_edges(posts.select("account"), arcs, settings)
        stage.write_table("graph.parquet", measured.drop("settled"))
        accounts, settled = measured.agg(F.count("*"), F.expr("every(settled)")).collect()[0]
        stage.facts |= {"vertices": accounts, "edges": arcs.count(), "converged": settled}
        if stage.facts["edges"] == 0:
            stage.note("network measures were left out: no post mentions, answers or reposts another account.")

    return run.stage("graph", 1, build, needs=[ingested], inputs=settings)
