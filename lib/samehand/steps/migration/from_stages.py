"""What a folder of format 1 held only in its stages and results: settings, kept posts, signals and alerts."""

import csv
import io
from typing import Any

import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.privacy.terms import KEY
from samehand.record.alerts import ALERTS, COLUMNS
from samehand.record.signals import SOURCES
from samehand.record.store import Record
from samehand.runtime.folder.places import Place, is_remote, local_place
from samehand.runtime.folder.publishing import RUN, published_outputs
from samehand.runtime.folder.stages import ASKED, MARKER, STAGES, published_stages, read_json, write_json
from samehand.runtime.progress import say
from samehand.runtime.spreadsheet import unguard
from samehand.settings import load_settings
from samehand.steps.remembering import COMMANDS, FILES, given_values, is_remembered
from samehand.steps.watching import published_posts

# A run of format 1 wrote every setting down, so one counts as given if it has a value, and another than this.
_DEFAULTS: dict[str, Any] = {
    "": {"seed": 0, "keep_stages": 2},
    "ingest": {"format": "auto", "encoding": "utf-8", "time_zone": "UTC", "time_format": "auto"}
    | {"max_rejected_share": 0.2, "max_post_length": 1_000_000, "max_expansion": 500},
    "link": {"use_names": False, "prior": 0.1, "across_platforms": False, "threshold": 0.9, "fewest_posts": 10}
    | {"fewest_words": 30, "most_posts": 2000, "candidates": 30, "partners": 10, "exact_up_to": 50_000}
    | {"find_bots": True, "paper_features": False, "csv_rows": 1000},
    "check": {"candidates": 20, "fewest_words": 10, "alert_probability": 0.5, "alert_days": 90},
    "report": {"pairs": 500},
    "graph": {"max_rounds": 100, "tolerance": 1e-06, "single_task_edges": 500_000},
    "features": {"syntax_words": 300},
}
_ASKED_IN = {"ingest": "ingest", "pairs": "link", "score": "link"}
_NUMBERS = ("probability", "log10_", "evidence_")


def take_from_stages(record: Record) -> None:
    folder = record.folder
    stages = {name: folder / STAGES / name / known for name, known in published_stages(folder).items()}
    last_run = read_json(folder / RUN) if (folder / RUN).exists() else {}
    record.settings.set(settings := _given_settings(last_run, stages))
    if "ingest" in stages and (stages["ingest"] / MARKER).exists():
        _add_columns(stages["ingest"] / MARKER)
    if is_pseudonymised(folder) == bool(record.facts.get(KEY)):
        record.watch.keep(published_posts(folder, record.watch.accounts()))
    if "score" in stages and (stages["score"] / "identity.json").exists():
        table = pq.read_table(io.BytesIO((stages["score"] / "signals.parquet").read_bytes()))
        signals = zip(*table.select(["account", "kind", "value", "first", "last"]).to_pydict().values(), strict=True)
        source = next((key for key in SOURCES if key in settings), SOURCES[0])
        record.signals.replace(source, read_json(stages["score"] / "identity.json")["key"] or "", signals)
    if ALERTS in published_outputs(folder) and (folder / ALERTS).exists():
        rows = csv.DictReader(io.StringIO((folder / ALERTS).read_bytes().decode("utf-8-sig"), newline=""))
        record.facts.set(COLUMNS, rows.fieldnames)
        record.alerts.add(({name: _cell(name, row[name]) for name in row} for row in rows), last_run.get("started"))


def is_pseudonymised(folder: Place) -> bool | None:
    """Returns whether the folder's stored posts are pseudonymised, or None if it has none."""
    marker = folder / STAGES / "ingest" / published_stages(folder).get("ingest", "-") / MARKER
    if marker.exists():
        return read_json(marker)["facts"]["pseudonymised"]
    return read_json(folder / RUN)["settings"]["ingest"]["pseudonymise"] if (folder / RUN).exists() else None


def _add_columns(file: Place) -> None:
    """Adds to a stage's schema the two columns that the first release's posts lack. Spark then reads them as nulls."""
    marker = read_json(file)
    fields = marker["schemas"].get("posts.parquet", {}).get("fields")
    if absent := [name for name in ("url", "platform") if fields and all(own["name"] != name for own in fields)]:
        fields += [{"name": name, "type": "string", "nullable": True, "metadata": {}} for name in absent]
        write_json(file, marker)


def _given_settings(last_run: dict[str, Any], stages: dict[str, Place]) -> dict[str, Any]:
    shown = last_run["settings"] if last_run.get("command") in COMMANDS else {}
    used = [("", shown), *((section, shown.get(section, {})) for section in filter(None, _DEFAULTS))]
    for name, section in _ASKED_IN.items():
        if name in stages and (stages[name] / ASKED).exists():
            used.append((section, read_json(stages[name] / ASKED).get(section, {})))
    values = {
        f"{section}.{name}".lstrip("."): value
        for section, own in used
        for name, value in own.items()
        if (section or name in _DEFAULTS[""]) and value not in (None, {}, _DEFAULTS[section].get(name))
    }
    given: dict[str, Any] = {}
    # A full run of format 1 trained anew unless it was given the model again.
    for key, value in ((key, value) for key, value in values.items() if is_remembered(key) and key != "link.model"):
        try:
            if key in FILES and key not in SOURCES[:1] and not (is_remote(value) or local_place(value).exists()):
                raise InputError(f"There is no file {value}.")
            given |= given_values(load_settings(overrides=[(key, value)]))
        except InputError as error:
            say(f"The last run's {key} is not remembered. {error}")
    return given


def _cell(name: str, cell: str) -> object:
    if not cell:
        return None
    return float(cell) if name.startswith(_NUMBERS) else int(cell) if name == "rank" else unguard(cell)
