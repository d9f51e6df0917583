"""How `check` fares against those who hide or frame another: `hiding.py DIR CORPUS [REWRITTEN.parquet ...]`.

DIR and CORPUS are as for check_accuracy.py. Each further file has the posts of newcomers-10.parquet in some disguise.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from check_accuracy import caught, judged
from markdown_tables import print_table

from samehand import Index

_SMILEY = re.compile(r"(?<!\S)[:;=]-?[()DPp/](?!\S)")
_PET_WORDS = 5


def framed(texts: pd.Series, victim: pd.Series, usual: Counter[str], rng: np.random.Generator) -> list[str]:
    """Rewrites `texts` with the capitals, full stops, smileys and pet words of the `victim`'s posts."""
    capitals, stops = victim.str.contains(r"^\W*[A-Z]").mean(), victim.str.endswith(".").mean()
    smileys = [found for text in victim for found in _SMILEY.findall(text)]
    own, total = _uses(victim), usual.total()
    pets = sorted(own, key=lambda word: -own[word] * np.log(own[word] / own.total() * total / usual[word]))[:_PET_WORDS]
    rewritten = []
    for text in texts:
        words = _SMILEY.sub("", text).rstrip(". ").split(" ")
        words.insert(rng.integers(len(words) + 1), rng.choice(pets) if pets and rng.random() < 0.5 else "")
        text = " ".join(filter(None, words))
        text = text[:1].upper() + text[1:] if rng.random() < capitals else text.lower()
        text += "." if rng.random() < stops and text[-1:].isalnum() else ""
        rewritten.append(f"{text} {rng.choice(smileys)}" if rng.random() < 2 * len(smileys) / len(victim) else text)
    return rewritten


def _uses(texts: pd.Series) -> Counter[str]:
    return Counter(word for text in texts for word in set(re.findall(r"\b[a-z]{2,}\b", text.lower())))


def framing(index: Index, history: pd.DataFrame, strangers: pd.DataFrame, watch: list[str]) -> list[list[object]]:
    """Gives each stranger a watched victim, and counts those who get high odds of being it."""
    rng, usual = np.random.default_rng(0), _uses(history["text"])
    victims = pd.Series(rng.choice(watch, strangers["account"].nunique()), sorted(set(strangers["account"])))
    written = dict(iter(history[history["account"].isin(watch)].groupby("account")["text"]))
    imitated = strangers.groupby("account")["text"].transform(
        lambda own: framed(own, written[victims[own.name]], usual, rng)
    )
    rows: list[list[object]] = []
    for words, posts in {"as they write": strangers, "imitating it": strangers.assign(text=imitated)}.items():
        matches = index.check(posts, watch=watch)
        ratios = matches["log10_likelihood_ratio"][matches["candidate"] == matches["account"].map(victims)]
        rows.append([words, len(victims), *(int((ratios >= power).sum()) for power in (1, 2, 3))])
    return rows


def main(folder: Path, corpus: Path, *rewritten: Path) -> None:
    index, truth = Index.open(folder), pd.read_csv(corpus / "truth.csv", dtype=str)
    watch, plain = (corpus / "watch.txt").read_text().split(), pd.read_parquet(corpus / "newcomers-10.parquet")
    rows = []
    for name, posts in ({"none": plain} | {file.stem: pd.read_parquet(file) for file in rewritten}).items():
        everyone = judged(index, posts[posts["account"].isin(truth.dropna()["account"])], truth, None)
        listed = judged(index, posts, truth, watch)
        kept = (listed["log10_likelihood_ratio"][listed["came_back"]] > -1).mean()
        alarms = (listed["probability"][~listed["came_back"]] >= 0.9).mean()
        mrr = (1 / everyone["rank"]).fillna(0).mean()
        rows.append([name, len(everyone), f"{mrr:.3f}", f"{caught(listed):.0%}", f"{kept:.0%}", f"{alarms:.1%}"])
    print_table(["disguise", "returners", "MRR", "caught at 2%", "odds above 1 in 10", "others at 90%"], rows)
    strangers = plain[~plain["account"].isin(truth.dropna()["account"])]
    rows = framing(index, pd.read_parquet(corpus / "history.parquet"), strangers, watch)
    print_table(["strangers against one watched account", "tried", "odds of ×10 or more", "×100", "×1,000"], rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
