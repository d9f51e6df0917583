"""For notebooks: a DataFrame in, a DataFrame out, and nothing stored. pandas gives pandas, and Spark gives Spark."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from samehand.errors import InputError, raise_input_error_within
from samehand.linkage.scoring import groups as grouping
from samehand.linkage.tables import ENDS, RULED_OUT, Verdict
from samehand.linkage.training.second_opinion import check_second_opinion
from samehand.runtime.folder.memory_store import MemoryStore
from samehand.runtime.folder.stages import Stage
from samehand.runtime.progress import note
from samehand.runtime.spark.session import SQL_RULES, running_session, start_session
from samehand.settings import Settings, load_settings
from samehand.sources.rows.conform import posts_from_frame, unread
from samehand.sources.rows.rules import Rules
from samehand.sources.side.verdicts import may_be_verdict
from samehand.steps.ingesting.facts import IngestFacts, held_posts
from samehand.steps.linking.job import Linking
from samehand.steps.linking.link import link_posts
from samehand.steps.linking.score import LINKS

_FOR_A_FOLDER = ("known", "exclude", "not_bots", "model", "watch", "signals", "update")
Table = TypeVar("Table", pd.DataFrame, DataFrame)


def link(
    posts: Table,
    *,
    known: pd.DataFrame | None = None,
    exclude: list[str] | None = None,
    not_bots: list[str] | None = None,
    settings: dict[str, Any] | None = None,
) -> Table:
    """Returns the links table for `posts`, which has `account` and `text`, and any other column of the posts schema.

    `known` has `account_a`, `account_b`, and optionally a boolean `same`. The accounts in `not_bots` are compared
    even if they look like bots. `settings` has dotted keys, such as `{"link.prior": 0.02}`.
    """
    chosen, verdicts = load_settings(overrides=(settings or {}).items()), _verdicts(known)
    if chosen.ingest.pseudonymise or any(getattr(chosen.link, key) for key in _FOR_A_FOLDER):
        raise InputError(f"link.{', link.'.join(_FOR_A_FOLDER)} and ingest.pseudonymise are for the command line.")
    if chosen.ingest.platforms:
        raise InputError("ingest.platforms names files, and so is for the command line.")
    check_second_opinion(chosen.link, split=True)
    with _session(chosen) as spark, tempfile.TemporaryDirectory(prefix="samehand-") as folder:
        job = Linking(
            MemoryStore(Path(folder), spark), chosen, verdicts, excluded=exclude or [], not_bots=not_bots or []
        )
        ingested = job.store.stage("ingest", 0, partial(_ingest, _on_spark(spark, posts), chosen))
        found = link_posts(job, ingested)[-1].frame(LINKS).drop(columns="change")
        texts = ("account_a", "account_b", "status", "caution", "habits_changed", "habits_lasted", "shared")
        kinds = (f"{name} {'string' if name in texts else 'int' if 'rank' in name else 'double'}" for name in found)
        return _like(posts, found, ", ".join(kinds))


def groups(links: Table, *, threshold: float = 0.9) -> Table:
    """Returns (group, account, size): the sets of three or more accounts tied by links of at least `threshold`."""
    table = links[["account_a", "account_b", "probability", "status"]]
    if isinstance(table, DataFrame):
        table = table.where((F.col("probability") >= threshold) | (F.col("status") == RULED_OUT)).toPandas()
    return _like(links, grouping.groups(table, threshold), "group int, account string, size int")


def session(settings: dict[str, Any] | None = None) -> SparkSession:
    """Returns the active Spark session, or a new one that has the JARs of GraphFrames and Spark NLP."""
    return _active_or_new(load_settings(overrides=(settings or {}).items()))


def _active_or_new(settings: Settings) -> SparkSession:
    return running_session() or start_session(settings.spark, None, print)


@contextmanager
def _session(settings: Settings) -> Iterator[SparkSession]:
    """Gives a session under samehand's SQL settings. It may be the user's own, so it gets its settings back."""
    spark = _active_or_new(settings)
    before = {key: spark.conf.get(key) for key in SQL_RULES}
    try:
        for key, value in SQL_RULES.items():
            spark.conf.set(key, value)
        yield spark
    except Exception as error:
        raise_input_error_within(error)
        raise
    finally:
        for key, earlier in before.items():
            spark.conf.set(key, str(earlier))


def _on_spark(spark: SparkSession, table: pd.DataFrame | DataFrame) -> DataFrame:
    if isinstance(table, DataFrame):
        return table
    if table.empty:
        raise InputError("The DataFrame has no rows.")
    filled = table.dropna(axis="columns", how="all")
    # pandas marks a missing text or list with NaN, which Spark would take for a number.
    blanked = {name: cells.where(cells.notna(), None) for name, cells in filled.select_dtypes(object).items()}
    return spark.createDataFrame(filled.assign(**blanked))


def _ingest(table: DataFrame, settings: Settings, stage: Stage) -> IngestFacts:
    facts = held_posts(posts_from_frame(table, settings.ingest), stage)
    for words in unread(table, Rules(settings.ingest), "The DataFrame"):
        note(words)
    if unused := table.count() - facts["rows_kept"]:
        warnings.warn(f"Rows left out: {unused:,}. `samehand ingest` lists each with its reason.", stacklevel=4)
    return facts


def _like(given: Table, result: pd.DataFrame, schema: str) -> Table:
    return result if isinstance(given, pd.DataFrame) else given.sparkSession.createDataFrame(result, schema)


def _verdicts(known: pd.DataFrame | None) -> list[Verdict]:
    if known is None:
        return []
    same = known.get("same", pd.Series(True, known.index))
    if not {"account_a", "account_b"} <= {*known} or "verdict" in known or not pd.api.types.is_bool_dtype(same):
        raise InputError("`known` needs account_a and account_b. To rule pairs out, add a boolean column named same.")
    others = known.drop(columns=ENDS).items() if "same" not in known else ()
    if unclear := [name for name, cells in others if any(may_be_verdict(str(name), cell) for cell in cells)]:
        raise InputError(f"The column {unclear[0]} of `known` may hold verdicts. Add a boolean column named same.")
    ends = map(sorted, known[["account_a", "account_b"]].astype(str).to_numpy())
    latest = {(a, b): bool(answer) for (a, b), answer in zip(ends, same, strict=True) if a != b}
    return sorted((a, b, answer) for (a, b), answer in latest.items())
