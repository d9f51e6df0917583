"""What signals add: `signals.py DIR TRUTH.csv`, on a run that was scored with them. It starts no Spark."""

import sys
from pathlib import Path

import pandas as pd

from samehand.evaluation.ranking import score_links
from samehand.linkage.identity.values import COMMON


def main(folder: Path, key: Path) -> None:
    links, truth = pd.read_parquet(folder / "links.parquet"), pd.read_csv(key, dtype=str, keep_default_na=False)
    scored = {"the writing alone": links.assign(probability=links["probability_writing"]), "with signals": links}
    print(pd.DataFrame({name: score_links(table, truth) for name, table in scored.items()}).round(3).to_string())
    # The least crowded value comes first in `shared`.
    others = links["shared"].str.extract(r"^[^;]* that ([\d,]+) other")[0].str.replace(",", "").astype(float)
    crowded = links[others + 2 > COMMON]
    passed = (crowded["probability"] >= 0.5) & (crowded["probability_writing"] < 0.5)
    print(f"Of {len(crowded):,} listed pairs that share only a crowded value, it takes {passed.sum()} past 50%.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
