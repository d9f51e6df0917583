"""The JSON API, which the desk's own pages use as a bot does. docs/api.md describes it."""

from itertools import islice
from typing import Any

from flask import Blueprint, g

from samehand.record.decisions import Decision, Pair
from samehand.report.page import render_macro
from samehand.report.pair_view import why_not_compared
from samehand.review.decisions import decisions_view
from samehand.review.desk import requests
from samehand.review.desk.requests import asked_pair, from_address, from_json, opened

DECISIONS_AT_ONCE = 1000

api = Blueprint("api", __name__, url_prefix="/api")
Json = dict[str, Any]


@api.get("/run")
def run() -> Json:
    desk = opened()
    return {
        "run": desk.run.stamp,
        "reviewer": g.reviewer,
        "terms": desk.terms.privacy.terms,
        "revision": str(desk.run.record.revision()),
    }


@api.get("/queue")
def queue() -> Json:
    return {"run": opened().run.stamp, "pairs": opened().queue.rows(opened().decisions.histories())}


@api.get("/accounts")
def accounts() -> Json:
    desk, asked = opened(), from_address(requests.Searched)
    found, watched, histories = desk.search(asked.q, exact=asked.exact), desk.watched(), desk.decisions.histories()
    return {
        "total": found.total,
        "accounts": [
            {"name": row["account"], "posts": row["posts"], "not_compared": why_not_compared(row)}
            | {"watched": row["account"] in watched}
            for row in found.accounts
        ],
        "pairs": [desk.queue.row(link, histories) for link in found.links],
        "advice": found.advice,
    }


@api.get("/compare")
def compare() -> Json:
    pair = asked_pair()
    return {"run": opened().run.stamp, **opened().pairs.view(pair), **_decisions(pair)}


@api.get("/parts")
def parts() -> Json:
    """The same pair in HTML, for the page."""
    pair = asked_pair()
    rendered, decided = opened().rendered(pair), _decisions(pair)
    history = render_macro("pair.html", "history", decided["decisions"])
    html = {"heading": rendered.heading, "evidence": rendered.evidence, "history": history}
    return {"run": opened().run.stamp, "accounts": pair, "status": rendered.status, "html": html, **decided}


@api.post("/decide")
def decide() -> Json:
    desk, asked = opened(), from_json(requests.Decided)
    pair, seen = desk.pair(asked.a, asked.b), asked.run or desk.run.stamp["id"]
    desk.decisions.decide(Decision(*pair, asked.verdict, g.reviewer, asked.note.strip(), run=seen))
    return {"accounts": pair, **_decisions(pair)}


@api.get("/decisions")
def decisions() -> Json:
    logged = opened().decisions.log.numbered(from_address(requests.Since).after).items()
    return {"decisions": [{"id": number, **row._asdict()} for number, row in islice(logged, DECISIONS_AT_ONCE)]}


@api.post("/check")
def check() -> Json:
    answer = requests.checked()
    return {
        "run": opened().run.stamp,
        "prior": answer.prior,
        "matches": answer.matches.to_pylist(),
        "rejected": [{key: row.get(key) for key in ("position", "reason", "detail")} for row in answer.rejected],
        "notes": answer.notes,
    }


@api.get("/watch")
def watched() -> Json:
    return {"accounts": opened().watched()}


@api.post("/watch")
def watch() -> Json:
    opened().watch(from_json(requests.OneAccount).account, g.reviewer)
    return watched()


@api.delete("/watch")
def unwatch() -> Json:
    opened().unwatch(from_address(requests.OneAccount).account, g.reviewer)
    return watched()


def _decisions(pair: Pair) -> Json:
    return decisions_view(opened().decisions.history(pair), g.reviewer)
