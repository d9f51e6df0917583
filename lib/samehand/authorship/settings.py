"""The `attribute` and `cluster` settings."""

from typing import Literal

from pydantic import Field

from samehand.runtime.section import Section

AttributeMethod = Literal["default", "profile", "paper", "svm-one-vs-all", "svm-one-vs-one"]
Centre = Literal["known", "batch", "adaptive", "joint"]
ClusterMethod = Literal["default", "paper"]
ClusterMode = Literal["auto", "mixed", "intrusion"]
Edges = Literal["either", "both"]

MOST_AUTHORS = 50


class AttributeSettings(Section):
    method: AttributeMethod = Field(
        default="default",
        description="Our ensemble, its simpler forerunner (profile), the paper's kernel PLS, or one of its two SVMs.",
    )
    open: bool = Field(default=False, description="Whether a text may be by none of the known authors.")
    prior: float = Field(
        default=0.5, gt=0, lt=1, description="With open: the share of texts expected to be by a known author."
    )
    confidence: float = Field(
        default=0.5, ge=0, lt=1, description="With open: the probability that a name must exceed."
    )
    threshold: float = Field(
        default=0.3333,
        ge=0,
        description="With open: the margin that a name must exceed. The default method uses it only if it is set, "
        "in place of confidence.",
    )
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
        "Unset: joint for the paper's method, and otherwise known, which judges each text alone.",
    )
    spark_from: int = Field(
        default=2000, ge=1, description="With this many texts or more, the kernel is computed on Spark."
    )

    @property
    def centring(self) -> Centre:
        """Returns `centre`, or the method's usual one."""
        return self.centre or ("joint" if self.method == "paper" else "known")

    @property
    def sets_margin(self) -> bool:
        """Tells whether the user gave the margin that a name needs, or a way to fit it."""
        return "threshold" in self.model_fields_set or self.quantile is not None


class VerifySettings(Section):
    prior: float = Field(
        default=0.5, gt=0, lt=1, description="The probability of one hand before the texts are compared."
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
