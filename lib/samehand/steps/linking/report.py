"""The stored `report` stage."""

from typing import TypedDict

from samehand.report.links_page import links_page
from samehand.report.samples import Samples
from samehand.report.selection import select
from samehand.report.wording import run_stamp
from samehand.runtime.folder.stages import Stage
from samehand.steps.linking.pairs import ACCOUNTS, opened_index
from samehand.steps.linking.score import GROUPS, LINKS, ScoreFacts
from samehand.steps.linking.train import stored_model
from samehand.steps.run import Run


class ReportFacts(TypedDict):
    pairs_shown: int


def report(run: Run, scored: Stage[ScoreFacts]) -> Stage[ReportFacts]:
    """Returns the stage that holds report.html. Habits and excerpts are made only for the pairs that it shows."""
    settings, facts = run.settings.report, scored.facts

    def build(stage: Stage) -> ReportFacts:
        index = opened_index(run.store, facts["basis"]["pairs"], stored_model(scored))
        links, groups, accounts = map(scored.frame, (LINKS, GROUPS, ACCOUNTS))
        selection = select(links, groups, accounts, Samples(index), settings.pairs)
        stage.write_text("report.html", links_page(selection, facts, scored.notes, run_stamp(scored.place.name, facts)))
        return {"pairs_shown": len(selection.links)}

    return run.store.stage("report", 4, build, needs=[scored], inputs=settings)
