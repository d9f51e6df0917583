"""How well a ranking of pairs finds the true ones. Ties always count against the ranking."""

import numpy as np
import pandas as pd

from samehand.linkage.tables import ENDS

SURE = 0.9


def score_links(links: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    """Scores `links` (account_a, account_b, probability) against `truth` (account_a, account_b, optionally kind).

    Each true pair is asked from both ends: where does the partner rank among that account's links? A partner that
    is not listed scores 0. The order of a pair's ends does not matter; a repeated link counts once, at its best.
    """
    truth = _in_order(truth).drop_duplicates(ENDS)
    if truth.empty:
        raise ValueError("There are no true pairs to score against.")
    links = _in_order(links).groupby(ENDS, as_index=False)["probability"].max()
    links["linked"] = pd.MultiIndex.from_frame(links[ENDS]).isin(pd.MultiIndex.from_frame(truth[ENDS]))

    partners = _from_both_ends(links)
    partners["rank"] = partners.groupby("account_a")["probability"].rank(method="max", ascending=False)
    asked = _from_both_ends(truth).merge(partners[[*ENDS, "rank"]], on=ENDS, how="left")
    ranks = asked["rank"].astype(float).fillna(np.inf)
    sure = links.loc[links["probability"] >= SURE, "linked"]

    figures = _rank_figures(ranks) | {
        "average_precision": _precision_sum(_by_probability(links.assign(pairs=1))) / len(truth),
        "precision_at_p90": sure.mean() if len(sure) else 0.0,
        "recall_at_p90": sure.sum() / len(truth),
    }
    if "kind" in asked:
        figures |= {f"mrr_{kind}": mrr for kind, mrr in (1 / ranks).groupby(asked["kind"]).mean().items()}
    return {name: float(value) for name, value in figures.items()}


def score_tally(tally: pd.DataFrame, *, people: bool = False) -> dict[str, float]:
    """Scores a complete ranking from its tally: how many `pairs` there are per (account_a, probability, linked).

    `account_a` is the account asked about. The tally stays small however many candidates each account has.
    With a key of `people`, it is enough to find one of an account's other names.
    """
    levels = tally.groupby(["account_a", "probability"])["pairs"].sum().sort_index(ascending=False)
    at_or_above = levels.groupby("account_a").cumsum().rename("rank")
    found = tally[tally["linked"]].join(at_or_above, on=["account_a", "probability"])
    ranks = found["rank"].repeat(found["pairs"])

    if people:
        ranks = _first_ranks(tally)

    overall = _by_probability(tally)
    true, false = overall["true"], overall["false"]
    beaten = false.sum() - false.cumsum() + false / 2  # AUC alone splits ties, as its definition asks.
    figures = {
        "auc": (true * beaten).sum() / true.sum() / false.sum(),
        **_rank_figures(ranks),
        "average_precision": _precision_sum(overall) / true.sum(),
    }
    return {name: float(value) for name, value in figures.items()}


def score_people(links: pd.DataFrame, person: pd.Series) -> dict[str, float]:
    """Scores `links` against a key that gives the `person` of each account that has another.

    Each such account is asked: where does the first of its other names rank? A link counts as found at 90%.
    """
    links = links.assign(linked=links["account_a"].map(person) == links["account_b"].map(person), pairs=1)
    ends, sure = _from_both_ends(links), links["probability"] >= SURE
    found = _from_both_ends(links[sure & links["linked"]])["account_a"].nunique()
    figures = _rank_figures(_first_ranks(ends).reindex(person.index, fill_value=np.inf)) | {
        "precision_at_p90": links["linked"][sure].mean() if sure.any() else 0.0,
        "recall_at_p90": found / len(person),
    }
    return {name: float(value) for name, value in figures.items()}


def _first_ranks(tally: pd.DataFrame) -> pd.Series:
    """Returns by account, the rank of its best true partner, after every false one that is as likely."""
    best = tally[tally["linked"]].groupby("account_a")["probability"].max()
    ahead = tally[~tally["linked"] & (tally["probability"] >= tally["account_a"].map(best))]
    return ahead.groupby("account_a")["pairs"].sum().reindex(best.index, fill_value=0) + 1.0


def _in_order(pairs: pd.DataFrame) -> pd.DataFrame:
    a, b = pairs["account_a"], pairs["account_b"]
    return pairs.assign(account_a=a.where(a < b, b), account_b=b.where(a < b, a))


def _from_both_ends(pairs: pd.DataFrame) -> pd.DataFrame:
    turned = pairs.assign(account_a=pairs["account_b"], account_b=pairs["account_a"])
    return pd.concat([pairs, turned], ignore_index=True)


def _rank_figures(ranks: pd.Series) -> dict[str, float]:
    return {"mrr": (1 / ranks).mean(), "recall_at_1": (ranks <= 1).mean(), "recall_at_10": (ranks <= 10).mean()}


def _by_probability(tally: pd.DataFrame) -> pd.DataFrame:
    """Returns the number of true and of false pairs at each probability, highest first."""
    counts = pd.DataFrame({"true": tally["pairs"] * tally["linked"], "false": tally["pairs"] * ~tally["linked"]})
    return counts.groupby(tally["probability"]).sum().sort_index(ascending=False)


def _precision_sum(levels: pd.DataFrame) -> float:
    """Returns the sum of the precision at every true pair, each placed after the false pairs that tie with it."""
    false_ahead = levels["false"].cumsum().repeat(levels["true"]).to_numpy()
    found = np.arange(1, len(false_ahead) + 1)
    return float((found / (found + false_ahead)).sum())
