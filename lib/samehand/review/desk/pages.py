"""The desk's pages. All lie side by side and link by relative addresses, so a proxy may put them under any path."""

import io
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, current_app, g, redirect, request, send_file
from werkzeug import Response

from samehand.errors import InputError
from samehand.record.checks import LAPSE_DAYS, UNNAMED
from samehand.record.watch import UNDO_DAYS
from samehand.report.page import render_page
from samehand.report.wording import for_moderators
from samehand.review.case_file import case_file, file_name
from samehand.review.desk import checks, requests
from samehand.review.desk.frame import Frame, gaps
from samehand.review.desk.groups import groups_now
from samehand.review.desk.person import person
from samehand.review.desk.requests import LONGEST_NOTE, asked_pair, from_address, opened, opened_standing
from samehand.review.finished_run import UnknownAccountError

pages = Blueprint("pages", __name__)
# The form that asks for a token posts to whichever page was wanted.
_METHODS = ["GET", "POST"]
_NOT_YET = "It has too few posts here to be compared yet. The next run takes in what there is."


@pages.route("/", methods=_METHODS)
@pages.route("/pairs", methods=_METHODS)
def inbox() -> str:
    return _page("pairs", "links_pairs.html")


@pages.route("/pair", methods=_METHODS)
def pair() -> tuple[str | bytes, int]:
    try:
        named, _ = asked_pair()
    except InputError as refusal:  # The page asks the API too, and shows its reason beside the list.
        return inbox(), status_of(refusal)
    desk, reader = opened(), (g.reviewer, g.read_only)
    if reader not in desk.frames:
        shown = gaps("heading", "evidence", "history", "query")
        desk.frames[reader] = Frame(_page("pairs", "links_pairs.html", shown=shown))
    standing = opened_standing()
    parts = desk.rendered(named, standing)._asdict() | {"history": desk.history(named, standing)}
    return desk.frames[reader].filled(**parts, query=urlencode({"a": named[0], "b": named[1]})), 200


@pages.route("/<any(trust, apart):tab>", methods=_METHODS)
def overview(tab: str) -> str:
    return _page(tab, f"links_{tab}.html")


@pages.route("/groups", methods=_METHODS)
def groups() -> str:
    return _page("groups", "links_groups.html", **groups_now(opened()))


@pages.route("/person", methods=_METHODS)
def one_person() -> str:
    shown = person(opened(), from_address(requests.OneAccount).account)
    return _page("person", "desk_person.html", person=shown, watched=opened().pairs.standing().watched)


@pages.route("/watch", methods=_METHODS)
def watch() -> str:
    desk = opened()
    about = {name: _NOT_YET * (not desk.run.is_indexed(name)) for name in desk.record.watch.accounts()}
    removed = {own.account: f"Taken off by {own.reviewer} on {own.time[:10]}." for own in desk.record.watch.removed()}
    accounts = [
        {"name": name, "about": words, "removed": name in removed} for name, words in sorted((about | removed).items())
    ]
    return _page("watch", "desk_watch.html", rows=accounts, undo_days=UNDO_DAYS)


@pages.route("/check", methods=_METHODS)
def check() -> Response | tuple[str, int]:
    desk, refusal = opened(), None
    if request.method == "POST":
        try:
            return redirect(f"check?id={checks.in_its_turn(checks.stored_answer)}", 303)
        except InputError as error:
            refusal = for_moderators(str(error), desk.run.folder) or "These posts cannot be read."
    elif "id" in request.args:
        asked = from_address(requests.OpenCheck)
        context = checks.check_context(requests.stored_check(asked.id), asked.a, asked.b)
        decides = not g.read_only and context["finding"]["account"] != UNNAMED
        page_data = {"check": asked.id, "pair": context["pair"]}
        return _page("check", "desk_case.html", page_data, decides=decides, **context), 200
    context = {"form": request.form, "refusal": refusal, "watched": desk.pairs.standing().watched}
    context |= {"recent": desk.record.checks.recent(), "platforms": desk.terms.privacy.identities.platforms}
    return _page("check", "desk_check.html", lapse_days=LAPSE_DAYS, **context), 400 if refusal else 200


@pages.route("/case", methods=_METHODS)
def case() -> Response:
    desk, (named, shown) = opened(), asked_pair()
    page = io.BytesIO(case_file(desk.run, desk.pairs, named, shown).encode())
    return send_file(page, "text/html", as_attachment=True, download_name=file_name(named))


@pages.post("/sign-out")
def sign_out() -> Response:
    response = redirect("pairs", 303)
    response.delete_cookie(current_app.config["ACCESS"].cookie)
    return response


def status_of(refusal: InputError) -> int:
    return 404 if isinstance(refusal, UnknownAccountError) else 400


def _page(tab: str, template: str, for_scripts: dict[str, Any] | None = None, /, **context: Any) -> str:
    desk, limit = opened(), current_app.config["MAX_CONTENT_LENGTH"]
    page_data = {"tab": tab, "run": desk.run.stamp["id"], "terms": desk.terms.privacy.terms, "upload_limit": limit}
    page_data |= {"at_least": desk.context["at_least"], "reviewer": g.reviewer, "read_only": g.read_only, "pair": None}
    own = {"tab": tab, "template": template, "reviewer": g.reviewer, "decides": not g.read_only}
    own |= {"longest_note": LONGEST_NOTE, "page_data": page_data | (for_scripts or {})}
    return render_page("desk.html", served=True, **desk.context | own | context)
