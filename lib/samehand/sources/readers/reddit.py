"""Reddit comments and submissions, as the Pushshift and Arctic Shift dumps hold them."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import unescape

import numpy as np
import regex

from samehand.sources.rows.records import DELETED, Parsed, Post, Reason, user_id

SITE = "https://www.reddit.com"
# Reddit's editor escapes an underscore or a hyphen for Markdown.
USER_LINK = regex.compile(r"(?<![\w/])(?:/?u|/user)/((?:[\w-]|\\[_-]){3,20})", regex.IGNORECASE)


def recognises(value: dict[str, Any]) -> bool:
    if not {"author", "id", "created_utc"} <= value.keys():
        return False
    return "title" in value or ("body" in value and not value.keys().isdisjoint(("link_id", "parent_id", "subreddit")))


def records(value: dict[str, Any]) -> Iterator[Parsed]:
    """Yields a comment's or a submission's post. Its id starts with `t1_` or `t3_`, as in `parent_id`."""
    comment = "body" in value
    parts = [value["body"]] if comment else [value["title"], value.get("selftext")]
    text = unescape("\n\n".join(part for part in parts if part and part not in DELETED))
    post_id = _full_name("t1_" if comment else "t3_", value["id"])
    thread = _full_name("t3_", value.get("link_id")) if comment else post_id
    yield Post(
        account=value["author"],
        text=text,
        post_id=post_id,
        time=value.get("created_utc"),
        thread=thread,
        reply_to=_parent(value["parent_id"], thread) if comment and "parent_id" in value else None,
        repost_of=None if comment else value.get("crosspost_parent"),
        mentions=mentioned(text),
        loose_mentions=True,
        url=address(value.get("permalink")) or _built_address(thread, post_id),
        user_id=user_id("reddit", value.get("author_fullname")),
        reason=None if text else Reason.DELETED,
    )


def mentioned(text: str) -> list[str]:
    """Returns the name of each `u/name`, in the letter case in which it was typed."""
    return [name.replace("\\", "") for name in USER_LINK.findall(text)] if "/" in text else []


def address(permalink: object) -> object:
    return SITE + permalink if isinstance(permalink, str) and permalink.startswith("/") else permalink


def _built_address(thread: str | None, post_id: str | None) -> str | None:
    if not thread or not post_id:
        return None
    return f"{SITE}/comments/{thread[3:]}/" + ("" if post_id == thread else f"_/{post_id[3:]}/")


def _parent(given: Any, thread: str | None) -> str | None:
    """Returns the id of what a comment answers. Some dumps give none for an answer to the submission itself."""
    return thread if _full_name("t3_", given) in (None, thread) else _full_name("t1_", given)


def _full_name(kind: str, given: Any) -> str | None:
    """Returns an id in base 36 after its `kind`. Some dumps leave out the kind, and some write it in decimal."""
    if given is None or given == "":
        return None
    name = np.base_repr(given, 36).lower() if isinstance(given, int) else given
    return name if name.startswith(("t1_", "t3_")) else kind + name
