"""Texts with a known answer, mixed from the paragraphs of known authors, to test clustering without a contest's key."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from contests import MixedText

from samehand.authorship.texts import paragraphs

KINDS = ("one author", "intrusion", "shuffled", "sections")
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
