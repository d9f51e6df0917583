"""What makes an attribution problem usable: its texts, its size and its settings."""

from collections.abc import Mapping, Sequence

from samehand.authorship.kernels.representations import SHORTEST_TEXT
from samehand.authorship.settings import AttributeSettings
from samehand.errors import InputError
from samehand.text.documents import spaced

MOST_KNOWN_TEXTS = 10_000
MOST_COMPARISONS = 200_000_000

Writings = Mapping[str, Sequence[str]]
"""By person, their texts."""


def is_usable(text: str) -> bool:
    return len(spaced(text)) >= SHORTEST_TEXT


def usable_writings(writings: Writings) -> dict[str, list[str]]:
    """Returns the people who have a usable text, and those texts, both sorted."""
    if name := next((name for name, texts in writings.items() if isinstance(texts, str)), None):
        raise InputError(f"The texts of {name!r} are one string. Give a list of texts for each person.")
    usable = {name: sorted(filter(is_usable, writings[name])) for name in sorted(writings)}
    return {name: texts for name, texts in usable.items() if texts}


def check_problem(
    known: Writings, unknown: Mapping[str, str], background: Writings, settings: AttributeSettings
) -> None:
    """Raises an InputError if the texts are too few or too many, or the settings contradict each other."""
    usable = usable_writings(known)
    _check_authors(list(usable), has_background=bool(usable_writings(background)), is_open=settings.open)
    _check_sizes(sum(map(len, usable.values())), sum(map(is_usable, unknown.values())), settings)
    _check_settings(settings, has_background=bool(background))


def _check_authors(authors: Sequence[str], *, has_background: bool, is_open: bool) -> None:
    if len(authors) < (1 if has_background and is_open else 2):
        found = f"only one author, {authors[0]!r}, has any" if authors else "there are none"
        raise InputError(
            f"Attribution needs known texts by two authors or more, and {found} that are not empty. "
            "To test a single candidate, use `samehand verify`, or give --open and --background."
        )


def _check_sizes(known: int, unknown: int, settings: AttributeSettings) -> None:
    if known > MOST_KNOWN_TEXTS:
        raise InputError(f"There are {known:,} known texts, and the limit is {MOST_KNOWN_TEXTS:,}. Join short ones.")
    if known * unknown > MOST_COMPARISONS:
        raise InputError(
            f"Against {known:,} known texts one run takes up to {MOST_COMPARISONS // known:,} unknown ones, "
            f"not {unknown:,}. Split the unknown folder."
        )
    if settings.centring == "joint" and unknown > 1 and known + unknown > MOST_KNOWN_TEXTS:
        raise InputError(
            f"Joint centring compares all {known + unknown:,} texts, and its limit is {MOST_KNOWN_TEXTS:,}. "
            "Use --set attribute.centre=batch."
        )


def _check_settings(settings: AttributeSettings, *, has_background: bool) -> None:
    usual = AttributeSettings()
    changed = [
        name
        for name in ("threshold", "quantile", "prior", "confidence")
        if getattr(settings, name) != getattr(usual, name)
    ]
    if changed and not settings.open:
        raise InputError(f'attribute.{changed[0]} decides when to answer "none of them". Add --open.')
    if settings.method != "default" and (has_background or {"prior", "confidence"} & {*changed}):
        raise InputError(
            f"--method {settings.method} gives no probabilities, so it takes no --background, --prior or "
            "--confidence. Leave out --method."
        )
    if "confidence" in changed and settings.sets_margin:
        raise InputError(
            "A name needs either a probability (--confidence) or a margin (attribute.threshold or quantile). Set one."
        )
    if settings.centring == "joint" and settings.method != "paper":
        raise InputError("attribute.centre=joint belongs to --method paper. With other methods, use batch.")
    if settings.open and settings.method == "svm-one-vs-one":
        raise InputError("svm-one-vs-one counts votes, which give no margin for --open. Choose another --method.")
