"""Who is screened, and who serves as an example of either class."""

from collections.abc import Callable

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.errors import InputError
from samehand.posts import documents

FEWEST_OF_A_CLASS = 3
# Examples are held on the driver, so the negatives that no file lists one by one are sampled.
MOST_UNLISTED = 200_000


def participants(posts: DataFrame) -> DataFrame:
    """Returns (account, document, length, conversation). The last is the thread that it posted in most, if any."""
    threads = posts.where(F.col("thread").isNotNull()).groupBy("account", "thread").count()
    main = threads.groupBy("account").agg(F.max(F.struct("count", "thread"))["thread"].alias("conversation"))
    joined = documents(posts).join(main, "account", "left")
    return joined.select("account", "document", F.length("document").alias("length"), "conversation")


def check_classes(labels: pd.Series, where: str, classes: tuple[int, ...] = (1, 0)) -> None:
    for label in classes:
        if (count := int((labels == label).sum())) < FEWEST_OF_A_CLASS:
            advice = (
                "For the accounts most like one or two, use `samehand neighbours`."
                if label
                else "If only positives are known, give them as a bare list, one account a line."
            )
            raise InputError(
                f"{where}: {count} labelled {label}, and screening needs at least {FEWEST_OF_A_CLASS} of each class. "
                + advice
            )


def examples(
    everyone: DataFrame, labels: pd.DataFrame, unlisted: DataFrame | None, seed: int, note: Callable[[str], None]
) -> pd.DataFrame:
    """Returns (account, label, weight, length, conversation), in an order that the seed shuffles.

    The accounts of `unlisted` that have no label count as negatives; `weight` makes up for sampling them.
    """
    given = everyone.sparkSession.createDataFrame(labels, "account string, label int")
    shuffled = [F.xxhash64(F.lit(seed), "account").alias("draw"), *map(F.col, ("account", "length", "conversation"))]
    found = everyone.join(given, "account").select(*shuffled, F.col("label")).toPandas().assign(weight=1.0)
    if absent := sorted(set(labels["account"]) - set(found["account"])):
        words = f"{len(absent):,} of the {len(labels):,} labelled accounts have no posts, such as {absent[0]!r}"
        if found.empty:
            posting = everyone.agg(F.min("account")).collect()[0][0]
            raise InputError(f"{words}. The input's accounts look like {posting!r}: check the account columns.")
        note(f"{words}. They were left out.")
    if unlisted is not None:
        others = everyone.join(unlisted, "account", "left_semi").join(given, "account", "left_anti").select(shuffled)
        drawn = others.orderBy("draw", "account").limit(MOST_UNLISTED).toPandas()
        if len(drawn):
            weight = others.count() / len(drawn) if len(drawn) == MOST_UNLISTED else 1.0
            found = pd.concat([found, drawn.assign(label=0, weight=weight)])
    check_classes(found["label"], "Among the accounts that have posts")
    return found.sort_values(["draw", "account"], ignore_index=True).drop(columns="draw")


def in_folds(
    everyone: DataFrame, known: pd.DataFrame, whole: bool, cleared: DataFrame | None, presumed: bool
) -> DataFrame:
    """Returns (account, conversation, label, example, fold, screened). Others share the fold of their conversation."""
    listed = everyone.sparkSession.createDataFrame(
        known[["account", "label", "fold", "conversation"]], "account string, label int, fold int, conversation string"
    )
    rooms = listed.where(F.lit(whole)).groupBy("conversation").agg(F.min("fold").alias("shared_fold"))
    table = everyone.join(listed.drop("conversation"), "account", "left").join(rooms, "conversation", "left")
    screened = F.col("label").isNull() | (F.lit(presumed) & (F.col("label") == 0))
    if cleared is not None:
        table = table.join(cleared.withColumn("cleared", F.lit(True)), "account", "left")
        screened &= F.col("cleared").isNull()
    any_fold = F.pmod(F.xxhash64("account"), F.lit(known["fold"].nunique())).cast("int")
    return table.select(
        "account",
        "conversation",
        "label",
        F.col("label").isNotNull().alias("example"),
        F.coalesce("fold", "shared_fold", any_fold).alias("fold"),
        screened.alias("screened"),
    )
