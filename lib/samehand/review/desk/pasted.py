"""Reads who said what from text that was copied out of a chat program.

Times are dropped: a program shows them in its reader's zone, which the text does not name.
"""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from samehand.sources.files.formats import JSON_OPENING
from samehand.sources.rows.columns import POST_COLUMNS

_CLOCK = r"\d{1,2}[:.]\d\d(?::\d\d)?(?: ?[AaPp]\.? ?[Mm]\.?)?"
_DATE = r"\d{1,4}[./-] ?\d{1,2}(?:[./-] ?\d{2,4})?\.?"
_WEEKDAY = r"Today|Yesterday|Heute|Gestern|Aujourd.hui|Hier|[Hh]oy|[Aa]yer|Hoje|Ontem|Сегодня|Вчера|\p{Lu}\p{L}{2,5}day"
_IN_WORDS = r"(?:\p{L}+day, )?(?:\d{1,2}\.? \p{L}{3,10}\.?|\p{Lu}\p{L}{2,8} \d{1,2}\p{L}{0,2})(?:,? \d{4})?"
_DAY = rf"(?:{_DATE}|{_IN_WORDS}|{_WEEKDAY})"
_STAMP = rf"(?:(?:{_DAY},? (?:\p{{L}}{{1,3}} ){{0,2}})?{_CLOCK}(?: Uhr|,? {_DATE})?|\d+ \p{{L}}+ ago)"
_NAME = r"(?P<name>\S.{0,63}?)"
_TEXT = r"(?P<text>.*)"
_LAYOUTS = [
    regex.compile(layout)
    for layout in (
        rf"(?:\[?{_STAMP}\]? )?<[ @+]?(?P<name>[^\s<>]{{1,64}})> {_TEXT}",  # IRC
        rf"\[{_STAMP}\] ?{_NAME} ?:(?: |$){_TEXT}",  # WhatsApp Web, Telegram, and Discord's compact view
        rf"{_DATE},? {_CLOCK} - {_NAME}: {_TEXT}",  # WhatsApp on Android
        rf"{_NAME},? +\[{_STAMP}\]:?(?: {_TEXT})?",  # Telegram Desktop, and Slack of old
        rf"{_NAME} [—–] {_STAMP}",  # Discord
        rf"{_NAME}(?: {{2,}}|\t){_STAMP}",  # Slack
        rf"{_NAME}[,;\t]\d{{4}}-\d\d-\d\d[ T][\d:.+Z-]+[,;\t](?|\"(?P<text>.*)\"|(?P<text>.*))",  # Rows of a table
        rf"> {_NAME}:",  # Telegram on a Mac
    )
]
_BARE_NAME = regex.compile(rf"(?P<name>[^\s:]{{1,32}}(?: [^\s:]{{1,32}}){{0,2}}):(?: |$){_TEXT}")
_LONE_STAMP = regex.compile(rf" *(?:\[ ?{_STAMP} ?\]|{_STAMP})")
_LIKE_A_NAME = regex.compile(r"[^\s,?!]+(?: [^\s,?!]+){0,3}(?<!\.)")
_BROKEN_DASH = regex.compile(rf"\n(?:(?:OP|APP|BOT|Role icon, .*)\n){{0,3}} ?— ?\n?(?={_STAMP}$)", regex.MULTILINE)
_BADGE = regex.compile(r"(?: ?Role icon, .*| (?:OP|APP|BOT)| ?:[\w+-]+:)$")
_FURNITURE = regex.compile(
    rf"{_DATE}|\p{{L}}+day(?:, \p{{L}}+ \d{{1,2}}\p{{L}}*(?:, \d{{4}})?)?|\p{{L}}+ \d{{1,2}}, \d{{4}}|New|NEW|Image"
    r"|\d+ repl(?:y|ies)|Last reply .*|.*View thread|:[\w+-]+:|\d{1,3}|<Media omitted>|This message was deleted\.?"
    r"|\[(?:In reply to|Forwarded from) .*\]|\[ ?(?:Photo|Video|Album|File|GIF|Sticker|Voice message)[^\]]*\]"
)
_EDITED = re.compile(r" ?(?:\(edited\)|<This message was edited>)$")
_PLAIN_SPACES = str.maketrans("\xa0\u202f\u2009", "   ", "\u200e\u200f\u202a\u202c\u2068\u2069\ufeff")


class Said(NamedTuple):
    speaker: str
    """Empty where the text does not say."""
    text: str


def is_table(text: str) -> bool:
    """Tells whether the text is JSON, or a table whose header names the writers' and the posts' columns."""
    return bool(JSON_OPENING.match(text.lstrip())) or "account" in _header(text)[1]


def who_said_what(text: str, account: str = "") -> list[Said]:
    """Returns one post for each line. `account` is the name that the moderator gave, if any."""
    delimiter, columns = _header(text)
    if columns:
        rows = list(csv.reader(text.strip().splitlines(keepends=True), delimiter=delimiter))[1:]
        return [Said("", cell) for row in rows for cell in row[columns["text"] :][:1] if cell.strip()]
    lines = list(_with_whole_headings(_BROKEN_DASH.sub(" — ", "\n".join(text.translate(_PLAIN_SPACES).splitlines()))))
    readings = ([layout.fullmatch(line) for line in lines] for layout in _LAYOUTS)
    found = max(readings, key=lambda headings: sum(map(bool, headings)))
    if not any(found):
        found = _bare_names(lines, account)
    said, speaker, is_chat = list[Said](), "", any(found)
    for line, heading in zip(lines, found, strict=True):
        if heading:
            speaker, line = _BADGE.sub("", heading["name"]).strip(), heading.groupdict().get("text") or ""
        if said and said[-1].speaker == speaker and said[-1].text.count("```") % 2:
            said[-1] = Said(speaker, f"{said[-1].text}\n{line}")  # Cut apart, code would pass for their own words.
        elif not (_LONE_STAMP.fullmatch(line) or (is_chat and _FURNITURE.fullmatch(line.strip()))):
            said.append(Said(speaker, _EDITED.sub("", line)))
    return [post for post in said if post.text.strip()]


def _header(text: str) -> tuple[str, dict[str, int]]:
    """Returns a table's delimiter and the places of its columns, or no places if the first line is no header."""
    first = text.lstrip()[:2000].partition("\n")[0]
    delimiter = max(",\t;", key=first.count)
    columns = POST_COLUMNS.match(first.split(delimiter), positions=False)
    return delimiter, columns if "text" in columns and len(columns) > 1 else {}


def _with_whole_headings(text: str) -> Iterator[str]:
    """Yields the lines, joining a name and its time, which Slack puts on two. A later post's time stays alone."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip() and not re.fullmatch(r":[\w+-]+:", line)]
    stamps = [bool(_LONE_STAMP.fullmatch(line)) for line in lines] + [False]
    indented = any(stamp and line[0] == " " for stamp, line in zip(stamps, lines, strict=False))
    for at, line in enumerate(lines):
        if stamps[at + 1] and not stamps[at] and "[" not in lines[at + 1]:
            is_name = lines[at + 1][0] == " " if indented else not stamps[at - 1] and _LIKE_A_NAME.fullmatch(line)
            if is_name and (indented or stamps[1]):
                line = f"{line}  {lines[at + 1].strip()}"
        yield line


def _bare_names(lines: list[str], account: str) -> list[regex.Match | None]:
    """Finds each line's `ana:`, if such names open the text and nearly every post. Else they may address ana."""
    found = [_BARE_NAME.fullmatch(line) for line in lines]
    fewest = 0.8 * len(lines)
    if found and found[0] and not found[0]["text"]:  # Each name has a line to itself.
        found, fewest = [heading if heading and not heading["text"] else None for heading in found], 2
    names = [heading["name"].casefold() for heading in found if heading]
    is_log = len(names) >= max(fewest, 2) and found[0] and (not account or account.casefold() in names)
    return found if is_log else [None] * len(lines)
