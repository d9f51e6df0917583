"""Where names can stand in the ingested tables. A subclass says what takes their place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

_IDS = ("post_id", "reply_to", "repost_of")


class Redaction(ABC):
    @abstractmethod
    def text(self, text: str, mentions: Sequence[str] = ()) -> str: ...

    @abstractmethod
    def label(self, label: str) -> str:
        """For a thread, an id or a path. Labels that differ still do afterwards."""

    @abstractmethod
    def mentions(self, names: Sequence[str]) -> list[str]: ...

    def account(self, name: str) -> str:
        return name

    def post_id(self, post_id: str) -> str:
        return self.label(post_id)

    def avatar(self, avatar: str) -> str:
        return self.label(avatar)

    def posts(self, posts: DataFrame) -> DataFrame:
        rules = {"account": self.account, "thread": self.label, "mentions": self.mentions}
        return _rewritten(posts, rules | dict.fromkeys(_IDS, self.post_id), self.text)

    def rejected(self, rejected: DataFrame) -> DataFrame:
        """A row that could not be taken apart may hold anything of anyone's, so none keeps its content."""
        blank = rejected.withColumns(dict.fromkeys(("detail", "text"), F.lit(None).cast("string")))
        return _rewritten(
            blank, {"source": self.label, "position": self.label, "post_id": self.post_id, "account": self.account}
        )

    def profiles(self, profiles: DataFrame) -> DataFrame:
        written = dict.fromkeys(("name", "bio", "location"), self.text)
        return _rewritten(profiles, {"account": self.account, "avatar": self.avatar, **written})


def _rewritten(table: DataFrame, rules: dict[str, Callable], text: Callable | None = None) -> DataFrame:
    """Each rule takes a cell of its column; `text` also takes the post's mentions, as they were."""
    return table.mapInArrow(partial(_rewrite, rules, text), table.schema)


def _rewrite(
    rules: dict[str, Callable], text: Callable | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        cells = {name: [cell and rule(cell) for cell in batch[name].to_pylist()] for name, rule in rules.items()}
        if text:
            cells["text"] = list(map(text, batch["text"].to_pylist(), batch["mentions"].to_pylist()))
        yield pa.record_batch([cells.get(name, batch[name]) for name in batch.schema.names], schema=batch.schema)
