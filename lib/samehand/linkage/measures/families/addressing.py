"""Whether two accounts speak to each other."""

import numpy as np

from samehand.linkage.encoding.views import View
from samehand.linkage.measures.declarations import Measure, Pairs, within_a_platform
from samehand.linkage.measures.families.surroundings import CALLERS, CONTACTS
from samehand.linkage.measures.families.timing import SECONDS
from samehand.text.words import code_of


def _addressed(pairs: Pairs) -> np.ndarray:
    signatures = pairs.signatures
    owners = np.array([code_of(owner) for owner in signatures["owner"]], np.int64)
    undated = np.diff(signatures.series(SECONDS)[1]) == 0

    def holds(view: View, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        codes, _, starts = signatures.rare(view)
        held = np.append(np.repeat(np.arange(len(signatures)), np.diff(starts)) << 32 | codes, 2**62)
        wanted = rows << 32 | owners[others]
        return held[np.searchsorted(held, wanted)] == wanted

    def addresses(speakers: np.ndarray, hearers: np.ndarray) -> np.ndarray:
        """Contacts name real accounts, so the hearer's own callers tell which part of a split account was meant."""
        return holds(CONTACTS, speakers, hearers) & (holds(CALLERS, hearers, speakers) | undated[speakers])

    return addresses(pairs.a, pairs.b).astype(np.float32) + addresses(pairs.b, pairs.a)


MEASURES = within_a_platform(
    Measure("addressed", "conversation", "one addresses the other", (CONTACTS, CALLERS, SECONDS), _addressed)
)
