"""Times as exports spell them, to UTC. A spelling with two readings is refused, never guessed."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from functools import cached_property
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from samehand.errors import InputError
from samehand.sources.cells.date_order import DAY_FIRST, NUMERIC_DATE, ORDERS, YEAR_FIRST, readings

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
SPREADSHEET_DAYS = 25_569, 73_051  # 1970 to 2099
BLANKS = frozenset({"", "null", "none", "nan", "nat", "na", "n/a", "\\n", "not_recorded"})
NUMBER = re.compile(r"-?\d{1,20}(\.\d*|,\d+(?=[eE])|(?<=\d{5}),\d+)?([eE]\+?\d{1,2})?", re.ASCII)
COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{6})?")
NAMED_OFFSET = re.compile(r"\b(?:UTC|GMT)(?=[+-]\d)")
TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")
UNITS = {"spreadsheet": Decimal(86_400), "seconds": Decimal(1), "milliseconds": Decimal("0.001")}
FIRST_EPOCH_SECOND = 10**8  # In 1973. Smaller numbers count turns or stand in for a missing time.
COARSEST_SECONDS = 100  # A program that prints 1.7095501E9 has only left out the zeros.


class CountError(ValueError):
    """A number that is too small to be a time since 1970."""


class RoundedTimeError(ValueError):
    """A spreadsheet cut a number down to its first digits."""


class TimeReader:
    """Turns a cell into an aware UTC time, or None if it is blank. Raises ValueError if it is no time.

    `survey` returns the orders of day, month and year that fit all dates of the file. It is called only if needed.
    """

    def __init__(
        self, time_format: str = "auto", zone: str = "UTC", survey: Callable[[], set[str]] | None = None
    ) -> None:
        self.format, self._survey = time_format, survey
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
            return self._number(spelt.replace(",", "."), printed=isinstance(cell, str | Decimal))
        try:
            return datetime.fromisoformat(spelt[:-4] + "Z" if spelt.endswith(" UTC") else spelt)
        except ValueError:
            return self._words(spelt)

    def _number(self, spelt: str, *, printed: bool) -> datetime:
        number = Decimal(spelt)
        if self.format not in UNITS and COMPACT.fullmatch(spelt):
            return datetime.strptime(spelt.ljust(14, "0"), "%Y%m%d%H%M%S")
        unit = UNITS.get(self.format) or _unit(number)
        if printed and "e" in spelt.lower() and unit.scaleb(int(number.as_tuple().exponent)) > COARSEST_SECONDS:
            raise RoundedTimeError(spelt)
        if self.format == "spreadsheet":
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * unit))
        return EPOCH + timedelta(microseconds=int(number * unit * 10**6))

    def _words(self, spelt: str) -> datetime:
        if TWITTER.fullmatch(spelt):
            return datetime.strptime(spelt, "%a %b %d %H:%M:%S %z %Y")
        if len(spelt) > 80:
            raise ValueError("too long for a time")
        spelt = NUMERIC_DATE.sub(lambda found: self._date(found).isoformat(), spelt, count=1)
        # dateutil reads "UTC+2" the POSIX way, as two hours behind; people mean ahead.
        spelt = NAMED_OFFSET.sub("", spelt)
        # It also fills gaps from a default, so a time without a full date shows as a disagreement.
        first, second = (
            parser.parse(spelt, default=default, tzinfos=_offset_only)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        if first != second:
            raise ValueError(f"{spelt} lacks part of its date")
        return first

    def _date(self, found: re.Match[str]) -> date:
        days = readings(found[1], found[3], found[4])
        if self.format in ORDERS:
            days = {order: day for order, day in days.items() if order == self.format}
        elif len(set(days.values())) > 1:
            days = {order: day for order, day in days.items() if order in self._orders} or days
            # Dots mean that the day comes first, unless the file shows otherwise.
            if found[2] == "." and DAY_FIRST in self._orders and DAY_FIRST in days and YEAR_FIRST not in days:
                return days[DAY_FIRST]
        elif found[2] == "." and days and DAY_FIRST not in days and not self._survey:
            # The table's other dates would be read day first.
            raise InputError(f"the date {found[0]} is not day first. Say so with --set ingest.time_format={min(days)}.")
        if not days:
            raise ValueError(f"{found[0]} is no date")
        if len(set(days.values())) > 1:
            mixed = "" if self._orders else ", and the file's other dates are not all in one order"
            raise InputError(
                f"the date {found[0]} can be read {' or '.join(days).replace('-', ' ')}{mixed}. "
                f"Say which with --set ingest.time_format={' or ='.join(days)}."
            )
        return next(iter(days.values()))

    @cached_property
    def _orders(self) -> set[str]:
        return self._survey() if self._survey else set(ORDERS)


def _unit(number: Decimal) -> Decimal:
    """Returns the seconds that 1 stands for. Seconds and their fractions do not overlap from 1973 to the year 5138."""
    if SPREADSHEET_DAYS[0] <= number < SPREADSHEET_DAYS[1]:
        raise InputError(
            f"the time {number} may be a spreadsheet's date or seconds since 1970. "
            "Say which with --set ingest.time_format=spreadsheet or =seconds."
        )
    if abs(number) < FIRST_EPOCH_SECOND:
        raise CountError(f"{number} is too small for a time since 1970")
    return Decimal(1).scaleb(-3 * sum(abs(number) >= 10**digits for digits in (11, 14, 17)))


def _offset_only(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(None, offset)
    if name:
        raise ValueError(f"the zone {name} is an abbreviation, and those are not unique")
    return None
