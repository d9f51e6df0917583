"""The report stage of `link`."""

from samehand.report.links_page import links_page
from samehand.report.selection import select
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage


def report(run: Run, scored: Stage) -> Stage:
    """Writes report.html from the score stage alone, so it can reveal no name that the stage has hidden."""
    settings, synthetic = run.settings.report, scored.facts.get("synthetic", False)

    def build(stage: Stage) -> None:
        tables = {name: scored.table(f"{name}.parquet") for name in ("links", "groups", "accounts", "samples")}
        selection = select(**tables, pairs=settings.pairs)
        notes = [*scored.facts.get("earlier_notes", ()), *scored.notes]
        page = links_page(selection, scored.facts, notes, identity=scored.fingerprint, synthetic=synthetic)
        stage.write_text("report.html", page)
        stage.facts["pairs_shown"] = len(selection.links)

    return run.stage("report", 1, build, needs=[scored], inputs=settings)
