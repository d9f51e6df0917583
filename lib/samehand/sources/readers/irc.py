"""IRC logs, as irssi, WeeChat, HexChat, ZNC, mIRC and irclogs.ubuntu.com write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath

from samehand.sources.cells.calendar_words import is_english_month
from samehand.sources.cells.identifiers import LogIds
from samehand.sources.files.exports import UNDECODED, Export
from samehand.sources.readers.irc_clock import NEW_DAY, STAMP, UNDATED, Clock
from samehand.sources.rows.records import Parsed, Post, Reason, Remark, unusable
from samehand.text.formatting import unformatted

MESSAGE = re.compile(r"\s*<[ ~&@%+]?([^\s<>]+) ?>(?:[ \t](.*))?$", re.DOTALL)
WEECHAT = re.compile(r"\t[~&@%+]?([^\s<>*=-][^\s<>]*)\t(.*)$", re.DOTALL)
ACTION = re.compile(r"\s*\*[ \t][~&@%+]?([^\s*]+) (.*)$", re.DOTALL)
# Only irssi, WeeChat and the Ubuntu logs indent the star, and they mark their notices otherwise.
SURE_ACTION = re.compile(r"[ \t] \*")
HOST_MASK = re.compile(r"[(\[][^\s@]+@[^\s@]+[)\]]")
# HexChat and mIRC print these in the same form as a /me action.
EVENT = re.compile(
    r"(\(.*?\) )?(has (joined|left|quit|kicked|changed)|is now known as|sets? (mode|ban|channel|exempt|invite|quiet)"
    r"|was kicked|changes topic|(gives|removes) (channel|voice|ban|exempt|invite|quiet|user limit)|talking (in|on) #"
    r"|for #\S+ (is|set)|is '|by \S+ on \w{3} |Quit( \(|$)|(is )?already in use|(added to|deleted from) notify"
    r"|has (offered|requested to resume) '|invites you to join)"
)
# What a notice holds in any language: a reason in brackets, a channel, a mode or a mask.
EVENT_SIGN = re.compile(r"\)$|(^|\s)(#\S|[+-][a-zA-Z]+\b)|!\S*@")
NICK = re.compile(r"[A-Za-z\[-`{-}][\w\[-`{-}-]*", re.ASCII)
NOTICE = re.compile(r"\s*(===|-!-|---|\*\*\*|-->|<--|--\s|=!=|\*\s|-\S+-\s|Session (Start|Close|Ident|Time))")
PLAYBACK = {"Buffer Playback...": True, "Playback Complete.": False}  # ZNC says these as `***`.
DATE_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(0[1-9]|1[0-2])[-_./]?(0[1-9]|[12]\d|3[01])(?!\d)")
EXTENSIONS = re.compile(r"(\.(raw|ascii|txt|log|weechatlog|gz|bz2|xz|zst))+$", re.IGNORECASE)


def recognises(opening: str) -> bool:
    lines = [line for line in unformatted(opening).splitlines()[:100] if line.strip()]
    stamped = [(line, STAMP.match(line)) for line in lines]
    spoken = sum(
        bool(MESSAGE.match(line, stamp.end()) or (stamp["date"] and WEECHAT.match(line, stamp.end())))
        for line, stamp in stamped
        if stamp
    )
    events = sum(bool(NOTICE.match(line, stamp.end() if stamp else 0)) for line, stamp in stamped)
    # A tab-separated table may look like WeeChat's lines, but it starts with a header.
    headed = bool(lines) and "\t" in lines[0] and not stamped[0][1]
    return (spoken > 0 or events > 1) and not headed and spoken + events > len(lines) / 2


def read(export: Export) -> Iterator[Parsed]:
    clock, channel, log = Clock(_date_of(export.name)), _channel_of(export.name), _Log(export)
    ids, undated, playing_back = LogIds(), False, False
    for number, line, stamp in log.lines():
        where = export.where(number)
        if opened := NEW_DAY.match(line):
            clock.open_day(opened[1])
        nick, text = log.said(line, stamp)
        try:
            if playing_back and (kept := text.startswith("[") and STAMP.match(text)):
                stamp, text = kept, text[kept.end() + 1 :]
            playing_back = PLAYBACK.get(text, playing_back) if nick == "***" else playing_back
            tell = clock.played_back if playing_back and nick != "***" else clock.advance
            moment = tell(stamp) if stamp else clock.now
        except ValueError:
            yield unusable(Reason.BAD_TIME, line, where)
            continue
        if UNDECODED.search(line):
            yield unusable(Reason.BAD_ENCODING, line, where)
        elif not nick or nick.startswith("*"):  # A bouncer's modules talk under such names.
            yield unusable(Reason.NOT_A_POST if stamp or NOTICE.match(line) else Reason.MALFORMED, line, where)
        elif not text.strip():
            yield Post(account=nick, where=where, reason=Reason.NOT_A_POST)
        else:
            dated = moment.year > 1000
            undated |= not dated
            yield Post(
                account=nick,
                text=text,
                post_id=ids.next(moment, channel, nick, text),
                time=moment.replace(tzinfo=clock.zone) if dated else None,
                thread="/".join(filter(None, [channel, moment.date().isoformat() if dated else ""])) or None,
                where=where,
            )
    if undated:
        yield Remark(
            "some IRC logs give no date that can be read, so their posts have no time; put YYYY-MM-DD in the file name"
        )


class _Log:
    """A log's lines, and who says what in them."""

    def __init__(self, export: Export) -> None:
        self._export = export
        self._translated = False

    def lines(self) -> Iterator[tuple[int, str, re.Match[str] | None]]:
        # Each client sends its own encoding, so one foreign line must not cost the whole log.
        for number, raw in enumerate(self._export.lines(errors="surrogateescape"), 1):
            line = unformatted(raw.rstrip("\r\n")).removeprefix("\ufeff")
            if line.strip():
                yield number, line, STAMP.match(line)

    def said(self, line: str, stamp: re.Match[str] | None) -> tuple[str, str]:
        """Returns the nick and the text, which are empty if the line is no message and no action."""
        start = stamp.end() if stamp else 0
        if line.startswith("**** "):
            self._translated = "LOGGING AT" not in line
        elif stamp and stamp["month"] and not is_english_month(stamp["month"]):
            self._translated = True
        if said := MESSAGE.match(line, start) or WEECHAT.match(line, start):
            return said[1], said[2] or ""
        action = ACTION.match(line, start)
        if not action or EVENT.match(action[2]) or action[1].endswith(":") or HOST_MASK.match(action[2]):
            return "", ""
        return (action[1], action[2]) if SURE_ACTION.match(line, start) or self._acts(*action.groups()) else ("", "")

    def _acts(self, nick: str, text: str) -> bool:
        """Tells an action from a notice, which opens as a sentence does or else with the nick that it is about."""
        if self._translated:
            words = text.split()
            names_another = any(word in self._present or word.startswith(nick) for word in words)
            return nick in self._present and not names_another and not EVENT_SIGN.search(text)
        opens_sentence = nick.isalpha() and (nick.istitle() or nick.isupper())
        return (bool(NICK.fullmatch(nick)) and not opens_sentence) or nick in self._present

    @cached_property
    def _present(self) -> set[str]:
        """The nicks that speak, join or leave anywhere in the log."""
        nicks = set()
        for _, line, stamp in self.lines():
            start = stamp.end() if stamp else 0
            if said := MESSAGE.match(line, start):
                nicks.add(said[1])
            elif (mask := HOST_MASK.search(line[:300], start)) and (before := line[start : mask.start()].split()):
                nicks.add(before[-1])
        return nicks


def _date_of(name: str) -> date:
    for found in reversed(DATE_IN_PATH.findall("/".join(PurePosixPath(name).parts[-4:]))):
        with suppress(ValueError):
            return date(*map(int, found))
    return UNDATED


def _channel_of(name: str) -> str:
    """Returns the file's name without its date, or the `#channel` folder that holds it."""
    path = PurePosixPath(name)
    stem = DATE_IN_PATH.sub("", EXTENSIONS.sub("", path.name)).strip("-_. ")
    if any(map(str.isalpha, stem)):
        return stem
    return next((folder for folder in reversed(path.parts[:-1]) if folder.startswith("#")), "")
