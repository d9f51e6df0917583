"""Finds a run's inputs, and reads them into rows on Spark."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import islice
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import note
from samehand.runtime.spark import task_tables
from samehand.sources.files.batches import ROWS, file_rows
from samehand.sources.files.discovery import InputFile, discover, fixed_part, versions
from samehand.sources.files.formats import is_media
from samehand.sources.files.platforms import check_apart, inputs_by_platform
from samehand.sources.files.tasks import export_of, readings
from samehand.sources.readers.stack_exchange import check_one_site
from samehand.sources.rows import conform, spark_tables
from samehand.sources.rows.naming import on_platform
from samehand.sources.rows.rules import ReadRow, Rules
from samehand.steps.ingesting.pending_rows import rows_folder
from samehand.steps.run import Run

PROBED_FILES, PROBED_ROWS = 20, 200


class Inputs(NamedTuple):
    label: str
    """What a message calls them."""
    versions: object
    """Changes whenever they do."""
    size: int
    """In bytes, where they are files."""
    read: Callable[[Stage], DataFrame]


def found_inputs(run: Run, names: list[str]) -> Inputs:
    """Returns the inputs that `names` stand for, which are files, folders, globs or tables."""
    settings, label = run.settings.ingest, names[0] if len(names) == 1 else "the input"
    rules, by_platform = Rules(settings), inputs_by_platform(names, settings)
    if settings.format in ("table", "spark"):
        tables = {name: spark_tables.open_table(run.engine.session(), name, settings) for name in sorted(set(names))}
        state = {name: spark_tables.version(table, rules, name) for name, table in tables.items()}
        return Inputs(label, state, 0, partial(_read_tables, tables, by_platform, rules))
    _refuse_to_search_the_output(run, names)
    found = {platform: discover(own, run.place, run.folder) for platform, own in by_platform.items()}
    files = [file for own in found.values() for file in own]
    run.outputs.protect(*(file.place for file in files))
    for platform, own in found.items():
        if not own:
            raise InputError(f"{', '.join(by_platform[platform])} holds no files.")
        check_one_site(file.place.uri for file in own)
    check_apart(found)
    size = sum(file.size for file in files if not is_media(file.place.name))
    return Inputs(label, versions(files), size, partial(_read_files, run, found, rules))


def _refuse_to_search_the_output(run: Run, names: list[str]) -> None:
    """Raises if an input is the output folder, as the next run would read this one's outputs as posts."""
    for name in filter(str.strip, names):
        if run.place(fixed_part(name)).identity == run.folder.identity:
            raise InputError(
                f"The outputs in {run.folder} would be written over the input {name}. Choose another --out."
            )


def _read_tables(tables: dict[str, DataFrame], by_platform: dict[str, list[str]], rules: Rules, _: Stage) -> DataFrame:
    for words in sorted({words for name, table in tables.items() for words in conform.unread(table, rules, name)}):
        note(words)
    named = [(platform, name) for platform, own in by_platform.items() for name in sorted(set(own))]
    return reduce(
        DataFrame.unionByName,
        [on_platform(conform.frame_rows(tables[name], rules, name), platform) for platform, name in named],
    )


def _read_files(run: Run, found: dict[str, list[InputFile]], rules: Rules, stage: Stage) -> DataFrame:
    for files in found.values():
        _probe(files, rules)
    read = []
    for platform, files in found.items():
        planned = readings(run.engine.session(), files, rules, stage.scratch / f"platform-{platform}")
        # What is to be pseudonymised or forgotten must never reach the output folder.
        if run.privacy.terms is None and isinstance(folder := rows_folder(stage.place, platform), LocalPlace):
            rows = task_tables.stored(planned, ROWS, folder.path)
        else:
            rows = task_tables.computed(planned, ROWS)
        read.append(on_platform(rows, platform))
    return reduce(DataFrame.unionByName, read)


def _probe(files: list[InputFile], rules: Rules) -> None:
    """Reads the top of some files here, so that the commonest faults are told before Spark starts."""
    local = [file for file in files[:: -(-len(files) // PROBED_FILES)] if isinstance(file.place, LocalPlace)]
    rows: list[ReadRow] = []
    for file in local:
        rows += islice(file_rows(export_of(file, rules), rules, file.named), PROBED_ROWS)
        pa.default_memory_pool().release_unused()  # Or the driver grows with every file.
    faults = [row for row in rows if row.kind == "fatal"]
    if len(local) == len(files) and not any(row.kind in ("post", "profile") for row in rows):
        faults += [row for row in rows if row.kind == "skipped"]
        if not faults:
            raise InputError(f"{files[0].place} holds no posts: it is empty, or has only a header.")
    if faults:
        raise InputError(faults[0].detail)
