"""For a stage that runs alone: the results that stand in the folder, if they agree with the options given."""

from collections.abc import Sequence
from typing import Any

from samehand.errors import InputError
from samehand.linkage.settings import LATER_SCORING, PAIRING, SCORING
from samehand.runtime.folder.stages import Stage
from samehand.sources.settings import IngestSettings
from samehand.steps.ingesting.ingest import Ingested, completed, ingest
from samehand.steps.run import Run

# In order, each stage with the settings that take effect in it and no later.
_APPLIED_IN = {
    "ingest": {"ingest": IngestSettings.model_fields.keys() - {"pseudonymise"}, "link": {"watch"}},
    "pairs": {"link": {*PAIRING, "exclude", "not_bots"}},
    "train": {"link": {"model"}},
    "score": {"link": {*SCORING, *LATER_SCORING, "known"}},
}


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
            "Run `samehand ingest INPUT` on it first, with the same options."
        )
    so_far = list(_APPLIED_IN)[: list(_APPLIED_IN).index(name) + 1]
    for earlier, section, keys in ((step, *applied) for step in so_far for applied in _APPLIED_IN[step].items()):
        given, done = getattr(run.settings, section), run.store.published(earlier)
        wanted = given.model_dump(mode="json", include=given.model_fields_set & keys)
        used = done.asked().get(section, wanted) if done and wanted else wanted
        if late := sorted(key for key in wanted if wanted[key] != used.get(key)):
            raise InputError(
                f"{section}.{late[0]} takes effect in the `{earlier}` stage, which ran with another value. "
                f"Give it to `samehand {earlier}` and the stages after it, or to `samehand link`."
            )
    return run.store.use(completed(run, stage) if name == "ingest" else stage)
