"""Applies pseudonyms and forgetting to the ingested tables, on Spark."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.privacy.disguise import Disguise
from samehand.privacy.forgetting import Forgetting
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.identities import Identities, Settled
from samehand.privacy.local_names import is_ordinary
from samehand.privacy.pseudonyms import Key
from samehand.privacy.redaction import Redaction
from samehand.privacy.spellings import HashedSpellings
from samehand.sources.rows.records import Reason
from samehand.text.names import PSEUDONYM, folded, possible_names


@dataclass
class Redacted:
    """Rewrites each table wherever a name can stand in it."""

    rules: Redaction

    def posts(self, posts: DataFrame) -> DataFrame:
        return _rewritten(posts, self.rules.by_column(), self.rules.text)

    def rejected(self, rejected: DataFrame) -> DataFrame:
        """Returns rejected rows without their content, since a row that could not be read may hold anything."""
        rules, blank = self.rules, rejected.withColumns(dict.fromkeys(("detail", "text"), F.lit(None).cast("string")))
        return _rewritten(
            blank, {"source": rules.label, "position": rules.label, "post_id": rules.post_id, "account": rules.account}
        )

    def profiles(self, profiles: DataFrame) -> DataFrame:
        written = dict.fromkeys(("name", "bio", "location"), self.rules.text)
        return _rewritten(profiles, {"account": self.rules.account, "avatar": self.rules.avatar, **written})


class Pseudonymised(Redacted):
    rules: Disguise

    def profiles(self, profiles: DataFrame) -> DataFrame:
        return super().profiles(profiles.withColumn("name", F.lit(None).cast("string")))


class WithoutForgotten(Redacted):
    def __init__(
        self,
        forgotten: Forgotten,
        posts: DataFrame,
        platforms: Sequence[str] = (),
        hashed: HashedSpellings | None = None,
    ) -> None:
        """`posts` has everyone's, so that an account whose name is like a forgotten one keeps its mentions."""
        alike = (
            posts.select("account")
            .distinct()
            .mapInArrow(partial(_alike, Forgetting(forgotten, (), platforms)), "account string")
        )
        super().__init__(Forgetting(forgotten, frozenset(row.account for row in alike.collect()), platforms, hashed))
        self._theirs = _is_one_of(forgotten.accounts)

    def posts(self, posts: DataFrame) -> DataFrame:
        return super().posts(posts.where(~self._theirs))

    def profiles(self, profiles: DataFrame) -> DataFrame:
        return super().profiles(profiles.where(~self._theirs))

    def rejected_with(self, rejected: DataFrame, posts: DataFrame) -> DataFrame:
        """Returns the rejected rows, with one that holds only the reason for each row of a forgotten account."""
        rows = rejected.select("account").unionByName(posts.select("account"))
        traces = rows.where(self._theirs).select(F.lit(Reason.FORGOTTEN.value).alias("reason"))
        return self.rejected(rejected.where(~self._theirs)).unionByName(traces, allowMissingColumns=True)


def _is_one_of(digests: Collection[str]) -> Column:
    return F.coalesce(F.sha2("account", 256).isin(sorted(digests)), F.lit(False))


def display_names(digests: Collection[str], profiles: DataFrame, posts: DataFrame) -> list[str]:
    """Returns the display names of the accounts with these `digests`, but for shared ones and ordinary words."""
    bearers = profiles.where(F.trim("name") != "").groupBy(F.lower("name"))
    borne = bearers.agg(
        F.min(_is_one_of(digests)).alias("theirs"), F.min("name").alias("name"), F.min("account").alias("account")
    )
    shown_as = [(row["name"], row["account"]) for row in borne.where("theirs").collect()]
    finder = Disguise(Key(""), (), shown_as)  # It only finds names here, so any key will do.
    may_be_words = any(finder.words(name) for name, _ in shown_as)
    ordinary = _ordinary_words(finder, posts, F.col("mentions")) if may_be_words else []
    return sorted(name for name, _ in shown_as if folded(name) not in ordinary)


def _alike(forgetting: Forgetting, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.filter(pa.array(map(forgetting.look_theirs, batch["account"].to_pylist()), pa.bool_()))


def pseudonymised(
    key: Key,
    rows: DataFrame,
    profiles: Sequence[Mapping],
    watched: Sequence[str],
    settled: Settled | None = None,
    earlier: HashedSpellings | None = None,
) -> Pseudonymised:
    """Learns the names from the readers' `rows`, rejected ones included, and from further `profiles`.

    The `watched` accounts may have no row any more, and may be known by their pseudonyms alone.
    """
    named = rows.where(F.col("account").isNotNull()).select("account", "profile.name").distinct().collect()
    pairs = [(row["name"], row["account"]) for table in (named, profiles) for row in table]
    pairs += settled.shown_as if settled else []
    identities = settled.identities if settled else Identities()
    accounts = {*(account for _, account in pairs), *watched}
    real = (account for account in accounts if not PSEUDONYM.fullmatch(account))
    if hidden := set(map(key.pseudonym, watched)).difference(map(key.pseudonym, real)):
        found = (
            rows.select("text")
            .dropna()
            .mapInArrow(partial(_names_behind, key, hidden, identities.platforms), "name string")
        )
        accounts.update(row.name for row in found.distinct().collect())
    disguise = Disguise(key, accounts, (pair for pair in pairs if pair[0]), identities, earlier)
    posts = rows.where((F.col("kind") == "post") & F.col("reason").isNull())
    disguise.spare(_ordinary_words(disguise, posts, F.concat(F.array("leading_nick"), "mentions")))
    return Pseudonymised(disguise)


def _names_behind(
    key: Key, pseudonyms: set[str], platforms: Sequence[str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        written = set().union(*map(possible_names, batch["text"].to_pylist()))
        names = filter(None, (key.name_behind(word, pseudonyms.__contains__, platforms) for word in written))
        yield pa.record_batch({"name": pa.array(names, pa.string())})


def _ordinary_words(disguise: Disguise, posts: DataFrame, called: Column) -> list[str]:
    """Returns the names that many accounts write, and hardly any address. `called` lists whom a post addresses."""
    uses = posts.select("account", "text", called.alias("called")).mapInArrow(
        partial(_uses, disguise), "word string, account string, calls boolean"
    )
    writers, callers = F.count("*"), F.count_if("calls")
    by_account = uses.groupBy("word", "account").agg(F.max("calls").alias("calls"))
    judged = by_account.groupBy("word").agg(is_ordinary(writers, callers).alias("ordinary"))
    return [row.word for row in judged.where("ordinary").collect()]


def _uses(disguise: Disguise, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        posts = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        uses = {
            (word, account, word in called or folded(disguise.owner(word)) in called)
            for account, text, names in posts
            for called in [set(map(folded, filter(None, names or ())))]
            for word in disguise.words(text)
        }
        if uses:
            yield pa.record_batch(list(zip(*uses, strict=True)), names=["word", "account", "calls"])


def _rewritten(table: DataFrame, rules: dict[str, Callable], text: Callable | None = None) -> DataFrame:
    """Returns `table` with each rule applied to its column. The rule `text` also gets the post's earlier mentions."""
    return table.mapInArrow(partial(_rewrite, rules, text), table.schema)


def _rewrite(
    rules: dict[str, Callable], text: Callable | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        cells = {name: [cell and rule(cell) for cell in batch[name].to_pylist()] for name, rule in rules.items()}
        if text:
            cells["text"] = list(map(text, batch["text"].to_pylist(), batch["mentions"].to_pylist()))
        yield pa.record_batch([cells.get(name, batch[name]) for name in batch.schema.names], schema=batch.schema)
