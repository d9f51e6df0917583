"""The time of each line of an IRC log, whose stamps seldom give the year and often not the day."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from samehand.sources.cells import calendar_words
from samehand.sources.cells.times import TimeReader

_MONTH = r"(?P<month>[^\s\d\[<*]{2,12}|\d\d?[月월]) {1,6}(?P<day>\d\d?)"
STAMP = re.compile(
    rf"\[?(?:(?P<date>\d{{4}}-\d\d-\d\d)[ T]| ?{_MONTH} )?"
    r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?:\.\d+)?"
    r"(?P<zone>Z| ?(?:UTC|GMT|[+-][01]\d(?::?[0-5]\d)?)(?=[\]\s]))?(?: ?(?P<half>[AaPp])[Mm])?\]?"
)
# HexChat translates the words between its four stars and the date.
NEW_DAY = re.compile(r"(?:--- (?:Log opened|Day changed)|\*{4}(?= .*\d{4})|Session (?:Start|Time):) (.{8,120})$")
UNDATED = date(2, 1, 1)
_CTIME = re.compile(rf"(?P<weekday>\S+) +{_MONTH}(?: \d\d:\d\d:\d\d(?: [A-Z]{{2,5}})?)? (?P<year>\d{{4}})")


class Clock:
    """Follows a log's time of day across midnight, and across noon on a 12-hour clock."""

    def __init__(self, day: date) -> None:
        self.zone: tzinfo | None = None
        self._first_day = day
        self._start(day)

    def _start(self, day: date) -> None:
        self.origin = self.now = datetime.combine(day, time())
        self.hour, self.full_clock = 0, False

    def open_day(self, spelt: str) -> None:
        """Starts a new day. If a later day cannot be read, its lines are undated, and not under the day before."""
        self._start(self._day(spelt) or self._first_day)
        self._first_day = UNDATED

    def _day(self, spelt: str) -> date | None:
        with suppress(ValueError):
            if not (found := _CTIME.search(spelt)):
                moment = TimeReader()(spelt.rpartition("LOGGING AT")[2])
                return moment and moment.date()
            days = _days(found, [int(found["year"])])
            if len(days) > 1:
                days = [day for day in days if day.weekday() in calendar_words.weekdays(found["weekday"])]
            return min(days, key=lambda day: abs(day - self.now.date()))
        return None

    def advance(self, stamp: re.Match[str]) -> datetime:
        """Moves the clock to a line's stamp, and returns that time. Raises ValueError if it names no real day."""
        hour, shown = _time_of_day(stamp)
        self.full_clock |= not 1 <= hour <= 12
        if stamp["zone"]:
            self.zone = datetime.fromisoformat(
                "2000-01-01T00:00" + re.sub("UTC|GMT", "Z", stamp["zone"].strip())
            ).tzinfo
        if stamp["date"]:
            self.origin = datetime.fromisoformat(stamp["date"])
        elif stamp["day"] and self.now.year > 1000:
            # The nearest such day: a bouncer plays December back in January.
            days = _days(stamp, [self.now.year + step for step in (0, 1, -1)])
            self.origin = datetime.combine(min(days, key=lambda day: abs(day - self.now.date())), time())
        elif self.origin + shown < self.now - timedelta(hours=1):  # A smaller step back is the end of summer time.
            self.origin += timedelta(hours=12 if self.hour == 12 and not self.full_clock else 24)
        self.hour, self.now = hour, self.origin + shown
        return self.now

    def played_back(self, stamp: re.Match[str]) -> datetime:
        """Returns the time of a line that a bouncer kept: the last at which the clock showed this."""
        if stamp["date"] or stamp["day"]:
            return self.advance(stamp)
        moment = datetime.combine(self.now.date(), time()) + _time_of_day(stamp)[1]
        return moment - timedelta(days=moment > self.now + timedelta(minutes=5))


def _time_of_day(stamp: re.Match[str]) -> tuple[int, timedelta]:
    hour = int(stamp["hour"])
    if stamp["half"]:
        hour = hour % 12 + (12 if stamp["half"] in "Pp" else 0)
    return hour, timedelta(hours=hour, minutes=int(stamp["minute"]), seconds=int(stamp["second"] or 0))


def _days(found: re.Match[str], years: list[int]) -> list[date]:
    days = []
    for month in sorted(calendar_words.months(found["month"])):
        for year in years:
            with suppress(ValueError):
                days.append(date(year, month, int(found["day"])))
    return days
