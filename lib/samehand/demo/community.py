"""A seeded, synthetic hobby chat in which some people hold several accounts."""

from itertools import chain, combinations
from random import Random

import numpy as np
import pandas as pd

from samehand.demo.conversations import ChatLine, announcements, conversations
from samehand.demo.people import Person, people
from samehand.errors import InputError

FEWEST_ACCOUNTS = 10
MOST_ACCOUNTS = 200_000  # About 17 million posts, all held in memory.

_FIRST_DAY = pd.Timestamp("2024-01-01", tz="UTC")


def generate(accounts: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns posts by exactly ``accounts`` accounts, one of them a bot, and the pairs that are one person.

    Returns the posts in time order, in the posts schema, and the truth: ``account_a`` < ``account_b`` and ``kind``
    (``successor``, ``alternating-days`` or ``side-by-side``). An account writes about 85 posts on average.
    """
    if not FEWEST_ACCOUNTS <= accounts <= MOST_ACCOUNTS:
        raise InputError(
            f"A generated community has {FEWEST_ACCOUNTS} to {MOST_ACCOUNTS:,} accounts; {accounts:,} were asked for."
        )
    random = Random(seed)
    community = people(accounts - 1, random)
    written = pd.DataFrame(chain(conversations(community, random), announcements(community)), columns=ChatLine._fields)
    return _posts(written), _truth(community)


def _posts(written: pd.DataFrame) -> pd.DataFrame:
    order = np.argsort(written["second"].to_numpy(), kind="stable")
    digits = len(str(len(written)))
    ids = np.empty(len(written), dtype=object)
    ids[order] = [f"p{number:0{digits}}" for number in range(len(written))]
    back = written["replies_back"].to_numpy()
    posts = pd.DataFrame(
        {
            "post_id": ids,
            "account": written["account"],
            "text": written["text"],
            # Microseconds, because Spark refuses Parquet with nanosecond times.
            "time": (_FIRST_DAY + pd.to_timedelta(written["second"], unit="s")).dt.as_unit("us"),
            "thread": written["thread"],
            "reply_to": np.where(back > 0, ids[np.arange(len(ids)) - back], np.array(None)),
            "repost_of": None,
            "mentions": [[] if name is None else [name] for name in written["mention"]],
            "url": None,
        }
    )
    return posts.take(order).reset_index(drop=True)


def _truth(community: list[Person]) -> pd.DataFrame:
    pairs = [
        (*pair, person.kind)
        for person in community
        for pair in combinations(sorted(account.name for account in person.accounts), 2)
    ]
    return pd.DataFrame(sorted(pairs), columns=["account_a", "account_b", "kind"])
