"""The main job, stage by stage."""

from collections.abc import Sequence

from samehand.features.stage import features
from samehand.graph.stage import graph
from samehand.linkage.score_stage import OUTPUTS, score
from samehand.linkage.second_opinion import check_second_opinion
from samehand.linkage.stages import pairs, saved_model, train
from samehand.linkage.standing import standing
from samehand.linkage.verdicts import excluded, verdicts
from samehand.report.stage import report
from samehand.report.wording import REMINDER, counted
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage
from samehand.sources import stage as sources


def link(run: Run, inputs: Sequence[str], *, synthetic: bool = False) -> Stage:
    """Runs and publishes every stage, and returns the score stage."""
    _read_side_files(run)
    ingested = sources.ingest(run, inputs, synthetic=synthetic)
    # The pairs come first, so that a corpus that is too small to link is refused at once.
    paired = pairs(run, ingested)
    trained = train(run, paired)
    scored = score(run, paired, trained)
    run.publish(ingested, *filter(ingested.has, sources.OUTPUTS))
    run.publish(graph(run, ingested), "graph.parquet")
    run.publish(features(run, ingested), "features.parquet")
    run.publish(paired, "pairs.parquet")
    run.publish(trained, "model.json")
    publish_links(run, scored)
    run.publish(report(run, scored), "report.html")
    run.say(f"{summary(scored)}\nOpen {run.folder / 'report.html'}. {REMINDER}")
    return scored


def paired_stage(run: Run, inputs: Sequence[str]) -> Stage:
    """For a stage that runs alone: from the inputs if there are any, else what the folder holds."""
    return pairs(run, sources.ingest(run, inputs)) if inputs else standing(run, "pairs")


def scored_stage(run: Run, inputs: Sequence[str]) -> Stage:
    paired = paired_stage(run, inputs)
    return score(run, paired, train(run, paired) if inputs else standing(run, "train"))


def publish_links(run: Run, scored: Stage) -> None:
    run.publish(scored, *filter(scored.has, OUTPUTS))


def summary(scored: Stage) -> str:
    facts = scored.facts
    sure = next(row for row in facts["expected_false_links"] if row["threshold"] == 0.9)
    words = (
        f"{facts['accounts_compared']:,} accounts compared: {counted(sure['links'], 'lead')} of 90% or more, "
        f"of which {sure['expected_false']:.1f} should be false."
    )
    if changed := facts.get("changes"):
        words += f" Since the last run: {', '.join(f'{count:,} {change}' for change, count in changed.items())}."
    return words


def _read_side_files(run: Run) -> None:
    """So that a fault in one of them is told before the long work, not after it."""
    verdicts(run)
    excluded(run)
    check_second_opinion(run.settings.link, split=saved_model(run) is None)
