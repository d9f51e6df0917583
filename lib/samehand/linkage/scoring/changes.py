"""What became of the likely links since the last run."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.linkage.scoring.links import LIKELY
from samehand.linkage.tables import COMPARED, DECIDED, ENDS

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


def with_reasons(moved: DataFrame, accounts: DataFrame, active: DataFrame | None, general: Sequence[str]) -> DataFrame:
    """Adds the `reason` for which each of these changes came about.

    `accounts` have their statuses, the `active` ones have new posts, and the `general` reasons hold for every pair.
    """
    posted = (active or accounts.limit(0)).select("account", F.lit(True).alias("posted"))
    about = (
        accounts.where(F.col("status") == COMPARED)
        .join(posted, "account", "left")
        .select("account", F.isnotnull("posted"))
    )
    joined = moved
    for end in ENDS:
        joined = joined.join(about.toDF(end, f"{end}_posted"), end, "left")

    def named(words: str, conditions: list[Column]) -> Column:
        names = F.concat_ws(" and ", *(F.when(holds, F.col(end)) for holds, end in zip(conditions, ENDS, strict=True)))
        return F.when(names != "", F.format_string(words, names))

    now, then = (F.when(F.col(name).isin(*DECIDED), F.col(name)) for name in ("status", "earlier_status"))
    causes = F.concat_ws("; ", named("new posts by %s", [F.col(f"{end}_posted") for end in ENDS]), *map(F.lit, general))
    reason = F.coalesce(
        F.when(~now.eqNullSafe(then), "a verdict"),
        named("no longer compared: %s", [F.isnull(f"{end}_posted") & (F.col("change") == "gone") for end in ENDS]),
        F.when(causes != "", causes).otherwise("other accounts to compare"),
    )
    return joined.select(*moved.columns, reason.alias("reason"))
