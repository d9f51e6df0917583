"""Account names and post ids: always strings, never rounded, and derived from content where an export has none."""

import hashlib
import re
import unicodedata
from datetime import datetime
from decimal import Decimal

# Arrow reads this pattern too. `1e17` may be a hexadecimal id.
ROUNDED = re.compile(r"\d(?:[.,]\d+[eE]\+?|[eE]\+)\d{1,3}", re.ASCII)
EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
WHOLE_WITH_POINT = re.compile(r"(?!\d{1,3}\.000$)(-?\d+)\.0+", re.ASCII)  # In much of Europe, 1.000 is a thousand.
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([, \u00a0\u202f]\d{3}){1,4}|[1-9]\d{0,2}(\.\d{3}){2,4}")
# What spreadsheets show in the place of a cell that they took for a formula, in many languages. Model-written.
ERROR_VALUE = re.compile(
    r"#¿?(NAME|NOM|NOME|NOMBRE|NAAM|NAMN|NAVN|NIMI|NAZWA|NÁZEV|NÁZOV|NÉV|NUME|AD|ИМЯ|ІМ'Я|ΟΝΟΜΑ)\?"
    r"|#¡?(VALUE|WERT|VALEUR|VALOR|VALORE|WAARDE|VÄRDEFEL|VÆRDI|VERDI|ARVO|ARG|HODNOTA|ÉRTÉK|DEĞER|ЗНАЧ|REF|BEZUG|RIF"
    r"|VERW|ADR|ССЫЛКА|NUM|ZAHL|NOMBRE|NÚM|GETAL|ЧИСЛО|NULL|NUL|NULO|SPILL|CALC|ERROR|\w+/0)!"
    r"|#(N/[ADBV]|NV|Н/Д)|Err:5\d\d|#{5,}"
)


class DamagedIdError(ValueError):
    """An id went through floating point and lost digits, so that different ids may now look alike."""


def identifier(cell: object, *, typed: bool = False) -> str | None:
    """Returns a cell as an id, or None if it is blank. `null` and `NA` are names like any other."""
    if isinstance(cell, str):
        name = cell.strip()
        if ROUNDED.fullmatch(name):
            return _whole_number(name)
        if typed:
            return cell if name else None
        if name[-1:] == "0" and (whole := WHOLE_WITH_POINT.fullmatch(name)):  # As pandas writes ids that have gaps.
            if len(whole[1]) > 16 or abs(int(whole[1])) >= 2**53:
                raise DamagedIdError(name)
            return whole[1]
        return (name if name.isascii() else unicodedata.normalize("NFC", name)) or None
    if cell is None or cell != cell:
        return None
    if isinstance(cell, float):
        if abs(cell) >= 2**53:
            raise DamagedIdError(repr(cell))
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if typed and isinstance(cell, Decimal) and cell == int(cell):  # A database's NUMBER is exact at any scale.
        return str(int(cell))
    if isinstance(cell, int | Decimal):
        return identifier(str(cell))
    if isinstance(cell, dict | list):
        raise TypeError(f"a nested value stands where an id should: {str(cell)[:80]}")
    return identifier(cell.decode() if isinstance(cell, bytes) else str(cell), typed=typed)


def _whole_number(spelt: str) -> str:
    """Returns the digits of a number such as `1.207E+03`, and raises if some are lost, as in `1.2E+03`."""
    number = Decimal(spelt.replace(",", "."))
    if number.as_tuple().exponent != 0 or number >= 10**EXACT_DIGITS:
        raise DamagedIdError(spelt)
    return str(number)


def post_identifier(cell: object, *, typed: bool = False) -> str | None:
    """Returns a cell as a post's id, as `identifier` does. A spreadsheet's 1,200 is 1200, and its error no id."""
    name = identifier(cell, typed=typed)
    if not name or name.isalnum():
        return unicodedata.normalize("NFKC", name) if name and not typed and name.isdecimal() else name
    if whole := WHOLE_WITH_POINT.fullmatch(name):
        return whole[1]
    return re.sub(r"\D", "", name) if GROUPED_NUMBER.fullmatch(name) else None if is_error_value(name) else name


def is_error_value(cell: str) -> bool:
    """Tells whether a spreadsheet replaced a cell, as it does with `-ana-`, which it takes for a formula."""
    return cell.startswith(("#", "Err:")) and ERROR_VALUE.fullmatch(cell) is not None


def digest(name: str) -> str:
    """Returns the SHA-256 of a name, the form in which forgotten accounts are listed."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()


def content_id(*parts: object) -> str:
    """Returns a 96-bit id of `parts`. Among a billion posts, the chance that two share one is below 1e-11."""
    return digest("\x1f".join("" if part is None else str(part) for part in parts))[:24]


class LogIds:
    """Ids for a log's lines, as `<minute>-<place within it>-<digest>`: they sort in order and survive its growth."""

    def __init__(self) -> None:
        self._minute, self._place = "", 0

    def next(self, moment: datetime, *content: object) -> str:
        minute = moment.isoformat(timespec="minutes")
        self._minute, self._place = minute, self._place + 1 if minute == self._minute else 0
        return f"{minute}-{self._place:06d}-{content_id(*content)[:12]}"
