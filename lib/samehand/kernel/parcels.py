"""Arrays on their way between tasks: NumPy's own format, without pickles, as one Spark row of short pieces.

Spark batches rows for Python by their number, whatever their size. Exploded into pieces, any parcel arrives in
batches of tens of megabytes, where whole parcels would arrive thousands at a time.
"""

import io
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

SCHEMA = "pieces array<binary>"
_PIECE = 2048


def pack(arrays: Iterable[np.ndarray]) -> pa.RecordBatch:
    stream = io.BytesIO()
    for array in arrays:
        np.lib.format.write_array(stream, array, allow_pickle=False)
    cuts = np.append(np.arange(0, stream.tell(), _PIECE), stream.tell()).astype(np.int32)
    buffers = [None, pa.py_buffer(cuts), pa.py_buffer(stream.getbuffer())]
    pieces = pa.Array.from_buffers(pa.binary(), len(cuts) - 1, buffers)
    return pa.record_batch({"pieces": pa.ListArray.from_arrays(pa.array([0, len(pieces)], pa.int32()), pieces)})


def strings_as_arrays(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each string starts, and the UTF-8 bytes. Read-only, so that compiled loops meet one type."""
    strings = strings.cast(pa.large_string())
    _, starts, text = strings.buffers()
    bounds = np.frombuffer(starts, np.int64, len(strings) + 1, 8 * strings.offset)
    arrays = bounds, np.frombuffer(text, np.uint8, bounds[-1])
    for array in arrays:
        array.flags.writeable = False
    return arrays


class Unpacker:
    """Reads arrays back from batches of exploded pieces, holding one batch at a time."""

    def __init__(self, batches: Iterator[pa.RecordBatch]) -> None:
        self._batches = batches
        self._unread = memoryview(b"")

    def more(self) -> bool:
        while not self._unread and (batch := next(self._batches, None)) is not None:
            pieces = batch.column(0).cast(pa.large_binary())
            _, starts, content = pieces.buffers()
            bounds = np.frombuffer(starts, np.int64, len(pieces) + 1, 8 * pieces.offset)
            self._unread = memoryview(content)[bounds[0] : bounds[-1]]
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
