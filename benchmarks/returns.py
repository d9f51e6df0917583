"""Cuts a corpus for hiding.py from any posts: `returns.py POSTS.parquet FOLDER [BOT ...]`.

Whoever has ten posts on either side of a month's pause comes back under a new name. Of the others, some are strangers
of whom the history knows nothing.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

_POSTS, _MOST_KNOWN, _WATCHED, _STRANGERS_SHARE = 10, 150, 100, 0.3
_PAUSE = pd.Timedelta(days=30)


def write(posts: pd.DataFrame, folder: Path) -> None:
    rng, history, newcomers, earlier = np.random.default_rng(0), [], [], {}
    for account, own in posts.sort_values(["time", "post_id"]).groupby("account"):
        resumed = own["time"].searchsorted(own["time"] + _PAUSE)
        cuts = np.flatnonzero(len(own) - resumed >= _POSTS)[_POSTS - 1 :]
        if len(cuts):
            last = cuts[min(int(rng.integers(_MOST_KNOWN)), len(cuts) - 1)]
            history.append(own[: last + 1].tail(_MOST_KNOWN))
            newcomers.append(own[resumed[last] :].head(_POSTS))
            earlier[f"new {account}"] = account
        elif len(own) >= _POSTS and rng.random() < _STRANGERS_SHARE:
            newcomers.append(own.head(_POSTS))
            earlier[f"new {account}"] = None
        elif len(own) >= _POSTS:
            history.append(own.tail(_MOST_KNOWN))
    known, new = pd.concat(history), pd.concat(newcomers)
    names = known["account"].drop_duplicates()
    watched = names.groupby(names.isin(earlier.values())).sample(_WATCHED, random_state=0)
    folder.mkdir(parents=True, exist_ok=True)
    known.to_parquet(folder / "history.parquet", index=False)
    new.assign(account="new " + new["account"]).to_parquet(folder / f"newcomers-{_POSTS}.parquet", index=False)
    pd.Series(earlier, name="earlier").to_csv(folder / "truth.csv", index_label="account")
    (folder / "watch.txt").write_text("\n".join(watched))


if __name__ == "__main__":
    corpus = pd.read_parquet(sys.argv[1])
    write(corpus[~corpus["account"].isin(sys.argv[3:])], Path(sys.argv[2]))
