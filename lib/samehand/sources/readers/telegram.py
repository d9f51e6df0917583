"""Telegram Desktop's result.json, of one chat or of all (core.telegram.org/import-export)."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import ijson

from samehand.sources.cells.user_names import Named, under_one_name
from samehand.sources.files.exports import Export
from samehand.sources.readers.json_repair import unless_damaged
from samehand.sources.readers.json_values import events
from samehand.sources.rows.records import UNKNOWN_POST, NoPostsError, Parsed, Post, Profile, Reason, user_id

Json = dict[str, Any]
ONE_CHAT = re.compile(
    r'\s*\{(?=.*?"messages"\s*:\s*\[)'
    r'(?=.*?("(from|actor)_id"\s*:|"type"\s*:\s*"(saved_messages|(personal|bot)_chat|(private|public)_\w+)"))',
    re.DOTALL,
)
# The chats come last, and may be far down.
ALL_CHATS = re.compile(r'"personal_information"\s*:\s*\{|"(chats|(frequent_)?contacts)"\s*:\s*\{\s*"(about|list)"')
CHATS = ("", "chats.list.item", "left_chats.list.item")
MESSAGES = {f"{chat}.messages.item".lstrip(".") for chat in CHATS}
SET_ASIDE = {"quote": "blockquote", "blockquote": "blockquote", "embed_post": "blockquote", "code": "pre", "pre": "pre"}
CHAT_FIELDS = {f"{chat}.{field}".lstrip("."): field for chat in CHATS for field in ("id", "type")}


def recognises(opening: str) -> bool:
    return bool(ONE_CHAT.match(opening) or (opening.startswith("{") and ALL_CHATS.search(opening)))


def read(export: Export) -> Iterator[Parsed]:
    return under_one_name(partial(_records, export))


def _records(export: Export) -> Iterator[Parsed]:
    chats: dict[int, Json] = {}
    number, topics, last = 0, {}, None
    for number, (place, fields, message) in enumerate(_messages(export), 1):
        if place != last:
            topics, last = dict[Any, Any](), place
        if not fields.keys() >= {"id", "type"}:  # A program that sorted the keys put them after the messages.
            chats = chats or {at: whole for at, whole, _ in _messages(export)}
            fields = chats[place]
        yield from unless_damaged(partial(_message, fields, topics), message, f"message {number}")
    if not number:
        raise NoPostsError(f"{export.name} holds no Telegram messages. Export the chats too, as JSON.")


def _messages(export: Export) -> Iterator[tuple[int, Json, Any]]:
    """Yields each message after the number of its chat and the chat's fields, which fill as they are read."""
    stream, place, chat = events(export), 0, dict[str, Any]()
    for prefix, event, value in stream:
        if prefix in MESSAGES and event == "start_map":
            message = ijson.ObjectBuilder()
            message.event(event, value)
            for inner, event, value in stream:
                message.event(event, value)
                if event == "end_map" and inner == prefix:
                    break
            yield place, chat, message.value
        elif prefix in CHAT_FIELDS:
            chat[CHAT_FIELDS[prefix]] = value
        elif prefix in CHATS and event == "start_map":
            place, chat = place + 1, dict[str, Any]()


def _message(chat: Json, topics: dict[Any, Any], message: Json) -> Iterator[Parsed]:
    """Yields the records of one message. `topics` has the topic of each earlier one, in a group that has topics."""
    room, number, parent = chat.get("id", ""), message["id"], message.get("reply_to_message_id")
    elsewhere = message.get("reply_to_peer_id")
    # A message in a topic answers the topic's opening notice, or another message in it.
    topic = number if message.get("action") == "topic_created" else None if elsewhere else topics.get(parent)
    if topic:
        topics[number] = topic
    sender, parts = message.get("from_id"), message.get("text") or _rich_parts(message.get("rich_message"))
    parts = [parts] if isinstance(parts, str) else parts
    name = unsigned = message.get("from") or sender  # A deleted account keeps only its id.
    # Several people write as one channel, or as one group's anonymous administrators, and may sign their posts.
    if signature := None if str(sender).startswith("user") else message.get("author"):
        name, sender = f"{signature} ({name})", f"{sender}/{signature}"
    post = Post(
        account=name,
        text=_text(parts),
        post_id=f"{room}:{number}",
        time=message.get("date_unixtime") or message.get("date"),
        thread=f"{room}:{topic}" if topic else room,
        reply_to=f"{re.sub('^[a-z]+', '', str(elsewhere or room))}:{parent}" if parent and parent != topic else None,
        mentions=[named for part in parts if isinstance(part, dict) and (named := _mention(part))],
        url=f"https://t.me/c/{room}/{number}" if str(chat.get("type")).endswith(("supergroup", "channel")) else None,
        user_id=_user(sender),
        former_name=unsigned if signature else None,
        loose_mentions=True,
    )
    if message.get("type", "message") != "message" or "via_bot" in message:
        post.reason = Reason.NOT_A_POST
    elif "forwarded_from" in message:  # It is null where the source was deleted.
        source = Named(_user(message.get("forwarded_from_id")), message["forwarded_from"])
        post.text, post.repost_of, post.mentions = None, UNKNOWN_POST, [source]
    elif not post.text.strip():
        post.reason = Reason.NOT_A_POST
    yield post
    if signature and not post.reason:
        yield Profile(name, name=signature)


def _rich_parts(block: Any) -> list[Any]:
    """Returns a `rich_message`, or a block of it, as the parts of an ordinary message's text."""
    parts = list(_rich_blocks(block))
    return parts[:-1] if parts[-1:] == ["\n"] else parts


def _rich_blocks(block: Any) -> Iterator[Any]:
    if isinstance(block, list):
        for inner in block:
            yield from _rich_blocks(inner)
    elif isinstance(block, dict) and block.get("type") in SET_ASIDE:
        yield {"type": SET_ASIDE[block["type"]], "text": _text(_rich_parts(block | {"type": None}))}
    elif isinstance(block, dict):
        for key in ("title", "text", "caption"):
            if line := list(_rich_text(block.get(key))):
                yield from [*line, "\n"]
        yield from _rich_blocks([block.get(key) for key in ("blocks", "block", "items", "rows", "cells")])


def _rich_text(node: Any) -> Iterator[Any]:
    if isinstance(node, list):
        for inner in node:
            yield from _rich_text(inner)
    elif isinstance(node, dict) and node.get("type") in ("code", "mention", "mention_name"):
        yield node | {"text": _text(list(_rich_text(node.get("text"))))}
    elif node:
        yield from _rich_text(node.get("text")) if isinstance(node, dict) else [node]


def _user(peer: object) -> str | None:
    return user_id("telegram", peer and str(peer).removeprefix("user"))


def _mention(part: Json) -> Named | str | None:
    if part.get("type") == "mention_name":
        return Named(_user(part.get("user_id")), part["text"])
    return part["text"].removeprefix("@") if part.get("type") == "mention" else None


def _text(parts: list[Any]) -> str:
    """Joins a message's parts. Quotations and code get their typed marks, so that they are not taken as own words."""
    text, block_ended = "", False
    for part in parts:
        kind, words = (part.get("type"), part["text"]) if isinstance(part, dict) else (None, part)
        block = kind in ("blockquote", "pre")
        if kind == "blockquote":
            words = re.sub(r"(?m)^(?=.)", "> ", words)
        elif kind in ("pre", "code"):
            words = f"```\n{words}\n```" if block else f"`{words}`"
        if (block or block_ended) and text and words and "\n" not in (text[-1], words[0]):
            text += "\n"
        text, block_ended = text + words, block
    return text
