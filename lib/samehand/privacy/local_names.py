"""The names in a local folder's ingested tables, read without Spark."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

import pyarrow.compute as pc
import pyarrow.dataset as ds

from samehand.runtime.folder.places import LocalPlace, Place
from samehand.text.names import ATOM

_POSTS = ("posts.parquet", "watched.parquet")
_POSTS_SAMPLED = 200_000
# An account called `help` must not take that word from everyone; its pseudonym would then give it away, too.
_FEWEST_WRITERS, _WRITERS_PER_CALLER = 20, 10


def is_ordinary(writers: Any, callers: Any) -> Any:
    """Tells whether a name is an ordinary word, by how many accounts write and address it. Takes columns too."""
    return (writers >= _FEWEST_WRITERS) & (writers > _WRITERS_PER_CALLER * callers)


class LocalNames:
    def __init__(self, *folders: Place) -> None:
        """Each of `folders` is an ingest stage or an output folder. Words are counted in the first that has posts."""
        self._folders = [folder.path for folder in folders if isinstance(folder, LocalPlace)]

    def posts(self) -> list[ds.Dataset]:
        return self._tables(*_POSTS)

    @cached_property
    def accounts(self) -> frozenset[str]:
        """The accounts that posted or have a profile."""
        tables = self._tables(*_POSTS, "profiles.parquet")
        batches = (batch for table in tables for batch in table.to_batches(columns=["account"]))
        return frozenset(name for batch in batches for name in pc.unique(batch["account"]).to_pylist())

    @cached_property
    def shown_as(self) -> list[tuple[str, str]]:
        """Each display name, with its account."""
        tables = (table.to_table(["name", "account"]) for table in self._tables("profiles.parquet"))
        return [(row["name"], row["account"]) for table in tables for row in table.to_pylist() if row["name"]]

    def ordinary(self, words: Collection[str]) -> set[str]:
        """Returns those of `words`, all in lower-case letters, that many accounts write and hardly any address."""
        if not words or not (tables := self.posts()):
            return set()
        posts = tables[0].head(_POSTS_SAMPLED, ["account", "text", "mentions"])
        posts = posts.filter(pc.match_substring_regex(posts["text"], rf"(?i)(^|\PL)({'|'.join(words)})(\PL|$)"))
        writers, callers = defaultdict(set), defaultdict(set)
        for account, text, mentions in zip(*posts.to_pydict().values(), strict=True):
            for word in set(ATOM.findall(text.lower())).intersection(words):
                writers[word].add(account)
                if word in (name.lower() for name in mentions or ()):
                    callers[word].add(account)
        return {word for word in words if is_ordinary(len(writers[word]), len(callers[word]))}

    def _tables(self, *names: str) -> list[ds.Dataset]:
        files = (folder / name for folder in self._folders for name in names)
        return [table for file in files if file.exists() and (table := ds.dataset(file, format="parquet")).files]
