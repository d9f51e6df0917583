"""A Slack workspace export, as its zip or unpacked: users.json, and a folder of daily files for each channel."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Any
from xml.sax.saxutils import unescape

from samehand.errors import InputError
from samehand.sources.cells.nesting import shallow
from samehand.sources.files.exports import Export
from samehand.sources.readers import archives
from samehand.sources.readers.json_repair import repaired, unless_damaged
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Profile, Reason, user_id
from samehand.sources.settings import IngestSettings

Json = dict[str, Any]
DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
USER_LISTS = ("users.json", "org_users.json")
CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
WRITTEN_SUBTYPES = (None, "thread_broadcast", "me_message", "file_share")
MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
MENTION = re.compile(r"<@(\w+)")
UPLOAD_NOTICE = re.compile(r"<@\w+(\|[^>]*)?> (uploaded|shared) a file: ")


def recognises(name: str, opening: str) -> bool:
    file = PurePosixPath(name).name
    if file == "users.json":
        return '"profile"' in opening and '"team_id"' in opening
    return bool(DAY_FILE.fullmatch(file)) and opening.lstrip().startswith("[") and '"ts"' in opening


def read(export: Export) -> Iterator[Parsed]:
    if export.head.startswith(b"PK"):
        return _zip(export)
    path = PurePosixPath(export.name)
    if path.name == "users.json":
        return _profiles(_array(export))
    if not DAY_FILE.fullmatch(path.name):
        raise NoPostsError(f"{export.name} is neither a Slack export's zip nor one of its daily files.")
    root = export.content.parent.parent if isinstance(export.content, Path) else None
    messages = _array(export)
    return _day(messages, path, _listed(root, USER_LISTS), _listed(root, CHANNEL_LISTS))


def _zip(export: Export) -> Iterator[Parsed]:
    with archives.opened(export) as archive:
        days = [path for path in archive.members if is_day(path)]
        if not days:
            raise NoPostsError(
                f"{export.name} is a zip, but no Slack or WhatsApp export and no Excel workbook. "
                "Unpack it, or save a spreadsheet as CSV or .xlsx."
            )

        def load(*paths: PurePosixPath) -> list[Any]:
            return [value for path in paths for value in _array(archive.export(path))]

        users = load(*(path for path in archive.members if path.name in USER_LISTS))
        yield from _profiles(users)
        names, channels = _names(users), _names(load(*(path for path in archive.members if path.name in CHANNEL_LISTS)))
        for path in days:
            yield from _day(load(path), path, names, channels)


def is_day(path: PurePosixPath) -> bool:
    return bool(DAY_FILE.fullmatch(path.name) and path.parent.name)


def _array(export: Export) -> list[Any]:
    name, text = export.name, shallow("".join(repaired(export.blocks("surrogateescape"))), export.name)
    try:
        array = json.loads(text)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON ({error}). Export it again.") from None
    if not isinstance(array, list):
        raise InputError(f"{name} should hold a JSON array, as in a Slack export.")
    return array


def _listed(root: Path | None, lists: tuple[str, ...]) -> dict[str, str]:
    files = [root / name for name in lists if (root / name).is_file()] if root else []
    return _stored_names(tuple((file, file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=2)
def _stored_names(versions: tuple[tuple[Path, int], ...]) -> dict[str, str]:
    return _names([value for path, _ in versions for value in _array(Export(str(path), path, IngestSettings()))])


def _names(users: list[Any]) -> dict[str, str]:
    listed = (user for user in users if isinstance(user, dict) and isinstance(user.get("id"), str))
    return {user["id"]: user.get("name") or user["id"] for user in listed}


def _profiles(users: list[Any]) -> Iterator[Parsed]:
    for user in users:
        if isinstance(user, dict) and isinstance(profile := user.get("profile"), dict):
            yield Profile(
                account=user.get("name") or user.get("id"),
                name=profile.get("real_name") or user.get("real_name"),
                bio=profile.get("title"),
                avatar=profile.get("avatar_hash"),
                user_id=user_id("slack", user.get("id")),
            )


def _day(messages: list[Any], path: PurePosixPath, names: dict[str, str], channels: dict[str, str]) -> Iterator[Parsed]:
    channel = unicodedata.normalize("NFC", path.parent.name)
    records = partial(_message, channel, next((key for key, name in channels.items() if name == channel), None), names)
    for number, message in enumerate(messages, 1):
        yield from unless_damaged(records, message, f"{path.parent.name}/{path.name}, message {number}")


def _message(channel: str, channel_id: str | None, names: dict[str, str], message: Json) -> Iterator[Parsed]:
    """Yields the records of one message, whose `ts` is both its time and, within its channel, its id."""
    marked, user, root = message.get("text") or "", message.get("user", ""), message.get("thread_ts")
    if comment := message.get("comment") or (message.get("file") or {}).get("initial_comment"):
        marked, user = comment["comment"], comment.get("user", user)  # Older exports wrap it in a sentence of Slack's.
    written = comment or (message.get("subtype") in WRITTEN_SUBTYPES and not UPLOAD_NOTICE.match(marked))
    by_bot = "bot_id" in message or user == "USLACKBOT"
    guest = (user not in names and user == message.get("user") and message.get("user_profile")) or {}
    account = names.get(user) or guest.get("name") or guest.get("display_name") or guest.get("real_name") or user
    yield Post(
        account=account,
        text=unescape(MARKUP.sub(partial(_as_typed, names), marked)),
        post_id=f"{channel}:{message['ts']}",
        time=message["ts"],
        thread=f"{channel}:{root}" if root else channel,
        reply_to=f"{channel}:{root}" if root else None,
        mentions=[names.get(mentioned, mentioned) for mentioned in MENTION.findall(marked)],
        url=channel_id and f"https://slack.com/archives/{channel_id}/p{str(message['ts']).replace('.', '')}",
        user_id=user_id("slack", user),
        reason=None if written and marked.strip() and not by_bot else Reason.NOT_A_POST,
    )
    if guest:  # users.json lacks the members of other workspaces.
        shown = guest.get("real_name") or guest.get("display_name")
        yield Profile(
            account, shown, avatar=guest.get("avatar_hash"), seen=message["ts"], user_id=user_id("slack", user)
        )


def _as_typed(names: dict[str, str], markup: re.Match[str]) -> str:
    target, label = markup.groups()
    if target.startswith("@"):
        return f"@{names.get(target[1:], label or target[1:])}"
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    return label or (f"@{target[1:]}" if target.startswith("!") else target)
