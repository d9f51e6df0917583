"""From a new account's posts to its likeliest earlier accounts, with the chance that it is none of them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.index.stored import FEWEST_POSTS, StoredIndex
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.matching.writers import measured, standardised_by_platform
from samehand.linkage.scoring.guards import capped, guarded
from samehand.linkage.settings import CheckSettings
from samehand.linkage.tables import (
    COPIED_PASSAGE,
    IDENTITY_COLUMNS,
    LITTLE_TEXT,
    MATCH_EVIDENCE,
    TELLING,
    TOO_LITTLE_TO_TELL,
)
from samehand.text.own_words import PASTED_SHARE, OwnWords, own_words
from samehand.text.platforms import unqualified

if TYPE_CHECKING:  # It needs pandas, which is slow to import.
    from samehand.linkage.identity.evidence import Identity

MATCHES = pa.schema(
    {"account": pa.string(), "candidate": pa.string(), "rank": pa.int32()}
    | dict.fromkeys(("probability", "log10_likelihood_ratio", "probability_none"), pa.float64())
    | {"caution": pa.string()}
    | {f"evidence_{kind}": pa.float64() for kind in MATCH_EVIDENCE}
)
_PRIOR, _WATCH_PRIOR = 0.1, 0.02
_UNWATCHED_SHARE = 0.2
"""Of the new accounts that are no watched account, the share that is taken to be some other earlier account."""
_MOST_POSTS = 2000
_FEW_WRITERS = 3
_IMITATED_SHARE = 2 / 3


class NewPost(NamedTuple):
    text: str
    second: int | None
    """Since 1970."""
    mentions: Sequence[str]


@dataclass(frozen=True)
class Newcomer:
    account: str
    posts: list[tuple[NewPost, OwnWords]]
    copied_from: frozenset[str]
    """The earlier accounts that wrote a passage of its posts, as few others did. A copied post has no own words."""
    imitated: frozenset[str]
    """Those of them from which it has so many posts that its short ones, which cannot be traced, may be copies too."""
    with_copies: list[OwnWords]
    """Each post as it would be read if the passages of `copied_from` counted as the account's own."""
    platform: str = ""

    @classmethod
    def read(cls, account: str, posts: Iterable[NewPost], index: StoredIndex, platform: str = "") -> Newcomer:
        """Finds the own words of an account's latest `posts`, against what the `index` knows to be others' words."""
        latest = sorted(posts, key=lambda post: (post.second is not None, post.second or 0, post.text))[-_MOST_POSTS:]
        read = [own_words(post.text, [unqualified(name, [platform]) for name in post.mentions]) for post in latest]
        writers: dict[int, set[str]] = {}
        for writer, shingle in index.writers_of(
            np.unique(np.array([s for own in read for s in own.shingles], np.int64))
        ):
            if writer != account:
                writers.setdefault(shingle, set()).add(writer)
        copied, with_copies = Counter[str](), read.copy()
        for number, own in enumerate(read):
            seen = [writers[shingle] for shingle in own.shingles if shingle in writers]
            if seen and len(seen) >= PASTED_SHARE * len(own.shingles):
                read[number] = own._replace(own_text="", words=0, shingles=[])
                # What many earlier accounts wrote is common property, and points to none of them.
                telling = [named for named in seen if len(named) <= _FEW_WRITERS]
                if len(telling) > (1 - PASTED_SHARE) * len(own.shingles):
                    copied.update(set.union(*telling))
                else:
                    with_copies[number] = read[number]
        traceable = sum(bool(own.shingles) for own in with_copies)
        imitated = frozenset(writer for writer, count in copied.items() if count >= max(_IMITATED_SHARE * traceable, 2))
        return cls(account, list(zip(latest, read, strict=True)), frozenset(copied), imitated, with_copies, platform)

    def has_too_little(self, settings: CheckSettings) -> bool:
        return len(self.posts) < FEWEST_POSTS or sum(own.words for own in self.with_copies) < settings.fewest_words

    def history(self, *, with_copies: bool = False) -> History:
        read = self.with_copies if with_copies else [own for _, own in self.posts]
        return History.alone(
            self.account, zip((post.second for post, _ in self.posts), read, strict=True), self.platform
        )


def prior_share(settings: CheckSettings, *, watching: bool) -> float:
    """Returns the share of new accounts that is expected to be one of the candidates."""
    return settings.prior or (_WATCH_PRIOR if watching else _PRIOR)


def matches_schema(identity: Identity | None) -> pa.Schema:
    """Returns MATCHES, and where more than the writing is weighed, also IDENTITY_COLUMNS."""
    further = [pa.field(name, pa.string() if name == "shared" else pa.float64()) for name in IDENTITY_COLUMNS]
    return pa.schema([*MATCHES, *further]) if identity else MATCHES


def matches(
    new: Newcomer,
    index: StoredIndex,
    watched: Collection[str] | None,
    settings: CheckSettings,
    identity: Identity | None = None,
) -> pa.RecordBatch:
    """Returns the MATCHES of one account: with all `watched` accounts of the `index`, or else with its likeliest."""
    earlier = np.delete(
        np.arange(len(index.accounts)), [index.numbers[new.account]] if new.account in index.numbers else []
    )
    listed = (
        np.full(len(earlier), True)
        if watched is None
        else np.isin(earlier, [index.numbers.get(name, -1) for name in watched])
    )
    if not listed.any():
        return pa.RecordBatch.from_pylist([], matches_schema(identity))
    names, scored = index.accounts[earlier[listed]], _scored(new.history(), index, earlier, listed, settings)
    if new.copied_from:
        # Evaders do post their old text again. Its writer may come first for that, but never with more than the prior.
        copied = _scored(new.history(with_copies=True), index, earlier, listed, settings)
        copied["ratio"] = capped(copied["ratio"], math.log10(len(names)))
        lifted = np.array([name in new.copied_from for name in names]) & (copied["ratio"] > scored["ratio"])
        lifted |= np.array([name in new.imitated for name in names])
        scored = {key: np.where(lifted, copied[key], scored[key]) for key in scored}

    prior, ratios = prior_share(settings, watching=watched is not None), scored["ratio"]
    odds = ratios + math.log10(prior / (1 - prior) / len(names))
    further, added = _beyond_writing(new.account, names, odds, identity) if identity else ({}, np.zeros(len(names)))
    ratios, odds = ratios + added, odds + added
    total, count = _log10_sum(np.append(odds, 0)), len(names) if watched else min(settings.candidates, len(names))
    reaching = np.flatnonzero(ratios >= np.partition(ratios, -count)[-count])
    best = reaching[np.lexsort([names[reaching], -ratios[reaching]])][:count]
    evidence = {f"evidence_{kind}": scored[kind][best] for kind in MATCH_EVIDENCE if kind != "guard"}
    columns = {
        "account": [new.account] * count,
        "candidate": names[best],
        "rank": np.arange(1, count + 1),
        "probability": 10 ** (odds[best] - total),
        "log10_likelihood_ratio": ratios[best],
        "probability_none": np.full(count, 10**-total),
        "caution": [
            _caution(new, names[at], scored["too_little"][at], scored["language"][at], added[at]) for at in best
        ],
        **evidence,
        "evidence_guard": scored["ratio"][best] - sum(evidence.values()),
        **{name: cells[best] for name, cells in further.items()},
    }
    return pa.record_batch(columns, schema=matches_schema(identity))


def _beyond_writing(
    account: str, names: np.ndarray, odds: np.ndarray, identity: Identity
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """IDENTITY_COLUMNS for the candidates `names`, which have these log10 `odds` against none; and what they add."""
    alone = 10 ** (odds - _log10_sum(np.append(odds, 0)))
    chance = np.clip(alone, 1e-300, 1 - 1e-12)
    weighed = identity.weigh(np.full(len(names), account, object), names, np.log10(chance / (1 - chance)))
    columns = {name: cells.to_numpy(object, na_value=None) for name, cells in weighed.items()}
    return {"probability_writing": alone, **columns}, weighed.drop(columns="shared").sum(axis=1).to_numpy()


def _scored(
    history: History, index: StoredIndex, earlier: np.ndarray, listed: np.ndarray, settings: CheckSettings
) -> dict[str, np.ndarray]:
    """For the `listed` among the account numbers `earlier`: each kind of evidence, the guarded `ratio`, and why."""
    space, match_space, model = index.fitted
    found = measured([Excerpt.of(history)], match_space, [block.writers for block in index.blocks.values()])
    found = {name: values[:, earlier] for name, values in found.items()}
    by_kind = model.evidence(standardised_by_platform(found, match_space, index.platforms[earlier]))
    scores, numbers = np.sum(list(by_kind.values()), axis=0)[0], earlier[listed]
    others = np.full(len(numbers), -_against_the_list(scores[~listed]))
    words = np.minimum(index.words[numbers], history.words())
    oddness = np.minimum(index.oddness[numbers], space.oddness(FeatureCounts.of(history, ())))
    too_little = (words < settings.fewest_words) | (len(history) < FEWEST_POSTS)
    ratio, language = guarded(scores[listed] + others, words, oddness, too_little, len(earlier), len(numbers))
    evidence = {kind: part[0, listed] for kind, part in by_kind.items()}
    return evidence | {"others": others, "ratio": ratio, "too_little": too_little, "language": language}


def _against_the_list(unwatched: np.ndarray) -> float:
    """An unwatched account that fits as well speaks against every watched one. Returns by how much, in log10 units."""
    if not len(unwatched):
        return 0
    came_back = _log10_sum(unwatched) + math.log10(_UNWATCHED_SHARE / len(unwatched))
    return _log10_sum(np.array([came_back, math.log10(1 - _UNWATCHED_SHARE)]))


def _log10_sum(logs: np.ndarray) -> float:
    return float(logs.max() + np.log10(np.sum(10 ** (logs - logs.max()))))


def _caution(new: Newcomer, candidate: str, too_little: bool, language: str, added: float) -> str | None:
    little = LITTLE_TEXT if added >= TELLING else TOO_LITTLE_TO_TELL
    cautions = [little * bool(too_little), language, COPIED_PASSAGE * (candidate in new.copied_from)]
    return "; ".join(filter(None, cautions)) or None
