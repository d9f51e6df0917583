"""The stored `report` stage."""

from typing import TypedDict

from samehand.report.links_page import links_page
from samehand.report.selection import select
from samehand.report.stamp import run_stamp
from samehand.runtime.folder.stages import Stage
from samehand.steps.linking.score import ScoreFacts
from samehand.steps.run import Run


class ReportFacts(TypedDict):
    pairs_shown: int


def report(run: Run, scored: Stage[ScoreFacts]) -> Stage[ReportFacts]:
    """Writes report.html from the score stage alone, so it can reveal no name that the stage has hidden."""
    settings, facts = run.settings.report, scored.facts

    def build(stage: Stage) -> ReportFacts:
        tables = {name: scored.table(f"{name}.parquet") for name in ("links", "groups", "accounts", "samples")}
        selection = select(**tables, pairs=settings.pairs)
        stage.write_text("report.html", links_page(selection, facts, scored.notes, run_stamp(scored.place, facts)))
        return {"pairs_shown": len(selection.links)}

    return run.store.stage("report", 3, build, needs=[scored], inputs=settings)
