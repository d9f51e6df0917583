"""A stage's stored result: kept under a fingerprint, and counted only once its marker is written."""

from __future__ import annotations

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from samehand.errors import InputError
from samehand.runtime.folder.places import Place
from samehand.runtime.spark.task_files import SharedFolder

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

FORMAT = 2
"""The version of an output folder's layout, of its markers and of run.json."""
STAGES = "stages"
MARKER = "stage.json"
ASKED = "asked.json"
PUBLISHED = "published.json"
_SCRATCH = "scratch"

Facts = TypeVar("Facts")
"""What a stage tells later stages and run.json: a TypedDict of plain values, or None."""


def fingerprint(name: str, version: int, needs: Sequence[Stage], inputs: Any) -> str:
    described = [name, version, [stage.fingerprint for stage in needs], inputs]
    return hashlib.sha256(json.dumps(described, sort_keys=True, default=_plain).encode()).hexdigest()[:16]


def write_json(target: Place, content: dict[str, Any]) -> None:
    target.write_bytes(json.dumps({"format": FORMAT, **content}, indent=1, default=_plain).encode())


def read_json(source: Place) -> dict[str, Any]:
    try:
        content = json.loads(source.read_bytes())
        version = int(content["format"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{source} is damaged. Remove it and run again.") from None
    if version > FORMAT:
        raise InputError(f"{source} has format {version}, and this samehand reads up to {FORMAT}. Upgrade samehand.")
    return content


def published_stages(folder: Place) -> dict[str, str]:
    """Returns by stage name the fingerprint behind the outputs that stand in `folder`."""
    index = folder / STAGES / PUBLISHED
    return read_json(index)["stages"] if index.exists() else {}


class Stage(Generic[Facts]):
    facts: Facts
    is_stored = True
    """False where a result ends with the process, and nothing need be made for later commands."""

    def __init__(self, folder: Place, name: str, fingerprint: str, spark: Callable[[], SparkSession]) -> None:
        self.name = name
        self.fingerprint = fingerprint
        self.place = folder / STAGES / name / fingerprint
        self.scratch = self.place / _SCRATCH
        self.notes: list[str] = []
        self._schemas: dict[str, Any] = {}
        self._spark = spark

    @cached_property
    def shared(self) -> SharedFolder:
        """The stage's own folder, as Spark's tasks write and read it."""
        return SharedFolder(self.place, self._spark)

    def write_table(self, name: str, table: DataFrame) -> DataFrame:
        """Stores the table and reads it back, which also cuts its lineage."""
        table.write.mode("overwrite").parquet((self.place / name).uri)
        self._schemas[name] = table.schema.jsonValue()
        return self.table(name)

    def keep(self, name: str, table: DataFrame) -> DataFrame:
        """Computes a table that is read more than once, and holds it until the stage is complete."""
        return self.write_table(f"{_SCRATCH}/{name}", table)

    def write_frame(self, name: str, frame: pd.DataFrame) -> None:
        """Stores a small table as one Parquet file, which `frame` reads back without Spark."""
        self.write_bytes(name, frame.to_parquet(index=False if frame.index.names == [None] else None))

    def frame(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """Reads a stored table without Spark, be it one file or a folder of them."""
        import pandas as pd

        parts = [part for part in (self.place / name).children() if not part.name.startswith(("_", "."))]
        contents = (io.BytesIO(part.read_bytes()) for part in parts or [self.place / name])
        return pd.concat((pd.read_parquet(content, columns=columns) for content in contents), copy=False)

    def write_bytes(self, name: str, content: bytes) -> None:
        (self.place / name).write_bytes(content)

    def write_text(self, name: str, content: str) -> None:
        self.write_bytes(name, content.encode())

    def note(self, words: str) -> None:
        """Adds something that the user should know of this result, which is repeated whenever it is reused."""
        self.notes.append(words)

    def has(self, name: str) -> bool:
        return (self.place / name).exists()

    def table(self, name: str) -> DataFrame:
        from pyspark.sql.types import StructType

        reader = self._spark().read
        if name in self._schemas:  # Saves the Spark job that would infer it.
            reader = reader.schema(StructType.fromJson(self._schemas[name]))
        return reader.parquet((self.place / name).pattern)

    def read_bytes(self, name: str) -> bytes:
        return (self.place / name).read_bytes()

    def record_asked(self, settings: dict[str, Any]) -> None:
        write_json(self.place / ASKED, settings)

    def asked(self) -> dict[str, Any]:
        """Returns the settings of the last run that built or reused this result."""
        return read_json(self.place / ASKED) if self.has(ASKED) else {}

    def load(self) -> bool:
        """Reads the facts and notes of a complete result, and returns whether there is one."""
        if not self.has(MARKER):
            return False
        marker = read_json(self.place / MARKER)
        self.facts, self.notes, self._schemas = marker["facts"], marker["notes"], marker["schemas"]
        return True

    def complete(self, facts: Facts) -> None:
        self.scratch.remove()
        write_json(self.place / MARKER, {"facts": facts or {}, "notes": self.notes, "schemas": self._schemas})
        self.load()  # A fresh result and a reused one must look the same.

    def discard(self) -> None:
        (self.place / MARKER).remove()  # First, so that a half-removed stage never counts.
        self.place.remove()


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Path | Place):
        return str(value)
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON")
