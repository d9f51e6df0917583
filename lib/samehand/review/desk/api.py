"""The JSON API, which the desk's own pages use as a bot does. docs/reference/api.md describes it."""

from itertools import islice
from typing import Any

from flask import Blueprint, current_app, g

from samehand.errors import InputError
from samehand.linkage.tables import CONFIRMED
from samehand.record.decisions import Decision, Pair
from samehand.report.page import render_macro
from samehand.report.pair_view import why_not_compared
from samehand.report.wording import counted, for_moderators
from samehand.review.decisions import decisions_view
from samehand.review.desk import arrivals, checks, requests, verdicts
from samehand.review.desk.requests import asked_pair, from_address, from_json, opened, opened_standing, served_settings
from samehand.review.pairs import ordered
from samehand.review.scoring_threads import in_turn
from samehand.steps import watching

DECISIONS_AT_ONCE = 1000

api = Blueprint("api", __name__, url_prefix="/api")
Json = dict[str, Any]


@api.get("/run")
def run() -> Json:
    desk = opened()
    troubles, failures = current_app.config["CHORES"].troubles(), desk.record.deliveries.failures()
    if failures and (held_up := [failures[own.id] for own in desk.record.alerts.open() if own.id in failures]):
        troubles.append(f"The webhook has not taken {counted(len(held_up), 'alert')} yet, as {held_up[0]}.")
    return {
        "run": desk.run.stamp,
        "reviewer": g.reviewer,
        "terms": desk.terms.privacy.terms,
        "revision": requests.revision(),
        "trouble": " ".join(troubles),
    }


@api.get("/queue")
def queue() -> Json:
    return {"run": opened().run.stamp, "pairs": opened().rows()}


@api.get("/accounts")
def accounts() -> Json:
    desk, asked = opened(), from_address(requests.Searched)
    standing = opened_standing()
    found = desk.search(desk.as_stored(asked.q), exact=asked.exact)
    rows = desk.rows(desk.queue.rows_of(found.pairs, standing, found.scored))
    return {
        "total": found.total,
        "accounts": [
            {"name": name, "posts": row["posts"], "not_compared": why_not_compared(row)}
            | {"watched": name in standing.watched}
            | {"confirmed": sorted(own for own, status in standing.partners(name).items() if status == CONFIRMED)}
            for row in found.accounts
            if desk.shows(standing, name := row["account"])
        ],
        "pairs": sorted(rows, key=lambda row: row["decided"] != CONFIRMED),
        "advice": found.advice and for_moderators(found.advice, desk.run.folder),
    }


@api.get("/compare")
def compare() -> Json:
    desk, (pair, check) = opened(), asked_pair()
    is_read = all(map(desk.pairs.is_in_run, pair))
    view = desk.pairs.view(pair, opened_standing(), check if is_read else desk.pairs.check_of(pair, check))
    return {"run": desk.run.stamp, **view, **_decisions(pair)}


@api.get("/parts")
def parts() -> Json:
    """Returns the asked pair as pieces of HTML, for the desk's page."""
    desk, (pair, check) = opened(), asked_pair()
    standing = opened_standing()
    rendered, alert = desk.rendered(pair, standing, check), standing.alerts.get(pair)
    return {
        "run": desk.run.stamp,
        "accounts": pair,
        "status": rendered.status,
        "alert": bool(alert and not alert.dismissed),
        "dismissed": bool(alert and alert.dismissed),
        "html": {"heading": rendered.heading, "evidence": rendered.evidence, "history": desk.history(pair, standing)},
        **_decisions(pair),
    }


@api.post("/decide")
def decide() -> Json:
    desk, asked = opened(), from_json(requests.Decided)
    (pair, check), seen = asked_pair(asked), asked.run or desk.run.stamp["id"]
    changed = verdicts.decide(desk, [Decision(*pair, asked.verdict, g.reviewer, asked.note, run=seen)], check)
    return {"accounts": pair, "changed": changed, **_decisions(pair)}


@api.post("/decide-all")
def decide_all() -> Json:
    desk, asked = opened(), from_json(requests.DecidedAll)
    pairs = [ordered(desk.known(a), desk.known(b)) for a, b in asked.pairs]
    if any(a == b for a, b in pairs):
        raise InputError("A pair needs two different accounts.")
    decided = (Decision(*pair, asked.verdict, g.reviewer, asked.note, run=desk.run.stamp["id"]) for pair in pairs)
    return {"changed": verdicts.decide(desk, decided)}


@api.post("/note")
def note() -> Json:
    asked = from_json(requests.Noted)
    return {"changed": verdicts.add_note(opened(), asked_pair(asked)[0], g.reviewer, asked.note)}


@api.post("/undo")
def undo() -> Json:
    desk, asked = opened(), from_json(requests.ManyPairs)
    verdicts.undo(desk, [ordered(*map(desk.as_stored, pair)) for pair in asked.pairs], g.reviewer)
    return {}


@api.post("/dismiss")
def dismiss() -> Json:
    desk, asked = opened(), from_json(requests.Dismissed)
    pair, _ = asked_pair(asked)
    if not (alerts := [alert for alert in desk.record.alerts.all() if alert.pair == pair]):
        raise InputError("This pair is no alert.")
    for alert in alerts:
        if asked.dismissed:
            desk.record.alerts.dismiss(alert.id, g.reviewer)
        else:
            desk.record.alerts.reopen(alert.id)
    return {"dismissed": asked.dismissed}


@api.get("/decisions")
def decisions() -> Json:
    logged = opened().record.decisions.numbered(from_address(requests.Since).after).items()
    return {"decisions": [{"id": number, **row._asdict()} for number, row in islice(logged, DECISIONS_AT_ONCE)]}


@api.post("/check")
def check() -> Json:
    answer = checks.in_its_turn(checks.answer)
    return {
        "run": opened().run.stamp,
        "prior": answer.prior,
        "matches": answer.matches.to_pylist(),
        "rejected": _rejected(answer.rejected),
        "notes": answer.notes,
    }


@api.post("/posts")
def posts() -> Json:
    desk, asked = opened(), from_json(requests.Pushed)
    export = checks.as_export(asked.posts)
    taken, rejected = in_turn(arrivals.take, desk, export, asked.platform, served_settings(), g.reviewer)
    return {"run": desk.run.stamp, "accounts": taken, "rejected": _rejected(rejected)}


@api.post("/preview")
def preview() -> Json:
    asked = from_json(requests.Pasted)
    speakers = checks.speakers(asked.text, asked.account) if asked.text.strip() else {}
    return {"html": render_macro("desk_preview.html", "who_said_what", speakers, True)}


@api.post("/keep")
def keep() -> Json:
    asked = from_json(requests.Kept)
    opened().record.checks.keep(requests.stored_check(asked.check).id, kept=asked.kept)
    return {"kept": asked.kept}


@api.get("/watch")
def watched() -> Json:
    return {"accounts": opened().record.watch.accounts()}


@api.post("/watch")
def watch() -> Json:
    desk = opened()
    name = desk.known(from_json(requests.OneAccount).account)
    watching.watch(desk.record, [name], g.reviewer)
    return watched()


@api.delete("/watch")
def unwatch() -> Json:
    desk, account = opened(), from_address(requests.OneAccount).account
    with desk.decisions.writing():
        if not desk.record.watch.remove(desk.terms.privacy.stored_names([account]), g.reviewer):
            raise InputError(f"{account!r} is not on the watch list.")
    return watched()


def _decisions(pair: Pair) -> Json:
    return decisions_view(opened().decisions.history(pair), g.reviewer)


def _rejected(rows: list[dict[str, object]]) -> list[Json]:
    return [{key: row.get(key) for key in ("position", "reason", "detail")} for row in rows]
