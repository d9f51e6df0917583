"""A ConvoKit corpus's utterances, under the present key names and the older ones."""

from collections.abc import Iterator
from typing import Any

from samehand.sources.records import Post, Reason, Record

GONE = ("[deleted]", "[removed]")  # Its Reddit corpora keep these.


def recognises(value: dict[str, Any]) -> bool:
    keys = value.keys()
    return {"id", "text"} <= keys and ({"speaker", "conversation_id"} <= keys or {"user", "root"} <= keys)


def records(value: dict[str, Any]) -> Iterator[Record]:
    speaker, text = value.get("speaker", value.get("user")), value["text"]
    gone = speaker in GONE or text in GONE
    yield Post(
        account=None if speaker in GONE else speaker,
        text=text,
        post_id=value["id"],
        time=value.get("timestamp"),
        thread=value.get("conversation_id", value.get("root")),
        reply_to=value.get("reply-to", value.get("reply_to")),
        reason=Reason.DELETED if gone else None if text else Reason.NOT_A_POST,
    )
