"""Where names can stand in the ingested tables. A subclass says what takes their place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any


class Redaction(ABC):
    @abstractmethod
    def text(self, text: str, mentions: Sequence[str] = ()) -> str: ...

    @abstractmethod
    def label(self, label: str) -> str:
        """Replaces the names in a thread, an id or a path. Labels that differ still do afterwards."""

    @abstractmethod
    def mentions(self, names: Sequence[str]) -> list[str]: ...

    def by_column(self) -> dict[str, Callable[[Any], Any]]:
        """Returns the rule for each column of a post, but for its text."""
        rules: dict[str, Callable[[Any], Any]] = {"account": self.account, "thread": self.label}
        ids = dict.fromkeys(("post_id", "reply_to", "repost_of"), self.post_id)
        return rules | ids | {"mentions": self.mentions, "url": self.url}

    def account(self, name: str) -> str:
        return name

    def post_id(self, post_id: str) -> str:
        return self.label(post_id)

    def url(self, url: str) -> str | None:
        """Returns an address that holds no name. With a name taken out it would lead nowhere."""
        return url if self.label(url) == url else None

    def avatar(self, avatar: str) -> str:
        return self.label(avatar)
