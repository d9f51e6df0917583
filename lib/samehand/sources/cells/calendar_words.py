"""The names of months, weekdays and times of day in many languages, from Unicode's CLDR."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

LANGUAGES = (
    "af ar az be bg bn ca cs da de el en es et eu fa fi fr ga gl gu he hi hr hu id is it ja kk kn ko lt lv mk ml mr "
    "ms nb nl pa pl pt ro ru sk sl sq sr sr_Latn sv sw ta te th tr uk ur uz vi zh zh_Hant"
)
_ENGLISH_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HALVES = {"am": frozenset(range(12)), "pm": frozenset(range(12, 24))}
_WINDOWS_MARCH = "mrz"


def months(word: str) -> frozenset[int]:
    """Returns the months, from 1, that a name or its start can stand for: `lip` is July in Polish, June in Croatian."""
    word = _bare(word)
    if word in _ENGLISH_MONTHS:
        return frozenset({_ENGLISH_MONTHS.index(word) + 1})
    return frozenset({3}) if word == _WINDOWS_MARCH else _named("months", word)


def is_english_month(word: str) -> bool:
    return word.istitle() and word.lower() in _ENGLISH_MONTHS


def weekdays(word: str) -> frozenset[int]:
    """Returns the weekdays, from 0 for Monday, that a name or its start can stand for."""
    return _named("days", _bare(word))


def hours(words: str) -> frozenset[int]:
    """Returns the hours that a time of day such as `p. m.` or `凌晨` covers, and none for other words."""
    words = _bare(words)
    return _HALVES.get(words) or _periods().get(words, frozenset()) if words else frozenset()


def _bare(words: str) -> str:
    kept = (sign for sign in unicodedata.normalize("NFKC", words).lower() if unicodedata.category(sign)[0] in "LMN")
    return "".join(kept)


def _locales() -> Iterator[Any]:
    from babel import Locale

    return map(Locale.parse, LANGUAGES.split())


@lru_cache(maxsize=1024)
def _named(kind: str, word: str) -> frozenset[int]:
    """Returns the numbers of the months or days of this name, or else of those whose names start so."""
    exact = {number for name, number in _names(kind) if name == word}
    return frozenset(exact or {number for name, number in _names(kind) if len(word) > 1 and name.startswith(word)})


@cache
def _names(kind: str) -> set[tuple[str, int]]:
    return {
        (_bare(name), number)
        for locale in _locales()
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in getattr(locale, kind)[context][width].items()
    }


@cache
def _periods() -> dict[str, frozenset[int]]:
    covered: dict[str, frozenset[int]] = defaultdict(frozenset)
    for locale in _locales():
        spans = _HALVES | {period: _span(rules[0]) for period, rules in locale.day_period_rules.get(None, {}).items()}
        for width in ("abbreviated", "wide"):
            for period, name in locale.day_periods["format"][width].items():
                covered[_bare(name)] |= spans.get(period, frozenset())
    return dict(covered)


def _span(rule: dict[str, int]) -> frozenset[int]:
    if "at" in rule:
        return frozenset({rule["at"] // 3600 % 24})
    start, end = rule["from"] // 3600, rule["before"] // 3600
    return frozenset(hour % 24 for hour in range(start, end if end > start else end + 24))
