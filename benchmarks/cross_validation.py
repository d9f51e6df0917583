"""Scores `attribute` on problems cut from forum, chat, review and speech corpora. No contest is involved."""

import argparse
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from contests import Problem
from cut_problems import Corpus, add_corpora, chosen_corpora
from markdown_tables import print_table
from sklearn.metrics import f1_score

from samehand.authorship.attribution import attribute
from samehand.authorship.settings import AttributeSettings

CLOSED = {
    "paper": AttributeSettings(method="paper"),
    "profile": AttributeSettings(method="profile"),
    "default": AttributeSettings(),
}
# With each way go the people in its background.
OPEN = {
    "default": (AttributeSettings(open=True), 0),
    "batch": (AttributeSettings(open=True, centre="adaptive"), 0),
    "background": (AttributeSettings(open=True), 30),
}
_CLOSED_AUTHORS, _OPEN_AUTHORS, _F1_AUTHORS = 15, 5, 9
_BANDS = [0, 0.1, 0.5, 0.7, 0.9, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpora(parser)
    tables = {"closed": closed_sets, "open": open_sets, "f1": macro_f1}
    parser.add_argument("--only", choices=list(tables), action="append", help="one table; repeatable")
    parser.add_argument("--rounds", type=float, default=1, help="times that each person is a known author (default: 1)")
    parser.add_argument("--way", choices=[*CLOSED | OPEN], action="append", help="one column; repeatable")
    args = parser.parse_args()
    for way in (CLOSED | OPEN).keys() - set(args.way or CLOSED | OPEN):
        CLOSED.pop(way, None)
        OPEN.pop(way, None)
    corpora = chosen_corpora(args)
    for name in args.only or tables:
        tables[name](corpora, args.rounds, args.seed)


def closed_sets(corpora: Mapping[str, Corpus], rounds: float, seed: int) -> None:
    rows, shares = [], []
    for name, corpus in corpora.items():
        problems = [_with_strangers(problem, 0) for problem, _ in corpus.draws(_CLOSED_AUTHORS, rounds, seed)]
        tables = [_answers(((problem, {}) for problem in problems), settings) for settings in CLOSED.values()]
        shares.append([100 * np.mean(table["author"] == table["truth"]) for table in tables])
        rows.append([name, len(tables[0]), *(f"{share:.1f}" for share in shares[-1])])
    rows.append(["mean", "", *(f"{share:.1f}" for share in np.mean(shares, axis=0))])
    print_table([f"{_CLOSED_AUTHORS} authors, % right", "texts", *CLOSED], rows)


def open_sets(corpora: Mapping[str, Corpus], rounds: float, seed: int) -> None:
    rows, judged = [], []
    for name, corpus in corpora.items():
        cells = []
        for way, (settings, people) in OPEN.items():
            table = _answers(corpus.draws(_OPEN_AUTHORS, rounds, seed, people), settings)
            is_stranger, is_right = table["truth"] == "", table["author"] == table["truth"]
            cells.append(f"{100 - 100 * is_right[is_stranger].mean():.1f}; {100 * is_right[~is_stranger].mean():.1f}")
            # Strangers and returners weigh the same in all, as the prior says.
            judged.append(table.assign(way=way, weight=1 / is_stranger.groupby(is_stranger).transform("size")))
        rows.append([name, f"{is_stranger.sum()}; {(~is_stranger).sum()}", *cells])
    print_table([f"{_OPEN_AUTHORS} authors, % of strangers named; % of returners found", "texts", *OPEN], rows)
    print_calibration(pd.concat(judged).dropna(subset="probability"))


def macro_f1(corpora: Mapping[str, Corpus], rounds: float, seed: int) -> None:
    """Prints the mean F1 of the known authors in open sets, of which at most half the texts are by strangers."""
    rows = []
    for name, corpus in corpora.items():
        marks, texts = [], 0
        for problem, _ in corpus.draws(_F1_AUTHORS, rounds, seed):
            halved = _with_strangers(problem, sum(map(bool, problem.key.values())))
            table = _answers([(halved, {})], AttributeSettings(open=True))
            marks.append(f1_score(table["truth"], table["author"], labels=[*problem.known], average="macro"))
            texts += len(table)
        rows.append([name, texts, f"{np.mean(marks):.3f}"])
    print_table([f"{_F1_AUTHORS} authors, open set", "texts", "macro-F1"], rows)


def print_calibration(table: pd.DataFrame) -> None:
    table = table.assign(right=table["weight"] * ((table["candidate"] == table["truth"]) & (table["truth"] != "")))
    sums = table.groupby(["way", pd.cut(table["probability"], _BANDS)], observed=False)[["right", "weight"]].sum()
    shares = (100 * sums["right"] / sums["weight"]).unstack()
    bands = [f"{100 * band.left:.0f} to {100 * band.right:.0f}%" for band in shares]
    print_table(
        ["% right, by stated probability", *bands],
        [[way, *(f"{share:.0f}" for share in row)] for way, row in shares.iterrows()],
    )


def _answers(draws: Iterable[tuple[Problem, dict]], settings: AttributeSettings) -> pd.DataFrame:
    tables = []
    for problem, background in draws:
        table = attribute(problem.known, problem.unknown, settings, background=background).table
        tables.append(table.assign(truth=table["document"].map(problem.key)))
    return pd.concat(tables, ignore_index=True)


def _with_strangers(problem: Problem, most: int) -> Problem:
    surplus = [name for name, author in problem.key.items() if not author][most:]
    return problem._replace(unknown={name: text for name, text in problem.unknown.items() if name not in surplus})


if __name__ == "__main__":
    main()
