"""Sets `link`'s search for large corpora against FAISS and USearch, on the accounts of a finished run.

Needs `pip install faiss-cpu usearch`. The libraries get the vectors that the exhaustive search multiplies. They cannot
hold its writer models, so the exact search on those vectors alone is the best that any index of them can do.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from samehand.linkage.encoding.signatures import Signatures
from samehand.linkage.index.reduced import Reduction
from samehand.linkage.index.search import SEARCHED_COLUMNS, nearest, search_vectors
from samehand.linkage.index.stored import FOLDER, StoredIndex
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import published_stage

_SAMPLE, _FITTED_TO, _COUNT = 1000, 4000, 30

Search = Callable[[], pd.DataFrame]
"""Gives (account, partner) for the sampled accounts. Making a search builds its index."""


class Corpus:
    def __init__(self, folder: Path) -> None:
        index = StoredIndex.open(LocalPlace(published_stage(folder, "pairs") / FOLDER))
        self.blocks = [
            Signatures(block.signatures.rows.select(["account", *SEARCHED_COLUMNS])).take(
                np.flatnonzero(block.signatures["compared"])
            )
            for block in index.blocks.values()
        ]
        self.names = np.concatenate([block.accounts for block in self.blocks])
        drawn = np.random.default_rng(0).permutation(self.names)
        self.asked, self.fitted = (self._of(names) for names in (drawn[:_SAMPLE], drawn[-_FITTED_TO:]))

    def _of(self, names: np.ndarray) -> Signatures:
        return Signatures.joined([b.take(np.flatnonzero(pd.Index(b.accounts).isin(names))) for b in self.blocks])

    def named(self, places: np.ndarray) -> pd.DataFrame:
        found = pd.DataFrame(
            {"account": self.asked.accounts.repeat(places.shape[1]), "partner": self.names[places.flat]}
        )
        return found.query("account != partner").groupby("account").head(_COUNT)


def exhaustive(corpus: Corpus) -> Search:
    def search() -> pd.DataFrame:
        found = (nearest(corpus.asked, block, _COUNT, both_ways=False)._asdict() for block in corpus.blocks)
        ranked = pd.concat(map(pd.DataFrame, found)).sort_values(["closeness", "partner"], ascending=[False, True])
        return ranked.groupby("account").head(_COUNT)

    return search


def reduced(corpus: Corpus) -> Search:
    reduction = Reduction.fit(corpus.fitted)
    blocks = [reduction.reduce(block) for block in corpus.blocks]
    return lambda: pd.DataFrame(reduction.nearest(reduction.reduce(corpus.asked), blocks, _COUNT)._asdict())


def flat(corpus: Corpus) -> Search:
    import faiss

    return _by_faiss(corpus, "Flat", faiss.SearchParameters())


def inverted_lists(corpus: Corpus) -> Search:
    import faiss

    return _by_faiss(corpus, f"IVF{round(len(corpus.names) ** 0.5)},Flat", faiss.SearchParametersIVF(nprobe=20))


def _by_faiss(corpus: Corpus, kind: str, parameters: object) -> Search:
    import faiss

    asked = search_vectors(corpus.asked)
    index = faiss.index_factory(asked.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    index.train(search_vectors(corpus.fitted))
    for block in corpus.blocks:
        index.add(search_vectors(block))
    return lambda: corpus.named(index.search(asked, _COUNT + 1, params=parameters)[1])


def graph(corpus: Corpus) -> Search:
    from usearch.index import Index

    asked = search_vectors(corpus.asked)
    index = Index(ndim=asked.shape[1], metric="cos", dtype="i8", expansion_search=256)
    for block in corpus.blocks:
        index.add(np.arange(len(block)) + len(index), search_vectors(block), threads=1)
    return lambda: corpus.named(index.search(asked, _COUNT + 1, threads=1).keys.astype(int))


SEARCHES = {
    "exhaustive": exhaustive,
    "samehand's reduced search": reduced,
    "FAISS, exact on the vectors": flat,
    "FAISS, 20 inverted lists": inverted_lists,
    "USearch, HNSW": graph,
}


def rows(corpus: Corpus, owners: pd.Series | None) -> Iterator[list[str]]:
    exact = None
    for name, build in SEARCHES.items():
        started = time.process_time()
        search = build(corpus)
        built = time.process_time()
        found = search()[["account", "partner"]]
        searched = time.process_time() - built
        exact = found if exact is None else exact
        shares = [len(wanted.merge(found)) / len(wanted) for wanted in (exact.groupby("account").head(1), exact)]
        if owners is not None:
            own = owners[corpus.names]
            having = own.duplicated(keep=False)[corpus.asked.accounts].sum()
            shares.append(found[own[found.account].values == own[found.partner].values].account.nunique() / having)
        yield [name, *(f"{share:.1%}" for share in shares), f"{built - started:.0f} s", f"{searched:.1f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the output folder of `samehand pairs` or `link`")
    parser.add_argument("posts", type=Path, nargs="*", help="its posts, then tables that give their ids real accounts")
    args = parser.parse_args()
    owners = None
    if args.posts:
        cut, *whole = (pd.read_parquet(file, columns=["post_id", "account"]) for file in args.posts)
        owners = cut.merge(pd.concat(whole), on="post_id").groupby("account_x")["account_y"].first()
    corpus = Corpus(args.folder)
    header = ["search", "the nearest", f"the {_COUNT} nearest", *["an account of the same person"] * bool(args.posts)]
    header += ["building", f"{len(corpus.asked):,} searches"]
    print(f"{len(corpus.names):,} accounts\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    with threadpool_limits(1):
        for row in rows(corpus, owners):
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
