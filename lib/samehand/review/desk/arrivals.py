"""Checks a new account against the watch list as a bot pushes its posts, and raises the alert."""

import time
from datetime import UTC
from typing import Any

from samehand.errors import InputError
from samehand.linkage.scoring.newcomers import NewPost
from samehand.linkage.tables import BOT, EXCLUDED, RULED_OUT
from samehand.report.wording import for_moderators
from samehand.review.desk.open_run import OpenRun
from samehand.review.findings import checked_accounts
from samehand.settings import Settings
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows
from samehand.sources.rows.rules import Rules

ENOUGH_POSTS, ENOUGH_WORDS = 10, 150
"""Either is enough. Each further look is a further chance of a false alarm, so it waits for twice the posts."""
MOST_POSTS = 320


def take(
    desk: OpenRun, export: Export, platform: str, settings: Settings, reviewer: str
) -> tuple[list[dict[str, Any]], list[dict[str, object]]]:
    """Stores new accounts' posts and checks those with enough. Returns each account's state, and the unusable rows."""
    terms = desk.terms.privacy.terms
    if desk.terms.privacy.key:
        rows, _ = read_rows([(export, True, platform)], Rules(settings.ingest), export.name, discreet=True)
        with desk.storing(terms):
            desk.learn_names(desk.terms.privacy.disguise({row.account for row in rows if row.account}))
    by_account, rejected = desk.checker.storable_posts(export, settings, platform)
    accounts = []
    for (name, own_platform), posts in by_account.items():
        if not _is_new(desk, name, settings):
            accounts.append({"account": name, "state": "not new", "posts": 0, "alert": None})
            continue
        with desk.storing(terms):
            room = max(MOST_POSTS - (had := len(desk.record.pushed.of(name))), 0)
            desk.record.pushed.add(name, posts[:room])
            held, before = [NewPost(*post) for post in desk.record.pushed.of(name)], desk.record.pushed.checked(name)
        words = sum(len(post.text.split()) for post in held)
        is_due = (len(held) >= ENOUGH_POSTS or words >= ENOUGH_WORDS) and len(held) >= 2 * before
        outcome = _checked(desk, name, own_platform, held, settings, reviewer) if is_due else {}
        if room and len(held) == had and not outcome:  # A bot repeats a request whose answer it never got.
            outcome = {"alert": _open_alert(desk, name)}
        accounts.append({"account": name, "state": "waiting", "posts": len(held), "alert": None} | outcome)
    return accounts, rejected


def _is_new(desk: OpenRun, name: str, settings: Settings) -> bool:
    """Tells whether an account is new, by the rule of `link`'s alerts but by today's date."""
    since = time.time() - settings.check.alert_days * 86400
    for row in desk.run.tables["accounts"].rows("account", name):
        if row["status"] in (BOT, EXCLUDED) or (row["first"] and row["first"].replace(tzinfo=UTC).timestamp() < since):
            return False
    return name not in desk.pairs.standing().watched


def _open_alert(desk: OpenRun, name: str) -> dict[str, Any] | None:
    """Returns the row of `matches` behind the account's likeliest open alert, if it has one."""
    alerts = (alert for alert in desk.record.alerts.open() if alert.account == name)
    return next(({"account": name, "candidate": alert.candidate, **alert.match} for alert in alerts), None)


def _checked(
    desk: OpenRun, name: str, platform: str, posts: list[NewPost], settings: Settings, reviewer: str
) -> dict[str, Any]:
    terms = desk.terms.privacy.terms
    try:
        answer = desk.checker.answer_for({(name, platform): posts}, True, settings)
    except InputError as reason:  # The posts are safe, and the next one brings a further try.
        return {"reason": for_moderators(str(reason), desk.run.folder)}
    (checked,), decided = checked_accounts(answer, 1), desk.pairs.standing().partners(name)
    if checked.too_little:
        return {}
    best = [row for row in answer.matches.to_pylist() if decided.get(row["candidate"]) != RULED_OUT][:1]
    alerts = [row for row in best if row["probability"] >= settings.check.alert_probability]
    with desk.storing(terms):
        desk.record.pushed.mark_checked(name)
        if desk.record.alerts.add(alerts):  # The check holds the posts that the alert's page shows.
            desk.record.checks.keep(desk.record.checks.add([checked], answer.prior, [], reviewer))
    return {"state": "checked", "alert": next(iter(alerts), None)}
