"""Scores a parser against a treebank, by the CoNLL 2018 shared task's definitions."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ufal import udpipe

from samehand.features.syntax.parser import Parser, nodes_of
from samehand.features.syntax.training import read_sentence


class Accuracy(NamedTuple):
    """F1 in per cent, punctuation included. With the treebank's own words, F1 is plain accuracy."""

    upos: float
    las: float
    """Head and universal relation both right."""


def accuracy(parser: Parser, conllu: Sequence[str], *, from_text: bool = False) -> Accuracy:
    """Scores a parser on gold sentences. With `from_text`, it must also cut each into words, as it does in a run."""
    counts: Counter[str] = Counter()
    for block in conllu:
        gold = read_sentence(block)
        found = next(parser.tokenise(_text(gold))) if from_text else _bare(gold)
        parser.annotate(found)
        counts += agreement(gold, found)
    return Accuracy(200 * counts["tags"] / counts["words"], 200 * counts["arcs"] / counts["words"])


def agreement(gold: udpipe.Sentence, found: udpipe.Sentence) -> Counter[str]:
    """Counts the tags and arcs that two analyses share, and the words of both together."""
    (gold_tags, gold_arcs), (tags, arcs) = _by_position(gold), _by_position(found)
    return Counter(tags=len(tags & gold_tags), arcs=len(arcs & gold_arcs), words=len(tags) + len(gold_tags))


def _by_position(sentence: udpipe.Sentence) -> tuple[set[object], set[object]]:
    """Returns a sentence's tags and arcs, with each word named by the characters that it spans."""
    spans = [(0, 0), *pairwise(accumulate((len(form.replace(" ", "")) for form in _forms(sentence)), initial=0))]
    placed = list(zip(spans[1:], nodes_of(sentence), strict=True))
    return (
        {(span, node.tag) for span, node in placed},
        {(span, spans[node.head], node.relation.partition(":")[0]) for span, node in placed},
    )


def _forms(sentence: udpipe.Sentence) -> list[str]:
    return [word.form for word in sentence.words][1:]


def _bare(sentence: udpipe.Sentence) -> udpipe.Sentence:
    bare = udpipe.Sentence()
    for form in _forms(sentence):
        bare.addWord(form)
    return bare


def _text(sentence: udpipe.Sentence) -> str:
    return udpipe.OutputFormat.newPlaintextOutputFormat("normalized_spaces").writeSentence(sentence)
