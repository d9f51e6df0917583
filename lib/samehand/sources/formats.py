"""Tells a file's format and runs its reader. This is the whole of reading, and it needs no Spark."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePosixPath

from samehand.errors import InputError
from samehand.sources.columns import unheeded
from samehand.sources.exports import Export
from samehand.sources.readers import delimited, discord, irc, json_records, pan12, slack, stack_exchange, tabular
from samehand.sources.readers.json_values import one_a_line
from samehand.sources.readers.markup import root_tag
from samehand.sources.records import NoPostsError, Record
from samehand.sources.rules import Row, Rules

READERS: dict[str, Callable[[Export], Iterator[Record]]] = {
    "parquet": tabular.read_parquet,
    "csv": delimited.read,
    "tsv": delimited.read,
    "gitter": delimited.read_gitter,
    "irc": irc.read,
    "pan12": pan12.read,
    "slack": slack.read,
    "discord": discord.read,
    "stackexchange": stack_exchange.read,
    **dict.fromkeys(("jsonl", "json", *json_records.PLATFORMS), json_records.read),
}
WITHOUT_COLUMNS = ("irc", "pan12", "slack", "discord", "stackexchange")
JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*(\{|\]\s*$)')
TEXT_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".txt", ".log"}
UNSUPPORTED = {
    b"7z\xbc\xaf": "is a 7z archive. Unpack it first.",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook. Save it as CSV.",
}


def rows(export: Export, rules: Rules) -> Iterator[Row]:
    kind = format_of(export)
    remarks = unheeded(export.settings.columns if kind in WITHOUT_COLUMNS else {})
    return rules.apply(chain(READERS[kind](export), remarks), export.name)


def format_of(export: Export) -> str:
    if not export.head.strip():
        raise NoPostsError(f"{export.name} is empty.")
    if export.settings.format != "auto":
        return export.settings.format
    for mark, complaint in UNSUPPORTED.items():
        if export.head.startswith(mark):
            raise NoPostsError(f"{export.name} {complaint}")
    suffixes = {suffix.lower() for suffix in PurePosixPath(export.name).suffixes[-2:]}
    if export.head.startswith(b"PAR1") or ".parquet" in suffixes:
        return "parquet"
    if export.head.startswith(b"PK\x03\x04"):
        return "slack"
    if "\0" in export.opening[:16]:  # UTF-16, or else a picture or the like.
        raise export.wrong_encoding(InputError if suffixes & TEXT_SUFFIXES else NoPostsError)
    return _text_format(export.name, export.opening.lstrip(), suffixes)


def _text_format(name: str, opening: str, suffixes: set[str]) -> str:
    if delimited.GITTER_ROW.match(opening):
        return "gitter"
    if JSON_OPENING.match(opening) or suffixes & {".json", ".jsonl", ".ndjson"}:
        if slack.recognises(name, opening):
            return "slack"
        return "discord" if discord.recognises(opening) else "jsonl"
    if suffixes & {".csv", ".tsv"}:
        return "csv"
    if opening.startswith(("<?xml", "<!", "<conversations", "<posts", "<comments", "<users")) or ".xml" in suffixes:
        return "pan12" if root_tag(opening) == "conversations" else "stackexchange"
    return "irc" if irc.recognises(opening) else "csv"


def divisible(export: Export) -> bool:
    """Whether ranges of the file can be read on their own. In CSV they cannot: a line break may be quoted."""
    return format_of(export) == "parquet" or (is_json_lines(export) and not export.packing)


def is_json_lines(export: Export) -> bool:
    """In UTF-8, where a byte tells the end of a line."""
    is_json = READERS[format_of(export)] is json_records.read
    return is_json and export.settings.encoding == "utf-8" and one_a_line(export.opening)
