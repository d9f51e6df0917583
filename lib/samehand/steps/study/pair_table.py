"""The stages from posts to one protocol's table of described pairs. Every feature is measured after the split."""

import hashlib
import zlib
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from samehand.classifiers.network import VOCABULARY
from samehand.evaluation.design import Design
from samehand.evaluation.halves import Rule, as_written, split_accounts, under_both_names
from samehand.evaluation.pair_features import CONTEXT, WRITING, Accounts, without_bare_groups
from samehand.features import meaning
from samehand.features.accounts import counted_features
from samehand.features.catalogue import COUNTED
from samehand.features.edits import edit_distances, sample_texts
from samehand.features.measuring import Recipe
from samehand.graph.measures import MEASURES as NETWORK
from samehand.graph.measures import measures
from samehand.linkage.index import FEATURES, INDEX
from samehand.linkage.tables import ENDS
from samehand.posts import POSTS
from samehand.runtime.folder.stages import Stage
from samehand.steps.features import VERSION as FEATURES_VERSION
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.linking.encode import code_digest
from samehand.steps.run import Run
from samehand.steps.study.linker import EVIDENCE_OF, compared_pairs
from samehand.text.sentences import words_of

# The activity that the paper measures on split accounts. A count of posts would only tell that halves are equal.
PAPER_ACTIVITY = ("mentions", "hashtags", "gap_mean", "gap_median", "gap_deviation")
_STORED = {"edit_distance": "text:edit_distance"} | {
    name: f"{WRITING if evidence in ('style', 'words', 'subject') else CONTEXT}:{name}"
    for name, evidence in EVIDENCE_OF.items()
}


class VectorFacts(TypedDict):
    words: int


class RankingFacts(TypedDict):
    trained_on: int
    queries: int
    candidates: int


class HalvesFacts(RankingFacts):
    split: int


class TableFacts(HalvesFacts):
    features: list[str]


def word_vectors(run: Run, ingested: Ingested) -> Stage:
    dimensions, seed = run.settings.evaluate.dimensions, run.settings.seed

    def build(stage: Stage) -> VectorFacts:
        vectors = meaning.word_vectors(ingested.table("posts.parquet"), dimensions, seed)
        return {"words": stage.write_table("vectors.parquet", vectors).count()}

    return run.store.stage("word-vectors", 1, build, [ingested], [dimensions, seed])


@dataclass(frozen=True)
class PairTable:
    """Builds the stages named `<protocol>-...`."""

    run: Run
    protocol: str

    def build(self, ingested: Ingested, design: Design, rule: Rule) -> Stage[TableFacts]:
        """Returns the stage with sampled.parquet (described pairs), accounts.parquet and any asked.parquet."""
        return self.described(ingested, self.halves(ingested, design, rule))

    def described(self, ingested: Ingested, halves: Stage[HalvesFacts]) -> Stage[TableFacts]:
        parts = [
            self.graph(halves),
            self.texts(halves, word_vectors(self.run, ingested)),
            self.features(halves),
            self.measures(halves),
        ]
        return self.joined(halves, *parts)

    def halves(self, ingested: Ingested, design: Design, rule: Rule) -> Stage[HalvesFacts]:
        seed = self.run.settings.seed

        def build(stage: Stage) -> HalvesFacts:
            chosen = self._names(design.split, "account")
            posts = split_accounts(ingested.table("posts.parquet"), chosen, rule, seed, even=not design.queries)
            stage.write_table("posts.parquet", posts)
            stage.write_frame("sampled.parquet", design.sampled)
            sampled = self.run.engine.session().createDataFrame(design.sampled[[*ENDS, "linked"]].drop_duplicates())
            pairs = sampled.withColumn("asked", F.lit(False))
            if design.queries:
                pairs = pairs.unionByName(self._asked(design).withColumn("asked", F.lit(True)))
            stage.write_table("pairs.parquet", pairs)
            members = {*design.sampled["account_a"], *design.sampled["account_b"], *design.queries, *design.candidates}
            stage.write_table("members.parquet", self._names(sorted(members), "account"))
            users, candidates = int(design.sampled["users"].iloc[0]), len(design.candidates)
            return HalvesFacts(
                split=len(design.split), queries=len(design.queries), trained_on=users, candidates=candidates
            )

        digest = hashlib.sha256(pd.util.hash_pandas_object(design.sampled).to_numpy().tobytes()).hexdigest()
        inputs = [rule, seed, digest, design.split, design.queries, design.candidates, design.answers]
        return self.run.store.stage(f"{self.protocol}-halves", 1, build, [ingested], inputs)

    def graph(self, halves: Stage) -> Stage:
        settings = self.run.settings.graph

        def build(stage: Stage) -> None:
            measured = measures(halves.table("posts.parquet").select(*POSTS.names), settings)
            own = measured.join(halves.table("members.parquet"), "account", "left_semi").select("account", *NETWORK)
            stage.write_frame("accounts.parquet", _by_account(own).add_prefix("network:"))

        return self.run.store.stage(f"{self.protocol}-graph", 1, build, [halves], settings)

    def features(self, halves: Stage) -> Stage:
        recipe = Recipe.from_settings(self.run.settings.features)
        names = {
            feature.name: f"{feature.group}:{feature.name}"
            for feature in COUNTED
            if feature.group == "linguistic" or feature.name in PAPER_ACTIVITY
        }

        def build(stage: Stage) -> None:
            measured = counted_features(_members_posts(halves), recipe)
            stage.write_frame("accounts.parquet", _by_account(measured).filter(list(names)).rename(columns=names))

        return self.run.store.stage(
            f"{self.protocol}-features", 1, build, [halves], [FEATURES_VERSION, recipe.digest(), names]
        )

    def texts(self, halves: Stage, vectors: Stage) -> Stage:
        settings, seed = self.run.settings.evaluate, self.run.settings.seed

        def build(stage: Stage) -> None:
            posts = _members_posts(halves)
            texts = stage.write_table("texts.parquet", sample_texts(posts, settings.edit_posts, seed))
            stage.write_table("edits.parquet", edit_distances(halves.table("pairs.parquet"), texts))
            opening = F.slice(words_of(F.array_join("texts", " ")), 1, settings.network_words)
            words = _by_account(texts.select("account", opening.alias("words")))["words"]
            centres = _by_account(meaning.centres(posts, vectors.table("vectors.parquet")))["centre"]
            numbers = words.map(lambda own: word_numbers(own, settings.network_words))
            stage.write_frame(
                "accounts.parquet", pd.concat([_spread(centres, "centre:"), _spread(numbers, "word:")], axis=1)
            )

        inputs = [settings.edit_posts, settings.network_words, seed]
        return self.run.store.stage(f"{self.protocol}-texts", 1, build, [halves, vectors], inputs)

    def measures(self, halves: Stage) -> Stage:
        settings, seed = self.run.settings.link, self.run.settings.seed

        def build(stage: Stage) -> None:
            posts = under_both_names(halves.table("posts.parquet"))
            pairs = halves.table("pairs.parquet").select(*ENDS)
            stage.write_table("measures.parquet", compared_pairs(posts, pairs, settings, seed, stage))
            for folder in (FEATURES, INDEX):
                (stage.place / folder).remove()

        inputs = [settings.fewest_posts, settings.most_posts, code_digest("text", "linkage"), seed]
        return self.run.store.stage(f"{self.protocol}-measures", 1, build, [halves], inputs)

    def joined(
        self, halves: Stage[HalvesFacts], graph: Stage, texts: Stage, features: Stage, compared: Stage
    ) -> Stage[TableFacts]:
        def build(stage: Stage) -> TableFacts:
            values = pd.concat([part.frame("accounts.parquet") for part in (features, graph, texts)], axis=1)
            values = without_bare_groups(values)
            stage.write_frame("accounts.parquet", values)
            pairs = (
                halves.table("pairs.parquet")
                .join(texts.table("edits.parquet"), ENDS, "left")
                .join(compared.table("measures.parquet"), ENDS, "left")
                .select(
                    *ENDS, "linked", "asked", *(F.col(old).cast("float").alias(new) for old, new in _STORED.items())
                )
            )
            if halves.facts["queries"]:
                stage.write_table("asked.parquet", pairs.where("asked").drop("asked"))
            collected = pairs.where("NOT asked").drop("asked", "linked").toPandas()
            sampled = halves.frame("sampled.parquet").merge(collected, on=ENDS, how="left", validate="m:1")
            described = Accounts.of(values).describe(sampled)
            described = described.loc[:, described.max() > described.min()]
            words = values.filter(regex="^word:").fillna(0).astype(np.float32)
            texts_read = [words.loc[sampled[end]].add_suffix(end[-1]).reset_index(drop=True) for end in ENDS]
            table = pd.concat([sampled[["users", "draw", "linked"]], described, *texts_read], axis=1)
            stage.write_frame("sampled.parquet", table)
            return {**halves.facts, "features": list(described.columns)}

        return self.run.store.stage(f"{self.protocol}-pairs", 1, build, [halves, graph, texts, features, compared])

    def _names(self, names: list[str], column: str) -> DataFrame:
        return self.run.engine.session().createDataFrame(pd.DataFrame({column: names}))

    def _asked(self, design: Design) -> DataFrame:
        answers = self.run.engine.session().createDataFrame(
            pd.DataFrame(design.answers, columns=ENDS).assign(linked=True)
        )
        return (
            self._names(design.candidates, "account_b")
            .crossJoin(F.broadcast(self._names(design.queries, "account_a")))
            .where("account_a != account_b")
            .join(F.broadcast(answers), ENDS, "left")
            .fillna({"linked": False})
        )


def word_numbers(words: list[str], length: int) -> list[int]:
    """Returns words hashed into the network's vocabulary, with zeros in front to make up the `length`."""
    return [0] * (length - len(words)) + [1 + zlib.crc32(word.encode()) % (VOCABULARY - 1) for word in words]


def _members_posts(halves: Stage) -> DataFrame:
    return as_written(halves.table("posts.parquet").join(halves.table("members.parquet"), "account", "left_semi"))


def _by_account(table: DataFrame) -> pd.DataFrame:
    return table.toPandas().set_index("account").sort_index()


def _spread(arrays: pd.Series, prefix: str) -> pd.DataFrame:
    return pd.DataFrame(arrays.tolist(), index=arrays.index).add_prefix(prefix)
