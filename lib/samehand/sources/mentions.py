"""Whom a post addresses, from an export's column or from the text."""

import json
import re

import regex

from samehand.sources.identifiers import identifier

# Not after a letter or a slash, which leaves out e-mail addresses and links.
AT_NAME = regex.compile(r"(?<![A-Za-z0-9_@/])[@＠](\w(?:[\w.-]{0,62}\w)?)")
LEADING_NICK = re.compile(r"\s*@?([^\s:,@]{1,64}) ?[:,،，：](?!//)")
QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def written(text: str) -> tuple[list[str], str | None]:
    """The `@name`s of a text, and its leading `nick:`, which is a mention only if such an account exists."""
    names = AT_NAME.findall(text) if "@" in text or "＠" in text else []
    lead = LEADING_NICK.match(text)
    return _distinct(names), lead[1] if lead and not lead[1].isdigit() else None


def listed(cell: object, *, typed: bool = False) -> list[str]:
    """The names in a mentions cell: a list, a list as JSON or Python prints it, or names between separators."""
    if isinstance(cell, list | tuple):
        return _distinct([_name_of(item) for item in cell], typed)
    if not isinstance(cell, str):
        return _distinct([cell], typed)
    spelt = cell.strip()
    if spelt.startswith("[") and spelt.endswith("]"):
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
    return [name for name in dict.fromkeys(identifier(cell, typed=typed) for cell in cells) if name] if cells else []
