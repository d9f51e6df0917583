"""The values of a JSON file, whether it holds one a line, one array, or indented documents."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import ijson

from samehand.errors import InputError
from samehand.sources.cells.nesting import JsonDepth, shallow
from samehand.sources.files.exports import UNDECODED, Export
from samehand.sources.readers.json_repair import repaired
from samehand.sources.rows.records import Reason


@dataclass(frozen=True)
class Unparsed:
    line: str
    reason: Reason = Reason.MALFORMED


def one_a_line(opening: str) -> bool:
    lines = [line.rstrip(", \t") for line in opening.strip().replace("\r", "\n").split("\n", 40)[:40]]
    if lines[0].startswith("["):
        return False
    return len(lines) == 1 or any(line.startswith("{") and line.endswith("}") for line in lines)


def values(export: Export) -> Iterator[tuple[str, Any]]:
    """Yields each value, after the words that say where it stands. A query's result comes as one object a row."""
    if one_a_line(export.opening):
        found = _lines(export)
    else:
        prefix = "item" if export.opening.lstrip().startswith("[") else ""
        parsed = _streamed(export, "strict", ijson.items, prefix)
        found = ((f"record {number}", value) for number, value in enumerate(parsed, 1))
    for where, value in found:
        if isinstance(value, dict) and "columns" in value and (rows := _query_rows(value)) is not None:
            yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
        else:
            yield where, value


def _query_rows(result: dict[str, Any]) -> list[Any] | None:
    """Returns as objects the rows of a query's result, as Data Explorer, Datasette and pandas write it; else None."""
    names, rows = result["columns"], result.get("rows", result.get("data"))
    if not (isinstance(names, list) and isinstance(rows, list)):
        return None
    fitting = (isinstance(row, list) and len(row) == len(names) for row in rows)
    return [dict(zip(map(str, names), row, strict=True)) if next(fitting) else row for row in rows]


def items(export: Export, prefix: str) -> Iterator[Any]:
    """Yields the values at an ijson prefix of a chat's export, in which a bad byte becomes `LOST`."""
    return _streamed(export, "surrogateescape", ijson.items, prefix)


def events(export: Export) -> Iterator[tuple[str, str, Any]]:
    """Yields ijson's (prefix, event, value) for a chat's export, in which a bad byte becomes `LOST`."""
    return _streamed(export, "surrogateescape", ijson.parse)


def _streamed(export: Export, errors: str, parse: Callable[..., Iterator[Any]], *prefix: str) -> Iterator[Any]:
    """Yields what ijson parses. A broken document is fatal, since it has no next line to go on from."""
    try:
        pieces = map(JsonDepth(export.name).checked, map(str.encode, filter(None, repaired(export.blocks(errors)))))
        yield from parse(ijson.from_iter(pieces), *prefix, multiple_values=True)
    except InputError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = str(error).splitlines()[0] if str(error) else "no content"
        raise InputError(f"{export.name} is not valid JSON ({cause}). Check --format, or export it again.") from None


def _lines(export: Export) -> Iterator[tuple[str, Any]]:
    decode = json.JSONDecoder(strict=False).decode
    for number, raw in enumerate(export.lines("surrogateescape"), 1):
        # Cutting up an array leaves commas.
        if line := shallow(raw.strip().removesuffix(","), export.name):
            try:
                value = decode(line)
            except ValueError:
                value = Unparsed(line)
            else:
                if not line.isascii() and UNDECODED.search(line):
                    value = Unparsed(line, Reason.BAD_ENCODING)
            yield export.where(number), value
