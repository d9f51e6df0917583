"""The `attribute` and `cluster` settings."""

from samehand.runtime.section import Section


class AttributeSettings(Section):
    pass


class ClusterSettings(Section):
    pass
