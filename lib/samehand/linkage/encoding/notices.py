"""Notices: posts of one account that open or end alike, of which only the first shows how it writes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

ENDS = ("opening", "ending")
_FEWEST_ALIKE = 5


class Notices(NamedTuple):
    templated: np.ndarray
    """Whether each post is one of five or more of its account that open alike, or end alike."""
    repeated: np.ndarray
    """Whether it is also not the first of them."""

    @classmethod
    def among(cls, rows: pa.RecordBatch) -> "Notices":
        """Finds the notices in encoded `rows`, which are in the order of time within each account."""
        writers = rows["account"].dictionary_encode().indices.to_numpy().astype(np.int64)
        templated, repeated = np.zeros((2, len(rows)), bool)
        for end in (rows[name].dictionary_encode().indices.fill_null(-1).to_numpy() for name in ENDS):
            _, firsts, groups, sizes = np.unique(writers << 32 | end + 1, True, True, True)
            alike = (sizes[groups] >= _FEWEST_ALIKE) & (end >= 0)
            templated |= alike
            repeated |= alike & (firsts[groups] < np.arange(len(rows)))
        return cls(templated, repeated)
