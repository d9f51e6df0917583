"""How often `check` is right: `check_accuracy.py DIR CORPUS`, where DIR is the `link` of CORPUS/history.parquet.

CORPUS also holds newcomers-N.parquet, watch.txt, and truth.csv with each newcomer's `earlier` account, if any.
"""

import sys
from pathlib import Path

import pandas as pd

from samehand import Index
from samehand.evaluation.ranking import SURE


def judged(index: Index, posts: pd.DataFrame, truth: pd.DataFrame, watch: list[str] | None) -> pd.DataFrame:
    """Returns for each newcomer whether it `came_back`, its earlier account's `rank`, and its best `probability`.

    With a `watch` list, only those accounts count, and the prior is the share of newcomers who are one of them.
    """
    truth = truth[truth["account"].isin(posts["account"])].dropna()
    truth = truth if watch is None else truth[truth["earlier"].isin(watch)]
    prior = None if watch is None else truth["account"].nunique() / posts["account"].nunique()
    matches = index.check(posts, watch=watch, prior=prior)
    found = matches.merge(truth, left_on=["account", "candidate"], right_on=["account", "earlier"])
    best = matches[matches["rank"] == 1].set_index("account")[["probability"]]
    own = found.groupby("account").agg({"rank": "min", "log10_likelihood_ratio": "max"})
    return best.join(own).assign(came_back=best.index.isin(truth["account"]))


def caught(listed: pd.DataFrame) -> float:
    """Returns the share of watched returners who are found at a threshold that 2% of the other newcomers pass."""
    alarm = listed.loc[~listed["came_back"], "probability"].quantile(0.98)
    return ((listed["rank"] == 1) & (listed["probability"] > alarm)).sum() / listed["came_back"].sum()


def main(folder: Path, corpus: Path) -> None:
    index, truth = Index.open(folder), pd.read_csv(corpus / "truth.csv", dtype=str)
    watch, figures, watched = (corpus / "watch.txt").read_text().split(), {}, []
    for size in (5, 10, 20):
        posts = pd.read_parquet(corpus / f"newcomers-{size}.parquet")
        everyone, listed = judged(index, posts, truth, None).query("came_back"), judged(index, posts, truth, watch)
        back, right = listed[listed["came_back"]], listed["rank"] == 1
        figures[f"{size} posts"] = {
            "MRR among everyone": (1 / everyone["rank"]).fillna(0).mean(),
            "first among everyone": (everyone["rank"] == 1).mean(),
            "caught at 2% false alarms": caught(listed),
            "recall at 90%": (right & (listed["probability"] >= SURE)).sum() / len(back),
            "precision at 90%": right[listed["probability"] >= SURE].mean(),
        }
        watched.append(listed.assign(right=right))
    pooled = pd.concat(watched)
    bands = pooled.groupby(pd.cut(pooled["probability"], [0.1, 0.5, 0.9, 1]), observed=True)
    reliability = bands.agg(matches=("right", "size"), given=("probability", "mean"), right=("right", "mean"))
    for table in (pd.DataFrame(figures), reliability):
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
