"""One input file: unpacked, decoded and cut into lines, within the stated limits."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from samehand.errors import InputError
from samehand.sources.settings import IngestSettings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONGEST_LINE = 1 << 26
ALWAYS_UNPACKED = 1 << 26  # Small archives of repetitive text are harmless at any ratio.
HEAD = 1 << 16
TRIAL = 1 << 19
UNDECODED = re.compile("[\udc80-\udcff]")
"""A byte that is not of the encoding, as Python's `surrogateescape` keeps it."""
# The start of a character in UTF-8. Before a line's end, one byte from DF on is likelier a small letter of cp1252.
CUT_CHARACTER = re.compile(r"(?:[\udcc2-\udcde]|[\udce0-\udcf4][\udc80-\udcbf]{1,2})[\r\n]*\Z|[\udcc2-\udcf4]\Z")
PACKED = {b"\x1f\x8b": "gz", b"BZh": "bz2", b"\xfd7zXZ\x00": "xz", b"\x28\xb5\x2f\xfd": "zst"}


@dataclass(frozen=True)
class Export:
    """A file, or the lines of it that start within the bytes from `start` to `end`."""

    name: str
    content: Path | bytes
    settings: IngestSettings
    start: int = 0
    end: int | None = None

    @cached_property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size

    @cached_property
    def packing(self) -> str | None:
        with self.stored() as stream:
            magic = stream.read(6)
        return next((kind for mark, kind in PACKED.items() if magic.startswith(mark)), None)

    @cached_property
    def head(self) -> bytes:
        """The first unpacked bytes of the whole file."""
        with self.stored() as stored:
            stream = self._unpacking(stored)
            head = stream.read(HEAD)
            # A trial without parsing, so that an archive past the limit is refused at once.
            while self.packing and stored.tell() < TRIAL and stream.read(HEAD):
                pass
            return head

    @property
    def encoding(self) -> str:
        return "utf-8-sig" if self.settings.encoding == "utf-8" else self.settings.encoding

    @property
    def opening(self) -> str:
        """The head as text, for telling formats apart."""
        return self.head.decode(self.encoding, errors="replace")

    def stored(self) -> IO[bytes]:
        try:
            return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be opened: {error.strerror}. On a cluster, every executor must see the file."
            ) from None

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        with self.stored() as stored:
            yield self._unpacking(stored)

    def _unpacking(self, stored: IO[bytes]) -> IO[bytes]:
        return io.BufferedReader(_Unpacker(stored, self), HEAD) if self.packing else stored

    def check_expansion(self, packed: int, unpacked: int) -> None:
        if unpacked > max(ALWAYS_UNPACKED, packed * self.settings.max_expansion):
            raise InputError(
                f"{self.name} unpacks to more than {self.settings.max_expansion} times its size. "
                "If you trust it, raise ingest.max_expansion."
            )

    def lines(self, errors: str = "strict") -> Iterator[str]:
        """Lines with their ends, which may be LF, CRLF or CR."""
        for line in self._decoded(lambda text: text.readline(LONGEST_LINE), errors):
            if len(line) == LONGEST_LINE:
                raise InputError(f"{self.name} has a line of over {LONGEST_LINE:,} characters. Check --format.")
            yield line

    def lines_maybe_cut(self) -> Iterator[str]:
        """As `lines`, but one that ends in the middle of a character comes with its `UNDECODED` bytes."""
        for line in self.lines("surrogateescape"):
            if not line.isascii() and (odd := UNDECODED.search(line)) and not CUT_CHARACTER.match(line, odd.start()):
                raise self.wrong_encoding()
            yield line

    def blocks(self) -> Iterator[str]:
        return self._decoded(lambda text: text.read(HEAD), "strict")

    def _decoded(self, take: Callable[[IO[str]], str], errors: str) -> Iterator[str]:
        with self.unpacked() as stream:
            part = stream if self.end is None else io.BytesIO(self._range(stream, self.end))
            text = io.TextIOWrapper(part, self.encoding, errors, newline="")
            try:
                while piece := take(text):
                    yield piece
            except UnicodeError as error:
                if "unexpected end of data" not in str(error):
                    raise self.wrong_encoding() from None
                yield "(the file ends in the middle of a character)"

    def where(self, line: int) -> str:
        return f"line {line} after byte {self.start}" if self.start else f"line {line}"

    def _range(self, stream: IO[bytes], end: int) -> bytes:
        if self.start:
            stream.seek(self.start - 1)
            stream.readline(LONGEST_LINE)
        lines = stream.read(max(0, end - stream.tell()))
        return lines + stream.readline(LONGEST_LINE) if lines and not lines.endswith(b"\n") else lines

    def wrong_encoding(self, kind: type[InputError] = InputError) -> InputError:
        return kind(
            f"{self.name} is not {self.settings.encoding} text. Save it as UTF-8, or name its encoding with "
            "--encoding: Windows programs write cp1252 or utf-16."
        )


class _Unpacker(io.RawIOBase):
    """A compressed stream that stops at the expansion limit, and tells a file cut short from a damaged one."""

    def __init__(self, stream: IO[bytes], export: Export) -> None:
        self.export, self.stored, self.count = export, stream, 0
        openers: dict[str, Any] = {"gz": gzip.open, "bz2": bz2.open, "xz": lzma.open, "zst": _open_zstd}
        self.stream = openers[str(export.packing)](stream)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            block = self.stream.read1(len(buffer))
        except EOFError:
            raise InputError(f"{self.export.name} is cut short. Fetch it again.") from None
        except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            raise InputError(f"{self.export.name} is damaged ({error}). Fetch it again.") from None
        self.count += len(block)
        self.export.check_expansion(self.stored.tell(), self.count)
        buffer[: len(block)] = block
        return len(block)


def _open_zstd(stream: IO[bytes]) -> Any:
    # Reddit's dumps are packed with a 2 GiB window, which decoders refuse by default.
    return zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31})
