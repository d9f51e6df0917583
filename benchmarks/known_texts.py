"""Compares the attribution methods without a contest's key, by cross-validation on its known texts."""

import argparse
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from contests import add_archives, read_problem, unpacked
from markdown_tables import print_table

from samehand.authorship.attribution import attribute, held_out_scores
from samehand.authorship.settings import AttributeSettings

# The others repeat one of these sets of known texts, or have one text an author.
PROBLEMS = [*(f"aaac/{name}" for name in "ACDFGIKLM"), *(f"pan12/{name}" for name in "ACI")]
METHODS = {
    "profile": AttributeSettings(method="profile"),
    "default": AttributeSettings(),
    "default, centre=adaptive": AttributeSettings(centre="adaptive"),
    "default, centre=batch": AttributeSettings(centre="batch"),
}
# These have enough texts to make a batch of one author's.
ONE_AUTHOR_PROBLEMS = ("aaac/F", "aaac/M")
_BATCH = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_archives(parser)
    with unpacked(parser.parse_args().archives) as folder:
        known = {name: read_problem(folder / name).known for name in PROBLEMS}
    rows = []
    for title, measure, names in (
        ("a text of each author", spread_batches, PROBLEMS),
        ("three texts of one author", one_author_batches, ONE_AUTHOR_PROBLEMS),
    ):
        means = (fmean(measure(known[name], settings) for name in names) for settings in METHODS.values())
        rows.append([title, len(names), *(f"{100 * mean:.1f}" for mean in means)])
    print_table(["held out, mean % right", "problems", *METHODS], rows)


def spread_batches(known: Mapping[str, Sequence[str]], settings: AttributeSettings) -> float:
    authors = np.array([author for author, texts in known.items() for _ in texts])
    numbers, scores = held_out_scores([text for texts in known.values() for text in texts], authors, settings)
    return float(np.mean(np.unique(authors)[scores.argmax(axis=1)] == authors[numbers]))


def one_author_batches(known: Mapping[str, Sequence[str]], settings: AttributeSettings) -> float:
    rest = {author: texts[_BATCH:] for author, texts in known.items()}
    batches = {author: dict(zip("abc", texts[:_BATCH], strict=True)) for author, texts in known.items()}
    return fmean(np.mean(attribute(rest, batches[author], settings).table["author"] == author) for author in known)


if __name__ == "__main__":
    main()
