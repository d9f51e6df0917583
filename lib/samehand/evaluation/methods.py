"""A method is a choice of pair features: the paper's eleven, this project's twelfth, and those of the ablation."""

from collections.abc import Iterable
from typing import NamedTuple

from samehand.evaluation.pair_features import CONTEXT, GROUPS, PROFILE, WRITING, of_kinds

SIMILARITIES = tuple(f"{group}_similarity" for group in GROUPS)
EVERYTHING = (*GROUPS, *SIMILARITIES, "text")


class Method(NamedTuple):
    words: str
    kinds: tuple[str, ...]
    needs: str | None = None  # Without features of this kind the method would not be what its name says.


METHODS = {
    **{group: Method(group.capitalize(), (group,), group) for group in GROUPS},
    "all": Method("All differences", GROUPS),
    "similarities": Method("All similarities", SIMILARITIES),
    "combined": Method("Differences and similarities", (*GROUPS, *SIMILARITIES)),
    **{f"{group}_text": Method(f"{group.capitalize()} + text", (group, "text"), group) for group in GROUPS},
    "all_text": Method("All differences + text", (*GROUPS, "text")),
    "combined_text": Method("Differences and similarities + text", EVERYTHING),
    "samehand": Method("All of these + samehand's measures", (*EVERYTHING, WRITING, CONTEXT)),
}
ABLATION = {
    **{name: METHODS[name] for name in GROUPS},
    "text": Method("Text similarities", ("text",), "text"),
    **{name: METHODS[name] for name in ("network_text", "combined_text")},
    **{
        f"without_{group}": Method(
            f"The same without {group}", tuple(kind for kind in EVERYTHING if not kind.startswith(group)), group
        )
        for group in (*GROUPS, "text")
    },
    WRITING: Method("samehand's measures of writing alone", (WRITING,)),
    "samehand": METHODS["samehand"],
}
WITH_PROFILES = {
    PROFILE: Method("Profiles", (PROFILE,)),
    "combined_text": METHODS["combined_text"],
    "combined_text_profile": Method("Differences and similarities + text + profiles", (*EVERYTHING, PROFILE)),
}
SHIPPED = "link"
WORDS = {name: method.words for name, method in (ABLATION | METHODS | WITH_PROFILES).items()} | {
    SHIPPED: "The model of samehand link"
}
"""What a reader is shown for each row of a table."""


def possible(methods: dict[str, Method], columns: Iterable[str]) -> dict[str, list[str]]:
    """Returns the features of each method that `columns` allow."""
    columns = list(columns)
    return {
        name: features
        for name, method in methods.items()
        if (features := of_kinds(columns, *method.kinds)) and (not method.needs or of_kinds(columns, method.needs))
    }
