"""The texts of other people, against which candidates are compared: files, a table, or the accounts of a folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import dataset

from samehand.authorship.inputs.collection import Collection, Entry, read_collection
from samehand.authorship.inputs.problems import is_usable
from samehand.errors import InputError
from samehand.privacy.forgotten import Forgotten
from samehand.privacy.terms import FORGOTTEN
from samehand.record.store import Record
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.runtime.folder.publishing import RUN
from samehand.sources.cells.identifiers import digest
from samehand.text.documents import normalise
from samehand.text.grams import gram_keys
from samehand.text.markup import prose
from samehand.text.names import PSEUDONYM
from samehand.text.words import code_of

_ACCOUNTS, _POSTS, _AMPLE_POSTS = 30, 60, 20
_LIKELY = 0.5
# A post is among the texts in question if they hold most of its runs of this many characters, or this many runs.
_RUN, _AMPLE_RUNS = 40, 200
_AS_LETTERS = str.maketrans("0123456789abcdef", "etaoinsrhldcumkb")


def read_background(source: Place, encoding: str | None, in_question: Iterable[str]) -> Collection:
    """Reads an output folder's accounts, without those who wrote any of the texts `in_question`; or a collection."""
    asked = " ".join(map(prose, in_question))
    others = _accounts(source, asked) if (source / RUN).exists() else read_collection(source, encoding)
    if PSEUDONYM.search(asked):
        return others
    # Two texts with real names would seem alike, merely for lacking the pseudonyms that everyone else writes.
    return replace(others, entries=[entry._replace(text=_with_plain_names(entry.text)) for entry in others.entries])


def _accounts(folder: Place, asked: str) -> Collection:
    """Returns the last posts of some of the folder's accounts, of which no post is in the text `asked`."""
    if not (folder / "posts.parquet").exists():
        raise InputError(f"{folder} is an output folder without posts. Give one that `samehand link` made.")
    if not isinstance(folder, LocalPlace):
        raise InputError(f"{folder} is not on this machine. Copy it to a local folder.")
    runs, histories = np.sort(_runs(asked)), _histories(folder.path)
    strangers = ((name, posts) for name, posts in histories if not any(_is_among(post, runs) for post in posts))
    try:
        entries = [Entry(name, name, post) for name, posts in islice(strangers, _ACCOUNTS) for post in posts[-_POSTS:]]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read the tables of {folder}: {error}. Make the folder again.") from None
    if not entries:
        raise InputError(
            f"{folder} has only bots, linked accounts and those who wrote these texts. Give another background."
        )
    return Collection(entries)


def _histories(folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Yields the accounts that can stand for strangers, each with its usable posts in time order.

    Those that wrote enough come first, in the order of a hash of their names.
    """
    posts = dataset.dataset(folder / "posts.parquet")
    names, counts = (column.to_pylist() for column in posts.to_table(["account"])["account"].value_counts().flatten())
    ranked = sorted((-min(count, _AMPLE_POSTS), code_of(name), name) for name, count in zip(names, counts, strict=True))
    # Until `forget` has ended, the folder's posts still have the account.
    apart, forgotten = _set_apart(folder), Forgotten.from_json(Record(folder).facts.get(FORGOTTEN) or {}).accounts
    waiting = (name for *_, name in ranked if name not in apart and digest(name) not in forgotten)
    while chosen := [*islice(waiting, 2 * _ACCOUNTS)]:
        rows = posts.to_table(["account", "time", "text"], filter=dataset.field("account").isin(chosen))
        rows = rows.sort_by([("time", "ascending"), ("text", "ascending")])
        for name in chosen:
            written = rows.filter(dataset.field("account") == name)["text"].drop_null().to_pylist()
            if usable := [*filter(is_usable, written)]:
                yield name, usable


def _set_apart(folder: Path) -> set[str]:
    """Returns the bots, the excluded, and accounts with a likely link, which may be a questioned writer's others."""
    tables = (
        ("accounts.parquet", ["account"], dataset.field("status").isin(["bot", "excluded"])),
        ("links.parquet", ["account_a", "account_b"], dataset.field("probability") >= _LIKELY),
    )
    found = (
        dataset.dataset(folder / file).to_table(columns, filter=wanted)
        for file, columns, wanted in tables
        if (folder / file).exists()
    )
    return {name for table in found for column in table.columns for name in column.to_pylist()}


def _is_among(post: str, runs: np.ndarray) -> bool:
    own = _runs(prose(post))
    held = np.sum(np.searchsorted(runs, own, "right") > np.searchsorted(runs, own))
    return bool(held > min(len(own) / 2, _AMPLE_RUNS))


def _runs(text: str) -> np.ndarray:
    """Returns the keys of a text's runs of characters, but for those that reach into a pseudonym."""
    return np.concatenate([gram_keys(normalise(stretch), _RUN) for stretch in PSEUDONYM.split(text)])


def _with_plain_names(text: str) -> str:
    """Returns a text with a word of six letters in the place of each pseudonym."""
    return PSEUDONYM.sub(lambda found: found[0][-6:].translate(_AS_LETTERS), text)
