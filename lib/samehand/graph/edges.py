"""The conversation graph: who mentions, answers or reposts whom."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def edges(posts: DataFrame) -> DataFrame:
    """Returns (src, dst, weight), without loops. The weight counts posts, so a reply with a mention counts once."""
    keyed = posts.select("post_id", F.col("account").alias("src"), "mentions", "reply_to", "repost_of")
    mentioned = keyed.select("post_id", "src", F.explode("mentions").alias("dst"))
    parents = keyed.select("post_id", "src", F.explode(F.array("reply_to", "repost_of")).alias("parent"))
    authors = posts.select(F.col("post_id").alias("parent"), F.col("account").alias("dst"))
    answered = parents.join(authors, "parent", "inner").select("post_id", "src", "dst")
    addressed = mentioned.unionByName(answered).where(F.col("src") != F.col("dst"))
    return addressed.groupBy("src", "dst").agg(F.count_distinct("post_id").alias("weight"))
