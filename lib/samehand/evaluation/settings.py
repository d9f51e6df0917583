"""The `evaluate` settings."""

from samehand.runtime.section import Section


class EvaluateSettings(Section):
    pass
