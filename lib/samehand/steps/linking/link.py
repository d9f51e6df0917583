"""The main job: all its stages in order, or any one of them alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from samehand.errors import InputError
from samehand.report.wording import REMINDER, counted
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import forecasting, say
from samehand.steps.features import features
from samehand.steps.graph import graph
from samehand.steps.ingesting import ingest
from samehand.steps.linking.alerts import raise_alerts
from samehand.steps.linking.job import Linking
from samehand.steps.linking.pairs import PAIRS, PairsFacts, pairs
from samehand.steps.linking.report import report
from samehand.steps.linking.score import ONE_PLATFORM, OUTPUTS, ScoreFacts, score
from samehand.steps.linking.side_files import linking, linking_with, remember
from samehand.steps.linking.signals import given_signals, under_latest_names
from samehand.steps.linking.train import MODEL, TrainFacts, train
from samehand.steps.linking.update import FullRunNeededError, carry_settings_over, updated
from samehand.steps.resuming import earlier_stage, ingested_stage
from samehand.steps.run import Run

_FURTHER: dict[str, Callable[[Run, ingest.Ingested], Stage]] = {"graph": graph, "features": features}


def link_posts(
    job: Linking, ingested: ingest.Ingested
) -> tuple[Stage[PairsFacts], Stage[TrainFacts], Stage[ScoreFacts]]:
    """Runs the stages from posts to links. The command line and the Python API differ only in the job's store."""
    paired = pairs(job, ingested)
    trained = train(job, paired)
    return paired, trained, score(job, ingested, paired, trained)


def link(run: Run, inputs: Sequence[str], *, synthetic: bool = False) -> Stage[ScoreFacts]:
    """Runs and publishes every stage on the posts that `ingest` gives, and returns the score stage."""
    obstacle = carry_settings_over(run) if run.settings.link.update else None
    if run.settings.link.across_platforms and not run.settings.ingest.platforms:
        raise InputError(ONE_PLATFORM)
    signals = given_signals(run)
    job, ingested = linking_with(run, lambda: ingest.ingest(run, inputs, synthetic=synthetic))
    job = replace(job, signals=under_latest_names(run, signals))
    with forecasting():
        scored = _after_ingest(run, job, ingested, obstacle)
    desk = f", or run `samehand serve {run.folder}`" if isinstance(run.folder, LocalPlace) else ""
    say(f"{summary(scored)}\nOpen {run.folder / 'report.html'}{desk}. {REMINDER}")
    return scored


def _after_ingest(run: Run, job: Linking, ingested: ingest.Ingested, obstacle: str | None) -> Stage[ScoreFacts]:
    """`obstacle` is what keeps an update from being one."""
    kept = None
    if run.settings.link.update:
        try:
            kept = updated(run, job, ingested, obstacle)
        except FullRunNeededError as reason:
            say(f"This is a full run, not an update: {reason}.")
    paired = kept[0] if kept else pairs(job, ingested)
    # No link depends on these, so none waits for them to be mended, and an update leaves them as they are.
    further = {} if kept else {name: partial(stage, run, ingested) for name, stage in _FURTHER.items()}
    with run.store.building_ahead(*reversed(further.values())) as begin:
        # Sooner, their tasks would keep training waiting for its examples, and then leave its fit to run alone.
        trained = kept[1] if kept else train(job, paired, on_collected=begin)
        scored = score(job, ingested, paired, trained)
        remember(run, job)
        raise_alerts(run, job, ingested, paired, scored)
        run.outputs.add(ingested, *filter(ingested.has, ingest.OUTPUTS))
        run.outputs.add(paired, PAIRS)
        run.outputs.add(trained, MODEL)
        run.outputs.add(scored, *filter(scored.has, OUTPUTS))
        run.outputs.add(report(run, scored), "report.html")
    for name, measured in further.items():
        try:
            run.outputs.add(measured(), f"{name}.parquet")
        except Exception as error:
            run.failures[name] = error
    return scored


def paired_stage(run: Run, inputs: Sequence[str]) -> Stage[PairsFacts]:
    """Returns the pairs of `inputs`, or without any, of the posts that the folder holds."""
    return pairs(*linking_with(run, lambda: ingested_stage(run, inputs)))


def trained_stage(run: Run, inputs: Sequence[str]) -> Stage[TrainFacts]:
    """Returns the model for `inputs`, or without any, for the pairs that the folder holds."""
    paired = paired_stage(run, inputs) if inputs else earlier_stage(run, "pairs")
    job = linking(run)
    trained = train(job, paired)
    remember(run, job)
    return trained


def scored_stage(run: Run, inputs: Sequence[str]) -> Stage[ScoreFacts]:
    """Returns the links of `inputs`, or without any, of the pairs and the model that the folder holds."""
    earlier = [] if inputs else [earlier_stage(run, name) for name in ("pairs", "train")]
    signals = given_signals(run)
    job, ingested = linking_with(run, lambda: ingested_stage(run, inputs))
    job = replace(job, signals=under_latest_names(run, signals))
    paired, _, scored = (*earlier, score(job, ingested, *earlier)) if earlier else link_posts(job, ingested)
    remember(run, job)
    raise_alerts(run, job, ingested, paired, scored)
    return scored


def summary(scored: Stage[ScoreFacts]) -> str:
    facts = scored.facts
    sure = next(row for row in facts["expected_false_links"] if row["threshold"] == 0.9)
    words = (
        f"{facts['accounts_compared']:,} accounts compared: {counted(sure['links'], 'lead')} of 90% or more, "
        f"of which {sure['expected_false']:.1f} should be false."
    )
    if "estimated_prior" in facts:
        (low, high), assumed = facts["estimated_prior"], facts["basis"]["settings"]["prior"]
        words += f" {low:.0%} to {high:.0%} of accounts seem to have a second; --prior is {assumed * 100:g}%."
    if changed := facts.get("changes"):
        words += f" Since the last run: {', '.join(f'{count:,} {change}' for change, count in changed.items())}."
    return words
