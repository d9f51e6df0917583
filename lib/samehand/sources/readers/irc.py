"""IRC logs, as irssi, WeeChat, HexChat, ZNC, mIRC and irclogs.ubuntu.com write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import PurePosixPath

from dateutil import parser

from samehand.sources.exports import Export
from samehand.sources.identifiers import content_id
from samehand.sources.records import Post, Reason, Record, Remark, unusable

STAMP = re.compile(
    r"\[?(?:(?P<date>\d{4}-\d\d-\d\d)[ T]|(?P<day>[A-Z][a-z]{2} [ \d]\d) )?"
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?:\.\d+)?Z?(?: ?(?P<half>[AaPp])[Mm])?\]?"
)
MESSAGE = re.compile(r"\s*<[ ~&@%+]?([^\s<>]+) ?>(?:[ \t](.*))?$", re.DOTALL)
WEECHAT = re.compile(r"\t[~&@%+]?([^\s<>*=-][^\s<>]*)\t(.*)$", re.DOTALL)
ACTION = re.compile(r"\s*\*[ \t]([^\s*]+) (.*)$", re.DOTALL)
# HexChat and mIRC print these in the same form as a /me action.
EVENT = re.compile(
    r"(\(.*?\) )?(has (joined|left|quit|kicked|changed)|is now known as|sets? (mode|ban)|was kicked|changes topic"
    r"|(gives|removes) (channel|voice|ban)|talking (in|on) #|for #\S+ (is|set)|is '|by \S+ on \w{3} )"
)
NOTICE = re.compile(r"\s*(===|-!-|---|\*\*\*|-->|<--|--\s|=!=|\*\s|-\S+-\s|Session (Start|Close|Ident|Time))")
NEW_DAY = re.compile(r"(?:--- (?:Log opened|Day changed)|\*{4} BEGIN LOGGING AT|Session (?:Start|Time):) (.{8,40})$")
FORMATTING = re.compile(r"\x03(\d\d?(,\d\d?)?)?|[\x02\x0f\x11\x16\x1d\x1e\x1f]")
UNDECODED = re.compile("[\udc80-\udcff]")
DATE_IN_PATH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(0[1-9]|1[0-2])[-_./]?(0[1-9]|[12]\d|3[01])(?!\d)")
EXTENSIONS = re.compile(r"(\.(raw|ascii|txt|log|weechatlog|gz|bz2|xz|zst))+$", re.IGNORECASE)
UNDATED = date(2, 1, 1)


def recognises(opening: str) -> bool:
    lines = [line for line in opening.splitlines()[:100] if line.strip()]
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


def read(export: Export) -> Iterator[Record]:
    """Ids are `<minute>-<place within that minute>-<digest>`: they sort in log order and survive a log's growth."""
    clock, channel = _Clock(_date_of(export.name)), _channel_of(export.name)
    minute, place, undated = "", 0, False
    # Each client sends its own encoding, so one foreign line must not cost the whole log.
    for number, raw in enumerate(export.lines(errors="surrogateescape"), 1):
        line, where = FORMATTING.sub("", raw.rstrip("\r\n")), export.where(number)
        if not line.strip():
            continue
        if opened := NEW_DAY.match(line):
            clock.open_day(opened[1])
        stamp = STAMP.match(line)
        said = _said(line, stamp.end() if stamp else 0)
        try:
            moment = clock.advance(stamp) if stamp else clock.now
        except ValueError:
            yield unusable(Reason.BAD_TIME, line, where)
            continue
        if UNDECODED.search(line):
            yield unusable(Reason.BAD_ENCODING, line, where)
        elif not said:
            yield unusable(Reason.NOT_A_POST if stamp or NOTICE.match(line) else Reason.MALFORMED, line, where)
        elif not (said[2] or "").strip():
            yield Post(account=said[1], where=where, reason=Reason.NOT_A_POST)
        else:
            this_minute = moment.isoformat(timespec="minutes")
            minute, place = this_minute, place + 1 if this_minute == minute else 0
            dated = moment.year > 1000
            undated |= not dated
            yield Post(
                account=said[1],
                text=said[2],
                post_id=f"{minute}-{place:06d}-{content_id(channel, said[1], said[2])[:12]}",
                time=moment if dated else None,
                thread="/".join(filter(None, [channel, moment.date().isoformat() if dated else ""])) or None,
                where=where,
            )
    if undated:
        yield Remark("some IRC logs give no date, so their posts have no time; put YYYY-MM-DD in the file name")


def _said(line: str, start: int) -> re.Match[str] | None:
    if said := MESSAGE.match(line, start) or WEECHAT.match(line, start):
        return said
    action = ACTION.match(line, start)
    return action if action and not EVENT.match(action[2]) and not action[1].endswith(":") else None


class _Clock:
    """Follows a log's time of day across midnight, and across noon on a 12-hour clock."""

    def __init__(self, day: date) -> None:
        self._start(day)

    def _start(self, day: date) -> None:
        self.origin = self.now = datetime.combine(day, time())
        self.hour, self.full_clock = 0, False

    def open_day(self, spelt: str) -> None:
        with suppress(ValueError, OverflowError):
            self._start(parser.parse(spelt, default=self.origin, ignoretz=True).date())

    def advance(self, stamp: re.Match[str]) -> datetime:
        hour = int(stamp["hour"])
        if stamp["half"]:
            hour = hour % 12 + (12 if stamp["half"] in "Pp" else 0)
        shown = timedelta(hours=hour, minutes=int(stamp["minute"]), seconds=int(stamp["second"] or 0))
        self.full_clock |= not 1 <= hour <= 12
        if stamp["date"]:
            self.origin = datetime.fromisoformat(stamp["date"])
        elif stamp["day"] and self.now.year > 1000:
            new_year = self.now.month == 12 and stamp["day"].startswith("Jan")
            self.origin = datetime.strptime(f"{self.now.year + new_year} {stamp['day']}", "%Y %b %d")
        elif self.origin + shown < self.now - timedelta(hours=1):  # A smaller step back is the end of summer time.
            self.origin += timedelta(hours=12 if self.hour == 12 and not self.full_clock else 24)
        self.hour, self.now = hour, self.origin + shown
        return self.now


def _date_of(name: str) -> date:
    for found in reversed(DATE_IN_PATH.findall("/".join(PurePosixPath(name).parts[-4:]))):
        with suppress(ValueError):
            return date(*map(int, found))
    return UNDATED


def _channel_of(name: str) -> str:
    """The file's name without its date, or the `#channel` folder that holds it."""
    path = PurePosixPath(name)
    stem = DATE_IN_PATH.sub("", EXTENSIONS.sub("", path.name)).strip("-_. ")
    if any(map(str.isalpha, stem)):
        return stem
    return next((folder for folder in reversed(path.parts[:-1]) if folder.startswith("#")), "")
