"""Replaces a folder's outputs so that a run that fails leaves the old ones, and one that is killed can be finished."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from samehand.errors import InputError
from samehand.runtime.folder.places import Place
from samehand.runtime.folder.stages import PUBLISHED, STAGES, Stage, published_stages, read_json, write_json

RUN = "run.json"
_JOURNAL, _INCOMING, _OUTGOING = ".publishing.json", ".incoming", ".outgoing"

Plan = dict[str, Any]


class Outputs:
    """The results that a run will publish, none of which may be written over one of its inputs."""

    def __init__(self, folder: Place) -> None:
        self.stages: dict[str, Stage] = {}
        self._folder = folder
        self._inputs: list[Place] = []

    def protect(self, *inputs: Place) -> None:
        self._inputs += inputs

    def check(self, *names: str) -> None:
        """Refuses outputs of these names if one would replace a protected input."""
        ours = published_outputs(self._folder)
        taken = [self._folder / name for name in names if name not in ours]
        for output in (output.identity for output in taken if output.exists()):
            if lost := [given for given in self._inputs if f"{given.identity}/".startswith(f"{output}/")]:
                raise InputError(
                    f"The outputs in {self._folder} would be written over the input {lost[0]}. Choose another --out."
                )

    def add(self, stage: Stage, *names: str) -> None:
        """Has these files of `stage` published when the run ends well."""
        self.check(*names)
        self.stages |= dict.fromkeys(names, stage)


def published_outputs(folder: Place) -> dict[str, str]:
    """Returns by file name the stage that each output came from. run.json tells it once `stages/` is removed."""
    for source, key in ((folder / STAGES / PUBLISHED, "outputs"), (folder / RUN, "origins")):
        if source.exists():
            return read_json(source).get(key, {})
    return {}


def publish(
    folder: Place, outputs: Mapping[str, Stage], used: Sequence[Stage], told: dict[str, Any], *, alone: bool = False
) -> None:
    """Puts `outputs` in place, and `told` as run.json. With `alone`, no result of an earlier command stays.

    An earlier command's output follows its stage: when that is replaced, it is renewed, or withdrawn.
    """
    earlier, fingerprints = published_outputs(folder), {} if alone else published_stages(folder)
    latest = {stage.name: stage for stage in used}
    replaced = {name: stage for name, stage in latest.items() if stage.fingerprint != fingerprints.get(name)}
    stale = {name: replaced[origin] for name, origin in earlier.items() if origin in replaced}
    fresh = {name: stage for name, stage in stale.items() if stage.has(name)} | dict(outputs)
    withdrawn = (earlier if alone else stale).keys() - fresh.keys()
    origins = earlier | {name: stage.name for name, stage in fresh.items()}
    remaining = {name: origin for name, origin in origins.items() if name not in withdrawn}
    plan = {
        "sources": {name: f"{stage.name}/{stage.fingerprint}/{name}" for name, stage in fresh.items()},
        "withdrawn": sorted(withdrawn),
        "index": {
            "stages": fingerprints | {name: stage.fingerprint for name, stage in latest.items()},
            "outputs": remaining,
        },
        "record": told | {"outputs": sorted([*fresh, *told.get("outputs", ())]), "origins": remaining},
    }
    try:
        _copy(folder, plan)  # All that can fail on a full disk comes before the first rename.
        write_json(folder / STAGES / _JOURNAL, plan)
    except Exception:
        with suppress(Exception):
            _tidy(folder)
        raise
    _swap(folder, plan)


def withdraw(folder: Place, kept: Stage | None) -> None:
    """Deletes all of a folder's outputs. Of its stages, only `kept` still counts as published."""
    for name in [*published_outputs(folder), RUN]:
        (folder / name).remove()
    write_json(folder / STAGES / PUBLISHED, {"stages": {kept.name: kept.fingerprint} if kept else {}, "outputs": {}})


def parts_of(table: Place) -> list[Place]:
    """Returns the files of a stored table, which is one file or a folder of them."""
    if not table.is_folder():
        return [table] if table.exists() else []
    return [child for child in table.children() if not child.name.startswith(("_", "."))]


def finish_publishing(folder: Place) -> None:
    """Carries through what a dead run had begun to put in place, and drops what it had only copied."""
    journal = folder / STAGES / _JOURNAL
    _tidy(folder)
    if journal.exists():
        plan = read_json(journal)
        _copy(folder, plan)  # Afresh, since an object store may have moved half a folder.
        _swap(folder, plan)


def _copy(folder: Place, plan: Plan) -> None:
    incoming = folder / STAGES / _INCOMING
    for name, source in plan["sources"].items():
        _single_file(folder / STAGES / source).copy_to(incoming / name)
    write_json(incoming / PUBLISHED, plan["index"])
    write_json(incoming / RUN, plan["record"])


def _swap(folder: Place, plan: Plan) -> None:
    incoming, outgoing = folder / STAGES / _INCOMING, folder / STAGES / _OUTGOING
    for name in plan["sources"]:
        new, target = incoming / name, folder / name
        if target.exists() and (target.is_folder() or new.is_folder()):
            target.move_to(outgoing / name)
        new.move_to(target)
    for name in plan["withdrawn"]:
        if (folder / name).exists():
            (folder / name).move_to(outgoing / name)
    (incoming / PUBLISHED).move_to(folder / STAGES / PUBLISHED)
    (incoming / RUN).move_to(folder / RUN)  # Last: it never describes outputs that are not there yet.
    (folder / STAGES / _JOURNAL).remove()
    _tidy(folder)


def _tidy(folder: Place) -> None:
    (folder / STAGES / _INCOMING).remove()
    (folder / STAGES / _OUTGOING).remove()


def _single_file(source: Place) -> Place:
    """Returns a table's only part, if it has just one: one rename replaces a plain file with no gap."""
    parts = parts_of(source)
    single = source.name.endswith(".parquet") and len(parts) == 1 and not parts[0].is_folder()
    return parts[0] if single else source
