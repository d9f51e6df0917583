"""Sets each pair against its accounts' other candidates, which tames accounts that resemble everyone."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.compare import ENDS
from samehand.linkage.crowd import CONTEXT, CROWDED, standing_out
from samehand.linkage.tiles import task_count

_ACCOUNTS_PER_TASK = 2000


def with_context(pairs: DataFrame, accounts: int) -> DataFrame:
    """Measured pairs, with CONTEXT. `accounts` is about how many the largest world has."""
    seen = pairs.select("world", *ENDS, F.explode(F.array(*ENDS)).alias("account"), *CROWDED)
    bucketed = seen.withColumn("bucket", F.pmod(F.xxhash64("account"), F.lit(accounts // _ACCOUNTS_PER_TASK + 1)))
    schema = "world int, account_a string, account_b string, " + ", ".join(f"{name} float" for name in CONTEXT)
    buckets = bucketed.repartition(task_count(pairs), "world", "bucket").groupBy("world", "bucket")
    sides = buckets.applyInPandas(_one_side, schema)
    merge = {"mean": F.avg, "min": F.min, "max": F.max}
    both = sides.groupBy("world", *ENDS).agg(
        *(merge[how](name).cast("float").alias(name) for name, (_, how) in CONTEXT.items())
    )
    return pairs.join(both, ["world", *ENDS], "inner")


def _one_side(seen: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([seen[["world", *ENDS]], standing_out(seen).astype(np.float32)], axis=1)
