"""What became of the likely links since the last run."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.linkage.scoring.links import LIKELY
from samehand.linkage.tables import ENDS

_NOTICEABLE = 0.1


def changes(links: DataFrame, earlier: DataFrame) -> DataFrame:
    """(account_a, account_b, change, probability, status, earlier_probability, earlier_status).

    A link is `new` or `gone` when it crosses LIKELY, `changed` when it stays and its status or probability moves.
    """
    now = links.select(*ENDS, "probability", "status")
    then = earlier.select(*ENDS, *(F.col(name).alias(f"earlier_{name}") for name in ("probability", "status")))
    is_likely, was_likely = (F.coalesce(name, F.lit(0)) >= LIKELY for name in ("probability", "earlier_probability"))
    moved = F.abs(F.col("probability") - F.col("earlier_probability")) >= _NOTICEABLE
    change = (
        F.when(~was_likely, "new")
        .when(~is_likely, "gone")
        .when(moved | (F.col("status") != F.col("earlier_status")), "changed")
        .otherwise("same")
    )
    followed = now.join(then, ENDS, "full").where(is_likely | was_likely)
    return followed.select(*ENDS, change.alias("change"), "probability", "status", *then.columns[2:])
