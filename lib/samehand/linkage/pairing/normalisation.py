"""Sets each pair against its accounts' cohorts, on Spark."""

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.index.cohort import NORMALISED, cohorts, over_cohort
from samehand.linkage.measures.registry import COHORT_MEASURES
from samehand.linkage.tables import ENDS, PLATFORMS
from samehand.runtime.spark.concurrency import task_count

_ACCOUNTS_PER_TASK = 2000


def normalised(pairs: DataFrame, accounts: int) -> DataFrame:
    """Returns measured `pairs` with COHORT_MEASURES. `accounts` is about how many the largest copy has."""
    seen = pairs.select("world", *ENDS, *PLATFORMS, F.explode(F.array(*ENDS)).alias("account"), *NORMALISED)
    bucketed = seen.withColumn("bucket", F.pmod(F.xxhash64("account"), F.lit(accounts // _ACCOUNTS_PER_TASK + 1)))
    schema = "world int, account_a string, account_b string, " + ", ".join(f"{name} float" for name in COHORT_MEASURES)
    buckets = bucketed.repartition(
        max(task_count(pairs.sparkSession), accounts // _ACCOUNTS_PER_TASK), "world", "bucket"
    ).groupBy("world", "bucket")
    sides = buckets.applyInPandas(_one_side, schema)
    merge = {"mean": F.avg, "min": F.min, "max": F.max}
    both = sides.groupBy("world", *ENDS).agg(
        *(merge[entry.merge](name).cast("float").alias(name) for name, entry in COHORT_MEASURES.items())
    )
    return pairs.join(both, ["world", *ENDS], "inner")


def _one_side(seen: pd.DataFrame) -> pd.DataFrame:
    partners = seen["platform_b"].where(seen["account"] == seen["account_a"], seen["platform_a"]).to_numpy()
    return seen[["world", *ENDS]].assign(**over_cohort(cohorts(pd.factorize(seen["account"])[0], partners), seen))
