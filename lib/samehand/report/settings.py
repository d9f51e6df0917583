"""The `report` settings."""

from samehand.runtime.section import Section


class ReportSettings(Section):
    pass
