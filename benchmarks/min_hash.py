"""Times Spark's MinHashLSH and the exact search in CPU seconds. Usage: min_hash.py POSTS ACCOUNTS SCRATCH

MinHash ranks by Jaccard similarity and the kernel by cosine. So that only the hashing is judged, recall is the share
of the exact neighbours that are among the pairs which the join returns at all.
"""

import json
import sys
from pathlib import Path

import pandas as pd
import peer
import psutil
from measuring import cpu_seconds
from pyspark.ml.feature import HashingTF, MinHashLSH
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.kernel.search import nearest_neighbours
from samehand.runtime.spark.session import start_session
from samehand.runtime.spark.settings import SparkSettings

_TABLES = (5, 20)


def hashed_pairs(documents: DataFrame, tables: int) -> DataFrame:
    starts = F.sequence(F.lit(1), F.length("document") - (peer.P - 1))
    grams = F.transform(starts, lambda start: F.col("document").substr(start, F.lit(peer.P)))
    vectoriser = HashingTF(inputCol="grams", outputCol="bits", numFeatures=2**24, binary=True)
    vectors = vectoriser.transform(documents.select("account", grams.alias("grams"))).drop("grams")
    model = MinHashLSH(inputCol="bits", outputCol="hashes", numHashTables=tables, seed=0).fit(vectors)
    joined = model.approxSimilarityJoin(vectors, vectors, threshold=1.0)
    return joined.select(F.col("datasetA.account").alias("account"), F.col("datasetB.account").alias("neighbour"))


def main(posts: Path, accounts: int, scratch: Path) -> None:
    texts = peer.read_documents(posts)
    sample = texts[texts.str.len() >= peer.P].sample(accounts, random_state=0).rename("document").reset_index()
    spark = start_session(SparkSettings(master="local[2]"), scratch / "min-hash.log", lambda words: None)
    documents = spark.createDataFrame(sample)

    def exact(of: DataFrame) -> pd.DataFrame:
        return nearest_neighbours(of, kernel="presence", k=peer.K, p=peer.P, scratch=f"file:{scratch}").toPandas()

    # Neither is timed on a cold session.
    exact(documents.limit(50))
    hashed_pairs(documents.limit(50), 1).count()
    started = cpu_seconds(psutil.Process())
    truth = exact(documents)
    exact_seconds, trials = cpu_seconds(psutil.Process()) - started, []
    for tables in _TABLES:
        started = cpu_seconds(psutil.Process())
        pairs = hashed_pairs(documents, tables).toPandas()
        seconds = cpu_seconds(psutil.Process()) - started
        trials.append({"tables": tables, "seconds": seconds, "recall": len(truth.merge(pairs)) / len(truth)})
    print(json.dumps({"accounts": accounts, "exact": exact_seconds, "trials": trials}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]).resolve())
