"""Compares the MRR of `link` or `check` with the release's: `against_release.py CORPUS ...`. Exits 1 if one has fallen.

A corpus has posts.parquet with truth.csv or people.csv; or else the files that check_accuracy.py reads.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measuring
import pandas as pd
from bench import Line, print_lines
from release import unpacked_release

from samehand.evaluation.ranking import score_links, score_people

_ALLOWED_LOSS = 0.01


def mrr(corpus: Path, out: Path, code: Path | None) -> float:
    history, newcomers = corpus / "history.parquet", corpus / "newcomers-10.parquet"
    measuring.samehand(
        "link", history if history.exists() else corpus / "posts.parquet", "--out", out, cores=2, path=code
    )
    if history.exists():
        measuring.python("-m", "samehand", "check", out, newcomers, "--out", out / "checked", path=code)
        matches, truth = pd.read_parquet(out / "checked/matches.parquet"), pd.read_csv(corpus / "truth.csv").dropna()
        truth = truth[truth["account"].isin(pd.read_parquet(newcomers)["account"])]
        found = matches.merge(truth, left_on=["account", "candidate"], right_on=["account", "earlier"])
        return (1 / found.groupby("account")["rank"].min()).sum() / truth["account"].nunique()
    links = pd.read_parquet(out / "links.parquet")
    if (corpus / "people.csv").exists():
        return score_people(links, pd.read_csv(corpus / "people.csv", index_col="account")["person"])["mrr"]
    return score_links(links, pd.read_csv(corpus / "truth.csv"))["mrr"]


def lines(corpora: list[Path], work: Path) -> Iterator[Line]:
    release = unpacked_release(work) / "lib"
    for corpus in corpora:
        before, now = (mrr(corpus, work / f"{corpus.name}-{bool(code)}", code) for code in (release, None))
        measured = f"MRR {now:.3f} against {before:.3f}"
        yield Line(corpus.name, measured, "", f"at most {_ALLOWED_LOSS} lower", now >= before - _ALLOWED_LOSS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="samehand-bench-") as scratch:
        sys.exit(print_lines(lines([*map(Path, sys.argv[1:])], Path(scratch))))
