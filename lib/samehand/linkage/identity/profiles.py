"""Profiles in the form in which they are compared, and the likeness of two."""

import unicodedata

import numpy as np
import pandas as pd
import regex
from rapidfuzz import fuzz, process

from samehand.text.names import PSEUDONYM

TEXTS = ("user_name", "name", "bio", "location")
FIELDS = (*TEXTS, "avatar")
COLUMNS = (*FIELDS, "created", "last")
"""The last two are seconds since 1970: of the account's creation, and of its last post."""
_SHORTEST = {"user_name": 3, "name": 3, "bio": 15, "location": 2}
_ALIKE_FROM, _MOST_ALIKE = 0.8, 100
_WEEK = 7 * 86400


def comparable(profiles: pd.DataFrame, *, names: bool) -> pd.DataFrame:
    """Returns COLUMNS by account, for a table that has any of them. A text too short to tell anything is missing."""
    table = profiles.reindex(columns=list(COLUMNS)).astype(dict.fromkeys(FIELDS, object)).sort_index()
    for field in TEXTS:
        wanted = names or "name" not in field
        table[field] = pd.Series(
            [_plain(field, text) if wanted else None for text in table[field]], table.index, object
        )
    return table.astype({"created": float, "last": float})


def has_evidence(profiles: pd.DataFrame) -> bool:
    return bool(profiles[[*FIELDS, "created"]].notna().any(axis=None))


def likeness(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Compares comparable profiles row by row: each field from 0 to 1, and missing where either lacks it.

    `created` holds the seconds from one account's last post to the creation of the other, later one. It is negative
    if the earlier account went on posting.
    """
    found = {}
    for field in FIELDS:
        both = a[field].notna().to_numpy() & b[field].notna().to_numpy()
        ones, others = a[field].to_numpy()[both], b[field].to_numpy()[both]
        found[field] = np.full(len(a), np.nan)
        if field == "avatar":
            found[field][both] = ones == others
        elif both.any():
            found[field][both] = process.cpdist(ones, others, scorer=fuzz.token_sort_ratio) / 100
    (made_a, last_a), (made_b, last_b) = (side[["created", "last"]].to_numpy(float).T for side in (a, b))
    return pd.DataFrame(found).assign(created=np.fmax(made_b - last_a, made_a - last_b))


def alike(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """Returns for each field of ALIKE 1 where two profiles are alike but not equal, 0 where not, or else NaN."""
    measured = likeness(a, b).drop(columns="avatar")
    found = (measured >= _ALIKE_FROM).assign(created=measured["created"].between(0, _WEEK))
    for field in TEXTS:
        found[field] &= a[field].to_numpy() != b[field].to_numpy()
    return found.astype(float).where(measured.notna())


def most_alike(profiles: pd.DataFrame, account: str) -> set[str]:
    """Returns the accounts whose names or biographies are most like those of one among comparable `profiles`."""
    found = set[str]()
    for field in ("user_name", "name", "bio") if account in profiles.index else ():
        if pd.notna(text := profiles[field][account]):
            cells, least = profiles[field].dropna(), 100 * _ALIKE_FROM
            best = process.extract(text, cells, scorer=fuzz.token_sort_ratio, limit=_MOST_ALIKE, score_cutoff=least)
            found.update(name for *_, name in best)
    return found - {account}


def _plain(field: str, text: object) -> str | None:
    """Returns a field without case, accents and signs. A user name also loses its digits: `Ana_Lee2` is `analee`."""
    if not isinstance(text, str) or PSEUDONYM.fullmatch(text):
        return None
    bare = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFKD", text[:1000]).casefold())
    if field == "user_name":
        plain = "".join(regex.findall(r"[\p{L}\p{M}]+", regex.sub(r"(?<=.)@.*", "", bare)))
    else:
        plain = " ".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", bare))
    return plain if len(plain) >= _SHORTEST[field] else None
