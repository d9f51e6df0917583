"""One input file: unpacked, decoded and cut into lines, within the stated limits."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import webencodings
from xopen import xopen

from samehand.errors import InputError
from samehand.sources.settings import IngestSettings

LONGEST_LINE = 1 << 26
ALWAYS_UNPACKED = 1 << 26  # Small archives of repetitive text are harmless at any ratio.
HEAD = 1 << 16
TRIAL = 1 << 19
UNDECODED = re.compile("[\udc80-\udcff]")
"""A byte that is not of the encoding, as Python's `surrogateescape` keeps it."""
# The start of a character in UTF-8. Before a line's end, one byte from DF on is likelier a small letter of cp1252.
CUT_CHARACTER = re.compile(r"(?:[\udcc2-\udcde]|[\udce0-\udcf4][\udc80-\udcbf]{1,2})[\r\n]*\Z|[\udcc2-\udcf4]\Z")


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
    def is_packed(self) -> bool:
        with self.stored() as stored:
            return self._unpacking(stored) is not stored

    @cached_property
    def head(self) -> bytes:
        """The first unpacked bytes of the whole file."""
        with self.stored() as stored:
            stream = self._unpacking(stored)
            head = stream.read(HEAD)
            # A trial without parsing, so that an archive past the limit is refused at once.
            while stream is not stored and stored.tell() <= TRIAL and stream.read(HEAD):
                pass
            return head

    @cached_property
    def encoding(self) -> str:
        """The encoding that the file's byte-order mark names, or else the one in the settings."""
        if (stated := self.settings.encoding).startswith("utf-32"):  # Its mark opens as that of UTF-16 does.
            return stated
        _, found = webencodings.decode(self.head[:4], webencodings.Encoding(stated, codecs.lookup(stated)))
        return found.codec_info.name

    @property
    def opening(self) -> str:
        """The head as text, for telling formats apart."""
        return self.head.decode(self.encoding, errors="replace").removeprefix("\ufeff")

    def stored(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            # Without its name, which xopen would trust: a browser may have unpacked a file that is still called .gz.
            return os.fdopen(os.open(self.content, os.O_RDONLY), "rb")
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be opened: {error.strerror}. On a cluster, every executor must see the file."
            ) from None

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        with self.stored() as stored:
            yield self._unpacking(stored)

    def _unpacking(self, stored: IO[bytes]) -> IO[bytes]:
        stream = xopen(stored, "rb", threads=0)
        return stored if stream is stored else io.BufferedReader(_Limited(stream, stored, self), HEAD)

    def check_expansion(self, packed: int, unpacked: int) -> None:
        if unpacked > max(ALWAYS_UNPACKED, packed * self.settings.max_expansion):
            raise InputError(
                f"{self.name} unpacks to more than {self.settings.max_expansion} times its size. "
                "If you trust it, raise ingest.max_expansion."
            )

    def lines(self, errors: str = "strict") -> Iterator[str]:
        """Yields the lines with their ends, which may be LF, CRLF or CR."""
        for line in self._decoded(lambda text: text.readline(LONGEST_LINE), errors):
            if len(line) >= LONGEST_LINE:
                raise InputError(f"{self.name} has a line of over {LONGEST_LINE:,} characters. Check --format.")
            yield line

    def lines_maybe_cut(self) -> Iterator[str]:
        """Yields the lines as `lines` does, but one that ends amid a character keeps its `UNDECODED` bytes."""
        for number, line in enumerate(self.lines("surrogateescape"), 1):
            if not line.isascii() and (odd := UNDECODED.search(line)) and not CUT_CHARACTER.match(line, odd.start()):
                raise self.wrong_encoding(self.where(number))
            yield line

    def blocks(self, errors: str = "strict") -> Iterator[str]:
        """Yields the text in pieces, which end with a line unless that is very long."""
        return self._decoded(lambda text: text.read(HEAD) + text.readline(16 * HEAD), errors)

    def _decoded(self, take: Callable[[IO[str]], str], errors: str) -> Iterator[str]:
        with self.unpacked() as stream:
            part = stream if self.end is None else io.BytesIO(self._range(stream, self.end))
            text = io.TextIOWrapper(part, self.encoding, errors, newline="")
            try:
                while piece := take(text):
                    # Files that were joined have a byte-order mark each.
                    yield piece[1:] if piece[0] == "\ufeff" and 1 < len(piece) < LONGEST_LINE else piece
            except UnicodeError as error:
                if not re.search("unexpected end of data|truncated data", str(error)):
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

    def wrong_encoding(self, where: str = "", kind: type[InputError] = InputError) -> InputError:
        return kind(
            f"{self.name} is not {self.encoding} text{f' ({where})' if where else ''}. If Excel saved it as CSV, give "
            "--encoding cp1252 (in Central Europe cp1250, for Cyrillic cp1251, in Japan cp932, in China gbk). "
            "For Unicode text without a byte-order mark, give --encoding utf-16-le. Or save it as UTF-8."
        )


class _Limited(io.RawIOBase):
    """An unpacking stream that stops at the expansion limit, and tells a file cut short from a damaged one."""

    def __init__(self, stream: Any, stored: IO[bytes], export: Export) -> None:
        self.stream, self.stored, self.export, self.count = stream, stored, export, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self.stream.readinto1(buffer)
        except EOFError:
            raise InputError(f"{self.export.name} is cut short. Fetch it again.") from None
        except Exception as error:  # Each decompressor that xopen may choose has errors of its own.
            raise InputError(f"{self.export.name} is damaged ({error}). Fetch it again.") from None
        self.count += size
        self.export.check_expansion(self.stored.tell(), self.count)
        return size
