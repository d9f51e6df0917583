"""Counts over dependency trees."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_SUBORDINATE = {"acl", "advcl", "ccomp", "csubj", "xcomp"}
_MAKES_A_CLAUSE = {"nsubj", "csubj", "cop"}


class Node(NamedTuple):
    tag: str
    head: int
    """Counts from 1, as in CoNLL-U. The root's head is 0."""
    relation: str
    passive: bool = False
    """Whether the word's own form is passive, which is how Arabic marks it."""


class Trees:
    def __init__(self) -> None:
        self.sentences = self.passives = self.coordinate = self.subordinate = 0
        self.tags: Counter[str] = Counter()
        self.relations: Counter[str] = Counter()
        self.depths: Counter[int] = Counter()
        self.widths: Counter[int] = Counter()
        self.ramifications: list[float] = []

    def add(self, nodes: Sequence[Node]) -> None:
        relations = [node.relation.partition(":")[0] for node in nodes]
        predicates = {node.head for node, kind in zip(nodes, relations, strict=True) if kind in _MAKES_A_CLAUSE}
        predicates |= {number for number, node in enumerate(nodes, 1) if node.tag in ("VERB", "AUX")}
        levels = _level_sizes(nodes)
        self.sentences += 1
        self.tags.update(node.tag for node in nodes)
        self.relations.update(relations)
        self.passives += any(node.passive or node.relation.endswith(":pass") for node in nodes)
        self.coordinate += sum(relations[number - 1] == "conj" for number in predicates if number)
        self.subordinate += sum(kind in _SUBORDINATE for kind in relations)
        self.depths[len(levels)] += 1
        self.widths[max(levels)] += 1
        if len(levels) > 1:
            self.ramifications.append(sum(levels[1:]) / (len(levels) - 1))


def _level_sizes(nodes: Sequence[Node]) -> list[int]:
    sizes, level = [], {0}
    while level := {number for number, node in enumerate(nodes, 1) if node.head in level}:
        sizes.append(len(level))
    return sizes
