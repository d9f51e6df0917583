"""Stages that end with the call, for callers who want a result and nothing stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import Facts, Stage
from samehand.runtime.folder.store import Build, Store
from samehand.runtime.spark.session import is_local
from samehand.runtime.spark.task_files import SharedFolder


class MemoryStage(Stage[Facts]):
    is_stored = False

    def __init__(self, folder: Path, name: str, spark: SparkSession) -> None:
        """`folder` is a temporary one on the driver, which a cluster's executors cannot see."""
        super().__init__(LocalPlace(folder), name, name, lambda: spark)
        self.shared = SharedFolder(self.place, self._spark, mounted=is_local(str(spark.sparkContext.master)))
        self._held: dict[str, DataFrame] = {}

    def write_table(self, name: str, table: DataFrame) -> DataFrame:
        self._held[name] = table.localCheckpoint()
        return self._held[name]

    def has(self, name: str) -> bool:
        return name in self._held or super().has(name)

    def table(self, name: str) -> DataFrame:
        return self._held[name]


class MemoryStore(Store):
    def __init__(self, folder: Path, spark: SparkSession) -> None:
        self._folder, self._spark, self._stages = folder, spark, dict[str, Stage]()

    def stage(
        self, name: str, version: int, build: Build[Facts], needs: Sequence[Stage] = (), inputs: Any = None
    ) -> Stage[Facts]:
        stage = self._stages[name] = MemoryStage[Facts](self._folder, name, self._spark)
        stage.facts = build(stage)
        return stage

    def published(self, name: str) -> None:
        return None

    def stored(self, name: str, known: str) -> Stage[Any] | None:
        return self._stages.get(name)

    def use(self, stage: Stage[Facts]) -> Stage[Facts]:
        return stage
