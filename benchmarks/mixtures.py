"""Scores `cluster` without a contest's key, on texts mixed from the paragraphs of its known authors."""

import argparse
from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from contests import MixedText, add_archives, read_problem, right_paragraphs, unpacked
from markdown_tables import print_table

from samehand.authorship.clustering import cluster
from samehand.authorship.inputs.texts import paragraphs
from samehand.authorship.settings import ClusterMode, ClusterSettings

KINDS = ("one author", "intrusion", "shuffled", "sections")
SOURCES = ("pan12/I", "pan12/C", "aaac/C")
_LONGEST_PARAGRAPH = 2500


class Mixer:
    def __init__(self, known: Mapping[str, Sequence[str]], seed: int) -> None:
        self._works = {author: [paragraphs(text) for text in texts] for author, texts in sorted(known.items())}
        self._random = Random(seed)

    def mix(self, kind: str) -> MixedText:
        """20 to 45 paragraphs. Each author gives one passage, or paragraphs spread over a stretch of one work."""
        while True:
            key = self._key(kind)
            shortest, spread = self._random.choice((150, 300, 500)), self._random.choice((1, 1, 3, 10))
            sizes = np.bincount(key)[1:].tolist()
            authors = self._random.sample(list(self._works), len(sizes))
            taken = [self._take(author, size, shortest, spread) for author, size in zip(authors, sizes, strict=True)]
            if all(taken):
                return MixedText([taken[author - 1].pop(0) for author in key], np.array(key))

    def _key(self, kind: str) -> list[int]:
        count = self._random.choice((20, 30, 45))
        if kind == "one author":
            return [1] * count
        if kind == "intrusion":
            length = self._random.randint(1, count // 3)
            start = self._random.randint(1, count - length)
            return [1] * start + [2] * length + [1] * (count - length - start)
        authors = range(1, self._random.randint(2, min(5, len(self._works))) + 1)
        key = [*authors] * 3 + self._random.choices(authors, k=count - 3 * len(authors))
        return sorted(key) if kind == "sections" else self._random.sample(key, count)

    def _take(self, author: str, size: int, shortest: int, spread: int) -> list[str]:
        """Nothing, if the work drawn is too short."""
        work = [
            part for part in self._random.choice(self._works[author]) if shortest <= len(part) <= _LONGEST_PARAGRAPH
        ]
        if len(work) < size:
            return []
        span = min(size * spread, len(work))
        start = self._random.randint(0, len(work) - span)
        return [work[place] for place in sorted(self._random.sample(range(start, start + span), size))]


def shuffled(text: MixedText, seed: int) -> MixedText:
    order = Random(seed).sample(range(len(text.key)), len(text.key))
    return MixedText([text.paragraphs[place] for place in order], text.key[order])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_archives(parser)
    parser.add_argument("--texts", type=int, default=25, help="of each kind from each of three sources (default: 25)")
    parser.add_argument("--seed", type=int, default=2, help="(default: 2; the method was chosen on 1)")
    args = parser.parse_args()
    with unpacked(args.archives) as folder:
        mixers = [Mixer(read_problem(folder / source).known, args.seed) for source in SOURCES]
    texts = {kind: [mixer.mix(kind) for mixer in mixers for _ in range(args.texts)] for kind in KINDS}
    texts["one author, shuffled"] = [shuffled(text, args.seed) for text in texts["one author"]]
    trials: list[tuple[str, ClusterMode]] = [(kind, "auto") for kind in texts]
    trials += [("one author", "intrusion"), ("intrusion", "intrusion")]
    rows, table = [], []
    for kind, mode in trials:
        table.append(np.mean([_marks(text, ClusterSettings(mode=mode)) for text in texts[kind]], axis=0))
        rows.append([kind, mode, *(f"{100 * mean:.0f}" for mean in table[-1])])
    rows.append(["mean", "", *(f"{100 * mean:.1f}" for mean in np.mean(table, axis=0))])
    methods = ["all in one cluster", "paper, --authors", "default, --authors", "default"]
    print_table(["% of paragraphs right", "--mode", *methods, "% of texts counted right"], rows)


def _marks(text: MixedText, default: ClusterSettings) -> list[float]:
    authors = int(text.key.max())
    ways = [ClusterSettings(authors=1), ClusterSettings(method="paper", authors=authors)]
    ways += [default.model_copy(update={"authors": authors}), default]
    found = [cluster(text.paragraphs, settings).clusters for settings in ways]
    return [*(right_paragraphs(clusters, text.key) / len(text.key) for clusters in found), found[-1].max() == authors]


if __name__ == "__main__":
    main()
