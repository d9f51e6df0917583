"""Sets `attribute` and `cluster` beside the string-kernel paper, problem by problem. Exits 1 below a target."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pandas as pd
from contests import Problem, add_archives, read_mixed_texts, read_problem, right_paragraphs, unpacked
from markdown_tables import print_table

from samehand.authorship.attribution import attribute
from samehand.authorship.clustering import cluster
from samehand.authorship.settings import AttributeSettings, ClusterSettings
from samehand.authorship.whole_texts.open_set import fit_threshold

# The paper's own figures, in per cent.
AAAC = dict(zip("ABCDEFGHIJKLM", (76.92, 53.85, 100, 75, 25, 90, 50, 100, 75, 100, 50, 75, 75), strict=True))
AAAC_MEANS = {"paper": 72.75, "SVM one-vs-all": 58.48, "SVM one-vs-one": 55.38}
# And in texts or paragraphs. For the last two texts of E it gives only the whole problem's figure.
CLOSED, OPEN = {"A": 6, "C": 8, "I": 13}, {"B": 8, "D": 13, "J": 13}
PARAGRAPHS = {"12Etest01": 30, "12Ftest01": 20, "12Ftest02": 19, "12Ftest03": 16, "12Ftest04": 20}
CLUSTERED = {"E": 66.7, "F": 93.8}

TARGETS = {"AAAC mean": 78, "PAN A, C, I": 27, "PAN B, D, J": 35, "PAN E": 90, "PAN F": 96}

ATTRIBUTORS = {
    "paper": AttributeSettings(method="paper"),
    "paper, alone": AttributeSettings(method="paper", centre="known"),
    "SVM one-vs-all": AttributeSettings(method="svm-one-vs-all"),
    "SVM one-vs-one": AttributeSettings(method="svm-one-vs-one"),
    "profile, adaptive": AttributeSettings(method="profile", centre="adaptive"),
    "default": AttributeSettings(),
}


class Headline(NamedTuple):
    name: str
    reached: float


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_archives(parser)
    parser.add_argument("--only", choices=list(TABLES), action="append", help="one table; repeatable")
    args = parser.parse_args()
    with unpacked(args.archives) as folder:
        headlines = [headline for name in args.only or TABLES for headline in TABLES[name](folder)]
    rows = [
        [name, f"{reached:.4g}", f"{TARGETS[name]}: {'met' if reached >= TARGETS[name] else 'MISSED'}"]
        for name, reached in headlines
    ]
    print_table(["", "default", "target"], rows)
    return int(any(reached < TARGETS[name] for name, reached in headlines))


def aaac(folder: Path) -> Iterator[Headline]:
    shares = {}
    for name in AAAC:
        problem = read_problem(folder / "aaac" / name)
        shares[name] = [100 * right / len(problem.key) for right in _right_answers(problem, ATTRIBUTORS)]
    means = dict(zip(ATTRIBUTORS, map(fmean, zip(*shares.values(), strict=True)), strict=True))
    rows: list[list[object]] = [[name, *(f"{share:.1f}" for share in (AAAC[name], *shares[name]))] for name in AAAC]
    rows.append(["mean", AAAC_MEANS["paper"], *(f"{mean:.2f}" for mean in means.values())])
    rows.append(["published mean", "", *(AAAC_MEANS.get(method, "") for method in ATTRIBUTORS)])
    print_table(["AAAC, % right", "published", *ATTRIBUTORS], rows)
    yield Headline("AAAC mean", means["default"])


def closed_sets(folder: Path) -> Iterator[Headline]:
    yield Headline("PAN A, C, I", _pan(folder, "PAN 2012, closed", CLOSED, ATTRIBUTORS))


def open_sets(folder: Path) -> Iterator[Headline]:
    # The paper's recipe for its threshold: a quantile of the margins of the closed problems' unknown texts.
    closed = (read_problem(folder / "pan12" / name) for name in CLOSED)
    tables = [attribute(problem.known, problem.unknown, ATTRIBUTORS["paper"]).table for problem in closed]
    threshold = fit_threshold(pd.concat(tables)["margin"].to_numpy())
    methods = {
        "paper": AttributeSettings(open=True, method="paper"),
        f"paper, threshold={threshold:.4f}": AttributeSettings(open=True, method="paper", threshold=threshold),
        "paper, alone": AttributeSettings(open=True, method="paper", centre="known"),
        "profile, adaptive": AttributeSettings(open=True, method="profile", centre="adaptive"),
        "default": AttributeSettings(open=True),
    }
    yield Headline("PAN B, D, J", _pan(folder, "PAN 2012, open", OPEN, methods))


def clustering(folder: Path) -> Iterator[Headline]:
    rows: list[Sequence[object]] = []
    headlines = []
    for problem, published in CLUSTERED.items():
        counts = []
        for file, (parts, key) in read_mixed_texts(folder / "pan12" / problem).items():
            name, authors = file.removesuffix(".txt"), int(key.max())
            ways = [ClusterSettings(method="paper"), ClusterSettings(method="paper", edges="both")]
            ways += [ClusterSettings(), ClusterSettings(authors=authors)]
            found = [cluster(parts, settings).clusters for settings in ways]
            counts.append([int(sum(key > 0)), *(right_paragraphs(clusters, key) for clusters in found)])
            rows.append(
                [name, counts[-1][0], PARAGRAPHS.get(name, ""), *counts[-1][1:], f"{found[2].max()} of {authors}"]
            )
        total, *right = map(sum, zip(*counts, strict=True))
        rows.append([f"{problem}, %", total, published, *(f"{100 * count / total:.1f}" for count in right), ""])
        headlines.append(Headline(f"PAN {problem}", 100 * right[2] / total))
    methods = ["paper", "paper, edges=both", "default", "default, --authors"]
    print_table(["PAN 2012", "paragraphs", "published", *methods, "authors found"], rows)
    yield from headlines


def _pan(folder: Path, title: str, published: Mapping[str, int], methods: Mapping[str, AttributeSettings]) -> int:
    """Prints the table; returns the default's total."""
    counts = {}
    for name, right in published.items():
        problem = read_problem(folder / "pan12" / name)
        counts[name] = [len(problem.key), right, *_right_answers(problem, methods)]
    counts["all"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    header = ["texts", "published", *methods]
    print_table([title, *header], [[name, *row] for name, row in counts.items()])
    return counts["all"][header.index("default")]


def _right_answers(problem: Problem, methods: Mapping[str, AttributeSettings]) -> list[int]:
    tables = (attribute(problem.known, problem.unknown, settings).table for settings in methods.values())
    return [int(sum(table["author"] == table["document"].map(problem.key))) for table in tables]


TABLES = {"aaac": aaac, "closed": closed_sets, "open": open_sets, "clustering": clustering}

if __name__ == "__main__":
    sys.exit(main())
