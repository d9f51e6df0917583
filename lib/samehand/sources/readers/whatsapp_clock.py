"""The stamp that opens a WhatsApp message, which the exporting phone writes in its owner's regional form."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import pairwise

from samehand.sources.cells import calendar_words
from samehand.sources.cells.date_order import DAY_FIRST, MONTH_FIRST, ORDERS, YEAR_FIRST, fitting_orders, readings

DIRECTION_MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_MARKS = f"[{DIRECTION_MARKS}]*+"
# iOS sets it in brackets, and once ended it with a colon. Android gives no seconds, and ends it with a dash.
STAMP = re.compile(
    rf"(?P<lead>{_MARKS})(?P<ios>\[)?{_MARKS}"
    rf"(?P<first>\d{{1,4}}){_MARKS}(?P<separator>[./-])\s?(?P<second>\d\d?){_MARKS}[./-]\s?(?P<third>\d{{1,4}})"
    r"(?P<before>[^\d\[\]]{1,24}?)(?P<hour>\d\d?)(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?"
    r"(?P<after>[^\d\[\]:<]{0,20}?)(?(ios)\]|(?(seconds):|\s[-–]))(?:\s|$)"
)
_BUDDHIST_ERA = 543

Numbers = tuple[str, str, str]
Form = tuple[bool, str, bool, bool]


def numbers(stamp: re.Match[str]) -> Numbers:
    first, second, third = (
        str(int(field) - _BUDDHIST_ERA) if int(field) > 2400 else field
        for field in stamp.group("first", "second", "third")
    )
    return first, second, third


def form(stamp: re.Match[str]) -> Form:
    """Returns what tells one phone's stamps from another's, in exports that were joined."""
    return bool(stamp["ios"]), stamp["separator"], len(stamp["first"]) == 4, len(stamp["third"]) == 4


def date_orders(days: Sequence[Numbers], separator: str, stated: str) -> list[str]:
    """Returns the orders in which the dates of one `form` can be meant. `days` are as they follow each other."""
    fitting = [order for order in ORDERS if order in fitting_orders(days)]
    if not fitting:  # The phone's region changed, so each date speaks for itself.
        return sorted([DAY_FIRST, MONTH_FIRST], key=lambda order: order != stated)
    if separator != "/" and DAY_FIRST in fitting:  # No region writes the month first with dots or dashes.
        fitting = [order for order in fitting if order != MONTH_FIRST]
    if stated in fitting:
        return [stated]
    read = {order: [found for day in days if (found := readings(*day).get(order))] for order in fitting}
    # A chat runs forward in time.
    steps_back = {order: sum(later < earlier for earlier, later in pairwise(read[order])) for order in fitting}
    fitting = [order for order in fitting if steps_back[order] == min(steps_back.values())]
    if YEAR_FIRST not in fitting or len(fitting) == 1:
        return fitting
    # Few regions put a short year first. Where one does, any other reading spreads a few days over as many years.
    spans = {order: max(read[order], default=date.min) - min(read[order], default=date.min) for order in fitting}
    others = [order for order in fitting if order != YEAR_FIRST]
    return [YEAR_FIRST] if all(spans[YEAR_FIRST] < spans[order] for order in others) else others


def moment(stamp: re.Match[str], order: str) -> datetime | None:
    """Returns the time on the phone's clock, or None if the stamp gives none of the Gregorian calendar."""
    day, hour = readings(*numbers(stamp)).get(order), int(stamp["hour"])
    if 1 <= hour <= 12 and (period := _period(stamp)):
        hour = min(hour % 12, hour % 12 + 12, key=lambda shown: min(abs(shown - covered) for covered in period))
    minute, second = int(stamp["minute"]), int(stamp["seconds"] or 0)
    if not day or day.year < 2000 or hour > 23 or max(minute, second) > 59:
        return None
    return datetime.combine(day, time(hour, minute, second))


def _period(stamp: re.Match[str]) -> frozenset[int]:
    return calendar_words.hours(stamp["after"]) or calendar_words.hours(stamp["before"])
