"""A Slack workspace export, as its zip or unpacked: users.json, and a folder of daily files for each channel."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Any
from xml.sax.saxutils import unescape

from samehand.errors import InputError
from samehand.sources.exports import Export
from samehand.sources.records import NoPostsError, Post, Profile, Reason, Record, taken_apart, user_id

Json = dict[str, Any]
DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
LARGEST_MEMBER = 1 << 28
WRITTEN_SUBTYPES = (None, "thread_broadcast", "me_message", "file_share")
MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
MENTION = re.compile(r"<@(\w+)")
UPLOAD_NOTICE = re.compile(r"<@\w+(\|[^>]*)?> (uploaded|shared) a file: ")


def recognises(name: str, opening: str) -> bool:
    file = PurePosixPath(name).name
    if file == "users.json":
        return '"profile"' in opening and '"team_id"' in opening
    return bool(DAY_FILE.fullmatch(file)) and opening.lstrip().startswith("[") and '"ts"' in opening


def read(export: Export) -> Iterator[Record]:
    if export.head.startswith(b"PK"):
        return _zip(export)
    path = PurePosixPath(export.name)
    if path.name == "users.json":
        return _profiles(_array("".join(export.blocks()), export.name))
    if not DAY_FILE.fullmatch(path.name):
        raise NoPostsError(f"{export.name} is neither a Slack export's zip nor one of its daily files.")
    listed = export.content.parent.parent / "users.json" if isinstance(export.content, Path) else None
    names = _stored_names(listed, listed.stat().st_mtime_ns) if listed and listed.is_file() else {}
    return _day(_array("".join(export.blocks()), export.name), path, names)


def _zip(export: Export) -> Iterator[Record]:
    try:
        with export.stored() as stream, zipfile.ZipFile(stream) as archive:
            # zipfile never returns more than the size that a member declares, so the sum can be trusted.
            export.check_expansion(export.size, sum(member.file_size for member in archive.infolist()))
            paths = {member: PurePosixPath(member.filename) for member in archive.infolist()}
            days = [member for member, path in paths.items() if DAY_FILE.fullmatch(path.name) and path.parent.name]
            if not days:
                raise NoPostsError(
                    f"{export.name} is a zip, but not a Slack export. Unpack it, or save a spreadsheet as CSV."
                )

            def load(member: zipfile.ZipInfo) -> list[Any]:
                if member.file_size > LARGEST_MEMBER:
                    raise InputError(f"{export.name}: {member.filename} is larger than {LARGEST_MEMBER >> 20} MiB.")
                return _array(archive.read(member), f"{export.name}: {member.filename}")

            lists = [member for member, path in paths.items() if path.name in ("users.json", "org_users.json")]
            users = [user for member in lists for user in load(member)]
            yield from _profiles(users)
            names = _names(users)
            for member in days:
                yield from _day(load(member), paths[member], names)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{export.name} cannot be unpacked ({error}). Fetch it again.") from None


def _array(content: str | bytes, name: str) -> list[Any]:
    try:
        array = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). Export it again.") from None
    if not isinstance(array, list):
        raise InputError(f"{name} should hold a JSON array, as in a Slack export.")
    return array


@lru_cache(maxsize=1)
def _stored_names(path: Path, _version: int) -> dict[str, str]:
    return _names(_array(path.read_bytes(), str(path)))


def _names(users: list[Any]) -> dict[str, str]:
    return {user["id"]: user.get("name") or user["id"] for user in users if isinstance(user, dict) and "id" in user}


def _profiles(users: list[Any]) -> Iterator[Record]:
    for user in users:
        if isinstance(user, dict) and isinstance(profile := user.get("profile"), dict):
            yield Profile(
                account=user.get("name") or user.get("id"),
                name=profile.get("real_name") or user.get("real_name"),
                bio=profile.get("title"),
                avatar=profile.get("avatar_hash"),
            )


def _day(messages: list[Any], path: PurePosixPath, names: dict[str, str]) -> Iterator[Record]:
    records = partial(_message, path.parent.name, names)
    for number, message in enumerate(messages, 1):
        yield from taken_apart(records, message, f"{path.parent.name}/{path.name}, message {number}")


def _message(channel: str, names: dict[str, str], message: Json) -> Iterator[Record]:
    """`ts` is both a message's time and, within its channel, its id."""
    marked, user, root = message.get("text") or "", message.get("user", ""), message.get("thread_ts")
    if comment := message.get("comment") or (message.get("file") or {}).get("initial_comment"):
        marked, user = comment["comment"], comment.get("user", user)  # Older exports wrap it in a sentence of Slack's.
    written = comment or (message.get("subtype") in WRITTEN_SUBTYPES and not UPLOAD_NOTICE.match(marked))
    by_bot = "bot_id" in message or user == "USLACKBOT"
    yield Post(
        account=names.get(user, user),
        text=unescape(MARKUP.sub(partial(_as_typed, names), marked)),
        post_id=f"{channel}:{message['ts']}",
        time=message["ts"],
        thread=f"{channel}:{root}" if root else channel,
        reply_to=f"{channel}:{root}" if root else None,
        mentions=[names.get(mentioned, mentioned) for mentioned in MENTION.findall(marked)],
        user_id=user_id("slack", user),
        reason=None if written and marked.strip() and not by_bot else Reason.NOT_A_POST,
    )


def _as_typed(names: dict[str, str], markup: re.Match[str]) -> str:
    target, label = markup.groups()
    if target.startswith("@"):
        return f"@{names.get(target[1:], label or target[1:])}"
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    return label or (f"@{target[1:]}" if target.startswith("!") else target)
