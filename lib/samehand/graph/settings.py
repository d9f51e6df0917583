"""The `graph` settings."""

from samehand.runtime.section import Section


class GraphSettings(Section):
    pass
