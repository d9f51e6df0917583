"""How uniformly an account types. Whoever types by a rule, or through a writing aid, slips less than others do."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.histories import Histories

_POSTS, _WORDS_FOR_A_MARK = 20, 8
_MARK = r"[\pL\pN]\pP+(\s|$)|\pL['’]\pL"
_UNTIDY = r"^\PL*\p{Ll}|[\pL\pN]$"


def uniformity(histories: Histories) -> np.ndarray:
    """Returns from 0 upward how far each account's latest posts lack all marks, all capitals, or all untidiness."""
    latest = [own.rows[histories.posts.lengths[own.rows] > 0][-_POSTS:] for own in histories.accounts]
    rows = np.concatenate([np.zeros(0, int), *latest])
    texts, writers = histories.posts.rows["own_text"].take(rows), np.repeat(np.arange(len(latest)), [*map(len, latest)])

    def total(by_post: pa.Array | np.ndarray) -> np.ndarray:
        return np.bincount(writers, by_post, len(latest)) + 0.5

    cased, capitals, untidy = (total(pc.match_substring_regex(texts, own)) for own in (r"\p{Ll}", r"\p{Lu}", _UNTIDY))
    bare = total(histories.posts.words[rows]) / _WORDS_FOR_A_MARK / total(pc.count_substring_regex(texts, _MARK))
    # Natural typing lies within a factor of e of what is expected.
    return (np.log([bare, cased / capitals, total(np.ones(len(rows))) / untidy]) - 1).clip(0).sum(0).astype(np.float32)
