"""A Discourse forum's posts: the rows of a Data Explorer query, or a topic's JSON."""

from collections.abc import Iterator
from typing import Any

from samehand.sources.cells.identifiers import DamagedIdError, post_identifier
from samehand.sources.rows.columns import DISCOURSE_FIELDS
from samehand.sources.rows.records import Parsed, Post, Profile, Reason, Remark, taken_apart, user_id
from samehand.sources.side.verdicts import answer

Json = dict[str, Any]
FLAGS = ("user_deleted", "cooked_hidden")
MODERATOR_POST, SMALL_ACTION = "2", "3"  # Values of `post_type`. The latter is a line such as "closed this topic".
BOTS = ("system", "discobot")


def recognises(value: Json) -> bool:
    return bool(_listed(value)) or {"topic_id", "post_number", "username", "cooked", "avatar_template"} <= value.keys()


def records(value: Json) -> Iterator[Parsed]:
    listed = _listed(value)
    for post in listed or [value]:
        yield from taken_apart(lambda own: _post(own, value.get("id")), post, "")
    if len((value.get("post_stream") or {}).get("stream") or ()) > len(listed):
        yield Remark("a Discourse topic's JSON holds only some of its posts; /t/ID.json?print=true gives up to 1,000")


def _listed(value: Json) -> list[Any]:
    stream = value.get("post_stream")
    posts = stream.get("posts") if isinstance(stream, dict) else value.get("latest_posts")
    return posts if isinstance(posts, list) else []


def _post(given: Json, topic: object) -> Iterator[Parsed]:
    post = Post(given["username"], given.get("raw") or given["cooked"], time=given.get("created_at"))
    post.thread = given.get("topic_id", topic)
    yield in_topic(post, {field: given.get(field) for field in DISCOURSE_FIELDS})
    yield Profile(post.account, name=given.get("name") or given.get("display_username"), seen=post.time)


def in_topic(post: Post, own: Json) -> Post:
    """Completes a post from its `DISCOURSE_FIELDS`. Its id becomes `topic/number`, by which replies name it."""
    try:
        cells = {field: _number(cell) for field, cell in (own | {"topic": post.thread}).items() if field not in FLAGS}
    except (DamagedIdError, TypeError):
        post.reason = Reason.MALFORMED
        return post
    topic, number, parent = cells["topic"], cells.get("post_number"), cells.get("reply_to_post_number")
    if topic and number:
        post.thread, post.post_id, post.url = topic, f"{topic}/{number}", post.url or f"/t/{topic}/{number}"
        post.reply_to = f"{topic}/{parent}" if parent else None
    user = cells.get("user_id") or ""
    post.user_id, post.writer_id, post.service = user_id("discourse", user), user, "discourse"
    typed = not cells.get("action_code") and bool(str(post.text or "").strip())
    notice = cells.get("post_type") == SMALL_ACTION or (cells.get("post_type") == MODERATOR_POST and not typed)
    if any(answer(own.get(flag)) for flag in FLAGS) or (not post.account and not user):
        post.reason = Reason.DELETED  # The text is then the forum's own notice.
    elif notice or post.account in BOTS or f"{user or post.account}".startswith("-"):
        post.reason = Reason.NOT_A_POST
    return post


def _number(cell: object) -> str | None:
    number = post_identifier(cell)
    return None if number is None or number.lower() in ("null", "nan", "\\n") else number
