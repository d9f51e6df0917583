"""Reddit comments and submissions, as the Pushshift and Arctic Shift dumps hold them."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import unescape

import regex

from samehand.sources.records import DELETED, Post, Reason, Record

USER_LINK = regex.compile(r"(?<![\w/])/?u/([\w-]{3,20})")


def recognises(value: dict[str, Any]) -> bool:
    if not {"author", "id", "created_utc"} <= value.keys():
        return False
    return "title" in value or ("body" in value and not value.keys().isdisjoint(("link_id", "parent_id", "subreddit")))


def records(value: dict[str, Any]) -> Iterator[Record]:
    """Ids are Reddit's full names (`t1_` a comment, `t3_` a submission), which is how `parent_id` refers to them."""
    comment = "body" in value
    parts = [value["body"]] if comment else [value["title"], value.get("selftext")]
    text = unescape("\n\n".join(part for part in parts if part and part not in DELETED))
    prefix = "t1_" if comment else "t3_"
    post_id = prefix + value["id"].removeprefix(prefix)
    yield Post(
        account=value["author"],
        text=text,
        post_id=post_id,
        time=value.get("created_utc"),
        thread=value.get("link_id") if comment else post_id,
        reply_to=value.get("parent_id") if comment else None,
        repost_of=None if comment else value.get("crosspost_parent"),
        mentions=USER_LINK.findall(text) if "u/" in text else [],
        reason=None if text else Reason.DELETED,
    )
