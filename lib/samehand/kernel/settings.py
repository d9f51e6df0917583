"""The `neighbours` settings."""

from pydantic import Field

from samehand.kernel.shape import LARGEST_K, LARGEST_P, Kernel
from samehand.runtime.section import Section


class NeighboursSettings(Section):
    kernel: Kernel = Field("presence", description="The cosine of p-gram presence bits, or of counts (spectrum).")
    k: int = Field(10, ge=1, le=LARGEST_K, description="Neighbours kept for each account.")
    p: int = Field(5, ge=1, le=LARGEST_P, description="Code points in a gram.")
