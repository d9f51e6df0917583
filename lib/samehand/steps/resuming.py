"""For a stage that runs alone: the results that stand in the folder, if they agree with the options given."""

from collections.abc import Sequence
from typing import Any

from samehand.errors import InputError
from samehand.runtime.folder.stages import Stage
from samehand.steps.ingesting.facts import Ingested
from samehand.steps.ingesting.ingest import ingest
from samehand.steps.ingesting.pending_rows import completed
from samehand.steps.late_options import refuse_late_options
from samehand.steps.run import Run


def ingested_stage(run: Run, inputs: Sequence[str]) -> Ingested:
    """Returns the posts of `inputs`, or without any, those that the run's folder holds."""
    return ingest(run, inputs) if inputs else earlier_stage(run, "ingest")


def earlier_stage(run: Run, name: str) -> Stage[Any]:
    """Returns the stage `name` as an earlier command left it in the run's folder.

    An option that is left off keeps its earlier value. One that comes too late to count is refused.
    """
    stage = run.store.published(name)
    if stage is None:
        raise InputError(f"{run.folder} holds no `{name}` stage yet. Run `samehand {name}` on it first.")
    if not run.privacy.is_met:
        raise InputError(
            f"The stages in {run.folder} still hold names that are to be pseudonymised or forgotten. "
            "Run `samehand link` on it first."
        )
    refuse_late_options(run, name)
    return run.store.use(completed(run, stage) if name == "ingest" else stage)
