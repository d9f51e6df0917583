"""`samehand.Index`: asks a finished run about new accounts, or about any two of its own."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable
from os import PathLike
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from samehand.errors import InputError
from samehand.linkage.tables import DISGUISE_COLUMNS, ENDS, EVIDENCE_COLUMNS, IDENTITY_COLUMNS
from samehand.review.any_pair import link_between
from samehand.review.checking import Checker
from samehand.review.finished_run import FinishedRun
from samehand.runtime.folder.places import Place, local_place
from samehand.settings import load_settings
from samehand.sources.files.exports import Export

_COMPARED = [*ENDS, "probability", "log10_likelihood_ratio", "status", "caution", *EVIDENCE_COLUMNS, *DISGUISE_COLUMNS]


class Index:
    """What `samehand link` learnt of a folder's accounts. It starts no Spark, and threads can share it.

    It goes on answering for the run that it opened. Open the folder again to see a later one.
    """

    def __init__(self, run: FinishedRun) -> None:
        self._run, self._checker = run, Checker(run)

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Index:
        """Opens `folder`, the local output folder of a finished `samehand link`."""
        return cls(FinishedRun.open(str(folder)))

    def check(
        self,
        posts: pd.DataFrame | str | PathLike[str],
        *,
        watch: Iterable[str] | bool | None = None,
        prior: float | None = None,
        signals: pd.DataFrame | str | PathLike[str] | None = None,
        settings: dict[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Returns the matches table: for each new account, its likeliest earlier accounts.

        `posts` is a table with `account`, `text` and any other column of the posts schema, or the path of an export.
        `watch` lists the only candidates, and True stands for the folder's own list. `prior` is the share of new
        accounts that you expect to be one of the candidates. `settings` has dotted keys, as `samehand.link` takes them.
        `signals` is a table of the new accounts' `account`, `kind`, `value` and optionally `time`, or its path.
        """
        if isinstance(watch, str | PathLike):
            raise InputError("`watch` takes a list of accounts, or True for the folder's list.")
        overrides = {**(settings or {}), **({} if prior is None else {"check.prior": prior})}
        chosen = load_settings(overrides=overrides.items())
        is_path = isinstance(posts, str | PathLike)
        source = [str(posts)] if is_path else Export("The DataFrame", _as_parquet(posts), chosen.ingest)
        shared: Place | Export | None = None
        if isinstance(signals, str | PathLike):
            shared = local_place(str(signals))
        elif signals is not None:
            shared = Export("The table of signals", _as_parquet(signals, "signals"), chosen.ingest)
        answer = self._checker.answer(source, watch, chosen, shared)
        for note in answer.notes:
            warnings.warn(note, stacklevel=2)
        return answer.matches.to_pandas()

    def compare(self, account: str, other: str) -> pd.Series:
        """Returns the link between two of the folder's accounts, listed or not, with the columns of links.parquet."""
        self._checker.terms.check()
        a, b = (self._run.account(name)["account"] for name in (account, other))
        if a == b:
            raise InputError(f"{account!r} is given twice. Name two accounts.")
        link = link_between(self._run, a, b)
        columns = [*_COMPARED, *(name for name in IDENTITY_COLUMNS if name in link)]
        return pd.Series({column: link.get(column) for column in columns})


def _as_parquet(table: pd.DataFrame, name: str = "posts") -> bytes:
    try:
        pq.write_table(pa.Table.from_pandas(table, preserve_index=False), content := io.BytesIO())
    except (pa.ArrowException, AttributeError, ValueError) as error:
        raise InputError(f"`{name}` must be a pandas table with one type in each column, or a path: {error}") from None
    return content.getvalue()
