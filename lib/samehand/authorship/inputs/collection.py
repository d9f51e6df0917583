"""The texts that a command is given, from a folder, a file or a table, with their authors where those are told."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from samehand.authorship.inputs.problems import is_usable
from samehand.authorship.inputs.texts import read_texts
from samehand.errors import InputError
from samehand.runtime.folder.places import Place
from samehand.sources.settings import IngestSettings
from samehand.sources.side.side_tables import read_writings

LARGEST_TABLE = 1_000_000_000
_TABLE_SUFFIXES = {"csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx"}


class Entry(NamedTuple):
    name: str
    author: str | None
    """The top folder that holds the file, or the row's author."""
    text: str


@dataclass(frozen=True)
class Collection:
    entries: list[Entry] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The files that are not text by their extension."""

    def by_author(self) -> dict[str, list[str]]:
        """Returns the texts of each author, without those that have none."""
        return _grouped((entry.author, entry.text) for entry in self.entries if entry.author)

    def by_person(self) -> dict[str, list[str]]:
        """Returns the texts of each author. A text without one counts as the only text of some other person."""
        return _grouped((entry.author or entry.name, entry.text) for entry in self.entries)

    def by_name(self) -> dict[str, str]:
        """Returns the text of each document, with the rows that name one document joined."""
        return {name: "\n\n".join(texts) for name, texts in _grouped((e.name, e.text) for e in self.entries).items()}

    def unusable(self) -> list[str]:
        return [entry.name for entry in self.entries if not is_usable(entry.text)]

    def digest(self) -> list[object]:
        hashed = [(name, author, hashlib.sha256(text.encode()).hexdigest()) for name, author, text in self.entries]
        return [hashed, self.passed_over]


def is_table(source: Place) -> bool:
    suffixes = source.name.lower().removesuffix(".gz").split(".")[1:]
    return bool(suffixes) and suffixes[-1] in _TABLE_SUFFIXES and not source.is_folder()


def read_collection(source: Place, encoding: str | None = None) -> Collection:
    """Reads a table if the file's extension is a table's, and otherwise text files."""
    return _read_table(source, encoding) if is_table(source) and source.exists() else read_files(source, encoding)


def read_files(source: Place, encoding: str | None = None) -> Collection:
    texts = read_texts(source, encoding)
    entries = [
        Entry(name, name.partition("/")[0] if "/" in name else None, text) for name, text in texts.by_name.items()
    ]
    return Collection(entries, texts.passed_over)


def _read_table(source: Place, encoding: str | None) -> Collection:
    if source.size() > LARGEST_TABLE:
        raise InputError(f"{source} is larger than {LARGEST_TABLE // 10**9} GB, the limit for a table of texts.")
    rows = read_writings(source, _table_settings(encoding))
    if not rows:
        raise InputError(f"{source} has no rows.")
    # Padded, so that the names sort as the rows stand.
    width = len(str(len(rows)))
    return Collection(
        [
            Entry(document or f"row {number:0{width}}", author, _clean(text))
            for number, (author, document, text) in enumerate(rows, 1)
        ]
    )


def _table_settings(encoding: str | None) -> IngestSettings:
    try:
        return IngestSettings(encoding=encoding or "utf-8")
    except ValidationError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8 or cp1252.") from None


def _clean(text: str) -> str:
    """Returns the text in NFC, with "?" for each lone surrogate, which JSON can hold and no output file can."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, text in pairs:
        groups[key].append(text)
    return dict(groups)
