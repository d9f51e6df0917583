"""The `features` settings."""

from samehand.runtime.section import Section


class FeaturesSettings(Section):
    pass
