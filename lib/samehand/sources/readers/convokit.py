"""A ConvoKit corpus's utterances, under the present key names and the older ones."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import unescape

from samehand.sources.readers import reddit
from samehand.sources.rows.records import Parsed, Post, Reason

REDDIT_METADATA = {"subreddit", "top_level_comment", "permalink", "author_flair_text"}


def recognises(value: dict[str, Any]) -> bool:
    keys = value.keys()
    utterance = {"id", "text"} <= keys and ("timestamp" in keys or "reply-to" in keys)
    return utterance and ({"speaker", "conversation_id"} <= keys or {"user", "root"} <= keys)


def records(value: dict[str, Any]) -> Iterator[Parsed]:
    post = Post(
        account=value.get("speaker", value.get("user")),
        text=value["text"],
        post_id=value["id"],
        time=value.get("timestamp"),
        thread=value.get("conversation_id", value.get("root")),
        reply_to=value.get("reply-to", value.get("reply_to")),
        reason=None if value["text"] else Reason.NOT_A_POST,
        free_time=True,
        maybe_counted=True,
    )
    if isinstance(meta := value.get("meta"), dict) and meta.keys() & REDDIT_METADATA and post.text:
        post.text, post.service = unescape(post.text), "reddit"
        post.mentions, post.loose_mentions = reddit.mentioned(post.text), True
        post.url = reddit.address(meta.get("permalink"))
    yield post
