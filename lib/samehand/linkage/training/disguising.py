"""Rewrites posts as someone would who wants to type differently, so that the model can learn what outlasts that."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.histories import Histories, History, PostTable
from samehand.linkage.encoding.post_features import READ, with_features
from samehand.text.alternatives import ALTERNATIVES, RESPELLINGS
from samehand.text.words import code_of

Rewrite = Callable[[str], str]
_CHANGED_SHARE = 0.75
"""Of those who hide, the share that changes any one habit."""
_SMILEY = re.compile(r"(?<!\w)[:;=]['-]?[^\s\w](?!\S)|(?<!\w)[:;=]-?[a-zA-Z3](?!\w)|[\U0001f300-\U0001faff]")
_SENTENCE = re.compile(r"(?:^\W*|[.!?]\s+)\w|\bi\b")
_WORD = re.compile(r"[^\W\d_]+")


def disguised(new: Histories, seed: int) -> Histories:
    """Returns the same accounts, each with some habits of typing changed, and with other features to match."""
    if not len(new):
        return new
    rows = new.posts.rows.select(READ.names).take(np.concatenate([own.rows for own in new.accounts]))
    texts, accounts = rows["own_text"].to_pylist(), list[History]()
    for own in new.accounts:
        start, rng = accounts[-1].rows[-1] + 1 if accounts else 0, np.random.default_rng([seed, code_of(own.account)])
        accounts.append(own._replace(rows=start + np.arange(len(own.rows))))
        for rewrite in rewrites(rng):
            texts[start : start + len(own.rows)] = map(rewrite, texts[start : start + len(own.rows)])
    rewritten = with_features(rows.set_column(READ.get_field_index("own_text"), "own_text", pa.array(texts)))
    return Histories(PostTable(rewritten, np.full(len(texts), True)), accounts)


def rewrites(rng: np.random.Generator) -> list[Rewrite]:
    """Draws one writer's disguise: spelling, smileys, punctuation and capitals are each changed or not."""
    habits: list[list[Rewrite]] = [
        [_respelling(RESPELLINGS), _respelling({word: one for one, word in RESPELLINGS.items()}), _other_words(rng)],
        [lambda text: _SMILEY.sub("", text), lambda text: text + " :)" * (len(text) % 3 == 0)],
        [
            _bare,
            _tidy,
            lambda text: re.sub(r"[.,]+(?=\s|$)", "...", text),
            lambda text: re.sub(r"([,?!])", r" \1", text),
        ],
        [str.lower, lambda text: _SENTENCE.sub(lambda found: found[0].upper(), text)],
    ]
    return [own[rng.integers(len(own))] for own in habits if rng.random() < _CHANGED_SHARE]


def _respelling(words: dict[str, str]) -> Rewrite:
    return lambda text: _WORD.sub(lambda found: words.get(found[0].lower(), found[0]), text)


def _other_words(rng: np.random.Generator) -> Rewrite:
    """Takes a new favourite in half of the sets of words that mean the same."""
    sets = [own for own in ALTERNATIVES if rng.random() < 0.5]
    return _respelling({one: own[chosen] for own in sets for chosen in [rng.integers(len(own))] for one in own})


def _bare(text: str) -> str:
    return re.sub(r"['’]|[^\w\s\ue000-\uf8ff]+(?!\S)", "", text) or text


def _tidy(text: str) -> str:
    text = re.sub(r"\s*([.,!?])[.,!?]*(?!\S)", r"\1", text.strip())
    return text + "." * text[-1:].isalnum()
