"""What each idea of the linker is worth: `link_accuracy.py DIR KEY [--classifiers]`, on a finished run, without Spark.

KEY lists true pairs, or each account's person. Pairs in a file `unsure.csv` beside it are not scored.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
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
from samehand.linkage.measures.families import choices, writers
from samehand.linkage.measures.registry import COHORT_MEASURES, INPUTS, OPTIONAL
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import judge
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import capped, model_inputs, trained
from samehand.linkage.training.suspects import without_suspects
from samehand.runtime.folder.places import LocalPlace
from samehand.sources.side.side_tables import read_key

_WRITER_MODELS = {entry.name for entry in writers.MEASURES}
_CHOICES = {entry.name for entry in choices.MEASURES}
_KINDS = dict.fromkeys(entry.evidence for entry in INPUTS.values())
_LEFT_OUT = {
    "the writer models": [name for name in INPUTS if name.removesuffix("_over_crowd") in _WRITER_MODELS],
    "the choices": [name for name in INPUTS if name.removesuffix("_over_crowd") in _CHOICES],
    "the cohort": [*COHORT_MEASURES],
    **{kind: [name for name in INPUTS if INPUTS[name].evidence == kind] for kind in _KINDS},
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
        self.real, self.people = pairs[pairs["world"] == CORPUS], self.truth.attrs.get("people")
        self.accounts = self.real[ENDS].stack().nunique()
        self.examples = replace(Examples.of(pairs[pairs["world"] != CORPUS]), real=self.real)
        self.cleaned = without_suspects(_blind(self.examples, [*OPTIONAL]), self.accounts)
        if (unsure := key.with_name("unsure.csv")).exists():
            self.real = self.real[~_among(self.real, read_key(LocalPlace(unsure)))]

    def links(self, model: LinkModel, prior: float = LinkSettings().prior) -> pd.DataFrame:
        judged = judge(self.real, model, self.accounts, LinkSettings(prior=prior))
        return self.real[[*ENDS, "words_a", "words_b"]].join(judged).assign(linked=_among(self.real, self.truth))

    def score(self, links: pd.DataFrame) -> dict[str, float]:
        if not self.people:
            return score_links(links, self.truth)
        people = nx.connected_components(nx.Graph(self.truth[ENDS].itertuples(index=False)))
        return score_people(links, pd.Series({name: number for number, own in enumerate(people) for name in own}))

    def variants(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "the default model", self.links(trained(self.cleaned))
        yield "untrained: writer_over_crowd", self.real.assign(probability=self.real["writer_over_crowd"] / 1000)
        yield "with suspects as strangers", self.links(trained(_blind(self.examples, [*OPTIONAL])))
        for words, names in _LEFT_OUT.items():
            yield f"without {words}", self.links(trained(_blind(self.cleaned, names)))
        for words, names in _ADDED.items():
            if {*names} <= {*self.real}:
                added = replace(self.cleaned, pairs=self.cleaned.pairs.join(self.examples.pairs[names]))
                yield f"with {words}", self.links(trained(added))

    def classifiers(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each learns from the same table: all true pairs, the likeliest false ones, and as many others."""
        pairs = self.cleaned.pairs[~self.cleaned.pairs["doubtful"]]
        false = pairs[~pairs["same"]].sort_values("writer_over_crowd", ascending=False)
        half = min(_FALSE_EXAMPLES, len(false)) // 2
        pairs = pd.concat([pairs[pairs["same"]], false[:half], false[half:].sample(half, random_state=0)])
        inputs = model_inputs(pairs)
        for name in get_args(Classifier):
            if name != "neural" or keras_is_installed():
                fitted = make_classifier(name, 0).fit(inputs, pairs["same"])
                scores = fitted.predict_proba(capped(self.real)[inputs.columns])[:, 1]
                yield name, self.real[ENDS].assign(probability=scores)

    def by_text(self, model: LinkModel, words: pd.Series) -> pd.DataFrame:
        links, fewer = self.links(model), self.truth[ENDS].map(words.get).min(axis=1)
        sure = links[links["probability"] >= SURE]
        rows = {}
        for low, high in pairwise([0, 100, 300, 1000, np.inf]):
            flagged = sure["linked"][sure[["words_a", "words_b"]].min(axis=1).between(low, high, "left")]
            true_pairs = fewer.between(low, high, "left").sum()
            rows[f"{low}+ words"] = {"true pairs": true_pairs, "found": flagged.sum(), "false": (~flagged).sum()}
        return pd.DataFrame(rows).T

    def reliability(self, model: LinkModel, prior: float) -> pd.DataFrame:
        links = self.links(model, prior)
        bands = links.groupby(pd.cut(links["probability"], [0.01, 0.1, 0.5, 0.9, 0.99, 1]), observed=True)
        return bands.agg(pairs=("linked", "size"), predicted=("probability", "mean"), observed=("linked", "mean"))


def _blind(examples: Examples, names: list[str]) -> Examples:
    pairs = examples.pairs.drop(columns=[name for name in names if name in OPTIONAL], errors="ignore")
    return replace(examples, pairs=pairs.assign(**{name: np.nan for name in names if name not in OPTIONAL}))


def _among(pairs: pd.DataFrame, listed: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(pairs[ENDS]).isin(pd.MultiIndex.from_frame(listed[ENDS]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--classifiers", action="store_true", help="also fit the paper's classifiers")
    args = parser.parse_args()
    trial = Trial(args.folder, args.key)
    model = trained(trial.cleaned)
    words = pd.read_parquet(args.folder / "accounts.parquet").set_index("account")["words"]
    for rows in (trial.variants(), trial.classifiers())[: 1 + args.classifiers]:
        print(pd.DataFrame({name: trial.score(links) for name, links in rows}).T.round(3).to_string(), "\n", flush=True)
    for table in (trial.by_text(model, words), trial.reliability(model, LinkSettings().prior)):
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
