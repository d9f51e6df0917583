"""Trains `check` on the corpus's own accounts: their later posts play new accounts, who came back or are strangers."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from samehand.linkage.encoding.daily import apart_within
from samehand.linkage.matching.excerpts import Excerpt, characters
from samehand.linkage.matching.model import USUAL_INTERCEPT, USUAL_WEIGHTS, MatchModel
from samehand.linkage.matching.space import MatchSpace
from samehand.linkage.matching.writers import KNOWN_TEXT, NEW_TEXT, Writers, measured, standardised

_SIZES = {3: 0.1, 5: 0.3, 10: 0.3, 20: 0.3}
_FEWEST_KNOWN_POSTS, _FEWEST_LATER_POSTS, _FEWEST_ACCOUNTS, _MOST_EXAMPLES = 8, 4, 10, 1200
_UNKNOWN_SHARE = 0.1
"""The chance that a pretend stranger's match is right after all: the corpus has second accounts of its own."""
_ENCODED_AT_ONCE = 250
_RIVALS, _OF_THE_REST = 60, 30
_PULL, _INTERCEPT_PULL = 20.0, 2.0
"""The precision with which a weight is drawn to its usual value, which is all that a small corpus has to go by."""


def fit_matcher(sample: Sequence[Excerpt], seed: int) -> tuple[MatchSpace, MatchModel]:
    """Fits to a `sample` of accounts that have text. The weights are learnt in a space that saw no later post."""
    span = max(excerpt.seconds[-1] for excerpt in sample) - min(excerpt.seconds[0] for excerpt in sample)
    gap, rng = apart_within(span), np.random.default_rng(seed)
    cuts = [cut_by_time(excerpt, gap, rng) for excerpt in sample]
    earlier = [known for known, _ in cuts]
    asked = (
        [(row, new) for row, (_, later) in enumerate(cuts) for new in later] if len(sample) >= _FEWEST_ACCOUNTS else []
    )
    asked = [asked[at] for at in rng.permutation(len(asked))[:_MOST_EXAMPLES]]
    centres = {KNOWN_TEXT: float(np.median(np.log(50 + characters(earlier)))), NEW_TEXT: 6.0}
    fitted = np.array([*USUAL_WEIGHTS.values(), USUAL_INTERCEPT])
    if asked:
        space = MatchSpace.fit(earlier, gap)
        found = measured([new for _, new in asked], space, [Writers.of(some, space) for some in _blocks(earlier)])
        found |= {name: found[name] - np.float32(centre) for name, centre in centres.items()}
        fitted = _softmax(*_lists(found, np.array([row for row, _ in asked]), space), fitted)
    *weights, intercept = fitted.round(4).tolist()
    by_name = dict(zip(USUAL_WEIGHTS, weights, strict=True))
    model = MatchModel(weights=by_name, centres=centres, intercept=intercept, examples=len(asked))
    return MatchSpace.fit(sample, gap), model


def _blocks(excerpts: Sequence[Excerpt]) -> list[Sequence[Excerpt]]:
    return [excerpts[start : start + _ENCODED_AT_ONCE] for start in range(0, len(excerpts), _ENCODED_AT_ONCE)]


def cut_by_time(excerpt: Excerpt, gap: float, rng: np.random.Generator) -> tuple[Excerpt, list[Excerpt]]:
    """Returns an account's earlier posts, and up to three runs of posts that open a sitting `gap` seconds later."""
    total, position = len(excerpt), np.arange(len(excerpt))
    starts, before = excerpt.breaks(gap)
    usable = (before >= _FEWEST_KNOWN_POSTS) & (total - starts >= _FEWEST_LATER_POSTS)
    if not usable.any():
        return excerpt, []
    starts, before = starts[usable], before[usable]
    wanted = max(total - 20, 0.7 * total) if total < 60 else 0.66 * total
    best = np.argmin(np.abs(starts - wanted) + starts - before)
    remaining, later = starts[best:], []
    for size in rng.choice(list(_SIZES), 3, p=list(_SIZES.values())):
        if len(remaining):
            later.append(excerpt.only((position >= remaining[0]) & (position < remaining[0] + size)))
            remaining = remaining[remaining >= remaining[0] + size]
    return excerpt.only(position < before[best]), later


def _lists(found: dict[str, np.ndarray], own: np.ndarray, space: MatchSpace) -> tuple[np.ndarray, np.ndarray]:
    """Lists each new account's candidates twice: among everyone, and then as a stranger, without its `own` account.

    A list holds its own account first, its strongest rivals, and a sample that stands for the rest. Returns their
    measures (lists, candidates, weights), and the log of the share of the prior that each candidate carries.
    """
    asked, accounts = found[KNOWN_TEXT].shape
    others = np.arange(accounts - 1) + (np.arange(accounts - 1) >= own[:, None])
    present = standardised(found, space)
    absent = standardised({name: np.take_along_axis(values, others, 1) for name, values in found.items()}, space)
    order = np.argsort(-sum(weight * absent[name] for name, weight in USUAL_WEIGHTS.items()), axis=1)
    step = max((accounts - 1 - _RIVALS) // _OF_THE_REST, 1)
    rivals, rest = order[:, :_RIVALS], order[:, _RIVALS + step // 2 :: step]
    kept = np.hstack([rivals, rest])
    places = np.column_stack([own, np.take_along_axis(others, kept, 1)]), np.column_stack([kept[:, 0], kept])
    design = [
        np.stack([*(np.take_along_axis(table[name], at, 1) for name in USUAL_WEIGHTS), np.ones(at.shape)], 2)
        for table, at in zip((present, absent), places, strict=True)
    ]
    shares = np.tile(np.log(np.repeat([1, step], [1 + rivals.shape[1], rest.shape[1]]) / accounts), (2 * asked, 1))
    shares[asked:, 0] = -np.inf
    return np.concatenate(design), shares


def _softmax(design: np.ndarray, shares: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Fits a softmax over each list and "none of them". Half are strangers, so a score is a log likelihood ratio."""
    came_back, pull = np.isfinite(shares[:, 0]), np.array([*[_PULL] * len(USUAL_WEIGHTS), _INTERCEPT_PULL])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = design @ weights + shares
        totals = np.logaddexp(0, logsumexp(scores, 1))
        surprise = np.exp(scores - totals[:, None])
        surprise[came_back, 0] -= 1
        unknown = scores[~came_back] + np.log(_UNKNOWN_SHARE)
        allowed = np.logaddexp(0, logsumexp(unknown, 1))
        surprise[~came_back] -= np.exp(unknown - allowed[:, None])
        value = totals.sum() - scores[came_back, 0].sum() - allowed.sum() + pull @ (weights - usual) ** 2 / 2
        return value, np.tensordot(surprise, design, 2) + pull * (weights - usual)

    return minimize(loss, usual, jac=True, method="BFGS", options={"gtol": 1e-2}).x
