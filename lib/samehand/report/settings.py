"""The `report` settings."""

from pydantic import Field

from samehand.runtime.section import Section


class ReportSettings(Section):
    pairs: int = Field(
        500, ge=1, le=5000, description="How many of the likeliest pairs report.html shows, with their evidence."
    )
