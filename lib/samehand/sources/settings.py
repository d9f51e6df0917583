"""How inputs are read."""

import codecs
import re
from datetime import date, datetime
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_serializer, field_validator

from samehand.runtime.section import Section

Format = Literal[
    "auto", "parquet", "csv", "tsv", "jsonl", "json", "irc", "pan12", "twitter", "reddit", "slack", "discord",
    "convokit", "stackexchange", "gitter", "discourse", "telegram", "whatsapp", "mbox", "xlsx", "table", "spark",
]  # fmt: skip
FORMATS: tuple[str, ...] = get_args(Format)
FIELDS = ("account", "text", "post_id", "time", "thread", "reply_to", "repost_of", "mentions", "url")
PLATFORM_NAME = re.compile(r"[\w-]{1,40}")
TIME_FORMATS = ("auto", "day-first", "month-first", "year-first", "seconds", "milliseconds", "spreadsheet")


class IngestSettings(Section):
    format: Format = Field("auto", description="Format of the inputs. `auto` tells it from each file's content.")
    columns: dict[str, str] = Field(
        {}, description="For each posts field, the column that holds it: a name, a position from 1, or '' for none."
    )
    platforms: dict[str, list[str]] = Field(
        {}, description="For each platform's name, its inputs, as `--platform` gives them."
    )
    trust_names: bool = Field(
        False, description="Take one name for one person even where its services, user ids or display names differ."
    )
    encoding: str = Field("utf-8", description="Encoding of text files that have no byte-order mark.")
    time_zone: str = Field("UTC", description="Zone of the times that name none, such as Europe/Berlin.")
    time_format: str = Field("auto", description=f"One of {', '.join(TIME_FORMATS)}, or a strptime pattern.")
    since: str | None = Field(None, description="Keep posts from this ISO 8601 date or time on.")
    until: str | None = Field(None, description="Keep posts before this ISO 8601 date or time.")
    site: str | None = Field(
        None,
        pattern=r"^https?://\S+$",
        description="The forum's address, from which each post's `url` is built where an export gives only its path.",
    )
    profiles: str | None = Field(None, description="A table of account profiles.")
    pseudonymise: bool = Field(False, description="Put keyed hashes in the place of names, as `--pseudonymise` asks.")
    spark_options: dict[str, str] = Field(
        {}, description="With format `spark`: the reader's options, and the source's name under `format`."
    )
    max_rejected_share: float = Field(0.2, ge=0, le=1, description="Stop when a larger share of the rows is faulty.")
    max_post_length: int = Field(
        1_000_000, ge=1, le=8_000_000, description="Longer posts, in characters, are rejected."
    )
    max_expansion: int = Field(500, ge=1, description="Refuse an archive that unpacks to more times its size.")

    @field_serializer("spark_options", when_used="json")
    def _without_secrets(self, options: dict[str, str]) -> dict[str, str]:
        """Hides the options from run.json, since any of them, even a URL, may hold a password."""
        return {key: value if key == "format" else "(hidden)" for key, value in options.items()}

    @field_validator("format", mode="before")
    @classmethod
    def _any_case(cls, name: object) -> object:
        return name.strip().lower() if isinstance(name, str) else name

    @field_validator("columns", mode="before")
    @classmethod
    def _known_fields(cls, columns: object) -> object:
        if not isinstance(columns, dict):
            return columns
        if unknown := sorted(set(columns) - set(FIELDS)):
            raise ValueError(f"{unknown[0]} is not a field of posts; the fields are {', '.join(FIELDS)}")
        return {field: str(name) for field, name in sorted(columns.items())}

    @field_validator("platforms", mode="before")
    @classmethod
    def _plain_names(cls, platforms: object) -> object:
        if not isinstance(platforms, dict):
            return platforms
        if odd := [name for name in platforms if not PLATFORM_NAME.fullmatch(name)]:
            raise ValueError(f"{odd[0]!r} cannot name a platform; use up to 40 letters, digits, - and _")
        return {name: [inputs] if isinstance(inputs, str) else inputs for name, inputs in sorted(platforms.items())}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"{name} is not a text encoding; try utf-8, utf-16 or cp1252") from None

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{name} is not a time zone; give one such as UTC or America/New_York") from None
        return name

    @field_validator("time_format")
    @classmethod
    def _known_time_format(cls, name: str) -> str:
        if name not in TIME_FORMATS and "%" not in name:
            raise ValueError(f"give one of {', '.join(TIME_FORMATS)}, or a pattern such as %d/%m/%Y %H:%M")
        return name

    @field_validator("since", "until", mode="before")
    @classmethod
    def _iso_moment(cls, moment: object) -> str | None:
        if moment is None:
            return None
        try:
            return datetime.fromisoformat(moment.isoformat() if isinstance(moment, date) else str(moment)).isoformat()
        except ValueError:
            raise ValueError(f"{moment} is not an ISO 8601 date; write 2024-01-31 or 2024-01-31T18:00Z") from None
