"""The model of `check`: a weight for each measure. It is stored as plain JSON."""

import numpy as np

from samehand.linkage.matching.writers import HOURS, KNOWN_TEXT, NEW_TEXT
from samehand.linkage.measures.registry import MATCH_MEASURES
from samehand.runtime.section import Section

USUAL_WEIGHTS = {name: entry.usual_weight for name, entry in MATCH_MEASURES.items()}
USUAL_WEIGHTS |= {HOURS: 0.8, KNOWN_TEXT: 0.7, NEW_TEXT: -0.5}
USUAL_INTERCEPT = -3.3
KINDS = {name: entry.evidence for name, entry in MATCH_MEASURES.items()}
KINDS |= {HOURS: "timing", KNOWN_TEXT: "baseline", NEW_TEXT: "baseline"}
"""The kind of evidence that each weight counts toward."""


class MatchModel(Section):
    weights: dict[str, float]
    """In natural log units of the likelihood ratio."""
    centres: dict[str, float]
    """The amounts of text that weigh nothing."""
    intercept: float
    examples: int
    """The pretend new accounts that it learnt from."""

    def evidence(self, found: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Returns by kind the parts of the log10 likelihood ratio, from the standardised measures `found`."""
        parts = {kind: np.full(found[HOURS].shape, self.intercept * (kind == "baseline")) for kind in KINDS.values()}
        for name, weight in self.weights.items():
            parts[KINDS[name]] += weight * (found[name] - self.centres.get(name, 0))
        return {kind: part / np.log(10) for kind, part in parts.items()}
