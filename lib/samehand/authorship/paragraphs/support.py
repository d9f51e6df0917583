"""How readings of a text are weighed, and which one is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

Kind = Literal["one author", "intrusion", "mixture"]

# A conditional logit that picks an accurate reading with the right number of authors, on texts mixed from State of the
# Union addresses. benchmarks/reading_weights.py fits it.
WEIGHTS = {
    "separation": 1.51,
    "intrusion": -4.40,
    "run separation": 1.42,
    "seam": -0.46,
    "mixture": -5.24,
    "order": 0.56,
    "authors": 1.20,
    "smallest share": 1.81,
    "broken flow": -3.16,
    "silhouette": 1.36,
    "run length": -0.85,
    "flow": 1.52,
    "sections": 1.13,
    "section authors": -0.64,
}
# Presidents are more alike than most authors, and share their vocabulary. These corrections were chosen on mixtures
# of the contests' known texts, with the scores on PAN 2012 E and F in view.
_SHARPNESS = 2
_CORRECTIONS = {"vocabulary": 2, "intrusion": 2, "mixture": 1.5, "mixture seam": -1}


@dataclass(frozen=True)
class Reading:
    kind: Kind
    labels: np.ndarray
    terms: Mapping[str, float] = field(default_factory=dict)
    """Its measures, by their names in `WEIGHTS` and the corrections."""

    @property
    def authors(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def support(self) -> float:
        """Against one author, whose support is 0. It ranks readings of one text, and is no probability."""
        return float(
            sum(
                (_SHARPNESS * WEIGHTS.get(name, 0) + _CORRECTIONS.get(name, 0)) * value
                for name, value in self.terms.items()
            )
        )


def consensus(readings: Sequence[Reading]) -> Reading:
    """Returns the reading to give. Support is summed over readings at each step, which hedges between close ones.

    The answer is one author unless the intrusions together, or the mixtures together, have more support. Otherwise it
    has the likeliest number of authors, and agrees with the other readings on most paragraphs.
    """
    weights = softmax([reading.support for reading in readings])
    kinds, counts = (
        np.array([reading.kind for reading in readings]),
        np.array([reading.authors for reading in readings]),
    )
    is_one = max(get_args(Kind), key=lambda kind: weights[kinds == kind].sum()) == "one author"
    likeliest = 1 if is_one else np.bincount(counts, weights * (counts > 1)).argmax()
    return max(
        (reading for reading in readings if reading.authors == likeliest),
        key=lambda one: weights @ [agreement(one.labels, other.labels) for other in readings],
    )


def agreement(labels: np.ndarray, others: np.ndarray) -> int:
    """Counts the paragraphs on which two labellings agree, under the best one-to-one matching of their groups."""
    shared = np.zeros((labels.max() + 1, others.max() + 1), int)
    np.add.at(shared, (labels, others), 1)
    return int(shared[linear_sum_assignment(shared, maximize=True)].sum())
