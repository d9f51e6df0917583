"""Which requests the desk answers, and in whose name."""

import hmac
from collections.abc import Callable, Collection
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from flask import g, redirect, request
from werkzeug import Response
from werkzeug.exceptions import Forbidden, Unauthorized

from samehand.record.reviewers import READER, Reviewer, checked_name, token_digest

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_READING = ("GET", "HEAD")
_CHANGING_NOTHING = ("api.check", "pages.sign_out")
_SIGNED_IN_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Access:
    reviewers: Callable[[], Collection[Reviewer]]
    owner: Reviewer
    """Whoever started the server. Their token ends with it."""
    cookie: str
    """Its name. Cookies know no ports, so two desks on one machine need two names."""
    hosts: Collection[str] = ()
    """The further names under which the desk may be reached, in lower case."""
    user_header: str | None = None

    def admit(self) -> Response | None:
        """Sets `g.reviewer` and `g.read_only`, or refuses. A token in a page's address or form becomes a cookie."""
        self._check_host()
        self._check_site()
        if request.blueprint == "pages" and (token := _offered_token()):
            self._holder(token, self.reviewers())
            return self._signed_in(token)
        given = request.authorization
        bearer = given.token if given and given.type == "bearer" else None
        listed = self.reviewers()
        holder = self._holder(bearer or request.cookies.get(self.cookie, ""), listed)
        g.reviewer = self._name(holder)
        readers = {own.name.casefold() for own in listed if own.role == READER}
        is_named = g.reviewer != holder.name  # By a proxy.
        g.read_only = holder.role == READER or (is_named and g.reviewer.casefold() in readers)
        if g.read_only and request.method not in _READING and request.endpoint not in _CHANGING_NOTHING:
            raise Forbidden("You can read here, but change nothing. Ask whoever runs the desk for more.")
        return None

    def _check_host(self) -> None:
        """Refuses a foreign host name: one that resolves to this machine would let its site read the answers."""
        if _host_name(f"//{request.host}") not in (*LOOPBACK, *self.hosts):
            raise Forbidden("The desk is not served under this host name. Whoever runs it can allow the name.")

    def _check_site(self) -> None:
        """Refuses requests from other sites, except links to pages, which change nothing and cannot be read there."""
        origin, headers = request.origin, request.headers
        is_link = request.method in _READING and headers.get("Sec-Fetch-Dest") == "document"
        site = headers.get("Sec-Fetch-Site")
        if site:
            is_own = site in ("same-origin", "none") or (is_link and request.blueprint == "pages")
        else:  # Browsers send that header only over HTTPS and to this machine. A proxy may have rewritten Host.
            is_own = origin is None or origin.partition("://")[2] == request.host or _host_name(origin) in self.hosts
        if not is_own:
            raise Forbidden("The desk takes no requests from other sites.")

    def _holder(self, token: str, listed: Collection[Reviewer]) -> Reviewer:
        digest = token_digest(token)
        for reviewer in (self.owner, *listed):
            if hmac.compare_digest(reviewer.digest, digest):
                return reviewer
        raise Unauthorized("This token is wrong, or no longer valid." if token else "The desk needs your token.")

    def _name(self, holder: Reviewer) -> str:
        named = request.headers.get(self.user_header) if self.user_header and holder.proxy else None
        if named:
            return checked_name(named.encode("latin-1").decode(errors="replace"))  # WSGI gives bytes as Latin-1.
        if holder.proxy and holder is not self.owner:
            raise Unauthorized("The proxy did not say who you are. Tell whoever runs the desk.")
        return holder.name

    def _signed_in(self, token: str) -> Response:
        """Leads to the same page, without the token in its address."""
        query = urlencode([item for item in request.args.items(multi=True) if item[0] != "token"])
        response = redirect(f".{request.path}{'?' * bool(query)}{query}", 303)
        secure = request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(self.cookie, token, _SIGNED_IN_SECONDS, httponly=True, samesite="Lax", secure=secure)
        return response


def _offered_token() -> str:
    in_form = request.form.get("token") if request.mimetype == "application/x-www-form-urlencoded" else None
    return (in_form or request.args.get("token", "")).strip()


def _host_name(address: str) -> str | None:
    try:
        return urlsplit(address).hostname
    except ValueError:
        return None
