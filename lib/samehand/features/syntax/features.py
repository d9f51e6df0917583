"""The grammar of an account's sentences, in Universal Dependencies terms."""

import math
from collections.abc import Callable

from samehand.features.feature import CountedFeature, mean, ratio
from samehand.features.syntax.trees import Trees

TAGS = {
    "ADJ": "adjectives",
    "ADP": "prepositions",
    "ADV": "adverbs",
    "AUX": "auxiliary verbs",
    "CCONJ": "coordinating conjunctions",
    "DET": "determiners",
    "INTJ": "interjections",
    "NOUN": "nouns",
    "NUM": "numerals",
    "PART": "particles",
    "PRON": "pronouns",
    "PROPN": "proper nouns",
    "PUNCT": "punctuation marks",
    "SCONJ": "subordinating conjunctions",
    "SYM": "symbols",
    "VERB": "verbs",
    "X": "unclassed words",
}
# All universal relations but `root`, of which each sentence has one.
RELATIONS = {
    "acl": "clauses that modify a noun",
    "advcl": "adverbial clauses",
    "advmod": "adverbial modifiers",
    "amod": "adjectival modifiers",
    "appos": "appositions",
    "aux": "auxiliaries",
    "case": "case markers",
    "cc": "coordinators",
    "ccomp": "clausal complements",
    "clf": "classifiers",
    "compound": "compounds",
    "conj": "conjuncts",
    "cop": "copulas",
    "csubj": "clausal subjects",
    "dep": "unspecified dependents",
    "det": "determiners",
    "discourse": "discourse elements",
    "dislocated": "dislocated elements",
    "expl": "dummy subjects",
    "fixed": "fixed expressions",
    "flat": "names of several words",
    "goeswith": "words split by mistake",
    "iobj": "indirect objects",
    "list": "list items",
    "mark": "subordinators",
    "nmod": "nominal modifiers",
    "nsubj": "nominal subjects",
    "nummod": "numeric modifiers",
    "obj": "objects",
    "obl": "oblique nominals",
    "orphan": "remnants of ellipsis",
    "parataxis": "clauses set side by side",
    "punct": "punctuation marks",
    "reparandum": "self-corrections",
    "vocative": "forms of address",
    "xcomp": "open clausal complements",
}


def _feature(name: str, words: str, measure: Callable[[Trees], float | None]) -> CountedFeature:
    return CountedFeature(name, "linguistic", "syntax", words, lambda counts: measure(counts.trees))


def _per_sentence(name: str, words: str, count: Callable[[Trees], int]) -> CountedFeature:
    return _feature(name, f"{words} per sentence", lambda trees: ratio(count(trees), trees.sentences))


def _tag(tag: str, words: str) -> CountedFeature:
    return _feature(
        f"tag_{tag.lower()}", f"{words} per token", lambda trees: ratio(trees.tags[tag], trees.tags.total())
    )


def _relation(relation: str, words: str) -> CountedFeature:
    return _per_sentence(f"relation_{relation}", words, lambda trees: trees.relations[relation])


SYNTAX = (
    *(_tag(tag, words) for tag, words in TAGS.items()),
    *(_relation(relation, words) for relation, words in RELATIONS.items()),
    _feature("passives", "share of sentences with a passive", lambda trees: ratio(trees.passives, trees.sentences)),
    _per_sentence("coordinate_clauses", "coordinate clauses", lambda trees: trees.coordinate),
    _per_sentence("subordinate_clauses", "subordinate clauses", lambda trees: trees.subordinate),
    _feature("tree_depth", "levels in a sentence's tree", lambda trees: mean(trees.depths)),
    _feature("tree_width", "words on the widest level of a sentence's tree", lambda trees: mean(trees.widths)),
    _feature(
        "tree_ramification",
        "children per level of a sentence's tree",
        lambda trees: ratio(math.fsum(trees.ramifications), len(trees.ramifications)),
    ),
)
