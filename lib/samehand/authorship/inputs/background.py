"""The texts of other people, against which candidates are compared: files, a table, or the accounts of a folder."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from pyarrow import dataset

from samehand.authorship.inputs.collection import Collection, Entry, read_collection
from samehand.authorship.inputs.problems import is_usable
from samehand.errors import InputError
from samehand.runtime.folder.places import LocalPlace, Place
from samehand.text.documents import normalise
from samehand.text.grams import gram_keys
from samehand.text.markup import prose
from samehand.text.words import code_of

_ACCOUNTS, _POSTS, _AMPLE_POSTS = 30, 60, 20
# A post is among the texts in question if they hold most of its runs of this many characters.
_RUN = 40


def read_background(source: Place, encoding: str | None, in_question: Iterable[str]) -> Collection:
    """Reads an output folder's accounts, without those who wrote any of the texts `in_question`; or a collection."""
    if not ((source / "posts.parquet").exists() and (source / "run.json").exists()):
        return read_collection(source, encoding)
    if not isinstance(source, LocalPlace):
        raise InputError(f"{source} is not on this machine. Copy its posts.parquet and run.json to a local folder.")
    try:
        histories = _histories(dataset.dataset(source.path / "posts.parquet"))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {source / 'posts.parquet'}: {error}. Make the folder again.") from None
    asked = np.sort(_runs(" ".join(map(prose, in_question))))

    def is_in_question(post: str) -> bool:
        runs = _runs(prose(post))
        is_held = np.searchsorted(asked, runs, "right") > np.searchsorted(asked, runs)
        return bool(2 * is_held.sum() > len(runs))

    others = {name: posts for name, posts in histories.items() if not any(map(is_in_question, posts))}
    if not others:
        raise InputError(f"{source} has no account but those who wrote these texts. Give another background.")
    return Collection([Entry(name, name, post) for name in [*others][:_ACCOUNTS] for post in others[name][-_POSTS:]])


def _histories(posts: dataset.Dataset) -> dict[str, list[str]]:
    """Returns a sample of the accounts that wrote enough, or else most, each with its usable posts in time order."""
    counts = posts.to_table(["account"])["account"].value_counts().to_pylist()
    ranked = sorted((-min(row["counts"], _AMPLE_POSTS), code_of(row["values"]), row["values"]) for row in counts)
    names = [name for _, _, name in ranked[: 2 * _ACCOUNTS]]
    rows = posts.to_table(["account", "time", "text"], filter=dataset.field("account").isin(pa.array(names, "string")))
    histories: dict[str, list[str]] = {name: [] for name in names}
    for row in rows.sort_by([("time", "ascending"), ("text", "ascending")]).drop_columns("time").to_pylist():
        if is_usable(row["text"] or ""):
            histories[row["account"]].append(row["text"])
    return {name: texts for name, texts in histories.items() if texts}


def _runs(text: str) -> np.ndarray:
    return gram_keys(normalise(text), _RUN)
