"""A new account as `check` reads it: which of its words are its own, and which are copies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.histories import Histories, PostTable
from samehand.linkage.encoding.notices import Notices
from samehand.linkage.encoding.passages import FEW_WRITERS, UNDATED
from samehand.linkage.encoding.post_features import IN_CONTEXT, in_histories, with_features, with_own_words
from samehand.linkage.index import FEWEST_POSTS, StoredIndex
from samehand.linkage.settings import CheckSettings
from samehand.text.own_words import PASTED_SHARE, OwnWords

_MOST_POSTS, _WORDS_IN_FEW_POSTS = 2000, 200
_IMITATED_SHARE = 2 / 3


class NewPost(NamedTuple):
    text: str
    second: int | None
    """Since 1970."""
    mentions: Sequence[str]
    thread: str | None = None


@dataclass(frozen=True)
class Newcomer:
    account: str
    posts: list[tuple[NewPost, OwnWords]]
    copied_from: frozenset[str]
    """The earlier accounts that wrote a passage of its posts, as few others did. A copied post has no own words."""
    imitated: frozenset[str]
    """Those of them from which it has so many posts that its short ones, which cannot be traced, may be copies too."""
    history: Histories
    with_copies: Histories
    """As it would be read if the passages of `copied_from` counted as the account's own."""
    platform: str = ""

    @classmethod
    def read(cls, account: str, posts: Iterable[NewPost], index: StoredIndex, platform: str = "") -> Newcomer:
        """Encodes an account's latest `posts`, and finds those that an account of the `index` wrote first."""
        latest = sorted(posts, key=lambda post: (post.second is not None, post.second or 0, post.text))[-_MOST_POSTS:]
        rows = _encoded(account, platform, latest)
        read = [OwnWords(**row) for row in rows.select(OwnWords._fields).to_pylist()]
        writers: dict[int, dict[str, int]] = {}
        for shingle, second, writer in index.writers_of(np.unique(rows["shingles"].flatten())):
            if writer != account:
                writers.setdefault(shingle, {})[writer] = second
        copied, own, allowed = Counter[str](), np.full(len(read), True), np.full(len(read), True)
        for number, (post, words) in enumerate(zip(latest, read, strict=True)):
            seen = [_before(post, writers.get(shingle, {})) for shingle in words.shingles]
            if any(seen) and sum(map(bool, seen)) >= PASTED_SHARE * len(seen):
                read[number], own[number] = words._replace(own_text="", words=0, shingles=[]), False
                telling = [named for named in seen if 0 < len(named) <= FEW_WRITERS]
                allowed[number] = len(telling) > (1 - PASTED_SHARE) * len(seen)
                copied.update(set.union(*telling) if allowed[number] else ())
        traceable = np.count_nonzero(rows["shingles"].value_lengths().to_numpy() * allowed)
        imitated = frozenset(writer for writer, count in copied.items() if count >= max(_IMITATED_SHARE * traceable, 2))
        repeated = Notices.among(rows).repeated
        plain, copying = (PostTable(rows, counted & ~repeated).histories() for counted in (own, allowed))
        return cls(account, [*zip(latest, read, strict=True)], frozenset(copied), imitated, plain, copying, platform)

    def has_too_little(self, settings: CheckSettings) -> bool:
        return is_too_short(self.with_copies, settings)


def is_too_short(history: Histories, settings: CheckSettings) -> bool:
    """Tells whether a new account has written too little for its writing to count."""
    fewest = settings.fewest_words if len(history.posts.rows) >= FEWEST_POSTS else _WORDS_IN_FEW_POSTS
    return bool(history.posts.words.sum() < max(fewest, settings.fewest_words))


def _encoded(account: str, platform: str, posts: list[NewPost]) -> pa.RecordBatch:
    """Returns the features of `posts`, in their order."""
    rows = [
        {"account": account, "platform": platform, "post_id": f"{number:05}", "content": number, "key": number}
        | post._asdict()
        | {"contacts": sorted(set(post.mentions) - {account}), "company": []}
        for number, post in enumerate(posts)
    ]
    return with_features(with_own_words(in_histories(pa.RecordBatch.from_pylist(rows, IN_CONTEXT), _MOST_POSTS, 0)))


def _before(post: NewPost, firsts: dict[str, int]) -> set[str]:
    """Returns the writers who may have had a passage before this post did."""
    return {name for name, first in firsts.items() if post.second is None or first <= post.second or first == UNDATED}
