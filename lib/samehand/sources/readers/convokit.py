"""A ConvoKit corpus's utterances, under the present key names and the older ones."""

from collections.abc import Iterator
from typing import Any

from samehand.sources.records import Post, Reason, Record


def recognises(value: dict[str, Any]) -> bool:
    keys = value.keys()
    utterance = {"id", "text"} <= keys and ("timestamp" in keys or "reply-to" in keys)
    return utterance and ({"speaker", "conversation_id"} <= keys or {"user", "root"} <= keys)


def records(value: dict[str, Any]) -> Iterator[Record]:
    yield Post(
        account=value.get("speaker", value.get("user")),
        text=value["text"],
        post_id=value["id"],
        time=value.get("timestamp"),
        thread=value.get("conversation_id", value.get("root")),
        reply_to=value.get("reply-to", value.get("reply_to")),
        reason=None if value["text"] else Reason.NOT_A_POST,
        free_time=True,
    )
