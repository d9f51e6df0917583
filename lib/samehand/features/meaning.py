"""What an account writes about: the centre of its posts in a Word2Vec space learned from the corpus itself."""

from pyspark.ml.feature import Word2Vec
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.stat import Summarizer
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.features.spelling import DROPPED, USUAL, VARIANTS

MIN_COUNT = 5
# Spark ML trains in one task when it must be repeatable, and keeps the vocabulary on the driver.
TRAINING_POSTS = 500_000

_LINKS_HANDLES_NUMBERS = r"(?iU)\b(https?://|www\.)\S+|(?<!\w)@[\w-]+|\d+([.,٫٬]\d+)*"
_EDGE_PUNCTUATION = r"^[@<(]+|(?<![>):,;.!?،؟])[>):,;.!?،؟]+$"
_WORD = r"\p{L}[\p{L}\p{M}]*"


def plain_text() -> Column:
    """A post's text without numbers, mentions and links, as the linkage paper prepares it for both similarities."""
    # Chat addresses people by their bare name, so a mention is also any token that the post's `mentions` lists.
    named = F.transform("mentions", lambda name: F.lower(name))
    tokens = F.filter(
        F.split("text", r"(?U)\s+"),
        lambda token: ~F.array_contains(named, F.lower(F.regexp_replace(token, _EDGE_PUNCTUATION, ""))),
    )
    stripped = F.regexp_replace(F.array_join(tokens, " "), _LINKS_HANDLES_NUMBERS, "")
    return F.trim(F.regexp_replace(stripped, " +", " "))


def words_of(text: Column) -> Column:
    return F.regexp_extract_all(F.translate(F.lower(text), VARIANTS + DROPPED, USUAL), F.lit(_WORD), 0)


def word_vectors(posts: DataFrame, dimensions: int, seed: int) -> DataFrame:
    """(word, vector) for each word used `MIN_COUNT` times in a seeded sample of up to `TRAINING_POSTS` posts."""
    share = TRAINING_POSTS / max(posts.count(), 1)
    lot = F.pmod(F.xxhash64("post_id", F.lit(seed)), F.lit(1 << 40)) / (1 << 40)
    sentences = (
        posts.where(lot < share)
        .select(lot.alias("lot"), words_of(plain_text()).alias("words"))
        .repartition(1)
        .sortWithinPartitions("lot", "words")
        .persist()
    )
    try:
        uses = sentences.select(F.explode("words").alias("word")).groupBy("word").count()
        if uses.where(F.col("count") >= MIN_COUNT).isEmpty():
            return posts.sparkSession.createDataFrame([], "word string, vector array<float>")
        model = Word2Vec(vectorSize=dimensions, minCount=MIN_COUNT, seed=seed, inputCol="words").fit(sentences)
    finally:
        sentences.unpersist()
    return model.getVectors().select("word", vector_to_array(F.col("vector"), "float32").alias("vector"))


def centres(posts: DataFrame, vectors: DataFrame) -> DataFrame:
    """(account, centre): the mean over an account's posts of the mean of each post's word vectors.

    Words without a vector are skipped, and an account that has only such words has no row.
    """
    uses = posts.select("account", "post_id", F.explode(words_of(plain_text())).alias("word"))
    known = uses.join(vectors.select("word"), "word", "left_semi")
    by_post = known.groupBy("account", "post_id").agg(F.collect_list("word").alias("words"))
    weights = (
        by_post.select("account", F.explode("words").alias("word"), (1 / F.size("words")).alias("weight"))
        .groupBy("account", "word")
        .agg(F.sum("weight").alias("weight"))
    )
    centre = Summarizer.mean(array_to_vector(F.col("vector")), F.col("weight"))
    return (
        weights.join(vectors, "word", "inner")
        .groupBy("account")
        .agg(centre.alias("centre"))
        .select("account", vector_to_array(F.col("centre"), "float32").alias("centre"))
    )
