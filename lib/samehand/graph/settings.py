"""The `graph` settings."""

from pydantic import Field

from samehand.runtime.section import Section


class GraphSettings(Section):
    max_rounds: int = Field(100, ge=1, description="Most rounds of message passing.")
    tolerance: float = Field(
        1e-6, ge=0, description="Rounds stop once no centrality, scaled to sum to 1, moves by more than this in all."
    )
    single_task_edges: int = Field(
        500_000,
        ge=0,
        description="A graph with more edges is spread over the cluster on GraphFrames. The results are the same.",
    )
