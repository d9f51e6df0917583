"""Prints docs/results.md from the benchmarks' results, which are the files in benchmarks/results."""

from pathlib import Path

_RESULTS = Path(__file__).parent.parent / "benchmarks" / "results"
_FIRST = ["about", "link", "check", "disguise", "link_speed", "signals", "platforms", "desk", "attribute", "cluster"]


def page() -> str:
    """Returns the files joined: those that moderators need first, then any others by name."""
    names = {file.stem for file in _RESULTS.glob("*.md")}
    ordered = [*(name for name in _FIRST if name in names), *sorted(names.difference(_FIRST))]
    sections = ((_RESULTS / f"{name}.md").read_text().strip() for name in ordered)
    return "\n\n".join(sections).replace("](../../docs/results.md#", "](#").replace("](../../docs/", "](")


if __name__ == "__main__":
    print(page())
