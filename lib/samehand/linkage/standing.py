"""For a stage that runs alone: the results that stand in the folder, if they agree with the options given."""

from samehand.errors import InputError
from samehand.linkage.settings import PAIRING, SCORING
from samehand.runtime.run import Run
from samehand.runtime.stages import Stage
from samehand.sources.settings import IngestSettings

# In order, each stage with the settings that take effect in it and no later.
_APPLIED_IN = {
    "ingest": ("ingest", IngestSettings.model_fields.keys() - {"pseudonymise"}),
    "pairs": ("link", {*PAIRING, "exclude"}),
    "train": ("link", {"model"}),
    "score": ("link", {*SCORING, "known"}),
}


def standing(run: Run, name: str) -> Stage:
    """An option that is left off keeps its earlier value. One that comes too late to count is refused."""
    stage = run.require(name)
    for earlier in list(_APPLIED_IN)[: list(_APPLIED_IN).index(name) + 1]:
        section, keys = _APPLIED_IN[earlier]
        given, done = getattr(run.settings, section), run.published(earlier)
        wanted = given.model_dump(mode="json", include=given.model_fields_set & keys)
        used = done.asked().get(section, wanted) if done and wanted else wanted
        if late := sorted(key for key in wanted if wanted[key] != used.get(key)):
            raise InputError(
                f"{section}.{late[0]} takes effect in the `{earlier}` stage, which ran with another value. "
                f"Give it to `samehand {earlier}` and the stages after it, or to `samehand link`."
            )
    return stage
