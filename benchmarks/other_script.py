"""Whether `link` reads another script as well: `other_script.py CORPUS`, a folder with posts.parquet and truth.csv.

It links the posts in lower case, and again with their letters mapped one to one onto Devanagari.
"""

import string
import sys
from pathlib import Path

import pandas as pd

import samehand
from samehand.evaluation.ranking import score_links

# The vowels become vowel signs, which Unicode files as marks and not as letters.
_DEVANAGARI = str.maketrans(string.ascii_lowercase, "ाबचदेफगहिजकलमनोपखरसतुवभषयझ")


def main(corpus: Path) -> None:
    posts, truth = pd.read_parquet(corpus / "posts.parquet"), pd.read_csv(corpus / "truth.csv")
    lower = posts["text"].str.lower()
    for name, text in {"Devanagari": lower.str.translate(_DEVANAGARI), "lower case": lower}.items():
        print(f"{name}: MRR {score_links(samehand.link(posts.assign(text=text)), truth)['mrr']:.3f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
