"""The `link` settings."""

from samehand.runtime.section import Section


class LinkSettings(Section):
    pass
