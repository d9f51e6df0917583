"""The study's experiments, each a stored stage: the table, the two sweeps, the strict protocol and known pairs."""

from dataclasses import asdict, dataclass
from functools import cached_property

import pandas as pd
from pyspark.sql import SparkSession

from samehand.classifiers.network import NOT_INSTALLED, keras_is_installed
from samehand.errors import InputError
from samehand.evaluation import design, strict
from samehand.evaluation.folds import Trial, run_fold
from samehand.evaluation.halves import Rule, returning, under_both_names
from samehand.evaluation.methods import METHODS, SHIPPED
from samehand.evaluation.pair_features import Accounts
from samehand.evaluation.ranking import score_tally
from samehand.evaluation.settings import FEWEST_USERS, PAPER_FALSE_PAIRS
from samehand.linkage.settings import PAIRING, SCORING
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.linking.encode import code_digest
from samehand.steps.run import Run
from samehand.steps.study.linker import linked_tally
from samehand.steps.study.pair_table import PairTable, RankingFacts, TableFacts

MOST_ASKED_PAIRS = 100_000_000
_TALLY = "tally.parquet"


def folds_on_spark(spark: SparkSession, pairs: pd.DataFrame, trial: Trial) -> list[dict[str, float | str]]:
    """Runs a trial's folds on Spark, in two tasks a core, since starting a task costs more than most folds do."""
    context = spark.sparkContext
    shipped, count = context.broadcast(pairs), trial.folds * trial.repeats
    try:
        numbers = context.parallelize(range(count), min(count, 2 * context.defaultParallelism))
        return numbers.flatMap(lambda number: run_fold(shipped.value, trial, number)).collect()
    finally:
        shipped.destroy()


@dataclass
class Study:
    run: Run
    ingested: Ingested

    def __post_init__(self) -> None:
        self.settings, self.seed = self.run.settings.evaluate, self.run.settings.seed
        self.timed = "time" in self.ingested.facts["columns"]

    def check(self, truth: pd.DataFrame | None) -> None:
        """Refuses now what would otherwise fail after the long stages."""
        settings, eligible = self.settings, len(self.order)
        if eligible < FEWEST_USERS:
            raise InputError(
                f"The study needs {FEWEST_USERS} accounts with {settings.min_posts} or more posts, and the input has "
                f"{eligible}. Add posts, or lower evaluate.min_posts."
            )
        if settings.folds > min(self.sizes):
            raise InputError(f"{min(self.sizes)} true pairs cannot fill {settings.folds} folds. Lower evaluate.folds.")
        if settings.split == "interleaved" and not self.timed:
            raise InputError("An interleaved split needs the posts' times. Name them with --column time=NAME.")
        if "classifiers" in settings.model_fields_set and self.classifiers != list(dict.fromkeys(settings.classifiers)):
            raise InputError(NOT_INSTALLED)
        if settings.queries * eligible > MOST_ASKED_PAIRS:
            raise InputError(
                f"{settings.queries:,} queries against {eligible:,} accounts are over {MOST_ASKED_PAIRS:,} pairs. "
                "Lower evaluate.queries, or raise evaluate.min_posts."
            )
        if truth is not None:
            self._truth_design(truth)

    @cached_property
    def counts(self) -> pd.Series:
        """Posts by account."""

        def build(stage: Stage) -> None:
            counts = self.ingested.table("posts.parquet").groupBy("account").count()
            stage.write_frame("counts.parquet", counts.toPandas().set_index("account"))

        return self.run.store.stage("post-counts", 1, build, [self.ingested]).frame("counts.parquet")["count"]

    @cached_property
    def order(self) -> list[str]:
        return design.stratified_order(self.counts[self.counts >= self.settings.min_posts], self.seed)

    @property
    def sizes(self) -> list[int]:
        return design.capped(self.settings.users, len(self.order))

    @property
    def classifiers(self) -> list[str]:
        return [name for name in dict.fromkeys(self.settings.classifiers) if name != "neural" or keras_is_installed()]

    @cached_property
    def paper_pairs(self) -> Stage[TableFacts]:
        # Never fewer than the paper's, so that a shorter sweep reuses the stored table.
        false_pairs = max([PAPER_FALSE_PAIRS, *self.settings.false_pairs])
        chosen = design.paper_design(self.order, self.sizes, false_pairs, self.seed)
        return PairTable(self.run, "paper").build(self.ingested, chosen, self.settings.split)

    def table(self) -> list[Stage]:
        users = self.sizes[0]
        return [
            self._trial(f"table-{name}", name, tuple(METHODS), users, design.FALSE_PER_TRUE * users)
            for name in self.classifiers
        ]

    def users_sweep(self) -> list[Stage]:
        methods, sizes = tuple(self.settings.sweep_methods), self.sizes if len(self.sizes) > 1 else []
        return [
            self._trial(f"users-{users}", "forest", methods, users, design.FALSE_PER_TRUE * users) for users in sizes
        ]

    def false_pairs_sweep(self) -> list[Stage]:
        methods, users = tuple(self.settings.sweep_methods), self.sizes[0]
        steps = design.capped(self.settings.false_pairs, users * (users - 1))
        return [self._trial(f"false-pairs-{step}", "forest", methods, users, step) for step in steps]

    @cached_property
    def returning(self) -> list[str]:
        """The accounts of `order` that can be cut between two visits; none if they are too few to use."""
        if not self.timed:
            return []

        def build(stage: Stage) -> None:
            stage.write_frame("accounts.parquet", returning(self.ingested.table("posts.parquet")).toPandas())

        found = set(self.run.store.stage("returning", 1, build, [self.ingested]).frame("accounts.parquet")["account"])
        accounts = [account for account in self.order if account in found]
        return accounts if len(accounts) >= 2 * FEWEST_USERS else []

    def strict(self) -> Stage:
        chosen = design.strict_design(self.order, self.sizes[0], self.settings.queries, self.seed, self.returning)
        return self._ranking("strict", chosen)

    def known_pairs(self, truth: pd.DataFrame) -> Stage:
        return self._ranking("truth", self._truth_design(truth), people=truth.attrs.get("people", False))

    def truth_pairs(self, truth: pd.DataFrame) -> Stage[TableFacts]:
        """Returns the stage of the described pairs that `known_pairs` ranks."""
        rule: Rule = "time" if self.timed else "random"
        return PairTable(self.run, "truth").build(self.ingested, self._truth_design(truth), rule)

    def present(self, truth: pd.DataFrame) -> pd.DataFrame:
        """Returns the true pairs whose accounts both have enough posts. Small ones would be found by size."""
        posted = truth["account_a"].isin(self.order) & truth["account_b"].isin(self.order)
        return truth[truth["same"] & posted]

    def _truth_design(self, truth: pd.DataFrame) -> design.Design:
        if not self.settings.queries:
            raise InputError("--truth has nothing to ask while evaluate.queries is 0. Raise it.")
        if self.present(truth).empty:
            raise InputError(
                f"--truth holds no true pair of which both accounts have {self.settings.min_posts} posts. "
                "Check their spelling, or lower evaluate.min_posts."
            )
        return design.truth_design(self.order, self.present(truth), self.sizes[0], self.settings.queries, self.seed)

    def _trial(self, name: str, classifier: str, methods: tuple[str, ...], users: int, false_pairs: int) -> Stage:
        settings = self.settings
        trial = Trial(
            classifier, methods, users, false_pairs, settings.folds, settings.repeats, settings.significance, self.seed
        )

        def build(stage: Stage) -> None:
            pairs = trial.pairs(self.paper_pairs.frame("sampled.parquet"))
            folds = pd.DataFrame(folds_on_spark(self.run.engine.session(), pairs, trial))
            stage.write_frame(
                "folds.parquet", folds.assign(classifier=classifier, users=users, false_pairs=false_pairs)
            )

        return self.run.store.stage(name, 1, build, [self.paper_pairs], asdict(trial))

    def _ranking(self, protocol: str, chosen: design.Design, *, people: bool = False) -> Stage:
        rule: Rule = "time" if self.timed else "random"
        table = PairTable(self.run, protocol)
        halves = table.halves(self.ingested, chosen, rule)
        pairs = table.described(self.ingested, halves)
        shipped = [self._shipped(protocol, halves)] if self.settings.shipped_model else []

        def build(stage: Stage) -> RankingFacts:
            forests = strict.ablation_forests(pairs.frame("sampled.parquet"), self.settings.significance, self.seed)
            accounts = Accounts.of(pairs.frame("accounts.parquet"))
            tallies = strict.tally(pairs.table("asked.parquet"), accounts, forests).toPandas().groupby("method")
            by_method = {method: tallies.get_group(method) for method in forests}
            for done in shipped:
                by_method |= {SHIPPED: done.frame(_TALLY)} if done.has(_TALLY) else {}
                for note in done.notes:
                    stage.note(note)
            rows = [{"method": method, **score_tally(own, people=people)} for method, own in by_method.items()]
            stage.write_frame("ranking.parquet", pd.DataFrame(rows))
            if not self.timed:
                stage.note(f"the posts have no times, so the {protocol} protocol split accounts at random.")
            elif protocol == "strict" and not self.returning:
                stage.note("few accounts return after a break, so the strict protocol cut many in mid-conversation.")
            facts = pairs.facts
            return {"trained_on": facts["trained_on"], "queries": facts["queries"], "candidates": facts["candidates"]}

        inputs = [self.settings.significance, self.seed, people]
        return self.run.store.stage(f"{protocol}-ranking", 1, build, [pairs, *shipped], inputs)

    def _shipped(self, protocol: str, halves: Stage) -> Stage:
        settings = self.run.settings.link

        def build(stage: Stage) -> None:
            posts, asked = under_both_names(halves.table("posts.parquet")), halves.table("pairs.parquet").where("asked")
            try:
                stage.write_frame(_TALLY, linked_tally(posts, asked, self.run.settings).toPandas())
            except InputError as reason:
                stage.note(f"the model of `link` was left out of the {protocol} protocol. {reason}")

        inputs = [settings.model_dump(include=PAIRING | SCORING), code_digest("text", "linkage"), self.seed]
        return self.run.store.stage(f"{protocol}-link", 1, build, [halves], inputs)
