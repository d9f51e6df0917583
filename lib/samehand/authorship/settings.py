"""The `attribute` and `cluster` settings."""

from typing import Literal

from pydantic import Field

from samehand.runtime.section import Section

AttributeMethod = Literal["default", "paper", "svm-one-vs-all", "svm-one-vs-one"]
Centre = Literal["known", "batch", "adaptive"]
ClusterMethod = Literal["default", "paper"]
ClusterMode = Literal["auto", "mixed", "intrusion"]

MOST_AUTHORS = 50


class AttributeSettings(Section):
    method: AttributeMethod = Field("default", description="Ours, the paper's kernel PLS, or one of its two SVMs.")
    open: bool = Field(False, description="Whether a text may be by none of the known authors.")
    threshold: float = Field(0.3333, ge=0, description="With open: the margin that an answer must exceed.")
    quantile: float | None = Field(
        None, ge=0, le=1, description="With open: fit the threshold, as this quantile of held-out known texts' margins."
    )
    centre: Centre | None = Field(
        None,
        description="How much of the unknown texts' mean score is removed: none (known), all (batch), or as much as "
        "the scores support (adaptive). Unset: adaptive for the default method, else known.",
    )
    spark_from: int = Field(2000, ge=1, description="With this many texts or more, the kernel is computed on Spark.")


class ClusterSettings(Section):
    method: ClusterMethod = Field("default", description="Ours, or the paper's spectral clustering.")
    authors: int | None = Field(None, ge=1, le=MOST_AUTHORS, description="The number of authors. Unset: estimated.")
    mode: ClusterMode = Field(
        "auto", description="Authors in any order (mixed), at most one intruding run (intrusion), or the better fit."
    )
    k: int = Field(12, ge=1, description="Neighbours in the paper's mutual graph.")
