"""Which of a date's three numbers is the day, the month and the year. One file has one order."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day-first", "month-first", "year-first")
NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-]| (?=\d\d? \d{4})) ?(\d{1,2})\2 ?(\d{4}|\d{1,2}(?!:))(?!\d)")
"""A date that does not open with a year of four digits."""
_FIRST_SHORT_YEAR = 69  # As in POSIX, 69 is 1969 and 68 is 2068.


def readings(first: str, second: str, third: str) -> dict[str, date]:
    """Returns the date that three numbers give in each order in which they give one."""
    fields = (third, second, first), (third, first, second), (first, second, third)
    found = {}
    for order, (year, month, day) in zip(ORDERS, fields, strict=True):
        if len(year) in (2, 4) and len(day) <= 2:
            century = 0 if len(year) == 4 else 1900 if int(year) >= _FIRST_SHORT_YEAR else 2000
            with suppress(ValueError):
                found[order] = date(century + int(year), int(month), int(day))
    # Nothing was posted years from now, so a 30 is a day.
    return {order: day for order, day in found.items() if day.year <= date.today().year + 1} or found


def fitting_orders(dates: Iterable[tuple[str, str, str]]) -> set[str]:
    """Returns the orders in which all of these dates can be read, but for those that none can read."""
    fitting = set(ORDERS)
    for numbers in set(dates):
        fitting &= readings(*numbers).keys() or fitting
    return fitting


def numeric_dates(cells: Iterable[object]) -> Iterable[tuple[str, str, str]]:
    matches = (NUMERIC_DATE.search(cell[:80]) for cell in cells if isinstance(cell, str))
    return ((found[1], found[3], found[4]) for found in matches if found)
