"""The values of a JSON file, whether it holds one a line, one array, or indented documents."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import ijson

from samehand.errors import InputError
from samehand.sources.files.exports import UNDECODED, Export


@dataclass(frozen=True)
class Unparsed:
    line: str


def one_a_line(opening: str) -> bool:
    lines = [line.rstrip(", \t") for line in opening.strip().split("\n", 20)[:20]]
    if lines[0].startswith("["):
        return False
    return len(lines) == 1 or any(line.startswith("{") and line.rstrip("\r,").endswith("}") for line in lines)


def values(export: Export) -> Iterator[tuple[str, Any]]:
    """Each value, after the words that say where it stands."""
    if one_a_line(export.opening):
        return _lines(export)
    prefix = "item" if export.opening.lstrip().startswith("[") else ""
    return ((f"record {number}", value) for number, value in enumerate(items(export, prefix), 1))


def items(export: Export, prefix: str) -> Iterator[Any]:
    """The values at an ijson prefix, streamed."""
    return _streamed(export, ijson.items, prefix)


def events(export: Export) -> Iterator[tuple[str, str, Any]]:
    """Each (prefix, event, value), as ijson parses them."""
    return _streamed(export, ijson.parse)


def _streamed(export: Export, parse: Callable[..., Iterator[Any]], *arguments: str) -> Iterator[Any]:
    """A broken document has no next line to go on from, so it is fatal."""
    try:
        yield from parse(ijson.from_iter(map(str.encode, export.blocks())), *arguments, multiple_values=True)
    except (ijson.JSONError, UnicodeError) as error:
        cause = str(error).splitlines()[0] if str(error) else "no content"
        raise InputError(f"{export.name} is not valid JSON ({cause}). Check --format, or export it again.") from None


def _lines(export: Export) -> Iterator[tuple[str, Any]]:
    decode = json.JSONDecoder(strict=False).decode
    for number, raw in enumerate(export.lines("surrogateescape"), 1):
        # Joining files leaves byte-order marks inside, and cutting up an array leaves commas.
        if line := raw.strip().removeprefix("\ufeff").removesuffix(","):
            try:
                value = decode(line)
            except (ValueError, RecursionError):
                value = Unparsed(line)
            else:  # A line that was cut in a character does not parse, and costs only itself.
                if not line.isascii() and UNDECODED.search(line):
                    raise export.wrong_encoding()
            yield export.where(number), value
