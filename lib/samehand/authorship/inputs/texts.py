"""Reading text files, and folders of them, as people keep them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

import chardet

from samehand.errors import InputError
from samehand.runtime.folder.places import Place
from samehand.text.documents import spaced

LARGEST_FILE = 50_000_000
_TEXT_SUFFIXES = {"", "txt", "text", "md"}


@dataclass
class TextFiles:
    """A folder's text files, by their paths within it, and the paths of its other files."""

    by_name: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)


def read_text(file: Place, encoding: str | None = None) -> str:
    if not file.exists() or file.is_folder():
        raise InputError(f"{file} is {'a folder' if file.exists() else 'not there'}. Name a text file.")
    if file.size() > LARGEST_FILE:
        raise InputError(f"{file} is larger than {LARGEST_FILE // 10**6} MB, the limit for one text. Split it.")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    encoding = (
        encoding
        or chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, prefer_superset=True
        )["encoding"]
    )
    if encoding is None:
        raise InputError(f"{file} does not look like plain text. Save it as text, or name its --encoding.")
    try:
        return unicodedata.normalize("NFC", content.decode(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        raise InputError(f"{file} is not in {encoding} ({error}). Name the right one with --encoding.") from None


def read_texts(source: Place, encoding: str | None = None) -> TextFiles:
    """Reads every text file under a folder, at any depth; or one file, whatever its name."""
    if not source.exists():
        raise InputError(f"{source} is not there. Check the path.")
    if not source.is_folder():
        return TextFiles({source.name: read_text(source, encoding)})
    texts = TextFiles()
    for name, file in _files(source, ""):
        _, dot, suffix = file.name.rpartition(".")
        if (suffix.lower() if dot else "") in _TEXT_SUFFIXES:
            texts.by_name[name] = read_text(file, encoding)
        else:
            texts.passed_over.append(name)
    if not texts.by_name:
        found = f" It holds only other files, such as {texts.passed_over[0]}." if texts.passed_over else ""
        raise InputError(f"{source} holds no text file (.txt, .text, .md or no extension).{found}")
    return texts


def paragraphs(text: str) -> list[str]:
    """Returns a text's paragraphs, which blank lines part. In a text without any, each line is one."""
    lines = "\n".join(line.strip() for line in re.split(r"\r\n|[\r\n]", text.replace("\u2029", "\n\n"))).strip()
    parts = re.split(r"\n{2,}" if "\n\n" in lines else r"\n", lines)
    return [spaced(part) for part in parts if part]


def _files(folder: Place, prefix: str) -> Iterator[tuple[str, Place]]:
    for child in folder.children():
        if child.name.startswith(".") or child.name == "__MACOSX":
            continue
        # A file name is bytes, and need not be UTF-8; what is written out must be.
        name = prefix + child.name.encode(errors="surrogateescape").decode(errors="backslashreplace")
        yield from _files(child, f"{name}/") if child.is_folder() else [(name, child)]
