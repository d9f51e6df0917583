"""Spreads the reading of files over Spark's tasks."""

import heapq
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.spark.task_tables import Mapped, computed
from samehand.sources.files.batches import ROWS, batches, file_rows
from samehand.sources.files.discovery import InputFile
from samehand.sources.files.exports import LONGEST_LINE, Export
from samehand.sources.files.formats import divisible, is_json_lines
from samehand.sources.rows.columnar import export_rows
from samehand.sources.rows.conform import frame_reading
from samehand.sources.rows.rules import Rules

SMALLEST_RANGE = 1 << 21
LARGEST_RANGE = 1 << 26
HELD_IN_MEMORY = 1 << 25
# Hadoop can split these by itself, bzip2 included.
LINE_FILE = re.compile(r"(\.jsonl|\.ndjson|\bR[CS]_[\w-]+)(\.bz2)?$")
HIDDEN_FROM_SPARK = re.compile(r"^[_.]|\._COPYING_$")

Piece = tuple[Export, bool]


def read_files(spark: SparkSession, files: Sequence[InputFile], rules: Rules, scratch: Place) -> DataFrame:
    """Returns the rows of all files."""
    return computed(readings(spark, files, rules, scratch), ROWS)


def readings(spark: SparkSession, files: Sequence[InputFile], rules: Rules, scratch: Place) -> list[Mapped]:
    """Plans the reading. Tasks open local files themselves; the bytes of the others come through Hadoop."""
    local, small, planned = [], [], []
    for number, file in enumerate(files):
        is_local, large = isinstance(file.place, LocalPlace), file.size > HELD_IN_MEMORY
        # Spark's readers pass over such names without a word, so their bytes are copied.
        hidden = not is_local and bool(HIDDEN_FROM_SPARK.search(file.place.name))
        by_lines = large and not hidden and rules.settings.encoding == "utf-8" and LINE_FILE.search(file.place.name)
        if by_lines and (not is_local or file.place.name.endswith(".bz2")):
            lines = spark.read.text(file.place.pattern).selectExpr("cast(value as binary)")
            planned.append(Mapped(lines, partial(_read_lines, str(file.place), rules)))
        elif is_local and large and _is_packed_lines(export_of(file, rules)):
            planned.append(_unpacked_then_shared(spark, export_of(file, rules), rules))
        elif is_local or not file.size:
            local.append(file)
        elif not large and not hidden:
            small.append(file)
        elif file.place.name.endswith(".parquet") and "=" not in file.place.uri and not hidden:
            planned.append(frame_reading(spark.read.parquet(file.place.pattern), rules, str(file.place)))
        else:
            parts = _contents(spark, [_cut(spark, file, scratch / f"input-{number}")]).coalesce(1)
            planned.append(Mapped(parts, partial(_read_parts, str(file.place), file.named, rules)))
    if local:
        shares = _shares(local, rules, spark.sparkContext.defaultParallelism)
        numbers = spark.range(0, len(shares), 1, len(shares))
        planned.append(Mapped(numbers, partial(_read_shares, shares, rules)))
    for named in {file.named for file in small}:
        contents = _contents(spark, [file.place for file in small if file.named == named])
        planned.append(Mapped(contents, partial(_read_contents, named, rules)))
    return planned


def export_of(file: InputFile, rules: Rules) -> Export:
    """Returns the `Export` of a local file, or of an empty one."""
    return Export(str(file.place), file.place.path if isinstance(file.place, LocalPlace) else b"", rules.settings)


def _is_packed_lines(export: Export) -> bool:
    try:
        return export.is_packed and is_json_lines(export)
    except InputError:
        return False  # The task that reads it reports the fault.


def _unpacked_then_shared(spark: SparkSession, export: Export, rules: Rules) -> Mapped:
    """Plans that one task unpacks a file, and all tasks parse its lines, which is most of the work."""
    lines = spark.range(0, 1, 1, 1).mapInArrow(partial(_unpack, export), "value binary, block long")
    shared = lines.repartition(max(spark.sparkContext.defaultParallelism, export.size // LARGEST_RANGE), "block")
    return Mapped(shared, partial(_read_lines, export.name, rules))


def _unpack(export: Export, _: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with export.unpacked() as stream:
        for number, block in enumerate(iter(lambda: stream.read(SMALLEST_RANGE) + stream.readline(LONGEST_LINE), b"")):
            lines = block.splitlines()
            yield pa.record_batch({"value": pa.array(lines, pa.binary()), "block": pa.repeat(number, len(lines))})


def _shares(files: Sequence[InputFile], rules: Rules, cores: int) -> list[list[Piece]]:
    """Deals out files and ranges of files, so that the tasks get about as many bytes each."""
    total = sum(file.size for file in files)
    width = min(max(-(-total // cores), SMALLEST_RANGE), LARGEST_RANGE)
    pieces = [(size, (export, file.named)) for file in files for size, export in _ranges(file, rules, width)]
    shares: list[list[Piece]] = [[] for _ in range(min(len(pieces), max(1, -(-total // width))))]
    loads = [(0, number) for number in range(len(shares))]
    for size, piece in sorted(pieces, key=lambda sized: -sized[0]):
        load, number = loads[0]
        shares[number].append(piece)
        heapq.heapreplace(loads, (load + size, number))
    return shares


def _ranges(file: InputFile, rules: Rules, width: int) -> list[tuple[int, Export]]:
    try:
        whole = file.size <= width or not divisible(export_of(file, rules))
    except InputError:
        whole = True  # The task that reads it reports the fault.
    export = export_of(file, rules)
    if whole:
        return [(file.size, export)]
    starts = range(0, file.size, width)
    return [(min(width, file.size - start), replace(export, start=start, end=start + width)) for start in starts]


def _read_shares(shares: list[list[Piece]], rules: Rules, numbers: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    pieces = (piece for batch in numbers for number in batch[0].to_pylist() for piece in shares[number])
    # A copy, so that the head which it caches goes when the file is done.
    return batches(row for export, named in pieces for row in file_rows(replace(export), rules, named, export_rows))


def _contents(spark: SparkSession, places: Sequence[Place]) -> DataFrame:
    return spark.read.format("binaryFile").load([place.pattern for place in places]).select("path", "content")


def _each(contents: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, bytes]]:
    for batch in contents:
        for path, content in zip(batch["path"], batch["content"], strict=True):
            yield unquote(path.as_py()), content.as_py()


def _read_contents(named: bool, rules: Rules, contents: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    exports = (Export(name, content, rules.settings) for name, content in _each(contents))
    return batches(row for export in exports for row in file_rows(export, rules, named, export_rows))


def _read_lines(name: str, rules: Rules, lines: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    exports = (Export(name, b"\n".join(batch[0].to_pylist()), rules.settings) for batch in lines)
    rows = (row for export in exports if export.head.strip() for row in file_rows(export, rules, True))
    return batches(row._replace(where=None) for row in rows)  # A task does not know its first line's number.


def _cut(spark: SparkSession, file: InputFile, folder: Place) -> Place:
    """Copies a large file to `folder` in parts named by their offsets, as Spark hands Python only whole files."""
    session: Any = spark
    hadoop, conf = session._jvm.org.apache.hadoop, session._jsc.hadoopConfiguration()
    path = hadoop.fs.Path(file.place.uri)
    source = path.getFileSystem(conf).open(path)
    try:
        for start in range(0, file.size, HELD_IN_MEMORY):
            part = hadoop.fs.Path((folder / str(start)).uri)
            target = part.getFileSystem(conf).create(part, True)
            session._jvm.org.apache.commons.io.IOUtils.copyLarge(source, target, 0, HELD_IN_MEMORY)
            target.close()
    finally:
        source.close()
    return folder


def _read_parts(name: str, named: bool, rules: Rules, parts: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    with tempfile.NamedTemporaryFile(prefix="samehand-") as whole:
        for path, content in _each(parts):
            whole.seek(int(path.rpartition("/")[2]))
            whole.write(content)
        whole.flush()
        yield from batches(file_rows(Export(name, Path(whole.name), rules.settings), rules, named, export_rows))
