"""Times as exports spell them, to UTC. A spelling with two readings is refused, never guessed."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from samehand.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
BLANKS = frozenset({"", "null", "none", "nan", "nat", "na", "n/a", "\\n"})
NUMBER = re.compile(r"-?\d{1,20}(\.\d*)?([eE]\+?\d{1,2})?", re.ASCII)
COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{6})?")
YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})\2\d{2}(\d{2})?(?!\d)")
NAMED_OFFSET = re.compile(r"\b(?:UTC|GMT)(?=[+-]\d)")
TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")


class TimeReader:
    """Callable: a cell to an aware UTC time, or None if blank. Raises ValueError if it is no time."""

    def __init__(self, time_format: str = "auto", zone: str = "UTC") -> None:
        self.format = time_format
        self.zone = UTC if zone == "UTC" else ZoneInfo(zone)

    def __call__(self, cell: object) -> datetime | None:
        try:
            moment = self._read(cell)
            if moment is None:
                return None
            return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)
        except ArithmeticError as error:
            raise ValueError(f"{cell} is out of range") from error

    def _read(self, cell: object) -> datetime | None:
        if cell is None or isinstance(cell, datetime):
            return cell
        if isinstance(cell, date):
            return datetime(cell.year, cell.month, cell.day)
        spelt = str(cell).strip()
        if spelt.lower() in BLANKS:
            return None
        if "%" in self.format:
            return datetime.strptime(spelt, self.format)
        if NUMBER.fullmatch(spelt):
            return self._number(spelt)
        try:
            return datetime.fromisoformat(spelt[:-4] + "Z" if spelt.endswith(" UTC") else spelt)
        except ValueError:
            return self._words(spelt)

    def _number(self, spelt: str) -> datetime:
        number = Decimal(spelt)
        if self.format == "spreadsheet":
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        if self.format in ("seconds", "milliseconds"):
            return EPOCH + timedelta(microseconds=round(number * (10**6 if self.format == "seconds" else 10**3)))
        if COMPACT.fullmatch(spelt):
            return datetime.strptime(spelt.ljust(14, "0"), "%Y%m%d%H%M%S")
        if 25_569 <= number < 73_051:  # As a spreadsheet's day count, 1970 to 2099.
            raise InputError(
                f"the time {spelt} may be a spreadsheet's date or seconds since 1970. "
                "Say which with --set ingest.time_format=spreadsheet or =seconds."
            )
        # Seconds, milli-, micro- and nanoseconds do not overlap between 1973 and the year 5138.
        for _ in range(3):
            number /= 1000 if abs(number) >= 10**11 else 1
        return EPOCH + timedelta(microseconds=int(number * 10**6))

    def _words(self, spelt: str) -> datetime:
        if TWITTER.fullmatch(spelt):
            return datetime.strptime(spelt, "%a %b %d %H:%M:%S %z %Y")
        if len(spelt) > 80:
            raise ValueError("too long for a time")
        day_first = self._day_first(spelt)
        # dateutil reads "UTC+2" the POSIX way, as two hours behind; people mean ahead.
        spelt = NAMED_OFFSET.sub("", spelt)
        # It also fills gaps from a default, so a time without a full date shows as a disagreement.
        first, second = (
            parser.parse(spelt, default=default, dayfirst=day_first, tzinfos=_offset_only)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        if first != second:
            raise ValueError(f"{spelt} lacks part of its date")
        return first

    def _day_first(self, spelt: str) -> bool:
        found = YEAR_LAST.search(spelt)
        if not found:
            return False
        first, second = int(found[1]), int(found[3])
        if self.format in ("day-first", "month-first"):
            if (second if self.format == "day-first" else first) > 12:
                raise ValueError(f"{spelt} is not {self.format}")
            return self.format == "day-first"
        if first > 12 or second > 12 or first == second:
            return first > 12
        if found[2] == ".":
            return True
        raise InputError(
            f"the date {found[0]} can be read day first or month first. "
            "Say which with --set ingest.time_format=day-first or =month-first."
        )


def _offset_only(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(None, offset)
    if name:
        raise ValueError(f"the zone {name} is an abbreviation, and those are not unique")
    return None
