"""The passages and habits of a text that speak for a candidate, and against."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from samehand.authorship.passages.comparison import PassageComparison
from samehand.text.words import tokens

_HABITS, _PASSAGES = 8, 2
# A rate is drawn toward everyone's by this many passages, so that one stray use makes no habit.
_PRIOR_PASSAGES = 3
_LEAST_WEIGHT = 0.5


class Use(NamedTuple):
    """A trait is in `having` of `passages` passages."""

    having: int
    passages: int


class TraitUse(NamedTuple):
    trait: str
    text: Use
    candidate: Use
    others: Use | None


class WeighedPassage(NamedTuple):
    text: str
    log10_likelihood_ratio: float | None
    """As if this passage were the whole text."""


class Side(NamedTuple):
    habits: list[TraitUse]
    passages: list[WeighedPassage]


class Evidence(NamedTuple):
    pro: Side
    contra: Side


class _Tally:
    def __init__(self, passages: Sequence[str]) -> None:
        self.passages = len(passages)
        self.having = Counter(trait for passage in passages for trait in traits(passage))

    def use(self, trait: str) -> Use:
        return Use(self.having[trait], self.passages)


class Explainer:
    """Lists the habits and passages for and against a candidate. They illustrate a score, and do not add up to it."""

    def __init__(self, comparison: PassageComparison) -> None:
        self._comparison, self._starts = comparison, np.cumsum([0, *map(len, comparison.unknown)])
        self._known = comparison.known.texts
        self._everyone = _Tally(self._known)
        self._candidates: dict[int, _Tally] = {}

    def explain(self, number: int, candidate: int) -> Evidence:
        """Returns what speaks for and against the candidate as the author of the unknown text of that `number`."""
        comparison = self._comparison
        pro, contra = self._habits(_Tally(comparison.unknown[number]), self._tally(candidate))
        passages: list[WeighedPassage] = []
        if comparison.calibration:
            texts = comparison.unknown[number]
            scores = comparison.passage_scores[self._starts[number] : self._starts[number + 1]]
            sizes = np.array([len(text) for text in texts]) / comparison.known.length
            ratios = comparison.calibration.log_ratios(scores, sizes, comparison.other_kind[number])
            ratios = ratios[:, candidate] / np.log(10)
            passages = [
                WeighedPassage(texts[place], float(ratios[place])) for place in np.argsort(-ratios, kind="stable")
            ]
        ahead = sum((passage.log10_likelihood_ratio or 0) > 0 for passage in passages)
        return Evidence(Side(pro, passages[:ahead][:_PASSAGES]), Side(contra, passages[ahead:][::-1][:_PASSAGES]))

    def _tally(self, candidate: int) -> _Tally:
        if candidate not in self._candidates:
            self._candidates[candidate] = _Tally([*compress(self._known, self._comparison.known.authors == candidate)])
        return self._candidates[candidate]

    def _habits(self, text: _Tally, candidate: _Tally) -> tuple[list[TraitUse], list[TraitUse]]:
        """Weighs each trait by the likelihood of the text's use of it, at the candidate's rate and at the others'."""
        everyone = self._everyone
        listed = sorted(trait for trait in text.having.keys() | candidate.having.keys() if everyone.having[trait] > 1)
        seen, own, all_ = (np.array([tally.having[trait] for trait in listed]) for tally in (text, candidate, everyone))
        rest, usual = everyone.passages - candidate.passages, all_ / (everyone.passages + 1)
        rate = (own + _PRIOR_PASSAGES * usual) / (candidate.passages + _PRIOR_PASSAGES)
        other = (all_ - own + _PRIOR_PASSAGES * usual) / (rest + _PRIOR_PASSAGES)
        weights = seen * np.log(rate / other) + (text.passages - seen) * np.log((1 - rate) / (1 - other))

        def habits(signed: np.ndarray) -> list[TraitUse]:
            order = np.argsort(-signed, kind="stable")[: np.sum(signed > _LEAST_WEIGHT)]
            return [
                TraitUse(
                    trait,
                    text.use(trait),
                    candidate.use(trait),
                    Use(everyone.having[trait] - candidate.having[trait], rest),
                )
                for trait in _distinct(listed[place] for place in order)
            ]

        return habits(weights), habits(-weights)


def pair_evidence(first: Sequence[str], second: Sequence[str]) -> Evidence:
    """Returns what both of two texts use, and what only one does. `second` has the likest passage first."""
    candidate, text = _Tally(first), _Tally(second)

    def shares(trait: str) -> list[float]:
        return sorted(tally.having[trait] / (tally.passages + _PRIOR_PASSAGES) for tally in (candidate, text))

    def habits(listed: Iterable[str]) -> list[TraitUse]:
        return [TraitUse(trait, text.use(trait), candidate.use(trait), None) for trait in _distinct(listed)]

    repeated = sorted(trait for trait, count in (candidate.having + text.having).items() if count > 2)
    # Everyone has the short words in common, so a shared trait counts by its length.
    shared = sorted((trait for trait in repeated if shares(trait)[0]), key=lambda t: -shares(t)[0] * len(t) ** 2)
    apart = sorted((t for t in repeated if shares(t)[1] > 3 * shares(t)[0]), key=lambda t: shares(t)[0] - shares(t)[1])
    likest, unlikest = ([WeighedPassage(second[place], None)] for place in (0, -1))
    return Evidence(Side(habits(shared), likest), Side(habits(apart), unlikest))


def token_spans(passage: str) -> list[tuple[int, int]]:
    """Returns where each token starts and stops. A sign that stands after a space takes the space with it."""
    spans, stop = [], 0
    for token in tokens(passage):
        start = passage.index(token, stop)
        spans.append((start - (start > stop and not token[0].isalnum()), stop := start + len(token)))
    return spans


def trait_spans(passage: str) -> list[tuple[int, int]]:
    """Returns the places of a passage's traits, which are its tokens and its pairs of tokens."""
    spans = token_spans(passage)
    return [*spans, *((start, stop) for (start, _), (_, stop) in pairwise(spans))]


def traits(passage: str) -> set[str]:
    return {passage[start:stop] for start, stop in trait_spans(passage)}


def _distinct(listed: Iterable[str]) -> list[str]:
    """Returns the first few traits that have no token in common, since a pair would only repeat its word."""
    chosen: list[str] = []
    used: set[str] = set()
    for trait in listed:
        if used.isdisjoint(own := tokens(trait)):
            chosen.append(trait)
            used.update(own)
        if len(chosen) == _HABITS:
            break
    return chosen
