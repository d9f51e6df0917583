"""Prints a table of docs/results.md: `screen` on chat-100k, trained on one set of labels and scored on another."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from samehand.cli import main as samehand

TARGETS = {"portugues": 0.60, "git": 0.17}
METHODS = {
    "default": [],
    "own-words": ["--set", "screen.context=false"],
    "paper": ["--method", "paper"],
    "knn": ["--method", "knn"],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the chat-100k folder")
    parser.add_argument("--classes", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--out", type=Path, help="keep the stages here, to resume from")
    args = parser.parse_args()
    print("| class | method | average precision | cross-validated | precision | recall |\n" + "|---" * 6 + "|")
    missed = False
    with tempfile.TemporaryDirectory(prefix="samehand-bench-") as scratch:
        for name in args.classes:
            for method in args.methods:
                figures = _figures(args.corpus, name, METHODS[method], args.out or Path(scratch))
                print(f"| {name} | {method} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)
                missed |= method == "default" and figures[0] < TARGETS[name]
    return int(missed)


def _figures(corpus: Path, name: str, flags: list[str], out: Path) -> list[float]:
    arguments = ["screen", corpus / "posts.parquet", "--labels", corpus / f"{name}-train.csv", *flags, "--out", out]
    if status := samehand([str(argument) for argument in arguments]):
        sys.exit(status)
    truth = pd.read_csv(corpus / f"{name}-test.csv", index_col="account")["label"]
    screened = pd.read_parquet(out / "screened.parquet").set_index("account").loc[truth.index]
    precision, recall, *_ = precision_recall_fscore_support(truth, screened["flagged"], average="binary")
    expected = json.loads((out / "run.json").read_text())["stages"]["screen"]["facts"]["average_precision"]
    return [average_precision_score(truth, screened["score"]), expected, precision, recall]


if __name__ == "__main__":
    sys.exit(main())
