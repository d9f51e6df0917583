"""Puts accounts on a folder's watch list, and their posts into its record. Nothing here needs Spark."""

import io
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import UTC

import pyarrow.parquet as pq

from samehand.privacy.clearing import Clearing
from samehand.privacy.local_names import LocalNames
from samehand.privacy.terms import Privacy
from samehand.record.part import PostRow
from samehand.record.store import Record
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.publishing import parts_of
from samehand.runtime.folder.stages import STAGES, published_stages

WATCHED = "watched.parquet"


def watch(record: Record, accounts: Iterable[str], reviewer: str) -> list[str]:
    """Lists `accounts` and keeps the posts that the folder has of them. Returns those that were not listed."""
    names = Privacy(record).stored_names(accounts)
    posts = published_posts(record.folder, names)  # Before the transaction, which would keep other writers waiting.
    with record.writing():
        privacy = Privacy(record)
        added = record.watch.add(privacy.stored_names(names), reviewer)
        record.watch.keep(map(Clearing(privacy, LocalNames(ingested_place(record.folder))).post, posts))
    return added


def ingested_place(folder: Place) -> Place:
    """Returns where the folder's posts lie: in its ingest stage, or else among its results."""
    stage = folder / STAGES / "ingest" / published_stages(folder).get("ingest", "-")
    return stage if stage.exists() else folder


def published_posts(folder: Place, accounts: Collection[str]) -> list[PostRow]:
    """Returns the folder's posts by `accounts`. A remote posts.parquet is left to the next run, which has Spark."""
    place, posts = ingested_place(folder), []
    for name in ("posts.parquet", WATCHED) if isinstance(folder, LocalPlace) else (WATCHED,):
        with suppress(FileNotFoundError):  # A run has just replaced it, and the next one keeps the posts.
            posts += read_posts(place / name, accounts)
    return posts


def read_posts(table: Place, accounts: Collection[str]) -> list[PostRow]:
    """Returns the rows of a stored table of posts that are by `accounts`."""
    posts = []
    for part in parts_of(table) if accounts else ():
        source = part.path if isinstance(part, LocalPlace) else io.BytesIO(part.read_bytes())
        wanted = [("account", "in", list(accounts))]
        posts += pq.read_table(source, filters=wanted, partitioning=None, coerce_int96_timestamp_unit="us").to_pylist()
    return [post | {"time": post["time"] and post["time"].replace(tzinfo=UTC).isoformat()} for post in posts]
