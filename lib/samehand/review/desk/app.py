"""Puts the desk together, and runs it."""

import logging
import socket
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flask import Flask, jsonify, make_response, request
from waitress import create_server, wasyncore
from werkzeug import Response
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from samehand.errors import InputError
from samehand.record.database import RecordError
from samehand.record.reviewers import Reviewer, login_name, new_token, token_digest
from samehand.report.page import render_page
from samehand.report.wording import for_moderators
from samehand.review.desk.access import LOOPBACK, Access
from samehand.review.desk.api import api
from samehand.review.desk.chores import Chores
from samehand.review.desk.following import Follower
from samehand.review.desk.pages import pages, status_of
from samehand.review.desk.requests import revision
from samehand.review.terms import OutdatedRunError
from samehand.settings import Settings
from samehand.steps.remembering import with_remembered
from samehand.steps.webhook import send_alerts

MEGABYTE = 10**6
_THREADS = 24
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # Each page states the rest of its policy itself.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    port: int = 8765
    allowed_hosts: Sequence[str] = ()
    user_header: str | None = None
    upload_megabytes: float = 20
    queue_length: int = 2000
    settings: Settings = field(default_factory=Settings)


class Desk:
    """Listens from the moment that it is made, and answers while `run` lasts."""

    def __init__(self, folder: Path, options: Options) -> None:
        self._follower, self._stopped = Follower(folder, options.queue_length), threading.Event()
        self._follower.current()
        self._chores, self._settings = Chores(self._stopped), options.settings
        listening = _listening(options.host, options.port)
        host, port = listening.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.address, self.token = f"http://{f'[{host}]' if ':' in host else host}:{port}/", new_token()
        hosts = {host, *options.allowed_hosts}.difference(LOOPBACK)
        self.owner = Reviewer(login_name(), token_digest(self.token), proxy=True)
        access = Access(
            lambda: self._follower.reviewers(revision()), self.owner, f"samehand-{port}", hosts, options.user_header
        )
        self.app = _app(folder, options, FOLLOWER=self._follower, ACCESS=access, CHORES=self._chores)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
        self._channels: dict = {}
        self._server = create_server(
            self.app,
            self._channels,
            sockets=[listening],
            threads=_THREADS,
            ident="samehand",
            connection_limit=500,
            clear_untrusted_proxy_headers=False,  # X-Forwarded-Proto can only make the cookie stricter.
            # Waitress refuses in bare words, so it leaves the near misses to the application.
            max_request_body_size=2 * self.app.config["MAX_CONTENT_LENGTH"],
        )

    def run(self) -> None:
        """Returns after `stop`, or on Ctrl-C."""
        self._chores.start("open the latest run", lambda: self._follower.prepare(self._stopped), 1)
        self._chores.start("send the alerts", self._send_alerts, 1)
        self._chores.start("delete what has lapsed", self._lapse, 3600)
        try:
            while not self._stopped.is_set():
                wasyncore.loop(timeout=0.2, use_poll=True, map=self._channels, count=1)
        finally:
            self.stop()
            self._server.task_dispatcher.shutdown()
            wasyncore.close_all(self._channels)

    def stop(self) -> None:
        self._stopped.set()

    def _send_alerts(self) -> None:
        record = self._follower.record
        send_alerts(record, with_remembered(self._settings, record, sections=["webhook"]).webhook)

    def _lapse(self) -> None:
        record = self._follower.record
        if record.exists():
            record.checks.lapse()
            record.pushed.lapse()


def _app(folder: Path, options: Options, **parts: object) -> Flask:
    app, limit = Flask(__name__, static_folder=None), round(options.upload_megabytes * MEGABYTE)
    app.config.update(parts, SETTINGS=options.settings)
    app.config.update(MAX_CONTENT_LENGTH=limit, MAX_FORM_MEMORY_SIZE=limit)
    app.before_request(app.config["ACCESS"].admit)
    app.register_blueprint(api)
    app.register_blueprint(pages)

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    def refuse_input(error: InputError) -> Response:
        status = 503 if isinstance(error, OutdatedRunError | RecordError) else status_of(error)
        return _refusal(status, for_moderators(str(error), folder) or "The desk cannot do that.")

    @app.errorhandler(HTTPException)
    def refuse_request(error: HTTPException) -> Response:
        words = {
            RequestEntityTooLarge: f"The desk takes up to {options.upload_megabytes:g} MB at once.",
            InternalServerError: "The desk could not answer. Its log says why, so tell whoever runs it.",
        }
        return _refusal(error.code or 500, words.get(type(error), error.description))

    return app


def _refusal(status: int, words: str | None) -> Response:
    if request.path.startswith("/api/"):
        response = make_response(jsonify(error=words), status)
    else:
        response = make_response(render_page("desk_refusal.html", served=True, status=status, words=words), status)
    response.headers.update({401: {"WWW-Authenticate": "Bearer"}, 503: {"Refresh": "5"}}.get(status, {}))
    return response


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from None
