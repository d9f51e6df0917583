"""The main job: all its stages in order, or any one of them alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from samehand.errors import InputError
from samehand.report.wording import REMINDER, counted
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import say
from samehand.steps.ingesting import ingest
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.linking.alerts import raise_alerts
from samehand.steps.linking.encode import EncodeFacts, encode
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import PAIRS, PairsFacts, is_scored, pairs, shape
from samehand.steps.linking.report import report
from samehand.steps.linking.score import ONE_PLATFORM, OUTPUTS, ScoreFacts, score
from samehand.steps.linking.side_files import linking, linking_with, remember
from samehand.steps.linking.signals import given_signals, under_latest_names
from samehand.steps.linking.train import MODEL, TrainFacts, stored_model, train
from samehand.steps.resuming import earlier_stage, ingested_stage
from samehand.steps.run import Run

Stages = tuple[Stage[PairsFacts], Stage[TrainFacts], Stage[ScoreFacts]]


def link_posts(job: Linking, ingested: Ingested) -> Stages:
    """Runs the stages from posts to links. The command line and the Python API differ only in the job's store.

    An update runs the same stages on the accounts that have changed, and keeps the model.
    """
    features, last, trained = encode(job, ingested), None, None
    if job.settings.link.update:
        if obstacle := _obstacle(job, features):
            say(f"This is a full run, not an update: {obstacle}.")
        else:
            last, trained = job.store.published("pairs"), job.store.published("train")
    paired = pairs(job, ingested, features, last)
    trained = job.store.use(trained) if trained else train(job, paired)
    return paired, trained, score(job, ingested, paired, trained)


def link(run: Run, inputs: Sequence[str], *, synthetic: bool = False) -> Stage[ScoreFacts]:
    """Runs and publishes every stage on the posts that `ingest` gives, and returns the score stage."""
    if run.settings.link.across_platforms and not run.settings.ingest.platforms:
        raise InputError(ONE_PLATFORM)
    ingested, (paired, trained, scored) = _linked(run, lambda: ingest.ingest(run, inputs, synthetic=synthetic))
    run.outputs.add(ingested, *filter(ingested.has, ingest.OUTPUTS))
    run.outputs.add(paired, PAIRS)
    run.outputs.add(trained, MODEL)
    run.outputs.add(scored, *filter(scored.has, OUTPUTS))
    run.outputs.add(report(run, scored), "report.html")
    if run.settings.link.paper_features:
        from samehand.steps.features import features
        from samehand.steps.graph import graph

        run.outputs.add(graph(run, ingested), "graph.parquet")
        run.outputs.add(features(run, ingested), "features.parquet")
    desk = f", or run `samehand serve {run.folder}`" if isinstance(run.folder, LocalPlace) else ""
    say(f"{summary(scored)}\nOpen {run.folder / 'report.html'}{desk}. {REMINDER}")
    return scored


def paired_stage(run: Run, inputs: Sequence[str]) -> Stage[PairsFacts]:
    """Returns the pairs of `inputs`, or without any, of the posts that the folder holds."""
    job, ingested = linking_with(run, lambda: ingested_stage(run, inputs))
    return pairs(job, ingested, encode(job, ingested))


def trained_stage(run: Run, inputs: Sequence[str]) -> Stage[TrainFacts]:
    """Returns the model for `inputs`, or without any, for the pairs that the folder holds."""
    paired = earlier_stage(run, "pairs") if _is_paired(run, inputs) else paired_stage(run, inputs)
    job = linking(run)
    trained = train(job, paired)
    remember(run, job)
    return trained


def scored_stage(run: Run, inputs: Sequence[str]) -> Stage[ScoreFacts]:
    """Returns the links of `inputs`, or without any, of the pairs and the model that the folder holds."""
    earlier = [earlier_stage(run, name) for name in ("pairs", "train") if _is_paired(run, inputs)]
    _, (_, _, scored) = _linked(run, lambda: ingested_stage(run, inputs), earlier)
    return scored


def reported_stage(run: Run, inputs: Sequence[str]) -> Stage:
    """Returns the report of `inputs`, or without any, of the links that the folder holds."""
    return report(run, earlier_stage(run, "score") if _is_paired(run, inputs) else scored_stage(run, inputs))


def summary(scored: Stage[ScoreFacts]) -> str:
    facts = scored.facts
    sure = next(row for row in facts["expected_false_links"] if row["threshold"] == 0.9)
    found = f"{counted(sure['links'], 'lead')} of 90% or more" if sure["links"] else "no lead reaches 90%"
    words = f"{facts['accounts_compared']:,} accounts compared: {found}."
    if changed := facts.get("changes"):
        words += f" Since the last run: {', '.join(f'{count:,} {change}' for change, count in changed.items())}."
    return f"{words}\n{facts['prior_words']}"


def _linked(run: Run, read: Callable[[], Ingested], earlier: Sequence[Stage] = ()) -> tuple[Ingested, Stages]:
    """Scores the posts that `read` gives, and tells the record of it. `earlier` are the pairs and the model to use."""
    signals = given_signals(run)
    job, ingested = linking_with(run, read)
    job = replace(job, signals=under_latest_names(run, signals))
    paired, trained, scored = (*earlier, score(job, ingested, *earlier)) if earlier else link_posts(job, ingested)
    remember(run, job)
    raise_alerts(run, job, paired, scored)
    return ingested, (paired, trained, scored)


def _is_paired(run: Run, inputs: Sequence[str]) -> bool:
    """Tells whether a stage that runs alone can go on from the folder's pairs. If it has none, they are made."""
    return not inputs and run.store.published("pairs") is not None


def _obstacle(job: Linking, features: Stage[EncodeFacts]) -> str | None:
    """Returns what keeps an update from being one, if anything."""
    paired, trained = job.store.published("pairs"), job.store.published("train")
    if not (paired and trained and is_scored(job)):
        return "the folder holds no finished run with an index"
    if job.settings.link.paper_features:
        return "the paper's features cannot be brought up to date"
    if paired.facts["full_run"]["shape"] != shape(job, features):
        return "samehand, a setting that shapes the pairs or the size of the corpus has changed since the last full run"
    if job.saved and job.saved != stored_model(trained):
        return "--model names another model than in the last run"
    return None
