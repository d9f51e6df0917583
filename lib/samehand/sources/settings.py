"""The `ingest` settings."""

from samehand.runtime.section import Section


class IngestSettings(Section):
    pass
