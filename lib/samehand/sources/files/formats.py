"""Tells a file's format and runs its reader. This is the whole of reading, and it needs no Spark."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from samehand.errors import InputError
from samehand.sources.cells.date_order import fitting_orders, numeric_dates
from samehand.sources.files.exports import Export
from samehand.sources.readers import (
    archives,
    delimited,
    discord,
    irc,
    json_records,
    mbox,
    pan12,
    slack,
    stack_exchange,
    tabular,
    telegram,
    whatsapp,
    workbook,
)
from samehand.sources.readers.json_values import one_a_line
from samehand.sources.readers.markup import root_tag
from samehand.sources.rows.columns import unheeded
from samehand.sources.rows.records import TABLE, NoPostsError, Parsed, Post
from samehand.sources.rows.rules import ReadRow, Rules

READERS: dict[str, Callable[[Export], Iterator[Parsed]]] = {
    "parquet": tabular.read_parquet,
    "csv": delimited.read,
    "tsv": delimited.read,
    "gitter": delimited.read_gitter,
    "irc": irc.read,
    "pan12": pan12.read,
    "slack": slack.read,
    "discord": discord.read,
    "telegram": telegram.read,
    "whatsapp": whatsapp.read,
    "mbox": mbox.read,
    "xlsx": workbook.read,
    "stackexchange": stack_exchange.read,
    **dict.fromkeys(("jsonl", "json", *json_records.PLATFORMS), json_records.read),
}
WITHOUT_COLUMNS = ("irc", "pan12", "slack", "discord", "stackexchange", "telegram", "whatsapp", "mbox")
JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*(\{|\]\s*$)')
TEXT_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml", ".txt", ".log"}
MEDIA = (
    "jpg jpeg png gif webp heic bmp tgs mp4 mov webm mkv avi 3gp mp3 m4a aac ogg oga opus wav pdf doc docx "
    "ppt pptx vcf vcard apk"
)
# The files of Stack Exchange's, Slack's, Telegram's and Discord's exports that never hold posts.
COMPANION = re.compile(
    r"(^|/)((Badges|PostHistory|PostLinks|Tags|Votes)\.xml(\.\w+)?"
    r"|(channels|groups|dms|mpims|org_users|integration_logs|canvases|lists|file_conversations|huddle_transcripts)\.json"
    r"|(Chat|Data)Export_[^/]*/[^/]+/.+|export_results\.html|[^/]+\.json_Files/.+|(readme|license)(\.txt|\.md)?)$",
    re.IGNORECASE,
)
UNSUPPORTED = {
    b"7z\xbc\xaf": "is a 7z archive. Unpack it first.",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook of the old kind (.xls), or has a password. Save it as .xlsx or CSV.",
}


def rows(export: Export, rules: Rules) -> Iterator[ReadRow]:
    kind = format_of(export)
    remarks = unheeded(export.settings.columns if kind in WITHOUT_COLUMNS else {})
    service = kind if kind in (*WITHOUT_COLUMNS, "gitter") else TABLE
    records, stated = READERS[kind](export), export.settings.encoding
    if not stated.startswith("utf") and export.encoding == "utf-8":
        records = _as_misread(records, stated)
    return rules_of(export, rules).apply(chain(records, remarks), export.name, service)


def _as_misread(records: Iterator[Parsed], stated: str) -> Iterator[Parsed]:
    """Notes the names that earlier releases gave, which held to the `stated` encoding against a byte-order mark."""
    for record in records:
        if isinstance(record, Post) and not (name := str(record.former_name or record.account)).isascii():
            record.former_name = name.encode(errors="replace").decode(stated, "replace")
        yield record


def rules_of(export: Export, rules: Rules) -> Rules:
    return rules.of_file(partial(_date_orders, export))


def _date_orders(export: Export) -> set[str]:
    """Reads the file once more, for the orders of day, month and year that fit all of its dates."""
    posts = (record for record in READERS[format_of(export)](export) if isinstance(record, Post))
    orders = fitting_orders(numeric_dates(post.time for post in posts))
    return _date_orders(replace(export, start=0, end=None)) if len(orders) > 1 and export.end is not None else orders


def is_media(name: str) -> bool:
    """Tells whether a file is a picture, a recording or the like, as they lie beside a chat's export."""
    return PurePosixPath(name).suffix.lower().removeprefix(".") in MEDIA.split()


def format_of(export: Export) -> str:
    if not export.opening.strip():
        raise NoPostsError(f"{export.name} is empty.")
    stated = export.settings.format
    if stated == "discourse":  # It has tables too.
        told = _told(export)
        return stated if told == "jsonl" else told
    return _told(export) if stated == "auto" else stated


def refuse_unsupported(export: Export) -> None:
    for mark, complaint in UNSUPPORTED.items():
        if export.head.startswith(mark):
            raise NoPostsError(f"{export.name} {complaint}")


def _told(export: Export) -> str:
    if is_media(export.name):
        raise NoPostsError(f"{export.name} is an attachment, by its name. If it holds posts, give its --format.")
    refuse_unsupported(export)
    suffixes = {suffix.lower() for suffix in PurePosixPath(export.name).suffixes[-2:]}
    if export.head.startswith(b"PAR1") or ".parquet" in suffixes:
        return "parquet"
    if export.head.startswith(archives.MAGIC):
        return _zip_format(export)
    if mbox.recognises(export.opening):
        return "mbox"
    if "\0" in export.opening[:16]:  # UTF-16 without its mark, or else a picture or the like.
        raise export.wrong_encoding(kind=InputError if suffixes & TEXT_SUFFIXES else NoPostsError)
    return _text_format(export.name, export.opening.lstrip(), suffixes)


def _zip_format(export: Export) -> str:
    with archives.opened(export) as archive:
        if workbook.is_workbook(archive):
            return "xlsx"
        return (
            "whatsapp"
            if not any(map(slack.is_day, archive.members)) and any(whatsapp.chats_in(archive, export))
            else "slack"
        )


def _text_format(name: str, opening: str, suffixes: set[str]) -> str:
    if delimited.GITTER_ROW.match(opening):
        return "gitter"
    if JSON_OPENING.match(opening) or suffixes & {".json", ".jsonl", ".ndjson"}:
        if slack.recognises(name, opening):
            return "slack"
        if discord.recognises(opening):
            return "discord"
        return "telegram" if telegram.recognises(opening) else "jsonl"
    if suffixes & {".csv", ".tsv"}:
        return "csv"
    if opening.startswith("<") and root_tag(opening) == "html":
        raise NoPostsError(f"{name} is a web page. Export the posts as JSON or CSV instead.")
    if opening.startswith(("<?xml", "<!", "<conversations", "<posts", "<comments", "<users")) or ".xml" in suffixes:
        return "pan12" if root_tag(opening) == "conversations" else "stackexchange"
    if irc.recognises(opening):
        return "irc"
    return "whatsapp" if whatsapp.recognises(opening) else "csv"


def divisible(export: Export) -> bool:
    """Tells whether ranges of a file can be read on their own. Those of CSV cannot, as a line break may be quoted."""
    return format_of(export) == "parquet" or (is_json_lines(export) and not export.is_packed)


def is_json_lines(export: Export) -> bool:
    """Tells whether a file is JSON Lines in UTF-8, where a single byte marks the end of a line."""
    is_json = READERS[format_of(export)] is json_records.read
    return is_json and export.encoding == "utf-8" and one_a_line(export.opening)
