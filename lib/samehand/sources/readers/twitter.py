"""Twitter's API v1.1 and v2: single tweets, pages of results, stream messages, and twarc's flattened tweets.

A retweet is kept without text, with `repost_of` and its author as a mention: an edge, never the retweeter's writing.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.sax.saxutils import unescape

from samehand.sources.rows.records import UNKNOWN_POST, Parsed, Post, Profile, Reason, taken_apart, unusable, user_id

Json = dict[str, Any]
STREAM_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
ADDRESS = "https://twitter.com/i/web/status/{}"  # Without the handle, which may change.
RETWEET_OF = re.compile(r"RT @(\w+): ")


def recognises(value: Json) -> bool:
    return _is_v1(value) or _is_v2(value) or bool(_page(value)) or _is_notice(value)


def records(value: Json) -> Iterator[Parsed]:
    if _is_notice(value):
        yield unusable(Reason.NOT_A_POST, json.dumps(value, default=str))
    elif page := _page(value):
        included = value.get("includes") or {}
        users = {user["id"]: user for user in included.get("users", ())}
        tweets = {tweet["id"]: tweet for tweet in included.get("tweets", ())}
        for tweet in page:
            yield from taken_apart(partial(_tweet, users, tweets), tweet, "")
    else:
        yield from _tweet({}, {}, value)


def _tweet(users: dict[str, Json], tweets: dict[str, Json], tweet: Json) -> Iterator[Parsed]:
    return _v1(tweet) if "user" in tweet else _v2(tweet, users, tweets)


def _is_v1(value: Json) -> bool:
    user = value.get("user")
    return isinstance(user, dict) and ("id_str" in value or ("screen_name" in user and "id" in value))


def _is_v2(value: Json) -> bool:
    marks = ("referenced_tweets", "public_metrics", "edit_history_tweet_ids", "reply_settings", "__twarc")
    return "id" in value and "text" in value and any(key in value for key in marks)


def _is_notice(value: Json) -> bool:
    if len(value) == 1 and value.keys() <= STREAM_NOTICES:
        return True
    return bool(value) and value.keys() <= {"meta", "errors", "__twarc"}


def _page(value: Json) -> list[Json]:
    held = value.get("data") or value.get("statuses")
    tweets: list[Any] = held if isinstance(held, list) else [held]
    first = tweets[0]
    return tweets if isinstance(first, dict) and "id" in first and ("text" in first or "full_text" in first) else []


def _v1(tweet: Json) -> Iterator[Parsed]:
    user, original = tweet["user"], tweet.get("retweeted_status")
    whole = tweet.get("extended_tweet") or tweet
    post = Post(
        account=_v1_name(user),
        post_id=tweet.get("id_str") or tweet["id"],
        time=tweet.get("created_at"),
        reply_to=tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id"),
        url=ADDRESS.format(tweet.get("id_str") or tweet["id"]),
        user_id=user_id("twitter", user.get("id_str") or user.get("id")),
    )
    if original:
        post.repost_of, post.mentions = original.get("id_str") or original["id"], [_v1_name(original.get("user"))]
    else:
        post.text = unescape(whole.get("full_text") or whole["text"])
        if "entities" in whole:
            named = [mention["screen_name"] for mention in whole["entities"].get("user_mentions", ())]
            quoted = (tweet.get("quoted_status") or {}).get("user")
            post.mentions = [*named, tweet.get("in_reply_to_screen_name"), _v1_name(quoted)]
    yield post
    if "screen_name" in user:
        yield Profile(
            account=post.account,
            name=user.get("name"),
            bio=user.get("description"),
            location=user.get("location"),
            created=user.get("created_at"),
            followers=user.get("followers_count"),
            friends=user.get("friends_count"),
            avatar=_avatar(user.get("profile_image_url_https") or user.get("profile_image_url")),
            seen=post.time,
            user_id=post.user_id,
        )


def _v1_name(user: Json | None) -> Any:
    return user and (user.get("screen_name") or user.get("id_str") or user.get("id"))


def _v2(tweet: Json, users: dict[str, Json], tweets: dict[str, Json]) -> Iterator[Parsed]:
    def author(of: Json) -> Json:
        return of.get("author") or users.get(of.get("author_id", "")) or {}

    def name(of: Json) -> Any:
        return author(of).get("username") or of.get("author_id")

    referenced = {link["type"]: tweets.get(link["id"], link) for link in tweet.get("referenced_tweets") or ()}
    whole = tweet.get("note_tweet") or tweet
    post = Post(name(tweet), None, tweet["id"], tweet.get("created_at"), tweet.get("conversation_id"))
    post.url = ADDRESS.format(tweet["id"])
    post.user_id = user_id("twitter", tweet.get("author_id") or author(tweet).get("id"))
    post.reply_to = referenced.get("replied_to", {}).get("id")
    prefix = RETWEET_OF.match(tweet["text"])
    if original := referenced.get("retweeted"):
        post.repost_of = original["id"]
        post.mentions = [author(original).get("username") or original.get("author_id") or (prefix and prefix[1])]
    elif prefix and not referenced:  # The API gives `referenced_tweets` only when asked.
        post.repost_of, post.mentions = UNKNOWN_POST, [prefix[1]]
    else:
        post.text = unescape(whole["text"])
        if "entities" in whole or "@" not in post.text:
            named = [mention["username"] for mention in (whole.get("entities") or {}).get("mentions", ())]
            post.mentions = [*named, *(author(other).get("username") for other in referenced.values())]
    yield post
    if (user := author(tweet)).get("username"):
        counts = user.get("public_metrics") or {}
        yield Profile(
            account=post.account,
            name=user.get("name"),
            bio=user.get("description"),
            location=user.get("location"),
            created=user.get("created_at"),
            followers=counts.get("followers_count"),
            friends=counts.get("following_count"),
            avatar=_avatar(user.get("profile_image_url")),
            seen=post.time,
            user_id=post.user_id,
        )


def _avatar(address: str | None) -> str | None:
    """Returns an avatar's address, or None for the default picture, which millions share."""
    return None if not address or "default_profile" in address else address
