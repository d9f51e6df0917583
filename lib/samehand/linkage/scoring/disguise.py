"""Tells a moderator whether a writer seems to have changed their habits, and which."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from samehand.linkage.encoding.views import HOURS, TYPING
from samehand.linkage.model import Weighed
from samehand.linkage.writers.parts import PARTS, Part

_LIKELY = 0.5
_UNLIKE, _ALIKE = 0.5, 1.5
"""In deviations above the average stranger: up to which a habit fits as anyone's does, and from which it is alike."""


def disguise_columns(pairs: Mapping[str, Any], weighed: Weighed) -> dict[str, np.ndarray]:
    """Returns DISGUISE_COLUMNS for measured `pairs`. Habits are named only where a change is likelier than not."""
    probability = 1 - (1 - weighed.new_typing) * (1 - weighed.new_hours) * (1 - weighed.new_words)
    told = np.flatnonzero((probability >= _LIKELY) & (weighed.lasting > 0))
    fits = {part: np.asarray(pairs[part.name])[told] for part in PARTS if part.name in pairs}
    changed = {TYPING: weighed.new_typing[told] >= _LIKELY, HOURS: weighed.new_hours[told] >= _LIKELY}
    kinds = {
        "habits_changed": {
            part: (fit < _UNLIKE) & changed.get(part.view.habit or "", False) for part, fit in fits.items()
        },
        "habits_lasted": {part: fit >= _ALIKE for part, fit in fits.items()},
    }
    columns = {"probability_disguised": probability}
    for name, holds in kinds.items():
        columns[name] = np.full(len(probability), None)
        columns[name][told] = _listed(holds)
    return columns


def _listed(holds: Mapping[Part, np.ndarray]) -> np.ndarray:
    """Returns for each pair the words of the parts that hold, or None. Each combination is put into words once."""
    distinct, which = np.unique(sum(own.astype(int) << bit for bit, own in enumerate(holds.values())), False, True)
    words = ["; ".join(part.words for bit, part in enumerate(holds) if code >> bit & 1) or None for code in distinct]
    return np.array(words, object)[which]
