"""Files that Spark's tasks make, and that later tasks read by memory mapping, which no shuffle or broadcast allows."""

from __future__ import annotations

import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from samehand.runtime.folder.places import LocalPlace, Place

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame, SparkSession

T = TypeVar("T")
Files = Iterable[tuple[str, Any]]
"""Each file's path within its folder, and its bytes."""


class TaskFolder(NamedTuple):
    """A folder as any task or the driver reads it."""

    location: str
    """A path that all executors have mounted; or else how the names begin under which Spark hands them the files."""

    def path(self, name: str) -> str:
        if Path(self.location).is_absolute():
            return str(Path(self.location, name))
        from pyspark import SparkFiles

        return SparkFiles.get(_flat(self.location, name))


class SharedFolder:
    """A folder that tasks fill. Where they have not mounted it, its files pass through the driver, one at a time."""

    def __init__(self, place: Place, spark: Callable[[], SparkSession], *, mounted: bool = True) -> None:
        self.place, self._spark = place, spark
        self._root = place.path if mounted and isinstance(place, LocalPlace) else None
        self._readable, self._handed = TaskFolder(str(self._root or uuid.uuid4().hex)), set[str]()

    def readable(self, *folders: str) -> TaskFolder:
        """Returns the folder for reading all that was put in it here, and what `folders` in it held before."""
        for folder in () if self._root else folders:
            for file in (self.place / folder).children():
                if (name := f"{folder}/{file.name}") not in self._handed and not file.name.startswith("."):
                    self._hand_out(name, file.read_bytes())
        return self._readable

    def put(self, name: str, content: Any) -> None:
        (self.place / name).write_bytes(content)
        if not self._root:
            self._hand_out(name, content)

    def fill(self, work: Callable[[T], Files], items: Sequence[T]) -> None:
        """Stores the files that `work` gives for each of `items`, each in a task of its own."""

        def make(batches: Iterator[pa.RecordBatch]) -> Files:
            return (file for batch in batches for number in batch["id"].to_pylist() for file in work(items[number]))

        self.fill_from(self._spark().range(len(items), numPartitions=max(len(items), 1)), make)

    def results(self, work: Callable[[T], bytes], items: Sequence[T]) -> Iterator[bytes]:
        """Yields what `work` gives for each of `items`, in order. Several are spread over tasks; one needs no Spark."""
        if len(items) < 2:
            return map(work, items)
        return ((self.place / name).read_bytes() for name in self.stored(work, items))

    def stored(self, work: Callable[[T], bytes], items: Sequence[T]) -> list[str]:
        """Returns the names of scratch files that hold what `work` gives for each of `items`."""
        names = [f"scratch/{uuid.uuid4().hex}" for _ in items]
        self.fill(lambda own: [(own[0], work(own[1]))], [*zip(names, items, strict=True)])
        return names

    def fill_from(self, rows: DataFrame, make: Callable[[Iterator[pa.RecordBatch]], Files]) -> None:
        """Stores the files that `make` gives for each partition of `rows`."""
        from pyspark import StorageLevel

        made = rows.mapInArrow(partial(_made, make, self._root), "name string, content binary")
        if self._root:
            made.collect()
            return
        try:  # All cores make the files first.
            made.persist(StorageLevel.DISK_ONLY).count()
            for name, content in made.toLocalIterator():
                self.put(name, content)
        finally:
            made.unpersist()

    def _hand_out(self, name: str, content: Any) -> None:
        from pyspark import SparkFiles

        context = self._spark().sparkContext
        # Spark removes its own folder when it stops.
        file = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()), _flat(self._readable.location, name))
        file.write_bytes(content)
        context.addFile(str(file))
        self._handed.add(name)


def _flat(location: str, name: str) -> str:
    return f"{location}-{name.replace('/', '-')}"


def _made(
    make: Callable[[Iterator[pa.RecordBatch]], Files], root: Path | None, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    import pyarrow as pa

    for name, content in make(batches):
        if root:  # Spark may run two attempts at once, so each has a draft of its own.
            (draft := LocalPlace(root / "scratch" / uuid.uuid4().hex)).write_bytes(content)
            draft.move_to(LocalPlace(root / name))
        else:
            yield pa.record_batch({"name": [name], "content": [bytes(content)]})
