"""Prints docs/measures.md from the measures' own declarations."""

from collections.abc import Mapping

from samehand.linkage.measures import registry
from samehand.linkage.measures.declarations import Input

_OPENING = """\
# Measures

A measure is one number that describes a pair of accounts. Each counts toward one kind of evidence, which is a column
`evidence_*` of the results. The names are those in `pairs.parquet` and `model.json`. `make docs` writes this page from
the code, and [the architecture](architecture.md#adding-a-measure) says how to add a measure.
"""


def page() -> str:
    sections = {
        "What `link` measures": registry.MEASURES,
        "The same, set against both accounts' other candidates": registry.COHORT_MEASURES,
        "With `link.paper_features`": registry.PAPER_MEASURES,
        "What `check` measures": registry.MATCH_MEASURES,
    }
    return "\n".join([_OPENING, *(_section(title, entries) for title, entries in sections.items())]).rstrip()


def _section(title: str, entries: Mapping[str, Input]) -> str:
    rows = "".join(f"| `{name}` | {entry.evidence} | {entry.words} |\n" for name, entry in entries.items())
    return f"## {title}\n\n| measure | evidence | what it looks at |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    print(page())
