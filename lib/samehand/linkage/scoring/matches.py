"""From a new account's posts to its likeliest earlier accounts, with the chance that it is none of them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from samehand.linkage.comparing.cohorts import cohort_fits
from samehand.linkage.comparing.measures import CHECK_MEASURES, OVERALL
from samehand.linkage.comparing.pairs import Columns, against_all
from samehand.linkage.index import StoredIndex
from samehand.linkage.scoring.disguise import disguise_columns
from samehand.linkage.scoring.guards import capped, guarded
from samehand.linkage.scoring.newcomers import Newcomer, is_too_short
from samehand.linkage.settings import CheckSettings
from samehand.linkage.tables import (
    COPIED_PASSAGE,
    DISGUISE_COLUMNS,
    IDENTITY_COLUMNS,
    LITTLE_TEXT,
    MATCH_EVIDENCE,
    TELLING,
    TOO_LITTLE_TO_TELL,
)
from samehand.linkage.writers.packing import WriterBlocks
from samehand.linkage.writers.writers import Writers

if TYPE_CHECKING:  # It needs pandas, which is slow to import.
    from samehand.linkage.identity.evidence import Identity

MATCHES = pa.schema(
    {"account": pa.string(), "candidate": pa.string(), "rank": pa.int32()}
    | dict.fromkeys(("probability", "log10_likelihood_ratio", "probability_none"), pa.float64())
    | {"caution": pa.string()}
    | {f"evidence_{kind}": pa.float64() for kind in MATCH_EVIDENCE}
    | dict(zip(DISGUISE_COLUMNS, (pa.float64(), pa.string(), pa.string()), strict=True))
)
_PRIOR, _WATCH_PRIOR = 0.1, 0.02
_UNWATCHED_SHARE = 0.2
"""Of the new accounts that are no watched account, the share that is taken to be some other earlier account."""

SHORTLIST = 150
"""Of a large index, at least so many accounts are measured for their likeness."""
_SAMPLED = 100
"""So many others stand for all the rest."""


class _Met(NamedTuple):
    """The accounts of the index against which a new one is measured."""

    numbers: np.ndarray
    stands_for: np.ndarray
    """How many earlier accounts each one stands for. That is 0 for the new account itself."""
    listed: np.ndarray
    """Whether each is a candidate: a watched account, or without a watch list any earlier one."""

    @classmethod
    def of(
        cls,
        new: Newcomer,
        asked: list[Writers],
        index: StoredIndex,
        watched: Collection[str] | None,
        settings: CheckSettings,
        identity: Identity | None,
    ) -> _Met:
        """Chooses the nearest, the watched, those tied to it by more than style, and a sample of the rest."""

        def numbers(names: Iterable[str]) -> np.ndarray:
            return np.array([number for number in map(index.numbers.get, names) if number is not None], int)

        own, wanted, everyone = numbers([new.account]), numbers(watched or ()), len(index.known)
        shortlisting = bool(index.shortlists) and watched is None  # Otherwise all candidates are measured anyway.
        beyond_writing = identity.tied_to(new.account, by_likeness=shortlisting) if identity else ()
        tied = numbers({*new.copied_from, *beyond_writing})
        near = (index.near(writers, max(SHORTLIST, 2 * settings.candidates)) for writers in asked)
        chosen = np.unique(np.concatenate([own, wanted, tied, *near]))
        # Blocks are drawn by a hash of the names, so steps of the golden ratio through them give a fair sample.
        sample = np.setdiff1d((np.arange(_SAMPLED) * 0.6180339887 % 1 * everyone).astype(int), chosen)
        met = np.union1d(chosen, sample)
        stands_for = np.where(np.isin(met, sample), (everyone - len(chosen)) / max(len(sample), 1), ~np.isin(met, own))
        return cls(met, stands_for, (stands_for > 0) & (watched is None or np.isin(met, wanted)))

    @property
    def candidates(self) -> int:
        return round(self.stands_for[self.listed].sum())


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
    asked = [Writers.of(own, index.space) for own in (new.history, new.with_copies)[: 1 + bool(new.copied_from)]]
    met = _Met.of(new, asked, index, watched, settings, identity)
    if not met.listed.any():
        return pa.RecordBatch.from_pylist([], matches_schema(identity))
    scored = _scored(asked[0], is_too_short(new.history, settings), index, met, settings)
    names, stands_for = scored["name"], np.log10(met.stands_for[met.listed])
    if new.copied_from:
        # Evaders do post their old text again. Its writer may come first for that, but never with more than the prior.
        copied = _scored(asked[1], is_too_short(new.with_copies, settings), index, met, settings)
        copied["ratio"] = capped(copied["ratio"], math.log10(met.candidates))
        lifted = np.array([name in new.copied_from for name in names]) & (copied["ratio"] > scored["ratio"])
        lifted |= np.array([name in new.imitated for name in names])
        scored = {key: np.where(lifted, copied[key], scored[key]) for key in scored}

    prior, ratios = prior_share(settings, watching=watched is not None), scored["ratio"]
    odds = ratios + math.log10(prior / (1 - prior) / met.candidates)
    further, added = (
        _beyond_writing(new.account, names, odds, stands_for, identity) if identity else ({}, np.zeros(len(names)))
    )
    ratios, odds = ratios + added, odds + added
    total = _log10_sum(np.append(odds + stands_for, 0))
    count = len(names) if watched else min(settings.candidates, len(names))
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
        **{name: scored[name][best] for name in DISGUISE_COLUMNS},
        **{name: cells[best] for name, cells in further.items()},
    }
    return pa.record_batch(columns, schema=matches_schema(identity))


def _beyond_writing(
    account: str, names: np.ndarray, odds: np.ndarray, stands_for: np.ndarray, identity: Identity
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Returns IDENTITY_COLUMNS for the candidates `names`, and what those add to their log10 `odds` against none."""
    alone = 10 ** (odds - _log10_sum(np.append(odds + stands_for, 0)))
    chance = np.clip(alone, 1e-300, 1 - 1e-12)
    weighed = identity.weigh(np.full(len(names), account, object), names, np.log10(chance / (1 - chance)))
    columns = {name: cells.to_numpy(object, na_value=None) for name, cells in weighed.items()}
    return {"probability_writing": alone, **columns}, weighed.drop(columns="shared").sum(axis=1).to_numpy()


def _scored(asked: Writers, is_short: bool, index: StoredIndex, met: _Met, settings: CheckSettings) -> Columns:
    """Returns the `name`, the evidence, the guarded `ratio` and its cautions, for the listed of the accounts `met`."""
    found, unlisted = against(asked, index, met.numbers), ~met.listed & (met.stands_for > 0)
    earlier = round(met.stands_for.sum())
    cohort = cohort_fits({own.name: found[own.name][met.stands_for > 0] for own in OVERALL}, earlier)
    weighed = index.model.check.weigh(found | cohort, CHECK_MEASURES)
    scores, words = np.sum([*weighed.evidence.values()], axis=0), np.minimum(found["words_a"], found["words_b"])
    others = np.full(len(scores), -_against_the_list(scores[unlisted], met.stands_for[unlisted]))
    too_little = (words < settings.fewest_words) | is_short
    ratio, language = guarded(scores + others, words, found["oddness"], too_little, earlier, met.candidates)
    told = {
        "name": found["account_b"],
        "others": others,
        "ratio": ratio,
        "too_little": too_little,
        "language": language,
    }
    return {name: own[met.listed] for name, own in (weighed.evidence | disguise_columns(found, weighed) | told).items()}


def against(asked: Writers, index: StoredIndex, numbers: np.ndarray) -> Columns:
    """Returns how the posts of one account fit the writers with these rising `numbers`, and who was `compared`."""
    known = index.known if len(numbers) == len(index.known) else WriterBlocks([index.known.take(numbers)])
    return against_all(asked, known) | {"compared": known["compared"]}


def _against_the_list(unwatched: np.ndarray, stands_for: np.ndarray) -> float:
    """Returns in log10 units how much the unwatched accounts that fit well speak against every watched one."""
    if not len(unwatched):
        return 0
    came_back = _log10_sum(unwatched + np.log10(stands_for)) + math.log10(_UNWATCHED_SHARE / stands_for.sum())
    return _log10_sum(np.array([came_back, math.log10(1 - _UNWATCHED_SHARE)]))


def _log10_sum(logs: np.ndarray) -> float:
    return float(logs.max() + np.log10(np.sum(10 ** (logs - logs.max()))))


def _caution(new: Newcomer, candidate: str, too_little: bool, language: str, added: float) -> str | None:
    little = LITTLE_TEXT if added >= TELLING else TOO_LITTLE_TO_TELL
    cautions = [little * bool(too_little), language, COPIED_PASSAGE * (candidate in new.copied_from)]
    return "; ".join(filter(None, cautions)) or None
