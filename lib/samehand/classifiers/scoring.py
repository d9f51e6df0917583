"""Applies fitted classifiers to a table of any size, a batch at a time, on the executors."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, StructField, StructType

from samehand.classifiers.binary import BinaryClassifier


def score_pairs(
    pairs: DataFrame,
    classifiers: Mapping[str, BinaryClassifier],
    keep: Sequence[str] = ("account_a", "account_b"),
    describe: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
) -> DataFrame:
    """Returns the columns `keep`, and under each classifier's name its probability of the second class.

    Each was fitted on a pandas frame, and reads the columns of those names: from `pairs`, or from what `describe`
    makes of a batch, so that features which are cheap to work out need never be stored.
    """
    shipped = pairs.sparkSession.sparkContext.broadcast((dict(classifiers), describe))
    names = pairs.columns

    def score(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        models, widen = shipped.value
        for batch in batches:
            batch.columns = names
            features = widen(batch) if widen else batch
            scores = {
                name: model.predict_proba(features[model.feature_names_in_])[:, 1] for name, model in models.items()
            }
            yield batch[list(keep)].assign(**scores)

    fields = [pairs.schema[name] for name in keep] + [StructField(name, DoubleType()) for name in classifiers]
    numbered = pairs.toDF(*(f"_{place}" for place in range(len(names))))  # mapInPandas misreads a name with a dot.
    return numbered.mapInPandas(score, StructType(fields))
