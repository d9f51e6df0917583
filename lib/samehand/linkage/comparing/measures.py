"""The measures: every number that a model can weigh. The pairs table and the manual follow from them."""

import math
from dataclasses import dataclass, replace

from samehand.linkage.comparing.paper import PAPER_MEASURES
from samehand.linkage.comparing.string_kernels import KERNELS
from samehand.linkage.encoding.views import HOURS, TYPING
from samehand.linkage.tables import EVIDENCE
from samehand.linkage.writers.comparisons import GammaPoisson, RareCosine
from samehand.linkage.writers.parts import PARTS, Part

COHORT_SIZE = 10
_ANY = -math.inf, math.inf


@dataclass(frozen=True)
class Measure:
    name: str
    """Its column in pairs.parquet, and its key in model.json. It never comes to mean something else."""
    evidence: str
    """The key of `EVIDENCE` that it counts toward."""
    words: str
    """What a reviewer reads."""
    habit: str | None = None
    """The habit that it shows, if a writer can change that at will."""
    bounds: tuple[float, float] = _ANY
    """A value beyond one of these weighs no more than the bound."""
    level: float | None = None
    """The value that weighs nothing. Unless set, it is the average false candidate's."""
    sums: tuple[tuple[Part, float], ...] = ()
    """The fits that it sums, each with its share. It then counts toward their kinds of evidence."""


@dataclass(frozen=True)
class Margin:
    """How far a measure exceeds those of an account's cohort, which is its other candidates."""

    of: Measure
    rivals: range
    """The places in the cohort, from 0 for its greatest value, whose mean is subtracted."""
    merge: str
    """The NumPy function by which the two accounts' margins become the pair's."""
    name: str
    words: str


def _shares(*habits: str | None) -> tuple[tuple[Part, float], ...]:
    parts = [part for part in PARTS if part.share and part.view.habit in habits]
    return tuple((part, part.share / sum(own.share for own in parts)) for part in parts)


def _days(most: float, unit: float = 1) -> tuple[float, float]:
    return 0, math.log1p(most * unit)


_ABSENT = math.log1p(180), math.log1p(1500)
"""Anyone may come back within half a year. Only a longer absence makes that less likely."""

_RARE_FIT = -5.0, 5.0
"""A small room or a rare word sets its few users far above the average impostor, and does not tell them apart."""

FITS = [
    Measure(part.name, part.evidence, part.words, part.view.habit, _RARE_FIT if part.comparison is RareCosine else _ANY)
    for part in PARTS
]
"""How well one account's posts fit the other's writer, in deviations above the average impostor."""
OVERALL = [
    Measure("overall", "style", "all the fits together, but for the hours", TYPING, sums=_shares(None, TYPING)),
    Measure("lasting", "words", "the fits that last, together", sums=_shares(None)),
]
PLAIN = [
    Measure(f"{part.name}_plain", part.evidence, f"{part.words}, not set against impostors", part.view.habit)
    for part in PARTS
    if part.comparison is not GammaPoisson and part.view.habit != HOURS
]
# Splits seldom lie months apart, but real second accounts do. The bounds keep that from counting against them.
TIMING = [
    Measure("gap", "timing", "days from one's last post to the other's first", bounds=_days(30)),
    Measure("overlap", "timing", "how much of the shorter life lies within the longer"),
    Measure("distance", "timing", "hours from a typical post to the other's nearest", bounds=_days(30, 24)),
    Measure("silence", "timing", "days between their two nearest posts", bounds=_days(365)),
    Measure("handover", "timing", "minutes from one's last post to the other's first, up to a day"),
    Measure("closest", "conversation", "minutes between their two nearest posts", bounds=_days(1, 24 * 60)),
    Measure("alongside", "conversation", "share of posts within ten minutes of the other's"),
    Measure("turns", "conversation", "times that one posts within ten minutes after the other"),
    Measure("addressed", "conversation", "one addresses the other"),
]
MARGINS = [
    Margin(own, range(COHORT_SIZE), "mean", f"{own.name}_over_cohort", "against their ten best other candidates")
    for own in (*OVERALL, *FITS)
    if own.habit != HOURS
] + [
    Margin(own, rivals, merge, f"{own.name}_{name}", words)
    for own in OVERALL
    for rivals, merge, name, words in (
        (range(1), "min", "lesser_margin", "the smaller of the two leads over the next best"),
        (range(1), "max", "greater_margin", "the larger of the two leads over the next best"),
        # A third name of the same person takes the first place, and leaves this alone.
        (range(1, 5), "mean", "over_next", "the lead over the second to fifth best"),
    )
]
OPTIONAL = [Measure(name, "subject", words, TYPING) for name, words in KERNELS.items()] + [
    Measure(name, evidence, words, TYPING) for name, (evidence, words, _) in PAPER_MEASURES.items()
]
"""Those that are computed only under `link.paper_features`."""
MEASURED = [*FITS, *OVERALL, *PLAIN, *TIMING]
"""Those that follow from the two accounts alone."""
_AGAINST_COHORTS = [replace(own.of, name=own.name, words=f"{own.of.words}: {own.words}") for own in MARGINS]
LINK_MEASURES = {own.name: own for own in (*MEASURED, *_AGAINST_COHORTS, *OPTIONAL)}
CHECK_MEASURES = {
    own.name: own
    for own in (
        *(replace(own, level=0) for own in (*FITS, *OVERALL) if own.name not in ("company", "threads")),
        Measure(
            "lasting_by_size", "words", "the fits that last, for more where the earlier account wrote much", level=0
        ),
        *(
            replace(own, name=f"{own.name}_of_cohort", words=f"{own.words}, with the nine next best accounts", sums=())
            for own in OVERALL
        ),
        Measure("uniformity", "style", "how uniformly bare or tidy the new account types", level=0),
        Measure("absence", "timing", "days between their two nearest posts", bounds=_ABSENT),
        Measure("known_text", "baseline", "how much the earlier account wrote"),
        Measure("new_text", "baseline", "how much the new account wrote"),
    )
}
"""A new account is given without the posts around it, and its threads are new too."""


def measured_by_kind() -> dict[str, list[str]]:
    """Returns, in a reviewer's words, each kind of evidence and what is measured for it."""
    listed = {
        words: [own.words for own in (*FITS, *TIMING) if own.evidence == kind] for kind, words in EVIDENCE.items()
    }
    return {words: own for words, own in listed.items() if own}
