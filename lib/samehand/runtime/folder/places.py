"""Files and folders, local or on any file system that Hadoop knows (HDFS, S3, ...)."""

from __future__ import annotations

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samehand.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# These put a whole file in one step, but rename by copying and deleting.
_OBJECT_STORES = {"s3", "s3a", "s3n", "gs", "oss", "cos", "cosn", "wasb", "wasbs"}


class Place(ABC):
    """A file or folder that may not exist yet."""

    uri: str
    """As Spark's writers take it."""

    @property
    def identity(self) -> str:
        """A name that is the same for all spellings of one place, as far as that can be told."""
        return self.uri

    @property
    def name(self) -> str:
        return self.uri.rstrip("/").rpartition("/")[2]

    @property
    def pattern(self) -> str:
        """The URI for Spark's readers, which take `*`, `[` and `{` for wildcards."""
        return re.sub(r"([\\*?\[\]{}])", r"\\\1", self.uri)

    @abstractmethod
    def __truediv__(self, name: str) -> Place: ...

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def children(self) -> list[Place]:
        """Returns a folder's files and folders by name, and none if it is absent."""

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def modified(self) -> float:
        """Returns when the file last changed, in seconds since 1970."""

    @abstractmethod
    def read_bytes(self) -> bytes: ...

    @abstractmethod
    def write_bytes(self, content: bytes) -> None:
        """Writes the file whole or not at all, and makes missing folders."""

    @abstractmethod
    def copy_to(self, target: Place) -> None:
        """Copies the file or folder to a new name on the same file system."""

    @abstractmethod
    def move_to(self, target: Place) -> None:
        """Moves the file or folder to a new name on the same file system, or over a file."""

    @abstractmethod
    def remove(self) -> None:
        """Deletes the file or folder with all that it holds, if it is there."""


class LocalPlace(Place):
    """A place on this machine. It needs no JVM, so small jobs and unchanged reruns never start one."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.uri = f"file:{self.path}"

    @property
    def identity(self) -> str:
        return str(self.path.resolve())

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> LocalPlace:
        return LocalPlace(self.path / name)

    def exists(self) -> bool:
        return self.path.exists()

    def is_folder(self) -> bool:
        return self.path.is_dir()

    def children(self) -> list[Place]:
        return [LocalPlace(child) for child in sorted(self.path.iterdir())] if self.is_folder() else []

    def size(self) -> int:
        return self.path.stat().st_size

    def modified(self) -> float:
        return self.path.stat().st_mtime

    def read_bytes(self) -> bytes:
        return self.path.read_bytes()

    def write_bytes(self, content: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".{self.name}.draft")
        draft.write_bytes(content)
        draft.replace(self.path)

    def copy_to(self, target: Place) -> None:
        assert isinstance(target, LocalPlace)
        target.path.parent.mkdir(parents=True, exist_ok=True)
        if self.is_folder():
            shutil.copytree(self.path, target.path, ignore=shutil.ignore_patterns(".*.crc"))
        else:
            shutil.copyfile(self.path, target.path)

    def move_to(self, target: Place) -> None:
        assert isinstance(target, LocalPlace)
        target.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.replace(target.path)

    def remove(self) -> None:
        if self.is_folder() and not self.path.is_symlink():
            shutil.rmtree(self.path)
        else:
            self.path.unlink(missing_ok=True)


class HadoopPlace(Place):
    def __init__(self, uri: str, spark: SparkSession) -> None:
        self.uri = uri.rstrip("/")
        session: Any = spark
        self._spark = session
        self._hadoop = self._spark._jvm.org.apache.hadoop
        self._conf = self._spark._jsc.hadoopConfiguration()
        self._path = self._hadoop.fs.Path(uri)
        self._system = self._path.getFileSystem(self._conf)
        self._object_store = uri.partition(":")[0].lower() in _OBJECT_STORES

    def __str__(self) -> str:
        return self.uri

    def __truediv__(self, name: str) -> HadoopPlace:
        return HadoopPlace(f"{self.uri}/{name}", self._spark)

    def exists(self) -> bool:
        return self._system.exists(self._path)

    def is_folder(self) -> bool:
        return self._system.isDirectory(self._path)

    def children(self) -> list[Place]:
        listed = self._system.listStatus(self._path) if self.is_folder() else []
        return [self / name for name in sorted(status.getPath().getName() for status in listed)]

    def size(self) -> int:
        return self._system.getFileStatus(self._path).getLen()

    def modified(self) -> float:
        return self._system.getFileStatus(self._path).getModificationTime() / 1000

    def read_bytes(self) -> bytes:
        stream = self._system.open(self._path)
        try:
            return bytes(self._spark._jvm.org.apache.commons.io.IOUtils.toByteArray(stream))
        finally:
            stream.close()

    def write_bytes(self, content: bytes) -> None:
        if self._object_store:
            self._put(content)
        else:
            draft = HadoopPlace(f"{self._path.getParent().toString()}/.{self.name}.draft", self._spark)
            draft._put(content)
            draft.move_to(self)

    def copy_to(self, target: Place) -> None:
        assert isinstance(target, HadoopPlace)
        if not self.is_folder():
            self._hadoop.fs.FileUtil.copy(self._system, self._path, self._system, target._path, False, self._conf)
            return
        for child in self.children():
            # Spark's bookkeeping. Some stores go on listing its `_temporary` after that is removed.
            if not child.name.startswith("_"):
                child.copy_to(target / child.name)

    def move_to(self, target: Place) -> None:
        assert isinstance(target, HadoopPlace)
        if self._object_store and target.exists():
            self._hadoop.fs.FileUtil.copy(self._system, self._path, self._system, target._path, True, True, self._conf)
            return
        self._system.mkdirs(target._path.getParent())
        if not self._system.rename(self._path, target._path):
            # HDFS replaces a file only when told to. This form also raises with the cause of any other failure.
            choice = self._hadoop.fs.Options.Rename
            overwrite = self._spark.sparkContext._gateway.new_array(choice, 1)
            overwrite[0] = choice.OVERWRITE
            self._hadoop.fs.FileUtil.rename(self._system, self._path, target._path, overwrite)

    def remove(self) -> None:
        self._system.delete(self._path, True)

    def _put(self, content: bytes) -> None:
        stream = self._system.create(self._path, True)
        try:
            stream.write(bytearray(content))
        finally:
            stream.close()


def is_remote(location: str | Path) -> bool:
    return bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+://", str(location)))


def place(location: str | Path, spark: Callable[[], SparkSession]) -> Place:
    """Returns the place of a path or a URI. A plain path is local, whatever the cluster's default file system is."""
    return _reached(str(location), spark()) if is_remote(location) else local_place(location)


def local_place(location: str | Path) -> LocalPlace:
    """Returns the place of a path or a `file:` URI, for a command that starts no Spark."""
    if is_remote(location):
        raise InputError(f"Only Spark can reach {location}, and this command starts no Spark. Copy it here first.")
    text = str(location)
    return LocalPlace(Path("/" + text.removeprefix("file:").lstrip("/") if text.startswith("file:") else text))


def _reached(uri: str, spark: SparkSession) -> HadoopPlace:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        found = HadoopPlace(uri, spark)
        found.exists()
    except (Py4JJavaError, PySparkException) as error:
        cause = str(error.java_exception if isinstance(error, Py4JJavaError) else error).splitlines()[0]
        raise InputError(
            f"Cannot reach {uri}: {cause[:300]}. Check the address, the credentials, and that Spark has the store's "
            "connector; for S3 that is s3a:// with hadoop-aws, as in docs/reference/cluster.md."
        ) from None
    return found
