"""The desk's pages. All lie side by side and link by relative addresses, so a proxy may put them under any path."""

import io
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, current_app, g, redirect, request, send_file
from werkzeug import Response

from samehand.errors import InputError
from samehand.report.page import render_macro, render_page
from samehand.review.case_file import case_file, file_name
from samehand.review.decisions import decisions_view
from samehand.review.desk.frame import Frame, gaps
from samehand.review.desk.requests import LONGEST_NOTE, asked_pair, checked, opened
from samehand.review.findings import page_context
from samehand.review.finished_run import UnknownAccountError

FINDINGS_SHOWN = 50

pages = Blueprint("pages", __name__)
# The form that asks for a token posts to whichever page was wanted.
_METHODS = ["GET", "POST"]


@pages.route("/", methods=_METHODS)
@pages.route("/pairs", methods=_METHODS)
def pairs() -> str:
    return _page("pairs", shown=None)


@pages.route("/pair", methods=_METHODS)
def pair() -> tuple[str | bytes, int]:
    try:
        named = asked_pair()
    except InputError as refusal:  # The page asks the API too, and shows its reason beside the list.
        return _page("pairs", shown=None), status_of(refusal)
    desk = opened()
    if g.reviewer not in desk.frames:
        desk.frames[g.reviewer] = Frame(_page("pairs", shown=gaps("heading", "evidence", "history", "query")))
    history = render_macro("pair.html", "history", decisions_view(desk.decisions.history(named))["decisions"])
    query = urlencode({"a": named[0], "b": named[1]})
    return desk.frames[g.reviewer].filled(**desk.rendered(named)._asdict(), history=history, query=query), 200


@pages.route("/<any(groups, trust, apart):tab>", methods=_METHODS)
def overview(tab: str) -> str:
    return _page(tab)


@pages.route("/watch", methods=_METHODS)
def watch() -> str:
    return _page("watch", watched=opened().watched())


@pages.route("/check", methods=_METHODS)
def check() -> tuple[str, int]:
    context: dict[str, Any] = {"form": request.form, "watched": opened().watched(), "answer": None, "refusal": None}
    if request.method == "POST":
        try:
            context["answer"] = page_context(checked(), opened().run, FINDINGS_SHOWN)
        except InputError as refusal:
            context["refusal"] = str(refusal)
    return _page("check", **context), 400 if context["refusal"] else 200


@pages.route("/case", methods=_METHODS)
def case() -> Response:
    desk, named = opened(), asked_pair()
    page = io.BytesIO(case_file(desk.run, desk.pairs, desk.decisions, named).encode())
    return send_file(page, "text/html", as_attachment=True, download_name=file_name(named))


@pages.post("/sign-out")
def sign_out() -> Response:
    response = redirect("pairs", 303)
    response.delete_cookie(current_app.config["ACCESS"].cookie)
    return response


def status_of(refusal: InputError) -> int:
    return 404 if isinstance(refusal, UnknownAccountError) else 400


def _page(tab: str, **context: Any) -> str:
    desk, limit = opened(), current_app.config["MAX_CONTENT_LENGTH"]
    page_data = {"tab": tab, "run": desk.run.stamp["id"], "terms": desk.terms.privacy.terms, "upload_limit": limit}
    page_data |= {"at_least": desk.context["at_least"]}
    context |= {"tab": tab, "reviewer": g.reviewer, "longest_note": LONGEST_NOTE, "page_data": page_data}
    return render_page("desk.html", served=True, **desk.context, **context)
