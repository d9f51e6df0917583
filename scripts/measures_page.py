"""Prints docs/reference/measures.md from the measures' own declarations."""

from samehand.linkage.comparing.measures import CHECK_MEASURES, LINK_MEASURES, MARGINS, OPTIONAL, PLAIN, Measure

_OPENING = """\
# Measures

A measure is one number that describes a pair of accounts, and counts toward one column `evidence_*` of the results. One
with a *habit* shows something that a writer can change at will. The names are those in `pairs.parquet` and
`model.json`. `make docs` writes this page from the code.
"""


def page() -> str:
    variants = {"plain": ("not set against impostors", [own.name.removesuffix("_plain") for own in PLAIN])}
    for margin in MARGINS:
        ending = margin.name.removeprefix(f"{margin.of.name}_")
        variants.setdefault(ending, (margin.words, []))[1].append(margin.of.name)
    derived = {f"{name}_{ending}" for ending, (_, names) in variants.items() for name in names}
    basic = [own for own in (LINK_MEASURES | CHECK_MEASURES).values() if own.name not in derived]
    return "\n".join(
        [
            _OPENING,
            "| measure | used by | evidence | habit | what it looks at |\n|---|---|---|---|---|",
            *map(_row, basic),
            "\n`link` also weighs these variants, most of which set a pair against both accounts' other candidates:\n",
            "| variant | what it is | of |\n|---|---|---|",
            *(f"| `*_{ending}` | {words} | {', '.join(names)} |" for ending, (words, names) in variants.items()),
        ]
    )


def _row(measure: Measure) -> str:
    return f"| `{measure.name}` | {_used_by(measure)} | {measure.evidence} | {measure.habit or ''} | {measure.words} |"


def _used_by(measure: Measure) -> str:
    if measure in OPTIONAL:
        return "`link.paper_features`"
    if measure.name not in CHECK_MEASURES:
        return "`link`"
    return "both" if measure.name in LINK_MEASURES else "`check`"


if __name__ == "__main__":
    print(page())
