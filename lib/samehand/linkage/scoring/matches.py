"""From a new account's posts to its likeliest earlier accounts, with the chance that it is none of them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from samehand.linkage.encoding.history import History
from samehand.linkage.encoding.views import FeatureCounts
from samehand.linkage.index.stored import FEWEST_POSTS, StoredIndex
from samehand.linkage.matching.excerpts import Excerpt
from samehand.linkage.matching.writers import measured, standardised
from samehand.linkage.scoring.guards import RARE_LANGUAGE, guarded, may_share_a_rare_language
from samehand.linkage.settings import CheckSettings
from samehand.linkage.tables import MATCH_EVIDENCE, TOO_LITTLE_TO_TELL
from samehand.text.own_words import PASTED_SHARE, OwnWords, own_words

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
    """The earlier accounts that also wrote a passage of its posts. Such posts have no own words."""

    @classmethod
    def read(cls, account: str, posts: Iterable[NewPost], index: StoredIndex) -> Newcomer:
        """Finds the own words of an account's latest `posts`, against what the `index` knows to be others' words."""
        latest = sorted(posts, key=lambda post: (post.second is not None, post.second or 0, post.text))[-_MOST_POSTS:]
        read = [own_words(post.text, post.mentions) for post in latest]
        writers: dict[int, set[str]] = {}
        for writer, shingle in index.writers_of(
            np.unique(np.array([s for own in read for s in own.shingles], np.int64))
        ):
            if writer != account:
                writers.setdefault(shingle, set()).add(writer)
        copied_from: set[str] = set()
        for number, own in enumerate(read):
            seen = [writers[shingle] for shingle in own.shingles if shingle in writers]
            if seen and len(seen) >= PASTED_SHARE * len(own.shingles):
                copied_from = copied_from.union(*seen)
                read[number] = own._replace(own_text="", words=0)
        return cls(account, list(zip(latest, read, strict=True)), frozenset(copied_from))

    def history(self) -> History:
        return History.alone(self.account, ((post.second, own) for post, own in self.posts))


def prior_share(settings: CheckSettings, *, watching: bool) -> float:
    """Returns the share of new accounts that is expected to be one of the candidates."""
    return settings.prior or (_WATCH_PRIOR if watching else _PRIOR)


def matches(
    new: Newcomer, index: StoredIndex, watched: Collection[str] | None, settings: CheckSettings
) -> pa.RecordBatch:
    """Returns the MATCHES of one account: with all `watched` accounts of the `index`, or else with its likeliest."""
    history, (space, match_space, model) = new.history(), index.fitted
    earlier = np.delete(
        np.arange(len(index.accounts)), [index.numbers[new.account]] if new.account in index.numbers else []
    )
    found = measured([Excerpt.of(history)], match_space, [block.writers for block in index.blocks.values()])
    by_kind = model.evidence(standardised({name: values[:, earlier] for name, values in found.items()}, match_space))
    evidence = {kind: part[0] for kind, part in by_kind.items()}
    listed = (
        np.ones(len(earlier), bool)
        if watched is None
        else np.isin(earlier, [index.numbers.get(name, -1) for name in watched])
    )
    if not listed.any():
        return pa.RecordBatch.from_pylist([], MATCHES)

    scores = np.sum(list(evidence.values()), axis=0)
    evidence["others"] = np.full(len(earlier), -_against_the_list(scores[~listed]))
    unguarded, numbers = (scores + evidence["others"])[listed], earlier[listed]
    words = np.minimum(index.words[numbers], history.words())
    oddness = np.minimum(index.oddness[numbers], space.oddness(FeatureCounts.of(history, ())))
    too_little = (words < settings.fewest_words) | (len(history) < FEWEST_POSTS)
    ratios = guarded(unguarded, words, oddness, too_little, len(earlier), len(numbers))

    prior = prior_share(settings, watching=watched is not None)
    odds = ratios + math.log10(prior / (1 - prior) / len(numbers))
    total = _log10_sum(np.append(odds, 0))
    reaching = np.arange(len(ratios))
    if watched is None and len(ratios) > settings.candidates:
        reaching = np.flatnonzero(ratios >= np.partition(ratios, -settings.candidates)[-settings.candidates])
    best = reaching[np.lexsort([index.accounts[numbers[reaching]], -ratios[reaching]])][
        : None if watched else settings.candidates
    ]
    candidates = index.accounts[numbers[best]]
    columns = {
        "account": [new.account] * len(best),
        "candidate": candidates,
        "rank": np.arange(1, len(best) + 1),
        "probability": 10 ** (odds[best] - total),
        "log10_likelihood_ratio": ratios[best],
        "probability_none": np.full(len(best), 10**-total),
        "caution": [_caution(new, *about) for about in zip(candidates, too_little[best], oddness[best], strict=True)],
        **{f"evidence_{kind}": part[listed][best] for kind, part in evidence.items()},
        "evidence_guard": (ratios - unguarded)[best],
    }
    return pa.record_batch(columns, schema=MATCHES)


def _against_the_list(unwatched: np.ndarray) -> float:
    """An unwatched account that fits as well speaks against every watched one. Returns by how much, in log10 units."""
    if not len(unwatched):
        return 0
    came_back = _log10_sum(unwatched) + math.log10(_UNWATCHED_SHARE / len(unwatched))
    return _log10_sum(np.array([came_back, math.log10(1 - _UNWATCHED_SHARE)]))


def _log10_sum(logs: np.ndarray) -> float:
    return float(logs.max() + np.log10(np.sum(10 ** (logs - logs.max()))))


def _caution(new: Newcomer, candidate: str, too_little: bool, oddness: np.ndarray) -> str | None:
    cautions = {
        TOO_LITTLE_TO_TELL: too_little,
        RARE_LANGUAGE: may_share_a_rare_language(oddness),
        "both posted the same passage, which was set aside, since anyone can copy one": candidate in new.copied_from,
    }
    return "; ".join(words for words, applies in cautions.items() if applies) or None
