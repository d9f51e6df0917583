"""What an account writes about: the centre of its posts in a Word2Vec space learned from the corpus itself."""

from pyspark.ml.feature import Word2Vec
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.stat import Summarizer
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.text.sentences import plain_text, words_of

MIN_COUNT = 5
# Spark ML trains in one task when it must be repeatable, and keeps the vocabulary on the driver.
TRAINING_POSTS = 500_000


def word_vectors(posts: DataFrame, dimensions: int, seed: int) -> DataFrame:
    """Returns (word, vector) for each word used `MIN_COUNT` times in a seeded sample of `TRAINING_POSTS` posts."""
    share = TRAINING_POSTS / max(posts.count(), 1)
    sample_key = F.pmod(F.xxhash64("post_id", F.lit(seed)), F.lit(1 << 40)) / (1 << 40)
    sentences = (
        posts.where(sample_key < share)
        .select(sample_key.alias("sample_key"), words_of(plain_text()).alias("words"))
        .repartition(1)
        .sortWithinPartitions("sample_key", "words")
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
    """Returns (account, centre): the mean over an account's posts of the mean of each post's word vectors.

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
