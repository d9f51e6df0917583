"""Takes forgotten accounts out of the ingested tables: their rows, and their names in everyone else's."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from samehand.privacy.redaction import Redaction
from samehand.privacy.terms import Forgotten
from samehand.sources.identifiers import digest
from samehand.sources.records import Reason
from samehand.text.mentions import handles
from samehand.text.names import FEATURELESS, lengths, replaced, spellings

STAND_IN = "forgotten"


class Forgetting(Redaction):
    def __init__(self, forgotten: Forgotten) -> None:
        self._forgotten = forgotten

    def mentions(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self._is_theirs(name.removeprefix("@"))]

    def text(self, text: str, mentions: Sequence[str] = ()) -> str:
        called = {spelling for name in [*mentions, *handles(text)] for spelling in spellings(name)}
        candidates = self._forgotten.lengths.union(*map(lengths, called))

        def stand_in(found: str) -> str | None:
            if found.lower() in called:  # A call to `ana_b` stays whole when `ana` is forgotten.
                return STAND_IN if self._is_theirs(found) else found
            return STAND_IN if self._stands_out(found) else None

        return replaced(text, lambda _: candidates, stand_in)

    def label(self, label: str) -> str:
        return replaced(
            label,
            lambda _: self._forgotten.lengths,
            lambda found: STAND_IN + digest(found)[:8] if self._stands_out(found) else None,
        )

    def posts(self, posts: DataFrame) -> DataFrame:
        return super().posts(posts.where(~self._theirs()))

    def profiles(self, profiles: DataFrame) -> DataFrame:
        return super().profiles(profiles.where(~self._theirs()))

    def rejected_with(self, rejected: DataFrame, posts: DataFrame) -> DataFrame:
        """Each of their rows, rejected or not, leaves one that holds only the reason, so that the counts add up."""
        rows = rejected.select("account").unionByName(posts.select("account"))
        traces = rows.where(self._theirs()).select(F.lit(Reason.FORGOTTEN.value).alias("reason"))
        return self.rejected(rejected.where(~self._theirs())).unionByName(traces, allowMissingColumns=True)

    def _theirs(self) -> Column:
        return F.coalesce(F.sha2("account", 256).isin(sorted(self._forgotten.accounts)), F.lit(False))

    def _is_theirs(self, name: str) -> bool:
        return digest(name.lower()) in self._forgotten.spellings

    def _stands_out(self, name: str) -> bool:
        return self._is_theirs(name) and not FEATURELESS.fullmatch(name)
