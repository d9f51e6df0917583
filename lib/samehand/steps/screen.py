"""The stored stages of `screen`. A new threshold repeats only the last."""

import hashlib
from collections.abc import Sequence
from typing import TypedDict

import pandas as pd
from pyspark import Broadcast
from pyspark.sql import functions as F

from samehand.privacy.pseudonyms import stored_name
from samehand.report import screen_page
from samehand.runtime.folder.stages import Stage
from samehand.screening import answers, by_neighbours, by_text, review, votes
from samehand.screening.folds import deal
from samehand.screening.participants import examples, in_folds, participants
from samehand.screening.terms import LONGEST_READ
from samehand.screening.text_model import TextModel
from samehand.screening.threshold import PrecisionRecall
from samehand.sources.files.discovery import InputFile, versions
from samehand.sources.files.tasks import read_files
from samehand.sources.rows.rules import Rules
from samehand.steps.ingesting.ingest import Ingested
from samehand.steps.run import Run

SCREENED, LINES, CASES, REPORT = "screened.parquet", "lines.parquet", "nearest_cases.parquet", "report.html"
OUTPUTS = (SCREENED, LINES, CASES, REPORT, answers.PARTICIPANTS, answers.LINES)
_POSTS, _EVERYONE, _PLACED = "posts.parquet", "participants.parquet", "folds.parquet"
_EXAMPLES, _MODEL, _LISTS, _SCORES = "examples.parquet", "text_model.npz", "lists.parquet", "scores.parquet"


class LearnFacts(TypedDict):
    positives: int
    negatives: int
    folds: int
    trained_on: int


class ScreenFacts(LearnFacts):
    screened: int
    flagged: int
    threshold: float
    precision: float
    recall: float
    average_precision: float
    chance: float
    method: str
    rule: str


def learn(
    run: Run, ingested: Ingested, labels: pd.DataFrame, current: Sequence[InputFile], training: Sequence[InputFile]
) -> Stage[LearnFacts]:
    """Returns the stage with the examples, folds and text model. Unlisted writers of `training` are negatives."""
    settings = run.settings
    presumed = labels.attrs["positives_only"] and not training

    def build(stage: Stage) -> LearnFacts:
        everyone = stage.write_table(_EVERYONE, participants(ingested.table(_POSTS)))
        unlisted = everyone.select("account") if presumed else None
        if training:
            earlier, screened = (
                read_files(run.engine.session(), files, Rules(settings.ingest), stage.scratch / name)
                .select("account")
                .dropna()
                for name, files in {"earlier": training, "screened": current}.items()
            )
            writers = earlier.subtract(screened)
            if settings.ingest.pseudonymise:
                writers = writers.select(F.udf(stored_name(settings.ingest))("account").alias("account"))
            unlisted = stage.keep("training", writers)
        known = examples(everyone, labels, unlisted, settings.seed, stage.note)
        sizes = known["label"].value_counts()
        folds = min(settings.screen.folds, int(sizes.min()))
        known["fold"], whole = deal(known, folds)
        stage.write_frame(_EXAMPLES, known)
        stage.write_table(_PLACED, in_folds(everyone, known, whole, None if presumed else unlisted, presumed))
        read = by_text.training_rows(known)
        stage.write_bytes(_MODEL, by_text.fit_text_model(everyone, read, settings.seed))
        if (positives := read["label"].sum()) < sizes[1]:
            stage.note(f"The text model had room for the text of {positives:,} of the {sizes[1]:,} positive examples.")
        if presumed:
            stage.note(
                "The labels list only positives, so everyone else is both a negative example and screened. Cases "
                "not yet known then count as errors: precision is understated, and --budget is the safer rule."
            )
        if not whole:
            stage.note("The examples lie in too few conversations to keep each in one fold, so estimates may flatter.")
        if long := everyone.where(F.col("length") > LONGEST_READ).count():
            stage.note(f"The text model read only the first {LONGEST_READ:,} characters of {long:,} participants.")
        return {"positives": sizes[1], "negatives": sizes[0], "folds": folds, "trained_on": len(read)}

    digest = hashlib.sha256(labels.to_csv().encode()).hexdigest()
    inputs = [digest, presumed, versions(training), settings.screen.folds, settings.seed]
    return run.store.stage("learn", 2, build, needs=[ingested], inputs=inputs)


def rank(run: Run, ingested: Ingested, learnt: Stage[LearnFacts]) -> Stage:
    """Returns the stage with the scores of the screened, and the cross-validated scores of the examples."""
    settings = run.settings.screen
    searched = None if settings.method == "default" else _search(run, learnt)

    def build(stage: Stage) -> None:
        everyone, placed, known = learnt.table(_EVERYONE), learnt.table(_PLACED), learnt.frame(_EXAMPLES)
        if searched is None:
            margins = stage.keep("margins", by_text.margins(everyone, _model(run, learnt)))
            evidence = by_text.evidence(placed, margins, ingested.table(_POSTS), learnt.facts["folds"])
            context = settings.context and "thread" in ingested.facts["columns"]
            if context and learnt.facts["positives"] < by_text.FEWEST_FOR_CONTEXT:
                stage.note(f"With fewer than {by_text.FEWEST_FOR_CONTEXT} positives, only a person's own words count.")
                context = False
            names = by_text.OWN + by_text.CONTEXT * context
            known["score"], scores = by_text.blended(stage.keep("evidence", evidence), known, names)
            scores = scores if context else scores.drop("others_text")
        else:
            learner = votes.forest if settings.method == "paper" else votes.vote
            lists = searched.table(_LISTS)
            known["score"], scores = by_neighbours.voted(lists, known, learner, settings.k, run.settings.seed)
        stage.write_frame(_EXAMPLES, known)
        # A presumed negative keeps the score that it got while its fold was hidden.
        tested = run.engine.session().createDataFrame(known[["account", "score"]], "account string, tested double")
        screened = scores.join(placed.where("screened"), "account", "left_semi").join(tested, "account", "left")
        stage.write_table(_SCORES, screened.withColumn("score", F.coalesce("tested", "score")).drop("tested"))

    inputs = settings.model_dump(include={"method", "context", "k", "p"})
    return run.store.stage("rank", 1, build, needs=[learnt], inputs=inputs)


def flag(run: Run, ingested: Ingested, learnt: Stage[LearnFacts], ranked: Stage) -> Stage[ScreenFacts]:
    """Returns the stage that sets the threshold and holds the OUTPUTS."""
    settings = run.settings.screen

    def build(stage: Stage) -> ScreenFacts:
        posts, placed, known = ingested.table(_POSTS), learnt.table(_PLACED), ranked.frame(_EXAMPLES)
        curve = PrecisionRecall.of(*(known[name].to_numpy() for name in ("label", "score", "weight")))
        threshold, marked = review.marked(ranked.table(_SCORES), curve.best(settings.beta).threshold, settings.budget)
        screened = stage.write_table(SCREENED, marked.orderBy(F.desc("score"), "account"))
        flagged, model = screened.where("flagged"), _model(run, learnt)
        positives = placed.where("label = 1").select("account")
        concerned = placed.join(flagged.select("account").union(positives), "account", "left_semi")
        read = stage.keep("lines", review.ranked_lines(posts, concerned.select("account", "fold"), model))
        lines = stage.write_table(LINES, read.join(flagged, "account", "left_semi").orderBy("account", "rank"))
        cases = review.nearest_cases(learnt.table(_EVERYONE), flagged, positives, settings.p, stage.scratch.uri)
        cases = stage.write_table(CASES, cases)
        if "time" not in ingested.facts["columns"] and answers.came_from_pan(posts):
            for name, content in answers.answer_files(flagged, lines).items():
                stage.write_text(name, content)

        counts = screened.agg(F.count("*").alias("screened"), F.count_if("flagged").alias("flagged")).collect()[0]
        point = curve.at(threshold)
        facts: ScreenFacts = {
            **learnt.facts,
            "screened": counts.screened,
            "flagged": counts.flagged,
            "threshold": point.threshold,
            "precision": point.precision,
            "recall": point.recall,
            "average_precision": curve.average_precision,
            "chance": curve.chance,
            "method": settings.method,
            "rule": f"--budget {settings.budget}" if settings.budget else f"--beta {settings.beta:g}",
        }
        if not counts.screened:
            stage.note("Every account has a label, so there is nobody to screen. The report still tests the method.")
        if curve.average_precision < min(2 * curve.chance, (1 + curve.chance) / 2):
            stage.note("In cross-validation the scores are little better than chance. Do not act on them.")
        notes = [note for source in (ingested, learnt, ranked, stage) for note in source.notes]
        shown = screen_page.shown(flagged, cases, read, settings.shown)
        stage.write_text(REPORT, screen_page.page(facts, notes, curve, *shown))
        return facts

    return run.store.stage("screen", 1, build, needs=[ranked], inputs=settings)


def _search(run: Run, learnt: Stage[LearnFacts]) -> Stage:
    k, p = run.settings.screen.k, run.settings.screen.p

    def build(stage: Stage) -> None:
        lists = by_neighbours.labelled_neighbours(
            learnt.table(_EVERYONE), learnt.frame(_EXAMPLES), k, p, stage.scratch.uri
        )
        stage.write_table(_LISTS, lists)

    return run.store.stage("labelled-neighbours", 1, build, needs=[learnt], inputs=[k, p])


def _model(run: Run, learnt: Stage[LearnFacts]) -> Broadcast[TextModel]:
    return run.engine.session().sparkContext.broadcast(TextModel.from_bytes(learnt.read_bytes(_MODEL)))
