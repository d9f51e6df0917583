"""The rules that every record passes, whatever its format: a record goes in, exactly one row comes out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from samehand.errors import InputError
from samehand.sources.cells import mentions
from samehand.sources.cells.identifiers import (
    WHOLE_WITH_POINT,
    DamagedIdError,
    content_id,
    identifier,
    is_error_value,
    post_identifier,
)
from samehand.sources.cells.times import BLANKS, SPREADSHEET_DAYS, CountError, RoundedTimeError, TimeReader
from samehand.sources.rows.records import DELETED, TABLE, Parsed, Post, Profile, Reason, Remark
from samehand.sources.settings import IngestSettings

# Nothing else is safe to show as a link. Arrow reads this pattern too.
WEB_ADDRESS = r"https?://[^\x00-\x20\x7f]+"
COUNTS_FOR_TIMES = (
    "some times are small numbers, such as a turn's, so those posts have no time; "
    "if they are seconds, say so with --set ingest.time_format=seconds"
)


class ReadRow(NamedTuple):
    """What a task hands back. One shape carries posts, profiles and messages, so that a file is read only once."""

    kind: str  # post, profile, remark, skipped (a file without posts) or fatal; the last three speak in `detail`.
    source: str
    where: str | None = None
    reason: str | None = None
    detail: str | None = None
    post_id: str | None = None
    account: str | None = None
    text: str | None = None
    time: datetime | None = None
    thread: str | None = None
    reply_to: str | None = None
    repost_of: str | None = None
    mentions: list[str] | None = None
    derived_id: bool = False
    written_mentions: bool = False  # Found in the text, so still to be matched with the accounts' spelling.
    leading_nick: str | None = None
    maybe_cut: bool = False
    profile: dict[str, Any] | None = None
    url: str | None = None
    user_id: str | None = None
    user_name: str | None = None
    former_name: str | None = None
    platform: str | None = None
    service: str = TABLE
    writer_id: str | None = None
    writer_name: str | None = None
    size: int = 0  # The bytes of a skipped file that might have held posts.


class Rules:
    def __init__(self, settings: IngestSettings) -> None:
        self.settings = settings
        self.ignored = [field for field, column in settings.columns.items() if not column]
        self.read_time = TimeReader(settings.time_format, settings.time_zone)
        self.read_plain_time = TimeReader(zone=settings.time_zone)
        self._met_count = False
        self.since, self.until = self.read_plain_time(settings.since), self.read_plain_time(settings.until)
        if self.since and self.until and self.since >= self.until:
            raise InputError(f"--since {settings.since} is not before --until {settings.until}.")

    def of_file(self, survey: Callable[[], set[str]]) -> "Rules":
        """Returns the rules for one file. `survey` is as `TimeReader` takes it."""
        rules = copy(self)
        rules.read_time = TimeReader(self.settings.time_format, self.settings.time_zone, survey)
        return rules

    def apply(self, records: Iterable[Parsed], source: str, service: str = TABLE) -> Iterator[ReadRow]:
        self._met_count = False
        for record in records:
            if isinstance(record, Post):
                record.service = record.service or service
                yield self._post(record, source)
            elif isinstance(record, Remark):
                yield ReadRow("remark", source, detail=record.text)
            else:
                yield from self._profile(record, source)
        if self._met_count:
            yield ReadRow("remark", source, detail=COUNTS_FOR_TIMES)

    def _post(self, post: Post, source: str) -> ReadRow:
        try:
            return self._checked(post, source)
        except InputError as error:
            raise InputError(f"{', '.join(filter(None, [source, post.where]))}: {error}") from None
        except DamagedIdError as error:
            reason, detail = Reason.DAMAGED_ID, f"{error} was rounded as a number"
        except (TypeError, UnicodeError) as error:
            reason, detail = Reason.MALFORMED, str(error)
        account = str(post.account).strip() if isinstance(post.account, str | int) else None
        with suppress(DamagedIdError):
            account = account and identifier(post.account, typed=post.typed)
        return ReadRow(
            "post", source, post.where, reason, detail, None, account, self._clipped(str(post.text)),
            user_id=post.user_id, former_name=_former_name(post, account),
        )  # fmt: skip

    def _checked(self, post: Post, source: str) -> ReadRow:
        for field in self.ignored:
            setattr(post, field, None)
        typed = post.typed
        account, thread = identifier(post.account, typed=typed), identifier(post.thread, typed=typed)
        post_id = post_identifier(post.post_id, typed=typed)
        reply_to, repost_of = post_identifier(post.reply_to, typed=typed), post_identifier(post.repost_of, typed=typed)
        text, detail = _text(post.text), None
        try:
            time = self._time(post)
        except InputError:
            raise
        except CountError:
            time, self._met_count = None, True
        except RoundedTimeError as error:
            time, detail = None, f"{error} was rounded as a number; export the times again, with all their digits"
        except ValueError:
            time, detail = None, f"{str(post.time)[:80]!r} is not a time"
        reason = post.reason or (Reason.BAD_TIME if detail else self._objection(account, text, time, repost_of))
        if not reason and account and post.free_time and (lost := next(filter(is_error_value, (account, text)), None)):
            reason = Reason.DAMAGED_ID if lost == account else Reason.NO_TEXT
            detail = f"a spreadsheet put {lost} in the place of a cell"
        user_name, former_name = identifier(post.user_name), _former_name(post, account)
        if reason:
            return ReadRow(
                "post", source, post.where, reason, detail, post_id, account, self._clipped(text), time, thread,
                user_id=post.user_id, user_name=user_name, former_name=former_name,
            )  # fmt: skip

        written, nick = post.mentions is None, None
        if written:
            names, nick = mentions.written(text)
        else:
            names = mentions.listed(post.mentions, typed=typed)
        derived = post_id is None
        if derived:
            post_id = content_id(account, text, time, thread, reply_to, repost_of, *names)
        return ReadRow(
            "post", source, post.where, None, None, post_id, account, text, time, thread,
            None if reply_to == post_id else reply_to, None if repost_of == post_id else repost_of,
            names, derived, (written or post.loose_mentions) and bool(names or nick), nick, post.maybe_cut,
            url=self._url(post.url), user_id=post.user_id, user_name=user_name, service=post.service or TABLE,
            writer_id=_sign(post.writer_id), writer_name=_sign(post.writer_name), former_name=former_name,
        )  # fmt: skip

    def _time(self, post: Post) -> datetime | None:
        counted = (
            post.maybe_counted and self.settings.time_format == "auto" and isinstance(post.time, int | float | Decimal)
        )
        if counted and post.time < SPREADSHEET_DAYS[1]:
            raise CountError
        return (self.read_time if post.free_time else self.read_plain_time)(post.time)

    def _url(self, cell: object) -> str | None:
        if self.settings.site and isinstance(cell, str) and cell.startswith("/"):
            cell = self.settings.site.rstrip("/") + cell
        return web_address(cell)

    def _objection(self, account: str | None, text: str, time: datetime | None, repost_of: str | None) -> Reason | None:
        if account is None:
            return Reason.NO_ACCOUNT
        if account in DELETED or text in DELETED:
            return Reason.DELETED
        if repost_of is None and (not text or text.isspace()):
            return Reason.NO_TEXT
        if len(text) > self.settings.max_post_length:
            return Reason.TOO_LONG
        if self.since or self.until:
            if time is None:
                return Reason.NO_TIME
            if (self.since and time < self.since) or (self.until and time >= self.until):
                return Reason.OUTSIDE_WINDOW
        return None

    def _clipped(self, text: str) -> str:
        return text[: self.settings.max_post_length]

    def _profile(self, profile: Profile, source: str) -> Iterator[ReadRow]:
        try:
            account = identifier(profile.account)
            fields = profile_fields(profile, self.read_plain_time)
            seen = self.read_plain_time(profile.seen)
        except (ValueError, TypeError):
            yield ReadRow("remark", source, detail="some profiles in the export could not be read, and were left out")
            return
        if account:
            yield ReadRow("profile", source, account=account, time=seen, profile=fields, user_id=profile.user_id)


def profile_fields(profile: Profile, read_time: TimeReader) -> dict[str, Any]:
    """Returns a profile's cells in their declared types. Raises ValueError for a cell that does not fit."""
    words = {name: _text(getattr(profile, name)).strip() or None for name in ("name", "bio", "location", "avatar")}
    counts = {name: _count(getattr(profile, name)) for name in ("followers", "friends")}
    return {**words, **counts, "created": _created(profile.created, read_time)}


def _created(cell: object, read_time: TimeReader) -> datetime | None:
    try:
        return read_time(cell)
    except CountError:
        return None


def _former_name(post: Post, account: str | None) -> str | None:
    """Returns the account that earlier releases gave a post, if that was another. They kept the point in `12.0`."""
    if post.former_name is not None:
        former = unicodedata.normalize("NFC", str(post.former_name).strip())
        return former if former not in ("", account) else None
    if post.account != account and isinstance(post.account, str | Decimal):
        whole = WHOLE_WITH_POINT.fullmatch(str(post.account).strip())
        return whole[0] if whole and whole[1] == account else None
    return None


def _sign(cell: object) -> str | None:
    """Returns a writer's id or name, if it can tell two writers apart."""
    try:
        sign = None if cell is None else post_identifier(cell)
    except (ValueError, TypeError):
        return None
    return None if sign and sign.lower() in BLANKS else sign


def web_address(cell: object) -> str | None:
    return cell.strip() if isinstance(cell, str) and re.fullmatch(WEB_ADDRESS, cell.strip()) else None


def _count(cell: object) -> int | None:
    spelt = _text(cell).strip()
    if spelt.lower() in ("", "na", "n/a", "null", "nan"):
        return None
    if re.fullmatch(r"\d(\.\d+)?[eE]\+?(0?\d|1[0-4])", spelt):  # A spreadsheet's way with a narrow column.
        return round(float(spelt))
    if not re.fullmatch(r"\d{1,15}(\.0)?|\d{1,3}([,. \u00a0\u202f']\d{3}){1,4}", spelt):
        raise ValueError(f"{spelt[:40]!r} is not a count")
    return int(re.sub(r"\.0$|\D", "", spelt))


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict | list):
        raise TypeError("a nested value stands where a text should")
    if cell is None or cell != cell:
        return ""
    return cell.decode() if isinstance(cell, bytes) else str(cell)
