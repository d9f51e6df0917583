"""A WhatsApp chat as Android and iOS export it, as text or in a zip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from samehand.errors import InputError
from samehand.sources.cells.date_order import DAY_FIRST, MONTH_FIRST, ORDERS
from samehand.sources.cells.identifiers import LogIds
from samehand.sources.files.exports import HEAD, UNDECODED, Export
from samehand.sources.readers import archives
from samehand.sources.readers.whatsapp_clock import (
    DIRECTION_MARKS,
    STAMP,
    Form,
    Numbers,
    date_orders,
    form,
    moment,
    numbers,
)
from samehand.sources.readers.whatsapp_notices import APP_TEXT, DELETED, bracketed, typed_part
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Profile, Reason, unusable
from samehand.text.boilerplate import FEWEST_ACCOUNTS, Boilerplate

SENDER = re.compile(r"([^\n]{1,100}?):(?: |\n|$)")
QUOTES = re.compile(r'["“”„«»「」]')
MENTION = re.compile(r"@\u2068([^\u2069\n]{1,100})\u2069|(?<!\w)@\+?(\d{7,15})\b")
PHONE = re.compile(r"\+[\d ()-]+")
NOTICES_ENOUGH = 20
LONGEST_PASTE = 50
_PLAIN = str.maketrans({**dict.fromkeys(DIRECTION_MARKS), "\xa0": " ", "\u202f": " ", "\u2011": "-"})


class Message(NamedTuple):
    line: int
    stamp: re.Match[str] | None
    """None for a title above all messages."""
    body: str


def recognises(opening: str) -> bool:
    """Tells whether a text opens as a chat does. A large group's may open with thousands of notices."""
    stamps = [STAMP.match(line) for line in opening.splitlines() if line.strip()]
    found = [stamp for stamp in stamps if stamp] if any(stamps[:3]) else []
    return len(found) >= NOTICES_ENOUGH or any(SENDER.match(stamp.string, stamp.end()) for stamp in found)


def chats_in(archive: archives.Archive, export: Export) -> Iterator[PurePosixPath]:
    for path, member in archive.members.items():
        if path.suffix.lower() == ".txt":
            with archive.zip.open(member) as stream:
                if recognises(Export(str(path), stream.read(HEAD), export.settings).opening):
                    yield path


def read(export: Export) -> Iterator[Parsed]:
    if not export.head.startswith(archives.MAGIC):
        yield from _with_former_names(_Chat(export).records())
        return
    with archives.opened(export) as archive:
        for path in chats_in(archive, export):
            yield from _with_former_names(_Chat(archive.export(path)).records())


def _with_former_names(records: Iterator[Parsed]) -> Iterator[Parsed]:
    for record in records:
        if isinstance(record, Post) and record.account and record.account[0] == "~":
            record.former_name = record.account[1:]
        yield record


class _Chat:
    """One chat, with what only the whole of it tells: the order of its dates, its senders, and the app's words."""

    def __init__(self, export: Export) -> None:
        self._export, self._pasted = export, _pasted_lines(export)
        days: dict[Form, list[Numbers]] = defaultdict(list)
        brackets: dict[str, set[str]] = defaultdict(set)
        self._senders, self._boilerplate = set[str](), Boilerplate()

        def one_liners() -> Iterator[tuple[str, str]]:
            for _, stamp, body in self._messages():
                sender, text = _sender(body)
                if stamp and days[form(stamp)][-1:] != [numbers(stamp)]:
                    days[form(stamp)].append(numbers(stamp))
                if stamp and sender:
                    self._senders.add(sender)
                    brackets[bracketed(text)].add(sender)
                    yield sender, text if "\n" not in text and not stamp["ios"] else ""  # iOS marks its own words.

        self._boilerplate.learn(one_liners())
        if not days:
            raise NoPostsError(f"{export.name} has no line that opens as a WhatsApp message does. Check --format.")
        self._orders = {own: date_orders(days[own], own[1], export.settings.time_format) for own in days}
        self._app_brackets = {words for words, own in brackets.items() if len(own) >= FEWEST_ACCOUNTS - 1}

    def records(self) -> Iterator[Parsed]:
        meant = {re.sub(r"\D", "", name): name for name in self._senders if PHONE.fullmatch(name)}
        meant |= {name[1:]: name for name in self._senders if name[0] == "~" and name[1:] not in self._senders}
        yield from (Profile(name, name=name[1:]) for name in sorted(self._senders) if name[0] == "~")
        ids, thread = LogIds(), _chat_name(self._export.name)
        for number, stamp, body in self._messages():
            where, (sender, text) = self._export.where(number), _sender(body)
            if UNDECODED.search(body):
                yield unusable(Reason.BAD_ENCODING, body, where)
            elif not stamp or not sender:
                yield unusable(Reason.NOT_A_POST, body, where)
            elif not (time := self._time(stamp, where)):
                yield Post(sender, text, where=where, reason=Reason.BAD_TIME)
            elif DELETED.fullmatch(text.lstrip(APP_TEXT)):
                yield Post(sender, text, time=time, where=where, reason=Reason.DELETED)
            elif not self._boilerplate.without(typed := typed_part(text, stamp, self._app_brackets)).strip():
                yield Post(sender, text, time=time, where=where, reason=Reason.NOT_A_POST)
            else:
                written = (_name(name) or digits for name, digits in MENTION.findall(typed))
                named = [meant.get(name, name) for name in written] or None
                # Without the chat's name, which differs from one export to the next.
                yield Post(sender, typed, ids.next(time, sender, typed), time, thread, mentions=named, where=where)

    def _time(self, stamp: re.Match[str], where: str) -> datetime | None:
        times = {order: time for order in self._orders[form(stamp)] if (time := moment(stamp, order))}
        if len(set(times.values())) > 1 and self._export.settings.time_format not in times:
            day = stamp["separator"].join(stamp.group("first", "second", "third"))
            raise InputError(
                f"{self._export.name}, {where}: the date {day} can be read day first or month first, and the chat's "
                f"other dates do not tell. Say which with --set ingest.time_format={DAY_FIRST} or ={MONTH_FIRST}."
            )
        return next(iter(times.values()), None)

    def _messages(self) -> Iterator[Message]:
        start, stamp, lines = 1, None, list[str]()
        for number, line, found in _lines(self._export):
            if found and number not in self._pasted:
                if stamp or any(lines):
                    yield Message(start, stamp, "\n".join(lines).rstrip())
                start, stamp, lines = number, found, [line[found.end() :]]
            else:
                lines.append(line)
        if stamp or any(lines):
            yield Message(start, stamp, "\n".join(lines).rstrip())


def _lines(export: Export) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    for number, raw in enumerate(export.lines("surrogateescape"), 1):
        line = raw.rstrip("\r\n")
        yield number, line, STAMP.match(line)


def _pasted_lines(export: Export) -> set[int]:
    """Returns the lines whose stamps are part of a message. Any other change of form is where exports were joined.

    Pasted messages are few, and no later than the one that holds them. The app copies them with brackets.
    """
    runs: list[tuple[Form, list[int], re.Match[str], re.Match[str]]] = []
    stamps = ((number, stamp) for number, _, stamp in _lines(export) if stamp)
    for own, run in groupby(stamps, lambda numbered: form(numbered[1])):
        lines, first, last = list[int](), None, None
        for number, last in run:
            first = first or last
            lines += [number] * (len(lines) <= LONGEST_PASTE)
        assert first and last
        runs.append((own, lines, first, last))
    pasted: set[int] = set()
    host: re.Match[str] | None = None
    for at, (own, lines, first, last) in enumerate(runs):
        resumes = host and [run[0] for run in runs[at + 1 : at + 2]] == [form(host)]
        is_foreign = host and own != form(host) and len(lines) <= LONGEST_PASTE and (first["ios"] or resumes)
        if host and is_foreign and not _may_follow(first, host):
            pasted.update(lines)
        else:
            host = last
    return pasted


def _may_follow(stamp: re.Match[str], other: re.Match[str]) -> bool:
    orders = ORDERS if 4 in (len(stamp["first"]), len(other["first"])) else (DAY_FIRST, MONTH_FIRST)
    own, others = ([time for order in orders if (time := moment(one, order))] for one in (stamp, other))
    return not own or not others or max(own) >= min(others)


def _sender(body: str) -> tuple[str, str]:
    """Returns the sender and the text. A notice has no sender, though it may quote a group's name with a colon."""
    found = SENDER.match(body)
    return (_name(found[1]), body[found.end() :]) if found and not len(QUOTES.findall(found[1])) % 2 else ("", body)


def _name(shown: str) -> str:
    """Returns a sender's plain name. It keeps the tilde that tells a stranger `~Sam` from the contact `Sam`."""
    return re.sub(r"^~\s+", "~", shown.translate(_PLAIN).strip())


def _chat_name(name: str) -> str:
    """Returns a chat's name: that of its file, or of the zip where iOS has called the file `_chat.txt`."""
    path = PurePosixPath(name)
    return (path.parent.name.removesuffix(".zip") if path.name.startswith("_chat") else path.stem) or path.stem
