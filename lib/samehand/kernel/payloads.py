"""Arrays on their way between tasks: NumPy's own format, without pickles, as a file or as one Spark row.

Spark batches rows for Python by their number, whatever their size. Exploded into short pieces, any payload arrives
in batches of tens of megabytes, where whole payloads would arrive thousands at a time.
"""

import io
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

SCHEMA = "pieces array<binary>"
_PIECE, _CHUNK = 2**11, 2**18


def pack(arrays: Iterable[np.ndarray]) -> pa.RecordBatch:
    stream = io.BytesIO()
    _write(arrays, stream)
    cuts = np.append(np.arange(0, stream.tell(), _PIECE), stream.tell()).astype(np.int32)
    buffers = [None, pa.py_buffer(cuts), pa.py_buffer(stream.getbuffer())]
    pieces = pa.Array.from_buffers(pa.binary(), len(cuts) - 1, buffers)
    return pa.record_batch({"pieces": pa.ListArray.from_arrays(pa.array([0, len(pieces)], pa.int32()), pieces)})


def save(arrays: Iterable[np.ndarray], folder: Path) -> Path:
    """Writes arrays to a file in `folder`. Its name is new, so that two attempts at a task never share one."""
    stream = io.BytesIO()
    _write(arrays, stream)  # NumPy's own file output would not say that a disk is full.
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / uuid.uuid4().hex
    file.write_bytes(stream.getbuffer())
    return file


def _write(arrays: Iterable[np.ndarray], stream: BinaryIO) -> None:
    for array in arrays:
        np.lib.format.write_array(stream, array, allow_pickle=False)


def strings_as_arrays(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each string starts, and the UTF-8 bytes. Read-only, so that compiled loops meet one type."""
    strings = strings.cast(pa.large_string())
    _, starts, text = strings.buffers()
    bounds = np.frombuffer(starts, np.int64, len(strings) + 1, 8 * strings.offset)
    arrays = bounds, np.frombuffer(text, np.uint8, bounds[-1])
    for array in arrays:
        array.flags.writeable = False
    return arrays


class Unpacker:
    """Reads arrays back from a run of payloads, holding one chunk of it at a time."""

    def __init__(self, chunks: Iterator[memoryview]) -> None:
        self._chunks = chunks
        self._unread = memoryview(b"")

    @classmethod
    def of_pieces(cls, batches: Iterator[pa.RecordBatch]) -> "Unpacker":
        return cls(_joined(batch.column(0)) for batch in batches)

    @classmethod
    def of_files(cls, files: Iterable[Path]) -> "Unpacker":
        return cls(chunk for file in files for chunk in _chunks(file))

    def more(self) -> bool:
        while not self._unread and (chunk := next(self._chunks, None)) is not None:
            self._unread = chunk
        return bool(self._unread)

    def read(self, size: int = _PIECE, /) -> bytes:
        self.more()
        taken, self._unread = self._unread[:size], self._unread[size:]
        return bytes(taken)

    def array(self) -> np.ndarray:
        return np.lib.format.read_array(self, allow_pickle=False)

    def strings(self) -> pa.Array:
        starts, text = self.array(), self.array()
        return pa.Array.from_buffers(pa.large_string(), len(starts) - 1, [None, *map(pa.py_buffer, (starts, text))])


def _joined(pieces: pa.Array) -> memoryview:
    pieces = pieces.cast(pa.large_binary())
    _, starts, content = pieces.buffers()
    bounds = np.frombuffer(starts, np.int64, len(pieces) + 1, 8 * pieces.offset)
    return memoryview(content)[bounds[0] : bounds[-1]]


def _chunks(file: Path) -> Iterator[memoryview]:
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            yield memoryview(chunk)
