"""Which column of a table holds which field."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from samehand.errors import InputError
from samehand.sources.rows.records import NoPostsError, Remark

_MOST_NAMED = 200
POSITION = re.compile(r"(_c)?(\d{1,4})")


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Returns a column's name without case and signs, so that `Post ID`, `post_id` and `postId` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Layout:
    """A kind of table: its fields, each with other names that exports give it, likeliest first."""

    synonyms: Mapping[str, str]
    required: tuple[str, ...]
    chosen: Mapping[str, str] = field(default_factory=dict)
    advice: str = "Give the file a header row with the columns {required}."

    def choosing(self, chosen: Mapping[str, str]) -> "Layout":
        return replace(self, chosen=chosen)

    def match(self, names: Sequence[str], *, positions: bool = True) -> dict[str, int]:
        """Returns by field the index of its column among `names`. The user's choices come first."""
        folded = [fold(name) for name in names]
        found = {}
        for wanted, name in self.chosen.items():
            if name and name in names:
                found[wanted] = names.index(name)
            elif fold(name) and fold(name) in folded:
                found[wanted] = folded.index(fold(name))
            elif positions and (index := position(name)) is not None and 0 <= index < len(names):
                found[wanted] = index
        for wanted, synonyms in self.synonyms.items():
            if wanted not in self.chosen:
                indexes = (folded.index(name) for name in map(fold, [wanted, *synonyms.split()]) if name in folded)
                index = next((index for index in indexes if index not in found.values()), None)
                if index is not None:
                    found[wanted] = index
        return found

    def lacking(self, found: Mapping[str, int]) -> list[str]:
        wanted = dict.fromkeys([*self.required, *(wanted for wanted, name in self.chosen.items() if name)])
        return [name for name in wanted if name not in found]

    def require(self, names: Sequence[str], source: str, *, positions: bool = True) -> dict[str, int]:
        """Returns what `match` does, but raises if a needed column is missing or doubled."""
        found = self.match(names, positions=positions)
        if lacking := self.lacking(found):
            shown = ", ".join(ascii(name[:30])[1:-1] if not name.isprintable() else name[:30] for name in names[:25])
            missing = " or ".join(self.chosen.get(name) or name for name in lacking)
            flags = " ".join(f"--column {name}=NAME" for name in lacking)
            advice = self.advice.format(flags=flags, required=" and ".join(self.required))
            # Only a file without the essentials can pass for something else that lay in the folder.
            error = NoPostsError if set(lacking) & set(self.required) else InputError
            raise error(f"{source} has no {missing} column (found: {shown}). {advice}")
        for wanted, index in found.items():
            if (
                wanted not in WRITER_FIELDS
                and list(names).count(names[index]) > 1
                and position(self.chosen.get(wanted, "")) is None
            ):
                raise InputError(f"{source} has two columns named {names[index]}. Rename one of them.")
        return found

    def guesses(self, names: Sequence[str], found: Mapping[str, int], *, fixed: bool = False) -> Iterator[Remark]:
        """Tells which columns were taken for a field and, unless a platform has `fixed` them, which were ignored."""
        for wanted, index in found.items():
            if wanted not in (*self.chosen, *WRITER_FIELDS) and fold(names[index]) != fold(wanted):
                yield Remark(f"took the column {names[index]} as {wanted}; --column {wanted}=NAME picks another")
        if not fixed and (unread := ignored(names, found)):
            yield Remark(f"of the posts, {unread}; --column FIELD=NAME reads one as a field")


def ignored(names: Sequence[str], found: Mapping[str, int]) -> str:
    """Returns words that name the columns which no field is read from, or "" if there are none.

    A nested column counts as one, unless a part of it is read.
    """
    found = {wanted: index for wanted, index in found.items() if wanted not in WRITER_FIELDS}
    read = {names[index].partition(".")[0] for index in found.values() if "." in names[index]}
    others = (name for index, name in enumerate(names) if index not in found.values())
    return ignored_words(name if (top := name.partition(".")[0]) in read or not top else top for name in others)


def ignored_words(names: Iterable[str]) -> str:
    shown = [ascii(name[:60]) if not name.isprintable() else name[:60] for name in dict.fromkeys(names) if name.strip()]
    more = f" and {len(shown) - _MOST_NAMED:,} more" * (len(shown) > _MOST_NAMED)
    return f"ignored the column{'s' * (len(shown) > 1)} {', '.join(shown[:_MOST_NAMED])}{more}" if shown else ""


def unheeded(chosen: Mapping[str, str]) -> Iterator[Remark]:
    """Yields a remark if `--column` was given for a platform's export, whose fields are fixed."""
    if named := sorted(wanted for wanted, name in chosen.items() if name):
        yield Remark(f"--column {', '.join(named)} applies to tables, and was passed over in a platform's own export")


def position(name: str) -> int | None:
    """Returns the index that `3` (counted from 1) or Spark's `_c2` stands for."""
    found = POSITION.fullmatch(name)
    return None if not found else int(found[2]) - (0 if found[1] else 1)


ACCOUNT_NAMES = (
    "account_id account_name author screen_name user_screen_name author_username user_username username user nick "
    "handle speaker sender user_id author_id sender_id author_name nickname"
)
DISCOURSE_FIELDS = (
    "post_number", "reply_to_post_number", "post_type", "action_code", "user_id", "user_deleted", "cooked_hidden"
)  # fmt: skip
WRITER_FIELDS = {
    "writer_id": "user_id author_id sender_id from_id poster_id member_id author_channel_id",
    "writer_name": "display_name author_display_name author_name sender_name real_name full_name nickname username",
}
"""Columns that are read only to see that an account is one person."""


class _PostLayout(Layout):
    def match(self, names: Sequence[str], *, positions: bool = True) -> dict[str, int]:
        """Matches the columns, and Discourse's further fields too, unless the user chose the columns of ids."""
        found = super().match(names, positions=positions)
        folded = [fold(name) for name in names]
        if {"topicid", "postnumber"} <= set(folded) and not any(
            map(self.chosen.get, ("post_id", "reply_to", "thread"))
        ):
            found = {field: index for field, index in found.items() if field not in ("post_id", "reply_to")}
            found["thread"] = folded.index("topicid")
            found |= {field: folded.index(fold(field)) for field in DISCOURSE_FIELDS if fold(field) in folded}
        return found


POST_COLUMNS = _PostLayout(
    synonyms={
        "account": ACCOUNT_NAMES,
        "text": "full_text body content message message_text comment tweet raw cooked",
        "post_id": "message_id comment_id tweet_id id",
        "time": "timestamp created_at created_utc datetime sent_at posted_at created date",
        "thread": "thread_id conversation_id conversation channel channel_id room room_id topic_id",
        "reply_to": "reply_to_id in_reply_to parent_id",
        "repost_of": "retweet_of",
        "mentions": "",
        "url": "permalink post_url message_url tweet_url",
        **WRITER_FIELDS,
        "date": "",  # Matched only beside another time column, which may then hold just the clock.
    },
    required=("account", "text"),
    advice="Name it with {flags}; in a file without a header, give the position from 1.",
)
