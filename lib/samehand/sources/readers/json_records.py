"""JSON objects as posts: each goes to the platform whose keys it has, or is read as a row of a table."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from samehand.sources.files.exports import Export
from samehand.sources.readers import convokit, discourse, reddit, twitter
from samehand.sources.readers.json_values import Unparsed, values
from samehand.sources.readers.tabular import to_post
from samehand.sources.rows.columns import POST_COLUMNS, unheeded
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Reason, Remark, taken_apart, unusable

PLATFORMS = {"twitter": twitter, "reddit": reddit, "convokit": convokit, "discourse": discourse}
SAMPLE = 200
NESTING = 3


def read(export: Export) -> Iterator[Parsed]:
    table, stream = _Table(export), values(export)
    sample = list(islice(stream, SAMPLE))
    objects = [value for _, value in sample if isinstance(value, dict)]
    if not sample and not export.start:
        raise NoPostsError(f"{export.name} is empty.")
    if not objects and not export.start:
        if any(isinstance(value, Unparsed) and value.reason == Reason.BAD_ENCODING for _, value in sample):
            raise export.wrong_encoding()
        raise NoPostsError(f"{export.name} holds no JSON objects. Check --format and --encoding.")
    is_table = bool(objects) and not any(_platform(value, export) for value in objects)
    yield from table.require(objects) if is_table else unheeded(export.settings.columns if objects else {})
    named = None if is_table else PLATFORMS.get(export.settings.format)
    if objects and named and not any(named.recognises(value) or "text" in value for value in objects):
        keys = ", ".join(list(objects[0])[:25])
        raise NoPostsError(f"{export.name} is no {export.settings.format} export (keys: {keys}). Check --format.")
    for where, value in chain(sample, stream):
        if isinstance(value, dict):
            service = _platform(value, export)
            for record in taken_apart(PLATFORMS[service].records if service else table.records, value, where):
                if isinstance(record, Post):
                    record.service = record.service or service
                yield record
        elif not isinstance(value, Unparsed):
            yield unusable(Reason.MALFORMED, json.dumps(value, default=str, ensure_ascii=False), where)
        elif is_table and value.reason == Reason.BAD_ENCODING:  # A platform writes UTF-8, but a table may be in any.
            raise export.wrong_encoding(where)
        else:
            yield unusable(value.reason, value.line, where)


def _platform(value: dict[str, Any], export: Export) -> str | None:
    """Returns the name of the platform whose export an object is from, or None for a table's row."""
    stated = export.settings.format
    if stated in PLATFORMS:
        return None if stated == "discourse" and not discourse.recognises(value) else stated
    if stated != "auto" or export.settings.columns.keys() & {"account", "text"}:
        return None
    return next((name for name, platform in PLATFORMS.items() if platform.recognises(value)), None)


class _Table:
    """Objects as rows. Keys may come and go, so each set of keys is matched on its own."""

    def __init__(self, export: Export) -> None:
        self.name, self.layout = export.name, POST_COLUMNS.choosing(export.settings.columns)
        self.matches: dict[tuple[str, ...], dict[str, str]] = {}

    def require(self, objects: list[dict[str, Any]]) -> Iterator[Parsed]:
        names = list(dict.fromkeys(key for value in objects for key in _flat(value)))
        found = self.layout.match(names, positions=False)
        if any(field not in found for field in self.layout.required):
            self.layout.require(names, self.name, positions=False)
        yield from self.layout.guesses(names, found)
        # Writers leave out a key whose value is null, so a file may rightly lack an optional one.
        for field in self.layout.lacking(found) if len(objects) < SAMPLE else ():
            yield Remark(f"a file has no key {self.layout.chosen[field]}, so its posts have no {field}")
        # A row without its name must not pass under its id, as a second account.
        self.layout = self.layout.choosing({**self.layout.chosen, "account": names[found["account"]]})

    def records(self, value: dict[str, Any]) -> Iterator[Parsed]:
        flat = _flat(value)
        keys = tuple(flat)
        if keys not in self.matches:
            if len(self.matches) > 10_000:
                self.matches.clear()
            found = self.layout.match(keys, positions=False)
            self.matches[keys] = {field: keys[index] for field, index in found.items()}
        cells = {field: flat[key] for field, key in self.matches[keys].items()}
        if "account" in cells or "text" in cells:
            yield to_post(cells, "")
        else:
            yield unusable(Reason.MALFORMED, json.dumps(value, default=str, ensure_ascii=False))


def _flat(value: dict[str, Any], depth: int = NESTING) -> dict[str, Any]:
    """Returns nested objects under dotted keys, such as `author.name`."""
    flat: dict[str, Any] = {}
    for key, inner in value.items():
        if isinstance(inner, dict) and depth:
            flat |= {f"{key}.{name}": cell for name, cell in _flat(inner, depth - 1).items()}
        else:
            flat[key] = inner
    return flat
