"""What each idea of the linker is worth: `link_accuracy.py DIR KEY [--classifiers]`, on a finished run, without Spark.

KEY lists true pairs, or each account's person. Pairs in a file `unsure.csv` beside it are not scored.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import get_args

import networkx as nx
import numpy as np
import pandas as pd

from samehand.classifiers.catalogue import make_classifier
from samehand.classifiers.network import keras_is_installed
from samehand.classifiers.settings import Classifier
from samehand.evaluation.ranking import SURE, score_links, score_people
from samehand.linkage.comparing.measures import FITS, MARGINS, OPTIONAL, PLAIN, TIMING
from samehand.linkage.model import Model
from samehand.linkage.scoring.chains import chains, with_chains
from samehand.linkage.scoring.prior import with_prior
from samehand.linkage.scoring.probability import judge, pair_prior, with_probability
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import bounded, link_scorer, model_inputs, without_likely_pairs
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.spark.table_parts import TableParts
from samehand.sources.side.side_tables import read_key

_OPTIONAL = [own.name for own in OPTIONAL]
_LEFT_OUT = {
    "the cohort": [own.name for own in MARGINS],
    "the parts' own weights": [own.name for own in (*FITS, *PLAIN)],
    **{f"the {kind}": [own.name for own in TIMING if own.evidence == kind] for kind in ("timing", "conversation")},
}
_ADDED = {
    "the presence kernel": ["presence_kernel"],
    "the spectrum kernel": ["spectrum_kernel"],
    "the graph's measures": ["paper_network"],
    "the activity features": ["paper_activity", "paper_gaps"],
    "the linguistic features": [f"paper_{name}" for name in ("characters", "words", "sentences", "lexicons", "syntax")],
    "the paper's text similarities": ["paper_edit_distance", "paper_meaning"],
}
_FALSE_EXAMPLES = 20_000


class Trial:
    def __init__(self, folder: Path, key: Path) -> None:
        pairs, self.truth = pd.read_parquet(folder / "pairs.parquet"), read_key(LocalPlace(key))
        self.real, self.people = pairs[pairs["training_copy"] == CORPUS], self.truth.attrs.get("people")
        self.accounts = self.real[ENDS].stack().nunique()
        copies = pairs[pairs["training_copy"] != CORPUS]
        self.examples = Examples.of(copies, copies[:0], TableParts.of(self.real))
        self.cleaned = without_likely_pairs(self.examples, self.accounts)
        if (unsure := key.with_name("unsure.csv")).exists():
            self.real = self.real[~_among(self.real, read_key(LocalPlace(unsure)))]

    def links(self, examples: Examples, without: Sequence[str] = _OPTIONAL) -> pd.DataFrame:
        """Trains on the `examples` as if some measures had not been taken, and judges the real pairs."""
        scorer = link_scorer(examples, examples.pairs.drop(columns=[*without], errors="ignore"))
        model = Model(link=scorer, check=scorer, accounts=examples.accounts_per_copy())
        model, share = with_prior(model, TableParts.of(self.real), self.accounts, LinkSettings())
        judged = judge(self.real, model, self.accounts, LinkSettings())
        judged = with_chains(judged, chains(TableParts.of(judged), self.accounts), self.accounts)
        links = with_probability(judged, pair_prior(share, self.accounts))
        return links.merge(self.real[[*ENDS, "words_a", "words_b"]]).assign(linked=lambda own: _among(own, self.truth))

    def score(self, links: pd.DataFrame) -> dict[str, float]:
        if not self.people:
            return score_links(links, self.truth)
        people = nx.connected_components(nx.Graph(self.truth[ENDS].itertuples(index=False)))
        return score_people(links, pd.Series({name: number for number, own in enumerate(people) for name in own}))

    def variants(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "the default model", self.links(self.cleaned)
        yield "untrained: overall_over_cohort", self.real.assign(probability=self.real["overall_over_cohort"] / 1000)
        yield "with likely pairs as strangers", self.links(self.examples)
        for words, names in _LEFT_OUT.items():
            yield f"without {words}", self.links(self.cleaned, [*_OPTIONAL, *names])
        for words, names in _ADDED.items():
            if {*names} <= {*self.real}:
                yield f"with {words}", self.links(self.cleaned, [name for name in _OPTIONAL if name not in names])

    def classifiers(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each learns from the same table: all true pairs, the likeliest false ones, and as many others."""
        pairs = self.cleaned.pairs[self.cleaned.pairs["weight"] > 0]
        false = pairs[~pairs["same"]].sort_values("overall", ascending=False)
        half = min(_FALSE_EXAMPLES, len(false)) // 2
        pairs = pd.concat([pairs[pairs["same"]], false[:half], false[half:].sample(half, random_state=0)])
        inputs = model_inputs(pairs)
        for name in get_args(Classifier):
            if name != "neural" or keras_is_installed():
                fitted = make_classifier(name, 0).fit(inputs, pairs["same"])
                scores = fitted.predict_proba(bounded(self.real[inputs.columns]))[:, 1]
                yield name, self.real[ENDS].assign(probability=scores)

    def by_text(self, links: pd.DataFrame, words: pd.Series) -> pd.DataFrame:
        fewer = self.truth[ENDS].map(words.get).min(axis=1)
        sure = links[links["probability"] >= SURE]
        rows = {}
        for low, high in pairwise([0, 100, 300, 1000, np.inf]):
            flagged = sure["linked"][sure[["words_a", "words_b"]].min(axis=1).between(low, high, "left")]
            true_pairs = fewer.between(low, high, "left").sum()
            rows[f"{low}+ words"] = {"true pairs": true_pairs, "found": flagged.sum(), "false": (~flagged).sum()}
        return pd.DataFrame(rows).T

    @staticmethod
    def reliability(links: pd.DataFrame) -> pd.DataFrame:
        bands = links.groupby(pd.cut(links["probability"], [0.01, 0.1, 0.5, 0.9, 0.99, 1]), observed=True)
        return bands.agg(pairs=("linked", "size"), predicted=("probability", "mean"), observed=("linked", "mean"))


def _among(pairs: pd.DataFrame, listed: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(pairs[ENDS]).isin(pd.MultiIndex.from_frame(listed[ENDS]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--classifiers", action="store_true", help="also fit the paper's classifiers")
    args = parser.parse_args()
    trial = Trial(args.folder, args.key)
    links = trial.links(trial.cleaned)
    words = pd.read_parquet(args.folder / "accounts.parquet").set_index("account")["words"]
    for rows in (trial.variants(), trial.classifiers())[: 1 + args.classifiers]:
        print(pd.DataFrame({name: trial.score(own) for name, own in rows}).T.round(3).to_string(), "\n", flush=True)
    for table in (trial.by_text(links, words), trial.reliability(links)):
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
