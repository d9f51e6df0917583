"""The linkage paper's features: a distance for each family, and both text similarities.

Profiles are left out, since a part of a split account has none.
"""

FAMILIES = {
    "gaps": ("timing", "time between posts"),
    "activity": ("style", "mentions, hashtags, links and replies"),
    "characters": ("style", "shares of capitals, digits and punctuation"),
    "words": ("words", "length and variety of words"),
    "sentences": ("style", "length of sentences"),
    "lexicons": ("words", "shares of listed words"),
    "syntax": ("style", "parts of speech and grammar"),
    "network": ("contacts", "place in the conversation graph"),
}


def _sum(terms: str) -> str:
    return f"aggregate({terms}, 0d, (total, term) -> total + term)"


def _product(a: str, b: str) -> str:
    return _sum(f"zip_with({a}.centre, {b}.centre, (x, y) -> x * y)")


def _canberra(family: str) -> str:
    """Returns SQL for the mean of |a - b| / (|a| + |b|), over the features that both have and not both at 0."""
    terms = f"array_compact(zip_with(a.{family}, b.{family}, (x, y) -> try_divide(abs(x - y), abs(x) + abs(y))))"
    return f"try_divide({_sum(terms)}, size({terms}))"


_COSINE = f"try_divide({_product('a', 'b')}, sqrt({_product('a', 'a')} * {_product('b', 'b')}))"
PAPER_MEASURES = {f"paper_{family}": (*about, _canberra(family)) for family, about in FAMILIES.items()} | {
    "paper_edit_distance": ("style", "edits that turn one's posts into the other's", "edits"),
    "paper_meaning": ("subject", "likeness of meaning, by Word2Vec", _COSINE),
}
"""By name: the kind of evidence, the words that a reviewer reads, and SQL on the features of the accounts a and b."""
