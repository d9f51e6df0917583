"""A folder remembers the settings that it was given, until it is given others."""

import json
from collections.abc import Collection
from typing import Any

from samehand.record.store import Record
from samehand.runtime.folder.places import is_remote, local_place
from samehand.settings import Settings, load_settings

SECTIONS = ("seed", "keep_stages", "ingest", "graph", "features", "link", "check", "webhook", "report")
"""Spark's settings describe a machine and may hold secrets, and the other sections are those of single studies."""
COMMANDS = ("link", "demo", "ingest", "pairs", "train", "score", "report", "graph", "features", "forget")
"""Other commands use what a folder remembers, and add nothing to it."""
FOR_ONE_RUN = ("link.update", "link.known", "link.watch", "ingest.pseudonymise", "ingest.spark_options")
"""The record keeps what came of the middle three. The last may hold a password."""
WITH_THE_INPUTS = ("ingest.platforms", "ingest.until")
"""These say which posts a run reads, so they hold only for the posts that the folder has stored."""
FILES = ("ingest.profiles", "link.exclude", "link.not_bots", "link.model", "link.signals")
_PATHS = (*FILES, "features.word_lists", "features.models")


def is_remembered(key: str) -> bool:
    return key.partition(".")[0] in SECTIONS and key not in FOR_ONE_RUN


def given_values(settings: Settings) -> dict[str, Any]:
    """Returns by dotted key the settings that were given, with absolute paths: a later run may start elsewhere."""
    values = _by_key(settings.model_dump(exclude_unset=True))
    local = (key for key in _PATHS if values.get(key) and not is_remote(values[key]))
    return values | {key: str(local_place(values[key])) for key in local}


def remembered(record: Record, *, has_inputs: bool = False) -> dict[str, Any]:
    return {key: value for key, value in record.settings.all().items() if not (has_inputs and key in WITH_THE_INPUTS)}


def as_toml(values: dict[str, Any]) -> list[str]:
    """Returns a line for each setting, with secrets hidden as in run.json."""
    shown = _by_key(load_settings(overrides=values.items()).model_dump(mode="json"))
    return [f"{key} = {json.dumps(shown[key], ensure_ascii=False, separators=(', ', ' = '))}" for key in values]


def with_remembered(
    given: Settings, record: Record, *, has_inputs: bool = False, sections: Collection[str] = SECTIONS
) -> Settings:
    """Returns the `given` settings, and the folder's own for those of `sections` that were left off."""
    earlier = remembered(record, has_inputs=has_inputs).items()
    wanted = {key: value for key, value in earlier if key.partition(".")[0] in sections}
    return load_settings(overrides=(wanted | given_values(given)).items())


def remember(given: Settings, record: Record, *, has_inputs: bool) -> None:
    values = {key: value for key, value in given_values(given).items() if is_remembered(key)}
    lapsed = [key for key in record.settings.all() if has_inputs and key in WITH_THE_INPUTS and key not in values]
    if values or lapsed:
        with record.writing():
            record.settings.unset(lapsed)
            record.settings.set(values)


def _by_key(sections: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in sections.items():
        values |= {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {name: value}
    return values
