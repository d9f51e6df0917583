"""The sentences of an account that are parsed."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from samehand.features.syntax.trees import Node

LONGEST_SENTENCE = 600
"""In characters. Longer ones are mostly pasted logs and code."""
_SLACK = 1000


class SentenceSample:
    """In each language, the distinct sentences with the smallest hashes, until they hold `words` words.

    The choice does not depend on the order of posts, and a stored sample with new posts gives the sample of all.
    """

    def __init__(self, words: int) -> None:
        self._words = words
        self._trees: defaultdict[str, dict[str, Sequence[Node] | None]] = defaultdict(dict)

    def add(self, language: str, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            if len(sentence) <= LONGEST_SENTENCE and any(map(str.isalpha, sentence)):
                self._trees[language].setdefault(sentence)
        if len(self._trees[language]) > self._words + _SLACK:
            self._trees[language] = self._chosen(language)

    def parsed(self, language: str, parse: Callable[[str], Sequence[Node]]) -> list[Sequence[Node]]:
        trees = {sentence: tree or parse(sentence) for sentence, tree in self._chosen(language).items()}
        self._trees[language] = dict(trees)
        return list(trees.values())

    def state(self) -> dict[str, Any]:
        """Returns the sample as JSON can hold it, with the trees found so far."""
        return {language: self._chosen(language) for language in self._trees}

    def resume(self, state: dict[str, Any]) -> None:
        for language, trees in state.items():
            for sentence, tree in trees.items():
                self._trees[language][sentence] = tree and [Node(*node) for node in tree]

    def _chosen(self, language: str) -> dict[str, Sequence[Node] | None]:
        chosen, words, trees = {}, 0, self._trees[language]
        for sentence in sorted(trees, key=lambda sentence: (zlib.crc32(sentence.encode()), sentence)):
            if words >= self._words:
                break
            chosen[sentence] = trees[sentence]
            words += len(sentence.split())
        return chosen
