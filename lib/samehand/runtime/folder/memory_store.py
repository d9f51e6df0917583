"""Stages that live in a Spark session alone, for callers who want a result and nothing stored."""

from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame

from samehand.runtime.folder.stages import Facts, Stage
from samehand.runtime.folder.store import Build, Store


class MemoryStage(Stage[Facts]):
    is_stored = False

    def __init__(self, name: str) -> None:
        self.name = self.fingerprint = name
        self.notes = []
        self._held: dict[str, Any] = {}

    def write_table(self, name: str, table: DataFrame) -> DataFrame:
        self._held[name] = table.localCheckpoint()
        return self._held[name]

    def write_bytes(self, name: str, content: bytes) -> None:
        self._held[name] = content

    def has(self, name: str) -> bool:
        return name in self._held

    def table(self, name: str) -> DataFrame:
        return self._held[name]

    def read_bytes(self, name: str) -> bytes:
        return self._held[name]


class MemoryStore(Store):
    def stage(
        self, name: str, version: int, build: Build[Facts], needs: Sequence[Stage] = (), inputs: Any = None
    ) -> Stage[Facts]:
        stage = MemoryStage[Facts](name)
        stage.facts = build(stage)
        return stage

    def published(self, name: str) -> None:
        return None
