"""The two answer files of PAN 2012's identification task."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

PARTICIPANTS, LINES = "pan12-participants.txt", "pan12-lines.txt"


def came_from_pan(posts: DataFrame) -> bool:
    """Tells whether every post is named as the PAN 2012 reader names them: its conversation, a colon and its line."""
    named = F.regexp_extract("post_id", r"^(.*):\d{6,}$", 1).eqNullSafe(F.col("thread")) & F.col("time").isNull()
    return posts.where(~named).isEmpty()


def answer_files(flagged: DataFrame, lines: DataFrame) -> dict[str, str]:
    """Returns PAN's two answer files by name, likeliest first: author ids, and conversation ids with line numbers."""
    authors = flagged.orderBy(F.desc("score"), "account").select("account").collect()
    number = F.substring_index("post_id", ":", -1).cast("long")
    places = lines.orderBy(F.desc("score"), "post_id").select("thread", number).collect()
    return {
        PARTICIPANTS: "".join(f"{account}\n" for (account,) in authors),
        LINES: "".join(f"{thread}\t{line}\n" for thread, line in places),
    }
