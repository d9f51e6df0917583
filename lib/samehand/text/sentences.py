"""The linkage paper's reading of a post: sentences and tokens by Spark NLP, and plain text for its similarities.

Patterns here are in Java's dialect. Java tries one at every character, so each opens with a test that is quick to fail.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.text.mentions import HANDLE
from samehand.text.spelling import DROPPED, USUAL, VARIANTS

LINK = r"(?=[hwHW])(?i)\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]،؟]"
HASHTAG = r"(?=#)(?<![\p{L}\p{N}&#])#[\p{N}_]*+\p{L}"
_ADDRESS = r"^\s*+@?([^\s:,،，：@]{1,64}+) ?[:,،，：]\s*"
_UNLESS_BETWEEN_INITIALS = r"(?!(?<=(?<!\p{L})\p{L})\.\p{L}(?!\p{L}))"
# Emoji, and scripts written without spaces, in which each character stands for a word.
_STANDS_ALONE = (
    r"(?=[^\x00-\x7F])"
    r"([\x{1F1E6}-\x{1F1FF}]{2}|[\p{So}\p{IsHan}\p{IsHiragana}\p{IsKatakana}][\x{FE0F}\x{1F3FB}-\x{1F3FF}]?)"
)
_SENTENCE_ENDS = "|".join(
    (
        r"(?<!\b(?:e\.g|i\.e|vs|[MD]r|Mrs|Ms))\.[\"'”’)»]?\s",
        r"[!?…۔।][\"'”’)»]?\s",
        r"[؟。！？](?![؟。！？!?])",
        _UNLESS_BETWEEN_INITIALS + r"[.!](?=[\p{IsArabic}&&\p{L}])",
        r"[\n\r]",
    )
)
_SENTENCE_END = rf"(?=[.!?\n\r…۔।؟。！？])(?:{_SENTENCE_ENDS})"
_SEPARATORS = "|".join(
    (
        r"[^\p{L}\p{M}\p{N}\p{So}\x{1F3FB}-\x{1F3FF}\x{200C}'’.]+",
        r"(?<!\p{L})['’]|['’](?!\p{L})",
        _UNLESS_BETWEEN_INITIALS + r"(?:(?<![A-Za-z0-9])\.|\.(?![A-Za-z0-9]))",
    )
)
# Tokens are joined by spaces afterwards, so a space between plain words can stay. Each cut costs an annotation.
_BETWEEN_TOKENS = rf"(?=[^A-Za-z0-9])(?! [A-Za-z0-9](?<=[A-Za-z0-9] .))(?:{_SEPARATORS})"
_LINKS_HANDLES_NUMBERS = r"(?iU)\b(https?://|www\.)\S+|(?<!\w)@[\w-]+|\d+([.,٫٬]\d+)*"
_EDGE_PUNCTUATION = r"^[@<(]+|(?<![>):,;.!?،؟])[>):,;.!?،؟]+$"
_WORD = r"\p{L}[\p{L}\p{M}]*"
_BY_SENTENCE = r"""filter(split(array_join(transform(_tokens, (token, i) -> concat(
    if(token.metadata.sentence <=> get(_tokens, i - 1).metadata.sentence, ' ', '\n'), token.result
)), ''), '\n'), sentence -> sentence != '')"""


def prose() -> Column:
    """Returns a post's text without links and names, which say whom it addresses and not how it is written."""
    addressed = F.lower(F.regexp_extract("text", _ADDRESS, 1))
    is_addressed = F.array_contains(F.transform("mentions", lambda name: F.lower(name)), addressed)
    text = F.when(is_addressed, F.regexp_replace("text", _ADDRESS, "")).otherwise(F.col("text"))
    return F.trim(F.regexp_replace(F.regexp_replace(text, LINK, ""), f"(?U)(?=[@＠]){HANDLE}", ""))


def plain_text() -> Column:
    """Returns a post's text without numbers, mentions and links, as the linkage paper's similarities take it."""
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


def tokenise(posts: DataFrame) -> DataFrame:
    """Adds two arrays to a table with a `prose` column: `written` sentences, and `sentences` of space-joined tokens.

    Spark NLP's default rules are slower, and end no sentence at Arabic or Chinese punctuation.
    """
    from sparknlp.annotator import RegexTokenizer, SentenceDetector
    from sparknlp.base import DocumentAssembler

    documents = DocumentAssembler().setInputCol("_spaced").setOutputCol("_document")
    sentences = SentenceDetector().setInputCols("_document").setOutputCol("_sentences")
    sentences.setUseCustomBoundsOnly(True).setCustomBounds([_SENTENCE_END]).setCustomBoundsStrategy("append")
    sentences.setMaxLength(2**31 - 1)  # By default, a very long sentence is dropped.
    tokens = RegexTokenizer().setInputCols("_sentences").setOutputCol("_tokens").setPattern(_BETWEEN_TOKENS)
    annotated = posts.withColumn("_spaced", F.regexp_replace("prose", _STANDS_ALONE, " $1 "))
    for step in (documents, sentences, tokens):
        annotated = step.transform(annotated)
    return annotated.select(
        *posts.columns, F.col("_sentences.result").alias("written"), F.expr(_BY_SENTENCE).alias("sentences")
    )
