"""How `check` fares on people who really hid their style: `essays.py ARCHIVES`, with the corpus of disguise.py.

Each author's known texts are an earlier account, and each further text is a new one. A post is about 60 words.
"""

import argparse
import textwrap
from collections.abc import Iterable

import pandas as pd
from contests import add_archives, read_problem, unpacked
from disguise import KINDS
from markdown_tables import print_table

from samehand import Index
from samehand.cli import main as samehand

_POST_CHARACTERS = 350


def posts(texts: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Cuts (account, text) into posts. Each text is written a month after the last, with no hour."""
    rows = [
        (account, post, pd.Timestamp("2000-01-01", tz="UTC") + pd.Timedelta(days=30 * number))
        for number, (account, text) in enumerate(texts)
        for post in textwrap.wrap(text, _POST_CHARACTERS)
    ]
    return pd.DataFrame(rows, columns=["account", "text", "time"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_archives(parser)
    with unpacked(parser.parse_args().archives, ["disguise"]) as folder:
        problems = {kind: read_problem(folder / "disguise", kind) for kind in KINDS}
        known = [(author, text) for author, own in problems[KINDS[0]].known.items() for text in own]
        posts(known).to_parquet(folder / "known.parquet")
        samehand(["link", str(folder / "known.parquet"), "--out", str(folder / "out")])
        index, rows = Index.open(folder / "out"), []
        for kind, (authors, unknown, key) in problems.items():
            matches = index.check(posts(unknown.items()).drop(columns="time"), watch=list(authors), prior=0.5)
            is_own = matches["candidate"] == matches["account"].map(key)
            own, sure = matches[is_own], matches["probability"] >= 0.9
            counts = own["rank"] == 1, own["log10_likelihood_ratio"] > -1, sure & is_own, sure & ~is_own
            rows.append([kind, f"{(1 / own['rank']).mean():.2f}", *(int(count.sum()) for count in counts)])
    print_table([f"of {len(key)} texts", "MRR", "first", "odds above 1 in 10", "right at 90%", "wrong at 90%"], rows)


if __name__ == "__main__":
    main()
