"""Plants second accounts that are hard to find.

`hard_pairs.py POSTS.parquet FOLDER [SEED]` writes the posts and the truth there. `hard_pairs.py POSTS.parquet` plants
them under five seeds, links each corpus, and prints the MRR of each kind.
"""

import sys
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import samehand
from samehand.evaluation.ranking import score_links

DROPPED = -1
SEEDS = range(5)
MOST_OF_A_KIND = 60
_YEAR = pd.Timedelta(days=365)

Plan = Callable[[pd.Series, np.random.Generator], np.ndarray | None]
"""From an account's times, in order, to each post's name number; None if the account does not fit."""


def lopsided(times: pd.Series, rng: np.random.Generator) -> np.ndarray | None:
    """15 posts in a row against 500 of other days."""
    if len(times) < 515:
        return None
    start, days = rng.integers(len(times) - 14), times.dt.floor("D").to_numpy()
    others = np.flatnonzero(~np.isin(days, days[start : start + 15]))[:500]
    parts = np.full(len(times), DROPPED)
    parts[others], parts[start : start + 15] = 0, 1
    return parts if len(others) == 500 else None


def after_a_year(times: pd.Series, _: np.random.Generator) -> np.ndarray | None:
    """A year or more of silence, placed so that the smaller account is as large as it can be."""
    before = np.arange(1, len(times) + 1)
    after = len(times) - times.searchsorted(times + _YEAR)
    cut = np.minimum(before, after).argmax()
    if min(before[cut], after[cut]) < 10:
        return None
    return np.select([before <= before[cut], before > len(times) - after[cut]], [0, 1], DROPPED)


def three_names(times: pd.Series, rng: np.random.Generator) -> np.ndarray | None:
    """Each day under one of three."""
    days = pd.factorize(times.dt.floor("D"))[0]
    parts = rng.integers(3, size=days.max() + 1)[days]
    return parts if np.bincount(parts, minlength=3).min() >= 10 else None


PLANS: dict[str, Plan] = {"year_s_gap": after_a_year, "15_against_500": lopsided, "three_names": three_names}


def plant(posts: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    posts = posts.sort_values(["time", "post_id"], ignore_index=True)
    names, truth = posts["account"].astype(object), []
    written = {account: own for account, own in posts.groupby("account")["time"] if len(own) >= 20}
    renamed: dict[str, pd.Series] = {}
    for kind, plan in PLANS.items():
        planted = 0
        for account in rng.permutation(sorted(written.keys() - renamed.keys())):
            if planted < MOST_OF_A_KIND and (parts := plan(written[account], rng)) is not None:
                own = pd.Series([None if n == DROPPED else f"{account}--{n}" for n in parts], written[account].index)
                names[own.index], renamed[account] = own, own.dropna()
                truth += [(a, b, kind) for a, b in combinations(sorted(set(own.dropna())), 2)]
                planted += 1

    def in_use(name: str, row: int) -> str:
        """The name under which a mentioned person last wrote."""
        own = renamed.get(name)
        return name if own is None else own.iloc[max(own.index.searchsorted(row) - 1, 0)]

    # The text must follow, or the old name would stand there unmasked.
    texts, mentions = posts["text"].tolist(), [list(named) for named in posts["mentions"]]
    for row, named in enumerate(mentions):
        for place, name in enumerate(named):
            if name in renamed:
                named[place] = in_use(name, row)
                texts[row] = texts[row].replace(name, named[place])
    planted_posts = posts.assign(account=names, text=texts, mentions=mentions).dropna(subset="account")
    return planted_posts, pd.DataFrame(truth, columns=["account_a", "account_b", "kind"])


def write(posts: pd.DataFrame, folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    planted, truth = plant(posts, seed)
    planted.to_parquet(folder / "posts.parquet", index=False)
    truth.to_csv(folder / "truth.csv", index=False)
    print(truth["kind"].value_counts().to_string())


def measure(posts: pd.DataFrame) -> None:
    rows = []
    for seed in SEEDS:
        planted, truth = plant(posts, seed)
        rows.append(score_links(samehand.link(planted), truth))
        print(seed, {name: round(value, 3) for name, value in rows[-1].items()}, flush=True)
    print(pd.DataFrame(rows).mean().round(3).to_string())


if __name__ == "__main__":
    corpus, (place, number, *_) = pd.read_parquet(sys.argv[1]), [*sys.argv[2:], "", ""]
    if place:
        write(corpus, Path(place), int(number or 0))
    else:
        measure(corpus)
