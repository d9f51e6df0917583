"""Refuses an option that is given after the stage in which it takes effect."""

from collections.abc import Collection

from samehand.errors import InputError
from samehand.linkage.settings import PAIRING, SCORING
from samehand.sources.settings import IngestSettings
from samehand.steps.run import Run

# In order, each stage with the settings that take effect in it and no later.
_APPLIED_IN = {
    "ingest": {"ingest": IngestSettings.model_fields.keys() - {"pseudonymise"}, "link": {"watch"}},
    "pairs": {"link": {*PAIRING, "exclude", "not_bots"}},
    "train": {"link": {"model"}},
    "score": {"link": {*SCORING, "known"}},
}


def refuse_late_options(run: Run, last: str, sections: Collection[str] = ("ingest", "link")) -> None:
    """Raises if the stored stages up to `last` ran with another value than the command gives in one of `sections`."""
    for name in list(_APPLIED_IN)[: list(_APPLIED_IN).index(last) + 1]:
        done = run.store.published(name)
        for section in _APPLIED_IN[name].keys() & sections:
            keys = getattr(run.given, section).model_fields_set & _APPLIED_IN[name][section]
            wanted = getattr(run.settings, section).model_dump(mode="json", include=keys)
            used = done.asked().get(section, wanted) if done and wanted else wanted
            if late := sorted(key for key in wanted if wanted[key] != used.get(key)):
                raise InputError(
                    f"{section}.{late[0]} takes effect in the `{name}` stage, which ran with another value. "
                    f"Give it to `samehand {name}` and the stages after it, or to `samehand link INPUT`."
                )
