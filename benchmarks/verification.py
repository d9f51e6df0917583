"""Scores `verify` on pairs cut from forum, chat, review and speech corpora. Half of them are by one hand."""

import argparse
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from cut_problems import Corpus, add_corpora, chosen_corpora
from markdown_tables import print_table
from sklearn.metrics import roc_auc_score

from samehand.authorship.inputs.problems import Writings
from samehand.authorship.passages.cutting import own_text
from samehand.authorship.verification import SHORTEST_ALONE, verify

_PEOPLE, _CHARACTERS = 20, 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpora(parser)
    parser.add_argument("--people", type=int, default=25, help="of each corpus; each gives two pairs (default: 25)")
    args = parser.parse_args()
    rows, pooled = [], []
    for name, corpus in chosen_corpora(args).items():
        found = [
            (same, verify(a, b).probability, verify(a, b, background).probability)
            for same, a, b, background in _pairs(corpus, args.people, Random(args.seed))
        ]
        rows.append(_row(name, np.array(found)))
        pooled += found
    marks = ["AUC", "% right", "% of strangers above 90%"]
    header = ["", "pairs", *marks, *(f"with a background: {mark}" for mark in marks)]
    print_table(header, [*rows, _row("all", np.array(pooled))])


def _pairs(corpus: Corpus, count: int, random: Random) -> Iterator[tuple[bool, list[str], str, Writings]]:
    """A is the last of someone's earlier texts. B is a later text, by them and then by another."""
    later = {name: texts[0] for name, texts in corpus.later.items() if len(own_text(texts[0])) >= SHORTEST_ALONE}
    both = sorted(
        name for name in corpus.earlier.keys() & later.keys() if _size(corpus.earlier[name]) >= SHORTEST_ALONE
    )
    for name in random.sample(both, min(count, len(both))):
        other = random.choice(sorted(later.keys() - {name}))
        people = random.sample(sorted(corpus.earlier.keys() - {name, other}), _PEOPLE)
        background = {person: _last(corpus.earlier[person]) for person in people}
        for writer in (name, other):
            yield writer == name, _last(corpus.earlier[name]), later[writer], background


def _last(texts: Sequence[str]) -> list[str]:
    taken: list[str] = []
    for text in reversed(texts):
        if _size(taken) < _CHARACTERS:
            taken.append(text)
    return taken


def _size(texts: Sequence[str]) -> int:
    return sum(len(own_text(text)) for text in texts)


def _row(name: str, found: np.ndarray) -> list[object]:
    same, cells = found[:, 0].astype(bool), []
    for chances in found[:, 1:].T:
        right, sure = np.mean((chances > 0.5) == same), np.mean(chances[~same] > 0.9)
        cells += [f"{roc_auc_score(same, chances):.2f}", f"{100 * right:.0f}", f"{100 * sure:.0f}"]
    return [name, len(found), *cells]


if __name__ == "__main__":
    main()
