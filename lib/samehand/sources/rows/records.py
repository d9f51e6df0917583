"""What readers yield, before any rule is applied, and the reasons for which a row is not kept."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from samehand.errors import InputError


class Reason(StrEnum):
    MALFORMED = "malformed"
    BAD_ENCODING = "bad_encoding"
    NO_ACCOUNT = "no_account"
    NO_TEXT = "no_text"
    BAD_TIME = "bad_time"
    DAMAGED_ID = "damaged_id"
    TOO_LONG = "too_long"
    REPEATED_POST_ID = "repeated_post_id"
    DUPLICATE = "duplicate"
    NOT_A_POST = "not_a_post"
    DELETED = "deleted"
    OUTSIDE_WINDOW = "outside_window"
    NO_TIME = "no_time"
    FORGOTTEN = "forgotten"


# Rows that point to a broken export or a wrong setting, with what to check. A sound export has the other reasons too.
FAULTS = {
    Reason.MALFORMED: "Check that the export is whole, and its --format.",
    Reason.BAD_ENCODING: "Name the file's encoding, for instance --encoding cp1252.",
    Reason.NO_ACCOUNT: "Check the column: --column account=NAME.",
    Reason.NO_TEXT: "Check the column: --column text=NAME.",
    Reason.BAD_TIME: "Describe the times with --set ingest.time_format=PATTERN, or ignore them with --column time=",
    Reason.DAMAGED_ID: "Export the ids again, as text.",
    Reason.TOO_LONG: "Raise ingest.max_post_length.",
    Reason.REPEATED_POST_ID: "If the inputs are of different platforms, give each as --platform NAME=INPUT. Otherwise "
    "name a column of unique ids with --column post_id=NAME, or none with --column post_id=",
}

# What Reddit leaves of an author or a text, also in the tables and corpora made from it.
DELETED = ("[deleted]", "[removed]")
TABLE = "table"
"""The service of a post from a table, which does not say where it was written."""
UNKNOWN_POST = "unknown"
"""The `repost_of` of a post whose export does not say which post it passes on."""


class NoPostsError(InputError):
    """A file holds something other than posts. Fatal if it was named; noted if it merely lay in a folder."""


@dataclass(slots=True)
class Post:
    """A post as its export spells it. `mentions` is None when the export has none, so that the text is searched."""

    account: Any = None
    text: Any = None
    post_id: Any = None
    time: Any = None
    thread: Any = None
    reply_to: Any = None
    repost_of: Any = None
    mentions: Any = None
    url: Any = None
    user_id: str | None = None  # As `user_id` gives it, where a platform has ids that outlive a change of name.
    user_name: Any = None  # The name that the post bore, where `account` is another.
    former_name: Any = None  # The account that earlier releases gave it, if that may be another.
    writer_id: Any = None  # With `writer_name` and `service`: what else tells who wrote it, for `merging`.
    writer_name: Any = None
    service: str | None = None  # Where the file's format does not tell it.
    where: str = ""
    reason: Reason | None = None
    loose_mentions: bool = False  # `mentions` are as people typed them, in any letter case.
    typed: bool = False  # From a typed table, whose ids are exact.
    free_time: bool = False  # No platform fixes how its time is spelt, so `ingest.time_format` applies.
    maybe_counted: bool = False  # A small number in `time` is a turn's, and never a spreadsheet's day.
    maybe_cut: bool = False  # From a last line without an end.


@dataclass(slots=True)
class Profile:
    account: Any
    name: Any = None
    bio: Any = None
    location: Any = None
    created: Any = None
    followers: Any = None
    friends: Any = None
    avatar: Any = None
    seen: Any = None  # An export may hold a profile many times; the latest counts.
    user_id: str | None = None


@dataclass(frozen=True, slots=True)
class Remark:
    """Something that the user should know about how a file was read."""

    text: str


Parsed = Post | Profile | Remark


def user_id(platform: str, given: object) -> str | None:
    """Returns an author's id in a form that no other platform's can clash with, such as `discord:11`."""
    return None if given in (None, "") else f"{platform}:{given}"


def unusable(reason: Reason, content: object, where: str = "") -> Post:
    """Returns a rejected post that keeps, as it stood, a row that could not be taken apart."""
    return Post(text=str(content), where=where, reason=reason)


def taken_apart(records: Callable[[Any], Iterable[Parsed]], value: Any, where: str) -> list[Parsed]:
    """Returns the records of one JSON value, or one malformed row if it lacks its platform's shape."""
    try:
        found = list(records(value))
    except (AttributeError, LookupError, TypeError):
        found = [unusable(Reason.MALFORMED, json.dumps(value, default=str, ensure_ascii=False))]
    for record in found:
        if isinstance(record, Post):
            record.where = where
    return found
