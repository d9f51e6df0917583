"""The `screen` settings."""

from typing import Literal

from pydantic import Field

from samehand.kernel.shape import LARGEST_P
from samehand.runtime.section import Section

ScreenMethod = Literal["default", "paper", "knn"]


class ScreenSettings(Section):
    method: ScreenMethod = Field(
        "default", description="A text model with context, the paper's forest, or its k-NN vote."
    )
    beta: float = Field(1, gt=0, le=100, description="Flag for the best F-beta; above 1, recall counts for more.")
    budget: int | None = Field(None, ge=1, le=10**7, description="Flag at most this many, in place of `beta`.")
    context: bool = Field(True, description="The default method also weighs what others wrote in the conversation.")
    folds: int = Field(5, ge=3, le=10, description="Folds of the cross-validation.")
    k: int = Field(8, ge=1, le=100, description="Labelled neighbours under each kernel, for `paper` and `knn`.")
    p: int = Field(5, ge=1, le=LARGEST_P, description="Code points in a gram of the string kernels.")
    shown: int = Field(200, ge=1, le=5000, description="Flagged participants in the report.")
