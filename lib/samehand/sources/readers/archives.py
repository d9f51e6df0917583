"""Zip archives, within the stated limits."""

import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from lzma import LZMAError
from pathlib import PurePosixPath

from samehand.errors import InputError
from samehand.sources.files.exports import Export

MAGIC = b"PK\x03\x04"
LARGEST_MEMBER = 1 << 28
_UTF8_FLAG = 0x800


class Archive:
    def __init__(self, export: Export, archive: zipfile.ZipFile) -> None:
        self._export, self.zip = export, archive
        self.members = {_path(member): member for member in archive.infolist() if not member.is_dir()}

    def export(self, path: PurePosixPath) -> Export:
        """Returns a member as a file of its own, in memory."""
        name = f"{self._export.name}/{path}"
        if self.members[path].file_size > LARGEST_MEMBER:
            raise InputError(f"{name} is larger than {LARGEST_MEMBER >> 20} MiB.")
        return Export(name, self.zip.read(self.members[path]), self._export.settings)


@contextmanager
def opened(export: Export) -> Iterator[Archive]:
    try:
        with export.stored() as stream, zipfile.ZipFile(stream) as archive:
            # zipfile never returns more than the size that a member declares, so the sum can be trusted.
            export.check_expansion(export.size, sum(member.file_size for member in archive.infolist()))
            yield Archive(export, archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{export.name} cannot be unpacked ({error}). Fetch it again.") from None


def _path(member: zipfile.ZipInfo) -> PurePosixPath:
    """Returns a member's path. Slack and macOS write UTF-8 without saying so, which zipfile reads as cp437."""
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
