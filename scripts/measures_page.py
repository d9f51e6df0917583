"""Prints docs/measures.md from the measures' own declarations."""

from collections.abc import Iterable

from samehand.linkage.comparing.measures import CHECK_MEASURES, LINK_MEASURES, MEASURED, OPTIONAL, Measure

_OPENING = """\
# Measures

A measure is one number that describes a pair of accounts. Each counts toward one kind of evidence, which is a column
`evidence_*` of the results. A measure with a *habit* shows something that a writer can change at will, so it can count
only a little against a pair. The names are those in `pairs.parquet` and `model.json`. `make docs` writes this page from
the code, and [the architecture](architecture.md#adding-a-measure) says how to add a measure.
"""


def page() -> str:
    sections = {
        "What `link` measures": MEASURED,
        "The same, set against both accounts' other candidates": [
            own for own in LINK_MEASURES.values() if own not in (*MEASURED, *OPTIONAL)
        ],
        "With `link.paper_features`": OPTIONAL,
        "What `check` measures": CHECK_MEASURES.values(),
    }
    return "\n".join([_OPENING, *(_section(title, entries) for title, entries in sections.items())]).rstrip()


def _section(title: str, measures: Iterable[Measure]) -> str:
    rows = "".join(f"| `{own.name}` | {own.evidence} | {own.habit or ''} | {own.words} |\n" for own in measures)
    return f"## {title}\n\n| measure | evidence | habit | what it looks at |\n|---|---|---|---|\n{rows}"


if __name__ == "__main__":
    print(page())
