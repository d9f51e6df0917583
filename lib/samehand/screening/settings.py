"""The `screen` settings."""

from samehand.runtime.section import Section


class ScreenSettings(Section):
    pass
