"""What a page shows of one account. It is made from the account's stored posts when a pair is opened."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.sittings import DAY, HOUR
from samehand.linkage.encoding.text_features import habit_codes
from samehand.linkage.encoding.views import CONTACTS, HABITS
from samehand.linkage.index import StoredIndex
from samehand.report.habits import count_habits
from samehand.report.style_or_subject import StyleTest
from samehand.report.typing_style import TYPING_STYLE
from samehand.report.wording import Row
from samehand.text.words import code_of

POSTS_READ, CHARACTERS_READ, CHARACTERS_IN_ALL = 300, 1000, 10_000
CONTACTS_KEPT = 60
_SHORT_POST, _ACCOUNTS_AVERAGED, _SAMPLES_KEPT = 200, 300, 256
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Samples:
    def __init__(self, index: StoredIndex) -> None:
        self._index, self._is_style = index, StyleTest(index.space.community.everyday.tolist())
        self._cached = lru_cache(_SAMPLES_KEPT)(self._sample)

    def of(self, accounts: Iterable[str]) -> dict[str, Row]:
        """Returns the samples of those `accounts` that the index has."""
        samples = [self._cached(name) for name in accounts if name in self._index.numbers]
        typing = _typing([[post["own_text"] for post in own["excerpts"]] for own in samples]).tolist()
        return {own["account"]: {**own, "typing": shares} for own, shares in zip(samples, typing, strict=True)}

    @cached_property
    def usual_typing(self) -> list[float]:
        """The average account's share of posts that show each of `TYPING_STYLE`."""
        histories = map(self._index.history, islice(self._index.numbers, _ACCOUNTS_AVERAGED))
        texts = [own.posts.rows["own_text"].take(own.accounts[0].rows[:POSTS_READ]).to_pylist() for own in histories]
        return _typing(texts).mean(0).tolist()

    def _sample(self, account: str) -> Row:
        """Returns these for an account of the index, to which `of` adds its `typing`:

        posts     how many it wrote
        hours     posts in each UTC hour
        days      [(day since 1970, posts)]
        habits    [(habit, uses, occasions, accounts that have it, example)]: those that few accounts have
        is_style  tells whether a habit is one of style, and not of a subject
        excerpts  [(place, time, thread, text, own_text)]: a sample of its posts, those that read best first
        contacts  [(contact, posts, accounts that address it)]
        """
        history = self._index.history(account)
        posts, rows = history.posts, history.accounts[0].rows
        seconds, own = posts.seconds[rows[posts.dated[rows]]], posts.rows.slice(rows[0], len(rows))
        excerpts = _excerpts(own, posts.own[rows])
        addressed = Counter(own["contacts"].flatten().to_pylist())
        contacts = sorted(addressed, key=lambda name: (-addressed[name], name))[:CONTACTS_KEPT]
        speakers = self._index.accounts_with(CONTACTS, np.array([*map(code_of, contacts)], np.uint32)).tolist()
        days, counts = np.unique(seconds // DAY, return_counts=True)
        return {
            "account": account,
            "posts": len(rows),
            "hours": np.bincount(seconds // HOUR % 24, minlength=24).tolist(),
            "days": [{"day": day, "posts": count} for day, count in zip(days.tolist(), counts.tolist(), strict=True)],
            "is_style": self._is_style,
            "habits": self._rare_habits(excerpts),
            "excerpts": excerpts,
            "contacts": [
                {"contact": name, "posts": addressed[name], "accounts": count}
                for name, count in zip(contacts, speakers, strict=True)
            ],
        }

    def _rare_habits(self, excerpts: list[dict[str, Any]]) -> list[Row]:
        """Returns the posts' habits that a few accounts have: more than one, and at most a fifth."""
        days = [(post["time"] or "")[:10] or post["thread"] or post["place"] for post in excerpts]
        habits = count_habits([post["own_text"] for post in excerpts], days)
        counts = self._index.accounts_with(HABITS, habit_codes([habit.habit for habit in habits])).tolist()
        most = max(len(self._index.numbers) / 5, 3)
        return [
            {**habit._asdict(), "accounts": count}
            for habit, count in zip(habits, counts, strict=True)
            if 2 <= count <= most
        ]


def _excerpts(posts: pa.RecordBatch, own: np.ndarray) -> list[dict[str, Any]]:
    """Draws posts by their hashes, up to POSTS_READ and CHARACTERS_IN_ALL."""
    drawn = np.argsort(posts["content"].to_numpy(), kind="stable")[:POSTS_READ]
    lengths = pc.utf8_length(posts["own_text"]).to_numpy()[drawn].clip(max=CHARACTERS_READ)
    drawn = drawn[np.cumsum(lengths) <= CHARACTERS_IN_ALL]
    columns = posts.select(["second", "thread", "text", "own_text"]).take(drawn).to_pydict()
    found = [
        {
            "time": None if second is None else (_EPOCH + timedelta(seconds=second)).isoformat(" ", "minutes")[:16],
            "thread": thread,
            "text": text[:CHARACTERS_READ],
            "own_text": own_text[:CHARACTERS_READ] * bool(counts),
        }
        for counts, second, thread, text, own_text in zip(own[drawn], *columns.values(), strict=True)
    ]
    found.sort(key=lambda post: len(post["text"]) > _SHORT_POST or len(post["own_text"]) < 20)
    return [{"place": place, **post} for place, post in enumerate(found)]


def _typing(accounts: list[list[str]]) -> np.ndarray:
    """Returns (accounts, TYPING_STYLE): the share of each one's texts that show it."""
    texts, sizes = (
        pa.array([text for own in accounts for text in own], pa.string()),
        np.array([*map(len, accounts)], int),
    )
    shown = (pc.match_substring_regex(texts, pattern).to_numpy(False) for pattern in TYPING_STYLE.values())
    writers = np.repeat(np.arange(len(sizes)), sizes)
    return np.column_stack([np.bincount(writers, own, len(sizes)) / sizes for own in shown])
