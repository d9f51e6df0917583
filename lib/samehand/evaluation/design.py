"""Who is split and which pairs are compared, under each protocol. All of it follows from post counts and the seed."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from samehand.errors import InputError
from samehand.evaluation.settings import FEWEST_USERS, PAPER_FALSE_PAIRS
from samehand.linkage.tables import ENDS

FALSE_PER_TRUE = 9
FIRST, SECOND = "\x1fa", "\x1fb"  # Appended to an account's name; the control character keeps halves from real names.


@dataclass(frozen=True)
class Design:
    """`sampled` pairs are learned from. Each of `queries` is then ranked against all `candidates`."""

    split: list[str]
    sampled: pd.DataFrame  # As `sample_pairs` gives.
    queries: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    answers: list[tuple[str, str]] = field(default_factory=list)  # (query, its true partner)


def stratified_order(counts: pd.Series, seed: int) -> list[str]:
    """Returns the accounts that index `counts`, so ordered that any first n are a stratified random sample.

    The paper's strata: 10 to 60 posts in steps of 5, then all above 60.
    """
    accounts = pd.DataFrame({"account": counts.index, "posts": counts.to_numpy()})
    accounts["stratum"] = np.where(accounts["posts"] > 60, 12, np.minimum(accounts["posts"], 59) // 5)
    accounts["sample_key"] = [_sample_key(account, seed) for account in accounts["account"]]
    strata = accounts.sort_values("sample_key").groupby("stratum")
    accounts["turn"] = (strata.cumcount() + 0.5) / strata["sample_key"].transform("size")
    return accounts.sort_values(["turn", "sample_key"])["account"].tolist()


def sample_pairs(accounts: Sequence[str], false_pairs: int, seed: int) -> pd.DataFrame:
    """Returns (users, draw, account_a, account_b, linked): each account's two halves, and up to `false_pairs` others.

    `draw` numbers the false pairs in a random order, so `draw < n` is a sample of n of them with all true pairs.
    """
    users, names = len(accounts), np.array(accounts, dtype=object)
    first, step = np.divmod(
        np.random.default_rng([seed, users]).permutation(users * (users - 1))[:false_pairs], users - 1
    )
    a, b = np.r_[np.arange(users), first], np.r_[np.arange(users), (first + step + 1) % users]
    draw = np.r_[np.full(users, -1), np.arange(len(first))]
    return pd.DataFrame(
        {"users": users, "draw": draw, "account_a": names[a] + FIRST, "account_b": names[b] + SECOND, "linked": a == b}
    )


def capped(steps: Iterable[int], most: int) -> list[int]:
    """Returns a sweep's steps, none above what the corpus can give, none twice."""
    return list(dict.fromkeys(min(step, most) for step in steps))


def paper_design(order: list[str], sizes: list[int], false_pairs: int, seed: int) -> Design:
    """Returns the paper's protocol: nested samples of `sizes`, the first with the second sweep's `false_pairs` too."""
    samples = [sample_pairs(order[: sizes[0]], max(false_pairs, FALSE_PER_TRUE * sizes[0]), seed)]
    samples += [sample_pairs(order[:users], FALSE_PER_TRUE * users, seed) for users in sizes[1:]]
    return Design(order[: max(sizes)], pd.concat(samples, ignore_index=True))


def strict_design(order: list[str], users: int, queries: int, seed: int, among: list[str] | None = None) -> Design:
    """Returns the strict protocol.

    Every account is split. A query's first half must find its second among those of all untrained accounts. Training
    accounts and queries are taken from `among`, by default from all.
    """
    among = among or order
    trained = among[: min(users, len(among) // 2)]
    asked, seen = among[len(trained) :][:queries], set(trained)
    return Design(
        split=order,
        sampled=sample_pairs(trained, PAPER_FALSE_PAIRS, seed),
        queries=[account + FIRST for account in asked],
        candidates=[account + SECOND for account in order if account not in seen],
        answers=[(account + FIRST, account + SECOND) for account in asked],
    )


def truth_design(order: list[str], truth: pd.DataFrame, users: int, queries: int, seed: int) -> Design:
    """Returns the protocol in which the accounts of `truth` are asked whole, and others split for training."""
    known = {*truth["account_a"], *truth["account_b"]}
    others = [account for account in order if account not in known]
    if len(others) < FEWEST_USERS:
        raise InputError(
            f"--truth leaves {len(others)} accounts with enough posts to train on, and {FEWEST_USERS} are needed. "
            "Add posts of other accounts, or lower evaluate.min_posts."
        )
    users = min(users, len(others) // 2)
    asked = set(sorted(known, key=lambda account: _sample_key(account, seed))[:queries])
    pairs = sorted(truth[ENDS].itertuples(index=False, name=None))
    return Design(
        split=others[:users],
        sampled=sample_pairs(others[:users], PAPER_FALSE_PAIRS, seed),
        queries=sorted(asked),
        candidates=[*others[users:], *sorted(known)],
        answers=[(a, b) for pair in pairs for a, b in (pair, pair[::-1]) if a in asked],
    )


def _sample_key(account: str, seed: int) -> str:
    return hashlib.sha256(f"{seed} {account}".encode()).hexdigest()
