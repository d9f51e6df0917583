"""Which posts count as their writer's own, which accounts are compared, and why the others are set apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from samehand.linkage.encoding.histories import PostTable
from samehand.linkage.encoding.notices import ENDS, Notices
from samehand.linkage.settings import WORDS_FOR_A_POST, LinkSettings
from samehand.linkage.tables import BOT, COMPARED, EXCLUDED, TOO_FEW_POSTS

_FEWEST_REPEATS, _REPEATED_SHARE = 12, 1 / 3
_FREE_SHARE, _MOST_TEMPLATES = 0.2, 25
"""A person who repeats that much has a few notices, and writes freely besides."""
_FEWEST_RELAYED_NAMES, _RELAYED_SHARE = 5, 0.8


class Lists(NamedTuple):
    """The accounts whose status the user decides."""

    excluded: Sequence[str] = ()
    not_bots: Sequence[str] = ()


def with_statuses(
    rows: pa.RecordBatch, pasted: np.ndarray, lists: Lists, settings: LinkSettings
) -> tuple[PostTable, pd.DataFrame]:
    """Returns the posts, and each writer's (account, posts, characters, words, first, last, status, reason).

    A post is not its writer's own if it is `pasted`, or repeats a notice: one of five that open or end alike.
    """
    posts = rows.select(["account", "second", "words", "relays", *ENDS]).to_pandas()
    posts = posts.astype(dict.fromkeys(["second", *ENDS], float))
    templated, repeated = Notices.among(rows)
    table = PostTable(rows, ~pasted & ~repeated)
    characters = pc.utf8_length(rows["own_text"]).to_numpy().astype(int) * table.own
    by_account = posts.assign(characters=characters, words=table.words.astype(int), free=~templated).groupby("account")
    accounts = by_account.agg(
        posts=("free", "size"),
        characters=("characters", "sum"),
        words=("words", "sum"),
        first=("second", "min"),
        last=("second", "max"),
    )
    written, relayed, names = accounts["posts"], by_account["relays"].count(), by_account["relays"].nunique()
    repeats = by_account["opening"].count() - by_account[[*ENDS]].nunique().min(axis=1)
    templates = posts[templated].groupby("account")[[*ENDS]].nunique().min(axis=1).reindex(accounts.index)
    writes_freely = by_account["free"].sum() >= np.maximum(settings.fewest_posts, _FREE_SHARE * written)
    is_person = writes_freely & ~(templates > _MOST_TEMPLATES)
    guarded = settings.find_bots & ~accounts.index.isin(lists.not_bots)
    repeats_itself = guarded & (repeats >= _FEWEST_REPEATS) & (repeats >= _REPEATED_SHARE * written) & ~is_person
    is_relay = guarded & (names >= _FEWEST_RELAYED_NAMES) & (relayed >= _RELAYED_SHARE * written)
    enough_words = WORDS_FOR_A_POST * settings.fewest_posts
    is_short = (written < settings.fewest_posts) & (accounts["words"] < enough_words)
    of_all = " of " + written.astype(str) + " posts"
    rules: list[tuple[Any, str, Any]] = [
        (accounts.index.isin(lists.excluded), EXCLUDED, "on the list of accounts to exclude"),
        (is_short, TOO_FEW_POSTS, f"fewer than {settings.fewest_posts} posts and {enough_words} words"),
        (is_relay, BOT, "passes on the words of " + names.astype(str) + " names, in " + relayed.astype(str) + of_all),
        (repeats_itself, BOT, repeats.astype(str) + of_all + " open or end like an earlier one"),
    ]
    applies, statuses, reasons = map(list, zip(*rules, strict=True))
    times = {
        end: pd.to_datetime(accounts[end].to_numpy().astype("datetime64[s]").astype("datetime64[us]"), utc=True)
        for end in ("first", "last")
    }
    told = {"status": np.select(applies, statuses, COMPARED), "reason": np.select(applies, reasons, np.array(None))}
    return table, accounts.assign(**times, **told).reset_index()
