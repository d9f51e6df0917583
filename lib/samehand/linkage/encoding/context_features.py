"""The features of when, where and with whom a post was written."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.choices import context_codes
from samehand.linkage.encoding.features import Features, Texts
from samehand.linkage.encoding.sittings import DAY, HOUR, SITTING_GAP
from samehand.text.words import code_of

_MOST_NAMES = 20
"""Contacts read of one post."""
_PARTS_OF_THE_DAY = [(hours, shift) for hours in (3, 8) for shift in range(0, hours, hours // 3 or 1)]
"""Each is a length in hours, and a shift. Since they overlap, near hours agree in part."""


def hours(texts: Texts) -> Features:
    """Returns the parts of the day in which a post falls, and whether it is a weekend. A bare date has no hour."""
    posts, seconds = _filled(texts.posts["second"])
    parts = [(seconds // HOUR + shift) % 24 // length for length, shift in _PARTS_OF_THE_DAY]
    parts = [np.where(seconds % DAY, own, -1) for own in parts]
    return _choices([*parts, (seconds // DAY + 3) % 7 >= 5], posts, len(texts))


def rhythm(texts: Texts) -> Features:
    """Returns how long a post is, and how soon it follows the writer's last one, on log scales."""
    lengths = pc.utf8_length(texts.posts["own_text"]).to_numpy()
    posts, pauses = np.flatnonzero(lengths), texts.posts["pause"].to_numpy()
    logs = np.log1p(lengths[posts]) * 2, np.where(pauses < 0, -2, np.log1p(pauses.clip(0, SITTING_GAP)) * 1.5)[posts]
    return _choices([part for log in logs for part in (log, log + 0.5)], posts, len(texts))


def threads(texts: Texts) -> Features:
    return _named(texts.posts["thread"])


def rooms(texts: Texts) -> Features:
    """Returns each thread's name up to its last slash."""
    return _named(pc.replace_substring_regex(texts.posts["thread"], r"/[^/]*$", ""))


def contacts(texts: Texts) -> Features:
    return _listed(pc.list_slice(texts.posts["contacts"], 0, _MOST_NAMES))


def company(texts: Texts) -> Features:
    return _listed(texts.posts["company"])


def _choices(variants: list[np.ndarray], posts: np.ndarray, count: int) -> Features:
    """Codes each array of `variants` as the choices in one context. A negative one is no choice."""
    contexts = context_codes(len(variants))
    chosen = np.column_stack(variants).astype(np.int64)
    return Features.of((chosen + 1 + contexts)[chosen >= 0], posts[np.nonzero(chosen >= 0)[0]], count)


def _filled(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    return pc.indices_nonzero(column.is_valid()).to_numpy(), column.drop_null().to_numpy()


def _named(names: pa.Array) -> Features:
    return Features.of(_codes(names.drop_null()), pc.indices_nonzero(names.is_valid()).to_numpy(), len(names))


def _listed(names: pa.ListArray) -> Features:
    return Features.of(_codes(names.flatten()), pc.list_parent_indices(names).to_numpy(), len(names))


def _codes(names: pa.Array) -> np.ndarray:
    distinct = names.dictionary_encode()
    return np.array([*map(code_of, distinct.dictionary.to_pylist())], np.uint64)[distinct.indices.to_numpy()]
