"""Decides which requests reach the pages at all."""

import re
import secrets
from collections.abc import Collection
from typing import Any
from urllib.parse import urlencode, urlsplit

from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher
from tornado.web import RequestHandler

from explorer.app import site
from explorer.app.visitors import COOKIE, Visitors

CODE_COOKIE = "fda_explorer_code"
TYPED = "code-typed"  # the form sends it, and a link does not
# No letter that is easily taken for another. Ten of them are 49 bits.
CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(10))


class Gate(Matcher):
    """Matches the requests to turn away. Panel has further routes, some of which read files."""

    def __init__(self, pages: Collection[str], prefix: str, code: str | None) -> None:
        self.prefix, self.code = prefix, code
        self._ours = re.compile(
            rf"{re.escape(prefix)}/(({'|'.join(pages)})(/ws)?|(assets|static)/.+|manual(/.*)?)?"
        )

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return (
            None if self.serves(request) and self.admits(request) and "code" not in request.arguments else {}
        )

    def serves(self, request: HTTPServerRequest) -> bool:
        # A link that names a Bokeh session would put two visitors in the same one.
        names_session = any(name.startswith("bokeh-") for name in request.arguments)
        foreign = urlsplit(request.headers.get("Origin", f"//{request.host}")).netloc != request.host
        # Any site can point its own name at 127.0.0.1, and its scripts would then pass for ours.
        rebound = self.code is None and request.host_name not in LOOPBACK_NAMES
        return bool(self._ours.fullmatch(request.path)) and not (names_session or foreign or rebound)

    def admits(self, request: HTTPServerRequest) -> bool:
        cookie = request.cookies.get(CODE_COOKIE)
        return self.is_code(cookie.value if cookie else "")

    def is_code(self, text: str) -> bool:
        return self.code is None or secrets.compare_digest(text.strip().lower().encode(), self.code.encode())


class Door(RequestHandler):
    """Answers what the gate turned away: it trades a link's code for a cookie, or asks for the code."""

    def initialize(self, gate: Gate) -> None:
        self.gate = gate

    def get(self) -> None:
        gate, request = self.gate, self.request
        if request.path == gate.prefix:
            return self.redirect(f"{gate.prefix}/?{request.query}".removesuffix("?"))
        given = self.get_query_argument("code", "")
        if not (gate.admits(request) or gate.is_code(given)):
            self.set_status(403)
            reason, others = self._why_asked(given), self._other_arguments()
            return self.write(site.render("door.html", reason=reason, others=others, typed=TYPED))
        if not gate.serves(request):
            self.set_status(404)
            return self.write(site.render("missing.html", home=f"{gate.prefix}/"))
        if gate.code is not None:
            self.set_cookie(CODE_COOKIE, gate.code, httponly=True, samesite="Lax")
            # Set before the first page, because a proxy picks the visitor's process by it.
            self.set_cookie(COOKIE, Visitors.identify(self.get_cookie(COOKIE)), samesite="Lax")
        self.redirect(f"{request.path}?{urlencode(self._other_arguments())}".removesuffix("?"))

    def _why_asked(self, given: str) -> str:
        """It is told from the request alone, so the form cannot confirm that a code was ever right."""
        earlier = self.get_cookie(CODE_COOKIE, "")
        if earlier and given.strip().lower() in ("", earlier):
            return "changed"
        if not given:
            return "new"
        return "mistyped" if TYPED in self.request.query_arguments else "old link"

    def _other_arguments(self) -> list[tuple[str, str]]:
        arguments = self.request.query_arguments
        names = [name for name in arguments if name not in ("code", TYPED)]
        return [(name, arguments[name][-1].decode(errors="replace")) for name in names]
