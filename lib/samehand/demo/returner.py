"""The demo's question for `check`: two new accounts, of which one is a banned user who came back."""

import pandas as pd

from samehand.demo.conversations import BOT

_BANNED, _NEW_POSTS = 5, 10


def with_returner(posts: pd.DataFrame, truth: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Returns a generated community's `posts` but for the new ones, those new posts, and the banned accounts.

    The banned are the busiest accounts that have no second one in `truth`. The first of them comes back, and the
    stranger is the largest account that is too small for `link`, or else the smallest.
    """
    sizes = posts["account"].value_counts().drop([BOT, *truth["account_a"], *truth["account_b"]], errors="ignore")
    sizes = sizes.sort_index().sort_values(ascending=False, kind="stable")
    stranger = [*sizes.index[sizes < _NEW_POSTS], sizes.index[-1]][0]
    banned = [name for name in sizes.index[:_BANNED] if name != stranger]
    returned = posts[posts["account"].isin(banned[:1])].tail(_NEW_POSTS).assign(account="demo_returner")
    new = pd.concat([returned, posts[posts["account"] == stranger].assign(account="demo_stranger")])
    return posts.drop(new.index), new[["account", "time", "text"]], sorted(banned)
