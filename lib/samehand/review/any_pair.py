"""Scores pairs that `link` did not list, from the index and with that run's model and prior."""

from collections.abc import Collection
from typing import Any

import numpy as np

from samehand.errors import InputError
from samehand.linkage.index import FEWEST_POSTS
from samehand.linkage.scoring.identity import with_identity
from samehand.linkage.scoring.matches import SHORTLIST, against
from samehand.linkage.scoring.probability import with_probability
from samehand.linkage.scoring.unlisted import judged_from_index
from samehand.linkage.settings import LinkSettings
from samehand.linkage.tables import Pair
from samehand.report.wording import Row
from samehand.review.finished_run import FinishedRun


def link_between(run: FinishedRun, a: str, b: str) -> Row:
    """Returns the row of links.parquet for two accounts as the run names them, or the row that they would have."""
    if listed := [link for link in run.links(a) if link["partner"] == b]:
        return listed[0]
    if absent := [name for name in (a, b) if name not in run.index.numbers]:
        raise InputError(f"{absent[0]!r} cannot be scored: it was excluded, or has fewer than {FEWEST_POSTS} posts.")
    return _scored(run, {(min(a, b), max(a, b))})[0] | {"partner": b}


def nearest_partners(run: FinishedRun, account: str) -> list[dict[str, Any]]:
    """Returns the links of an account of the index with its nearest, likeliest first, each with the `partner`."""
    asked = run.index.writers([account])
    fits = against(asked, run.index, run.index.near(asked, SHORTLIST))
    names = fits["account_b"][fits["compared"]][np.argsort(-fits["overall"][fits["compared"]])]
    others = [name for name in names if name != account]
    links = _scored(run, {(min(account, name), max(account, name)) for name in others[: run.settings["candidates"]]})
    found = [link | {"partner": link["account_a" if link["account_b"] == account else "account_b"]} for link in links]
    return sorted(found, key=lambda link: (-link["probability"], link["partner"]))


def _scored(run: FinishedRun, wanted: Collection[Pair]) -> list[dict[str, Any]]:
    settings, accounts = LinkSettings.model_validate(run.settings), run.facts["accounts_in_prior"]
    links = with_probability(judged_from_index(run.index, wanted, accounts, settings), run.facts["prior"])
    links = with_identity(links, run.identity.identity, run.facts["prior"]) if run.identity else links
    return links.astype(object).where(links.notna(), None).to_dict("records")
