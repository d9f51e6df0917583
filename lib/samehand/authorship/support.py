"""How readings of a text are weighed, and which one is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

Kind = Literal["one author", "intrusion", "mixture"]

# A conditional logit that picks the most accurate reading of texts mixed from State of the Union addresses.
# benchmarks/reading_weights.py fits it.
WEIGHTS = {
    "separation": 2.61,
    "intrusion": -5.11,
    "run separation": 1.06,
    "seam": -1.17,
    "mixture": -4.17,
    "order": 0.9,
    "authors": 2.5,
    "smallest share": 3.79,
    "broken flow": -10.29,
    "silhouette": 0.91,
}
# Presidents are more alike than most authors. docs/clustering.md says how these corrections were chosen.
_SHARPNESS, _INTRUSION_ODDS, _MIXTURE_ODDS = 1.4, 3.0, -0.6


@dataclass(frozen=True)
class Reading:
    kind: Kind
    labels: np.ndarray
    terms: Mapping[str, float] = field(default_factory=dict)
    """Its measures, by their names in `WEIGHTS`."""

    @property
    def authors(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def support(self) -> float:
        """Against one author, whose support is 0. It ranks readings of one text, and is no probability."""
        if self.kind == "one author":
            return 0.0
        # A run is the less likely the longer it is.
        prior = _MIXTURE_ODDS if self.kind == "mixture" else _INTRUSION_ODDS - np.log(np.bincount(self.labels).min())
        return float(_SHARPNESS * sum(WEIGHTS[name] * value for name, value in self.terms.items()) + prior)


def consensus(readings: Sequence[Reading]) -> Reading:
    """The reading that agrees with the others on most paragraphs, each counted by its support.

    That hedges between close readings. But a hedge against one author would accuse a paragraph on no good ground.
    """
    supports = np.array([reading.support for reading in readings])
    if (best := readings[int(supports.argmax())]).kind == "one author":
        return best
    weights = softmax(supports)
    return max(readings, key=lambda one: weights @ [agreement(one.labels, other.labels) for other in readings])


def agreement(labels: np.ndarray, others: np.ndarray) -> int:
    """Paragraphs on which two labellings agree, under the best one-to-one matching of their groups."""
    shared = np.zeros((labels.max() + 1, others.max() + 1), int)
    np.add.at(shared, (labels, others), 1)
    return int(shared[linear_sum_assignment(shared, maximize=True)].sum())
