"""Files that Spark's tasks make, and that later tasks read by memory mapping, which no shuffle or broadcast allows."""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyspark import SparkFiles, StorageLevel
from pyspark.sql import DataFrame

from samehand.runtime.folder.places import LocalPlace, Place

Make = Callable[[Iterator[pa.RecordBatch]], Iterator[tuple[str, bytes]]]
"""Turns a task's rows into files: each one's name and content."""


class SharedFile(NamedTuple):
    location: str
    """A path that all executors have mounted, or the name under which Spark has handed them the file."""

    @property
    def path(self) -> str:
        return self.location if Path(self.location).is_absolute() else SparkFiles.get(self.location)


def written(rows: DataFrame, make: Make, folder: Place) -> list[str]:
    """Stores the files in `folder`, and returns their names in order. A local folder is one that executors share."""
    if isinstance(folder, LocalPlace):
        folder.path.mkdir(parents=True, exist_ok=True)
        return sorted(row.name for row in rows.mapInArrow(partial(_write, make, folder.path), "name string").collect())
    return _through_the_driver(rows, make, lambda name, content: (folder / name).write_bytes(content))


def shared(rows: DataFrame, make: Make, folder: Place | None) -> list[SharedFile]:
    """Returns the files for any task to open. Without a local `folder`, each executor gets copies on its own disk."""
    mark = uuid.uuid4().hex
    if isinstance(folder, LocalPlace):
        return [SharedFile(str(folder / mark / name)) for name in written(rows, make, folder / mark)]
    held = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()))  # Spark removes it when it stops.
    names = _through_the_driver(rows, make, lambda name, content: (held / f"{mark}-{name}").write_bytes(content))
    for name in names:
        rows.sparkSession.sparkContext.addFile(str(held / f"{mark}-{name}"))
    return [SharedFile(f"{mark}-{name}") for name in names]


def write_in_task(file: Path, content: bytes) -> None:
    """Writes the `file` whole or not at all. Spark may run two attempts at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid.uuid4().hex}.draft")
    draft.write_bytes(content)
    draft.replace(file)


def _write(make: Make, folder: Path, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for name, content in make(batches):
        write_in_task(folder / name, content)
        yield pa.record_batch({"name": [name]})


def _through_the_driver(rows: DataFrame, make: Make, store: Callable[[str, bytes], object]) -> list[str]:
    """All cores make the files first; the driver then holds a few at a time."""

    def as_rows(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (pa.record_batch({"name": [name], "content": [content]}) for name, content in make(batches))

    held, names = rows.mapInArrow(as_rows, "name string, content binary").persist(StorageLevel.DISK_ONLY), []
    try:
        for name, content in held.coalesce(max(held.count(), 1)).toLocalIterator():
            store(name, content)
            names.append(name)
    finally:
        held.unpersist()
    return sorted(names)
