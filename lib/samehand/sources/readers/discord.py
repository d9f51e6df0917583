"""A channel as DiscordChatExporter writes it in JSON."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from samehand.sources.cells.user_names import Named, under_one_name
from samehand.sources.files.exports import Export
from samehand.sources.readers.json_repair import unless_damaged
from samehand.sources.readers.json_values import items
from samehand.sources.rows.records import NoPostsError, Parsed, Post, Profile, Reason, user_id

OPENING = re.compile(r'\s*\{(?=.*?"channel"\s*:\s*\{)(?=.*?"messages"\s*:\s*\[)', re.DOTALL)
WRITTEN_TYPES = ("Default", "Reply", 0, 19, "0", "19")  # The others are joins, pins, calls and the like.
DELETED_USER = "456226577798135808"  # Discord gives every deleted account's messages this one author.
DIRECT_MESSAGES = "0"  # The exporter's stand-in for a server's id.


def recognises(opening: str) -> bool:
    return bool(OPENING.match(opening))


def read(export: Export) -> Iterator[Parsed]:
    channel, guild = (next(items(export, key), None) for key in ("channel", "guild"))
    if not isinstance(channel, dict):
        raise NoPostsError(f"{export.name} has no `channel`, so it is not DiscordChatExporter's JSON. Check --format.")
    server = guild.get("id") if isinstance(guild, dict) else None
    records = partial(_records, "@me" if server == DIRECT_MESSAGES else server, channel.get("id"))

    def messages() -> Iterator[Parsed]:
        for number, message in enumerate(items(export, "messages.item"), 1):
            yield from unless_damaged(records, message, f"message {number}")

    return under_one_name(messages)


def _records(server: Any, channel: Any, message: dict[str, Any]) -> Iterator[Parsed]:
    author, text = message["author"], message.get("content") or ""
    post = Post(
        account=_name(author),
        text=text,
        post_id=message["id"],
        time=message.get("timestamp"),
        thread=channel,
        reply_to=(message.get("reference") or {}).get("messageId"),
        mentions=[Named(user_id("discord", user.get("id")), _name(user)) for user in message.get("mentions") or ()],
        url=f"https://discord.com/channels/{server}/{channel}/{message['id']}" if server and channel else None,
        # A webhook posts under many names with one id.
        user_id=user_id("discord", author.get("id")) if _name(author) and not author.get("isBot") else None,
    )
    if post.account is None:
        post.reason = Reason.DELETED
    elif author.get("isBot") or message.get("type", "Default") not in WRITTEN_TYPES or not text.strip():
        post.reason = Reason.NOT_A_POST
    yield post
    if not post.reason:
        yield Profile(post.account, name=author.get("nickname"), seen=post.time)


def _name(user: dict[str, Any]) -> str | None:
    """Returns a user's unique name, which before 2023 took four digits, or None for a deleted user."""
    if user.get("id") == DELETED_USER or user.get("name") == "Deleted User":
        return None
    name, digits = user.get("name") or user["id"], user.get("discriminator") or ""
    return f"{name}#{digits}" if digits.strip("0") else name
