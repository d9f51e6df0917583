"""What a user would otherwise write: pandas, CountVectorizer and sparse_dot_topn. Usage: peer.py POSTS OUT CORES"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn

K, P = 10, 5


def read_documents(posts: Path) -> pd.Series:
    table = pd.read_parquet(posts)
    in_order = table.sort_values([name for name in ("time", "post_id") if name in table])
    return in_order.groupby("account")["text"].agg(" ".join).map(lambda text: " ".join(text.lower().split()))


def count_grams(documents: pd.Series) -> sparse.csr_matrix:
    # Single precision is the peer's faster path.
    return CountVectorizer(analyzer="char", ngram_range=(P, P), lowercase=False, dtype=np.float32).fit_transform(
        documents
    )


def unit_vectors(counts: sparse.csr_matrix, kernel: str) -> sparse.csr_matrix:
    return normalize(counts.sign() if kernel == "presence" else counts)


def best_products(rows: sparse.csr_matrix, transposed: sparse.csr_matrix, cores: int) -> sparse.csr_matrix:
    """One more than K a row, since each account finds itself."""
    return sp_matmul_topn(rows, transposed, top_n=K + 1, sort=True, n_threads=cores)


def main(posts: Path, out: Path, cores: int) -> None:
    documents = read_documents(posts)
    vectors = unit_vectors(count_grams(documents), "presence")
    best = best_products(vectors, vectors.T.tocsr(), cores).tocoo()
    names = documents.index
    found = pd.DataFrame({"account": names[best.row], "neighbour": names[best.col], "similarity": best.data})
    found = found[best.row != best.col]
    found = found.assign(rank=found.groupby("account").cumcount() + 1)
    found[found["rank"] <= K].to_parquet(out, index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
