"""The stored `report` stage."""

import json
from functools import partial
from typing import TypedDict

from samehand.linkage.index import StoredIndex
from samehand.report.links_page import links_page
from samehand.report.panels import stored_panels
from samehand.report.samples import Samples
from samehand.report.selection import select
from samehand.report.wording import run_stamp
from samehand.runtime.folder.stages import Stage
from samehand.steps.linking.pairs import ACCOUNTS, index_folders
from samehand.steps.linking.score import GROUPS, LINKS, ScoreFacts
from samehand.steps.linking.train import stored_model
from samehand.steps.run import Run

_PAIRS_FOR_A_TASK = 150


class ReportFacts(TypedDict):
    pairs_shown: int


def report(run: Run, scored: Stage[ScoreFacts]) -> Stage[ReportFacts]:
    """Returns the stage that holds report.html. Habits and excerpts are made only for the pairs that it shows."""
    settings, facts = run.settings.report, scored.facts

    def build(stage: Stage) -> ReportFacts:
        folders, model = index_folders(run.store, facts["basis"]["pairs"]), stored_model(scored)
        links, groups, accounts = map(scored.frame, (LINKS, GROUPS, ACCOUNTS))
        selection = select(links, groups, accounts, Samples(StoredIndex.open(*folders, model)), settings.pairs)
        # `samehand report` needs no Java, so tasks share the work only if Spark is running already.
        step = _PAIRS_FOR_A_TASK if run.engine.description else len(selection.links) + 1
        batches = [slice(start, start + step) for start in range(0, len(selection.links), step)]
        made = stage.shared.results(partial(stored_panels, folders, model, selection, facts), batches)
        shown = [panel for batch in made for panel in json.loads(batch)]
        page = links_page(selection, shown, facts, scored.notes, run_stamp(scored.place.name, facts))
        stage.write_text("report.html", page)
        return {"pairs_shown": len(selection.links)}

    return run.store.stage("report", 4, build, needs=[scored], inputs=settings)
