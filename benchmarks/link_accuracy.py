"""What each idea of the linker is worth: `link_accuracy.py DIR TRUTH.csv`, on a finished run. It starts no Spark."""

import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from samehand.evaluation.ranking import SURE, score_links
from samehand.linkage.measures.registry import COHORT_MEASURES, INPUTS, PAPER_MEASURES
from samehand.linkage.scoring.model import LinkModel
from samehand.linkage.scoring.probability import judge
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import CORPUS, ENDS
from samehand.linkage.training.examples import Examples
from samehand.linkage.training.fit import trained

_KINDS = dict.fromkeys(entry.evidence for entry in INPUTS.values())
_LEFT_OUT = {
    "the cohort": [*COHORT_MEASURES],
    "the paper's features": [*PAPER_MEASURES],
    **{kind: [name for name in INPUTS if INPUTS[name].evidence == kind] for kind in _KINDS},
}


class Trial:
    def __init__(self, folder: Path, truth: pd.DataFrame) -> None:
        pairs = pd.read_parquet(folder / "pairs.parquet")
        self.real, self.split = pairs[pairs["world"] == CORPUS], pairs[pairs["world"] != CORPUS]
        self.truth = truth.assign(account_a=truth[ENDS].min(axis=1), account_b=truth[ENDS].max(axis=1))
        self.accounts = self.real[ENDS].stack().nunique()

    def links(self, model: LinkModel, prior: float = LinkSettings().prior) -> pd.DataFrame:
        linked = _among(self.real, self.truth)
        judged = judge(self.real, model, self.accounts, LinkSettings(prior=prior))
        return self.real[[*ENDS, "words_a", "words_b"]].join(judged).assign(linked=linked)

    def variants(self, model: LinkModel) -> Iterator[tuple[str, pd.DataFrame]]:
        examples = Examples.of(self.split)
        yield "as it is", self.links(model)
        yield "untrained: likeness", self.real.assign(probability=self.real["likeness"] / 10)
        yield "untrained: over the cohort", self.real.assign(probability=self.real["likeness_over_crowd"] / 10)
        examples.pairs["settled"] = True
        yield "all unknown pairs taken as false", self.links(trained(examples))
        for words, names in _LEFT_OUT.items():
            if {*names} <= {*self.split} or words in _KINDS:
                blinded = self.split.assign(**dict.fromkeys(names, np.nan))
                yield f"without {words}", self.links(trained(Examples.of(blinded)))

    def with_known(self, model: LinkModel) -> pd.DataFrame:
        """Half of the key is given as `--known`, and only the other half is scored."""
        given = self.truth.sample(frac=0.5, random_state=0)
        known: Sequence = [(a, b, True) for a, b in given[ENDS].to_numpy()]
        taught = trained(Examples.of(pd.concat([self.split, self.real[_among(self.real, given)]]), known))
        rest = self.truth.drop(given.index)
        both = {"without --known": self.links(model), "with --known": self.links(taught)}
        return pd.DataFrame({name: score_links(links[~_among(links, given)], rest) for name, links in both.items()}).T

    def by_text(self, model: LinkModel, words: pd.Series) -> pd.DataFrame:
        links, fewer = self.links(model), self.truth[ENDS].map(words.get).min(axis=1)
        sure = links[links["probability"] >= SURE]
        rows = {}
        for low, high in pairwise([0, 100, 300, 1000, np.inf]):
            flagged = sure["linked"][sure[["words_a", "words_b"]].min(axis=1).between(low, high, "left")]
            true_pairs = fewer.between(low, high, "left").sum()
            rows[f"{low}+ words"] = {"true pairs": true_pairs, "found": flagged.sum(), "false": (~flagged).sum()}
        return pd.DataFrame(rows).T

    def reliability(self, model: LinkModel) -> pd.DataFrame:
        """Under the prior that is true of this corpus."""
        links = self.links(model, min(2 * len(self.truth) / self.accounts, 1))
        bands = links.groupby(pd.cut(links["probability"], [0.01, 0.1, 0.5, 0.9, 0.99, 1]), observed=True)
        return bands.agg(pairs=("linked", "size"), predicted=("probability", "mean"), observed=("linked", "mean"))


def _among(pairs: pd.DataFrame, listed: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(pairs[ENDS]).isin(pd.MultiIndex.from_frame(listed[ENDS]))


def main(folder: Path, key: Path) -> None:
    trial = Trial(folder, pd.read_csv(key, dtype=str, keep_default_na=False))
    model = LinkModel.model_validate_json((folder / "model.json").read_bytes())
    words = pd.read_parquet(folder / "accounts.parquet").set_index("account")["words"]
    ablation = pd.DataFrame({name: score_links(links, trial.truth) for name, links in trial.variants(model)}).T
    for table in (ablation, trial.with_known(model), trial.by_text(model, words), trial.reliability(model)):
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
