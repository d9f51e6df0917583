"""From a request with new posts to an answer, and from that to a stored check with a page."""

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any, TypeVar

from flask import g, request

from samehand.errors import InputError
from samehand.linkage.scoring.newcomers import NewPost
from samehand.privacy.disguise import Disguise
from samehand.record.checks import LAPSE_DAYS, UNNAMED, Check
from samehand.report.wording import for_moderators
from samehand.review.checking import Answer, redacted
from samehand.review.desk import requests
from samehand.review.desk.pasted import is_table, who_said_what
from samehand.review.desk.requests import UnknownCheckError, opened, served_settings
from samehand.review.findings import checked_accounts, finding, prior_words, worth_a_look
from samehand.review.finished_run import UnknownAccountError
from samehand.review.scoring_threads import in_turn
from samehand.settings import Settings
from samehand.sources.files.exports import Export
from samehand.sources.files.local import read_rows
from samehand.sources.rows.rules import Rules
from samehand.sources.settings import IngestSettings
from samehand.text.names import PSEUDONYM
from samehand.text.platforms import qualified, unqualified

ACCOUNTS_STORED = 50
_SPEAKERS_SHOWN = 20
Result = TypeVar("Result")


def in_its_turn(check: Callable[[], Result]) -> Result:
    """Runs `check` on a scoring thread, with this request at hand."""
    return in_turn(copy_context().run, check)


def answer() -> Answer:
    """Answers for the posts of a JSON body, or for a form."""
    if request.mimetype == "multipart/form-data":
        return _answer_form(requests.from_form(requests.CheckingForm))
    asked = requests.from_json(requests.CheckingPosts)
    signals = as_export(asked.signals, "signals") if asked.signals else None
    return _answer_export(as_export(asked.posts), asked, signals)


def stored_answer() -> int:
    """Answers for a form, stores the check, and returns its id."""
    desk, form = opened(), requests.from_form(requests.CheckingForm)
    terms, found = desk.terms.privacy.terms, _answer_form(form)
    nameless = "".join(desk.terms.privacy.stored_names([qualified(UNNAMED, form.platform)]))
    named = None if list(found.newcomers) == [nameless] else found.shown
    if len(found.newcomers) == 1 and (new := found.newcomers.get(nameless)) and len(new.imitated) == 1:
        (writer,), posts = new.imitated, [post for post, _ in new.posts]
        found = desk.checker.answer_for({(writer, new.platform): posts}, form.watch, _settings(form))
        found.notes.insert(0, f"These are {writer}’s posts, which the last run has read, so they go by that name.")
    accounts = checked_accounts(found, ACCOUNTS_STORED)[:ACCOUNTS_STORED]
    accounts = [own._replace(account=UNNAMED) if own.account == nameless else own for own in accounts]
    typed = _spelt(form.account, form.platform)
    wanted = {typed, *desk.terms.privacy.stored_names([qualified(typed, form.platform)])}
    accounts.sort(key=lambda own: own.account not in wanted)
    notes = [plain for note in found.notes if (plain := for_moderators(note, desk.run.folder))]
    if typed and form.text and wanted.isdisjoint(found.newcomers):
        notes.append("No writer of these posts has the name that you gave. Open the right one, and name it there.")
    if len(found.newcomers) > ACCOUNTS_STORED:
        notes.append(f"These are the {ACCOUNTS_STORED} likeliest of {len(found.newcomers):,} new accounts.")
    with desk.storing(terms):
        number = desk.record.checks.add(accounts, found.prior, notes, g.reviewer)
        if desk.terms.privacy.key:
            desk.learn_names(named if isinstance(named, Disguise) else None, _typed_names(form, typed))
    return number


def check_context(check: Check, account: str, candidate: str) -> dict[str, Any]:
    """Returns the values of a check's page, with that account and candidate open, or else the likeliest."""
    checked = next((own for own in check.accounts if own.account == account), check.accounts[0])
    other = candidate if check.of((checked.account, candidate)) else worth_a_look(checked)
    # Where a run has read some of the posts already, their writer is likely to be the unnamed account itself.
    read = [name for name in checked.copied_from if checked.account == UNNAMED and name != worth_a_look(checked)]
    shown = finding(checked) | {"unnamed": checked.account == UNNAMED, "suggested": [*checked.imitated, *read, ""][0]}
    return {
        "check": check,
        "check_prior": prior_words(check.prior, checked.watching),
        "finding": shown | {"texts": [post["text"] for post in checked.excerpts]},
        "others": [finding(own) for own in check.accounts if own is not checked],
        "lapse_days": LAPSE_DAYS,
        "pair": other and [checked.account, other],
    }


def speakers(text: str, account: str) -> dict[str, list[str]]:
    """Returns each writer's posts in pasted text, as a check would read them."""
    export, said = _pasted(text, account, ""), defaultdict(list)
    rows, _ = read_rows([(export, True, "")], Rules(export.settings), export.name, discreet=False)
    for row in sorted(rows, key=lambda row: (len(row.where or ""), row.where or "")):  # In the order of their lines.
        if row.kind == "post" and not row.reason:
            said[str(row.account)].append(row.text or "")
    return dict(list(said.items())[:_SPEAKERS_SHOWN])


def as_export(rows: list[dict[str, Any]], name: str = "The list of posts") -> Export:
    return Export(name, "\n".join(map(json.dumps, rows)).encode(), IngestSettings(format="jsonl"))


def _typed_names(form: requests.CheckingForm, typed: str) -> Disguise | None:
    """Returns what hides the name that the moderator `typed`, and the display name whose place it took."""
    if not typed or PSEUDONYM.fullmatch(typed):
        return None
    said = who_said_what(form.text, typed) if form.text and not is_table(form.text) else ()
    account, speakers = qualified(typed, form.platform), {post.speaker for post in said}
    return opened().terms.privacy.disguise(
        [account], [(own, account) for own in speakers if own and len(speakers) == 1]
    )


def _answer_form(form: requests.CheckingForm) -> Answer:
    desk, (file, signals) = opened(), map(_uploaded, ("file", "signals"))
    if form.again:
        return _answer_again(form, requests.stored_check(form.again))
    if file and form.text:
        raise InputError("Paste some posts or choose a file, but not both.")
    if export := file or (form.text and _pasted(form.text, form.account, form.platform)):
        return _answer_export(export, form, signals)
    if not form.account:
        raise InputError("Paste some of the new account’s posts first, or give the name of one that the run has read.")
    try:
        name = desk.run.account(desk.as_stored(form.account))["account"]
    except UnknownAccountError as unknown:
        raise InputError(f"{unknown} To check an account that is newer, paste some of its posts.") from None
    return desk.checker.answer_for(desk.checker.stored_posts(name), form.watch, _settings(form))


def _answer_again(form: requests.CheckingForm, check: Check) -> Answer:
    """Checks the posts of an earlier check under another name."""
    desk = opened()
    earlier = next((own for own in check.accounts if own.account == form.earlier_name), None)
    if earlier is None:
        raise UnknownCheckError
    typed = _spelt(form.account, earlier.platform)
    names = desk.terms.privacy.stored_names(
        [typed if desk.run.is_indexed(typed) else qualified(typed, earlier.platform)]
    )
    if not (typed and names):
        raise InputError("Give the user name of an account that has not asked to be forgotten.")
    disguise = desk.terms.privacy.disguise([typed])
    read = (NewPost(post["text"], post["second"], post["mentions"], post.get("thread")) for post in earlier.excerpts)
    posts = [redacted(post, disguise) for post in read]
    settings = _settings(requests.Checking(prior=check.prior))
    return desk.checker.answer_for({(names[0], earlier.platform): posts}, earlier.watching, settings)


def _answer_export(export: Export, asked: requests.Checking, signals: Export | None) -> Answer:
    settings = _settings(asked).model_copy(update={"ingest": export.settings})
    return opened().checker.answer(export, asked.watch, settings, signals, asked.platform)


def _settings(asked: requests.Checking) -> Settings:
    settings = served_settings()
    check = settings.check.model_copy(update={"prior": asked.prior} if asked.prior else {})
    return settings.model_copy(update={"check": check})


def _uploaded(field: str) -> Export | None:
    files = [file for file in request.files.getlist(field) if file.filename]
    if len(files) > 1:
        raise InputError("Choose one file.")
    return Export(str(files[0].filename), files[0].read(), served_settings().ingest) if files else None


def _pasted(text: str, account: str, platform: str) -> Export:
    """Turns pasted text into an export. If only one person speaks, `account` replaces their display name."""
    if is_table(text):
        ingest = served_settings().ingest.model_copy(update={"encoding": "utf-8"})
        return Export("The pasted text", f"{text.strip()}\n".encode(errors="replace"), ingest)
    said = who_said_what(text, account := _spelt(account, platform))
    if not said:
        raise InputError("The pasted text holds no posts, only names and times.")
    names = {speaker: _spelt(speaker, platform) or UNNAMED for speaker in {post.speaker for post in said}}
    if account and len(names) == 1:
        names = dict.fromkeys(names, account)
    return as_export([{"account": names[post.speaker], "text": post.text} for post in said], "The pasted text")


def _spelt(typed: str, platform: str) -> str:
    """Returns a name without a leading @, and in the run's letter case if it has the account."""
    name = typed.strip().removeprefix("@")
    with suppress(UnknownAccountError):
        found = name and unqualified(opened().run.account(qualified(name, platform))["account"], [platform])
        if found.casefold().removeprefix("@") == name.casefold():
            return found
    return name
