"""The `attribute` and `cluster` settings."""

from typing import Literal

from pydantic import Field

from samehand.runtime.section import Section

AttributeMethod = Literal["default", "paper", "svm-one-vs-all", "svm-one-vs-one"]
Centre = Literal["known", "batch", "adaptive", "joint"]
ClusterMethod = Literal["default", "paper"]
ClusterMode = Literal["auto", "mixed", "intrusion"]
Edges = Literal["either", "both"]

MOST_AUTHORS = 50


class AttributeSettings(Section):
    method: AttributeMethod = Field(
        default="default", description="Ours, the paper's kernel PLS, or one of its two SVMs."
    )
    open: bool = Field(default=False, description="Whether a text may be by none of the known authors.")
    threshold: float = Field(default=0.3333, ge=0, description="With open: the margin that an answer must exceed.")
    quantile: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="With open: fit the threshold, as this quantile of held-out known texts' margins.",
    )
    centre: Centre | None = Field(
        default=None,
        description="How much of the unknown texts' mean score is removed: none (known), all (batch), or as much as "
        "the scores support (adaptive). For the paper's method, joint centres the kernel on all texts together. "
        "Unset: adaptive for the default method, joint for the paper's, known for the SVMs.",
    )
    spark_from: int = Field(
        default=2000, ge=1, description="With this many texts or more, the kernel is computed on Spark."
    )


class ClusterSettings(Section):
    method: ClusterMethod = Field(default="default", description="Ours, or the paper's spectral clustering.")
    authors: int | None = Field(
        default=None, ge=1, le=MOST_AUTHORS, description="The number of authors. Unset: estimated."
    )
    mode: ClusterMode = Field(
        default="auto",
        description="Authors in any order (mixed), at most one intruding run (intrusion), or the better fit.",
    )
    k: int = Field(default=12, ge=1, description="Neighbours in the paper's graph.")
    edges: Edges = Field(
        default="either",
        description="The paper's graph joins two paragraphs if either, or both, have the other among their k.",
    )
