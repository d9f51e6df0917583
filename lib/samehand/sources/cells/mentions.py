"""Whom a post addresses, from an export's column or from the text."""

import json
import re

from samehand.sources.cells.identifiers import DamagedIdError, identifier
from samehand.sources.cells.nesting import shallow
from samehand.text.mentions import handles, leading_nick

QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def written(text: str) -> tuple[list[str], str | None]:
    """Returns a text's `@name`s, and its leading `nick:`, which is a mention only if such an account exists."""
    return _distinct(handles(text)), leading_nick(text)


def listed(cell: object, *, typed: bool = False) -> list[str]:
    """Returns the names in a cell of mentions: a list, one printed by JSON or Python, or names between separators."""
    if isinstance(cell, list | tuple):
        return _distinct([_name_of(item) for item in cell], typed)
    if not isinstance(cell, str):
        return _distinct([cell], typed)
    spelt = cell.strip()
    if spelt.startswith("[") and spelt.endswith("]"):
        shallow(spelt, "a cell of mentions")
        try:
            return listed(json.loads(spelt))
        except ValueError:
            spelt = spelt[1:-1]
            if quoted := QUOTED.findall(spelt):
                return _distinct([single or double for single, double in quoted])
    names = re.split("[,;]", spelt) if re.search("[,;]", spelt) else spelt.split()
    return _distinct([name.strip().removeprefix("@") for name in names])


def _name_of(item: object) -> object:
    if isinstance(item, dict):
        return next((item[key] for key in ("account", "username", "screen_name", "name", "id") if item.get(key)), None)
    return item


def _distinct(cells: list, typed: bool = False) -> list[str]:
    return [name for name in dict.fromkeys(_name(cell, typed) for cell in cells) if name] if cells else []


def _name(cell: object, typed: bool) -> str | None:
    """Returns a mentioned name, or None for a rounded id, which must not cost the whole post."""
    try:
        return identifier(cell, typed=typed)
    except DamagedIdError:
        return None
