"""One pair as plain values: the same for report.html, the review desk with its API, and the case file."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from samehand.linkage.tables import COMPARED, CONFIRMED, DISPUTED, LEAD, MATCH_EVIDENCE, RULED_OUT, TOO_LITTLE
from samehand.report.comparison import active_span, compare, disguise, evidence, identity_evidence
from samehand.report.typing_style import TYPING_STYLE
from samehand.report.wording import Row, label, percent, weight_of_evidence

PARTNERS_SHOWN = 5
NOT_SCORED = "not scored"
"""The status shown for a pair that has no link."""
_READING_ORDER = (DISPUTED, LEAD, CONFIRMED, TOO_LITTLE, NOT_SCORED, RULED_OUT)


def in_reading_order(link: Row) -> tuple[Any, ...]:
    """Disputes and open leads come first: what reviewers have settled needs no second look."""
    strength = (-(link["probability"] or 0), -(link["log10_likelihood_ratio"] or 0))
    return _READING_ORDER.index(link["status"]), *strength, link["account_a"], link["account_b"]


def queue_row(link: Row, posts: Sequence[int | None]) -> dict[str, Any]:
    """Returns what the list of pairs shows of a link whose accounts have so many `posts`."""
    return {
        "accounts": [link["account_a"], link["account_b"]],
        "posts": list(posts),
        "status": link["status"],
        "label": label(link),
        "level": level(link["probability"]) if link["status"] == LEAD else None,
        "cautions": _cautions(link),
        "change": link.get("change") if link.get("change") != "same" else None,
    }


def level(probability: float) -> int:
    """Returns the whole percentage that a lead reaches."""
    return min(math.floor(probability * 100), 99)


def why_not_compared(account: Row) -> str | None:
    """Returns that for a row of the accounts table, or None if the account was compared."""
    if account["status"] == COMPARED:
        return None
    return account["status"] + (f" ({account['reason']})" if account["reason"] else "")


def account_view(name: str, sample: Row | None, partners: Iterable[Row], group: int | None) -> dict[str, Any]:
    """Returns what a page shows of an account. `partners` are its links, likeliest first, each with `partner`."""
    return {
        "name": name,
        "posts": sample["posts"] if sample else None,
        "span": active_span(sample) if sample else "",
        "not_compared": None,
        "group": group,
        "partners": [{"name": link["partner"], "label": label(link)} for link in list(partners)[:PARTNERS_SHOWN]],
    }


def pair_view(
    link: Row, accounts: Sequence[Row], samples: Sequence[Row | None], facts: Row, typing: Sequence[float | None]
) -> dict[str, Any]:
    """Returns what a page shows of a pair. `accounts` and `samples` are in the link's order.

    `facts` are the run's, and `typing` is the average account's.
    """
    a, b = samples
    everyone = facts["accounts_indexed"]
    return {
        "accounts": list(accounts),
        "status": link["status"],
        "label": label(link),
        "prior": facts["prior"],
        "probability": models_probability(link, facts["prior"]),
        "log10_likelihood_ratio": link["log10_likelihood_ratio"],
        "weight": weight_of_evidence(link),
        "evidence": evidence(link),
        "identity": identity_evidence(link),
        "disguise": disguise(link),
        "cautions": _cautions(link),
        "alert": None,
        "common": compare(a, b, everyone) | _side_by_side(a, b, typing) | {"among": everyone} if a and b else None,
    }


def alert_view(match: Row) -> dict[str, Any]:
    """Returns a row of alerts.csv as a pair shows it."""
    return {
        **{key: match[key] for key in ("account", "candidate", "probability", "log10_likelihood_ratio")},
        "label": percent(match["probability"]),
        "weight": weight_of_evidence(match),
        "evidence": evidence(match, MATCH_EVIDENCE),
        "identity": identity_evidence(match),
        "disguise": disguise(match),
        "cautions": _cautions(match),
    }


def models_probability(link: Row, prior: float) -> float | None:
    """Returns the probability that the model gave a link, also where a verdict has since set it to 1 or 0."""
    if link["status"] == TOO_LITTLE or link["log10_likelihood_ratio"] is None:
        return None
    if link["status"] in (CONFIRMED, RULED_OUT):
        return 1 / (1 + (1 - prior) / prior * 10 ** -link["log10_likelihood_ratio"])
    return link["probability"]


def _side_by_side(a: Row, b: Row, averages: Sequence[float | None]) -> dict[str, Any]:
    typing: list[Row] = [
        {"words": words, "shares": [round(share or 0, 3) for share in shares], "average": round(average or 0, 3)}
        for words, average, *shares in zip(TYPING_STYLE, averages, a["typing"], b["typing"], strict=True)
    ]
    return {"typing": [row for row in typing if any(row["shares"])], "hours": [a["hours"], b["hours"]]}


def _cautions(link: Row) -> list[str]:
    return link["caution"].split("; ") if link["caution"] else []
