"""Serves the gallery and the pages: to this computer, or with an access code to a room."""

import asyncio
import errno
import gc
import logging
import secrets
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.settings import settings as bokeh_settings
from panel.io.resources import LOCAL_DIST
from tornado.web import RequestHandler
from tornado.websocket import WebSocketClosedError

from explorer.app import site
from explorer.app.catalogue import all_pages
from explorer.app.gate import Door, Gate
from explorer.app.hosting import HostedSession
from explorer.app.invitation import invitation, room_hosts
from explorer.app.lessons import VIEWING, browser_scenes, lesson_file
from explorer.app.manual.handler import Manual
from explorer.app.opening import opening_settings
from explorer.app.output import show
from explorer.app.visitors import COOKIE, Budget, Visitors
from explorer.app.workers import Workers, favour_replies, load_solvers
from explorer.data.bundled import bundled
from explorer.pages import PageModel
from explorer.plots.look import Look
from explorer.sources.workspace import Workspace
from explorer.stats.checks import InputError
from explorer.stats.threads import keep_to_one_thread
from explorer.ui.assets import asset_text
from explorer.ui.components import Page
from explorer.ui.formula import font_route
from explorer.ui.live_page import LivePage
from explorer.ui.private_api import ignore_imports, request_cookies, route_first, send_without_delay
from explorer.ui.requests import Request

DEFAULT_PORT = 5006
PORTS_TRIED = 50
# A browser holds seven connections, and macOS allows a process 256 unless it asks for more. It refuses over 10,240.
OPEN_FILES = 10_000


@dataclass(frozen=True)
class Serving:
    """Without `port`, the first free one from 5006 on. With `code`, nothing is served without it.

    Every visitor starts with the data sets in `common`. `memory` is the budget for their own, in bytes.
    """

    address: str = "127.0.0.1"
    port: int | None = None
    prefix: str = ""
    code: str | None = None
    lessons: Path | None = None
    common: Workspace | None = None
    memory: int | None = None


class Gallery(RequestHandler):
    def get(self) -> None:
        self.write(site.render("gallery.html", dark=self.get_cookie(site.THEME_COOKIE) == "dark"))


def page_opener(
    page: type[PageModel], serving: Serving, visitors: Visitors, workers: Workers
) -> Callable[[], Any]:
    """What it returns runs on the event loop, so it computes nothing: the first frame follows from a thread."""

    def open_page() -> Any:
        asked = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
        document: Any = pn.state.curdoc
        # A browser that is slow to connect has its page built again, and Panel would then link to its CDN.
        document.template_variables["dist_url"] = LOCAL_DIST
        cookies = request_cookies(document)
        visitor = visitors.identify(cookies.get(COOKIE))
        workspace = visitors.workspace_of(visitor)
        session = HostedSession(page(workspace), workers, partial(visitors.note_activity, visitor))
        if serving.code is not None and not visitors.seat(visitor, session):
            return pn.pane.HTML("Too many pages are open: close some tabs, wait half a minute, and reload.")
        settings = {name: text for name, text in asked.items() if name not in VIEWING}
        first: list[Request] = [
            settings if "lesson" in asked else opening_settings(page, workspace, settings)
        ]
        if news := workspace.take_news():
            first.append(InputError(news))
        try:
            scenes = browser_scenes(lesson_file(page, serving.lessons))
        except InputError as error:
            scenes, first = [], [*first, error]
        look = Look(
            asked.get("theme", cookies.get(site.THEME_COOKIE)) == "dark", asked.get("mode") == "present"
        )
        live = LivePage(session, page.question, first, look=look, admit=visitors.admit)
        view = Page(live, owns_address=True, scenes=scenes, dark=look.dark, sizing_mode="stretch_both")
        template = pn.Template(asset_text("templates/page.html"))
        template.add_panel("page", view)
        template.add_variable(
            "site_head", site.render("head.html", page, cookie=f"{COOKIE}={visitor}", dark=look.dark)
        )
        template.add_variable("navigation", site.render("navigation.html", page))
        pn.state.onload(partial(send_without_delay, document))
        return template

    return open_page


def serve(serving: Serving, open_browser: bool) -> None:
    """Runs until interrupted."""
    # The matrices are small, and a second BLAS thread would only compete with the browser.
    keep_to_one_thread()
    favour_replies()
    _allow_many_connections()
    pn.extension("katex")
    ignore_imports()
    bokeh_settings.perform_document_validation.set_value(False)
    bokeh_settings.simple_ids.set_value(True)  # or the environment is searched for every new model
    bokeh_settings.compression_level.set_value(0)  # measured numbers do not shrink
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    for name in ("bokeh.server.views.ws", "panel.io.document"):  # they warn of every tab closed mid-frame
        logging.getLogger(name).setLevel(logging.ERROR)
    workers = Workers(has_hall=serving.code is not None)
    server = _listen(serving, workers)
    server.io_loop.asyncio_loop.set_exception_handler(report_unless_tab_closed)
    ending = f":{server.port}{serving.prefix}/" + (f"?code={serving.code}" if serving.code else "")
    links = [f"http://{host}{ending}" for host in room_hosts(serving.address)]
    show(f"FDA Explorer is at {links[0]} (Ctrl-C stops it)")
    if serving.code is not None:
        show(invitation(links, serving.code))
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.io_loop.asyncio_loop.call_soon_threadsafe(server.io_loop.stop))
    server.start()
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[links[0]], daemon=True).start()
    if workers.has_hall:
        gc.freeze()
    else:
        threading.Thread(target=load_solvers, daemon=True).start()
    workers.keep_one_ready()
    try:
        server.io_loop.start()
    finally:
        workers.close()


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if allowed != resource.RLIM_INFINITY and allowed < OPEN_FILES:
            wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def report_unless_tab_closed(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Panel 1.9 abandons a frame's unfinished writes when its tab goes, and each would print a traceback."""
    if not isinstance(context.get("exception"), WebSocketClosedError):
        loop.default_exception_handler(context)


def _listen(serving: Serving, workers: Workers) -> Any:
    pages = all_pages()
    visitors = Visitors(Budget.of(is_shared=serving.code is not None, total=serving.memory), serving.common)
    # Newer Panel compresses its scripts on every request, which holds up every other visitor.
    uncompressed: dict[str, Any] = {"compress": False} if "compress" in signature(pn.serve).parameters else {}
    # A room reaches us under names that we cannot list; there the gate checks the origin and the code.
    logging.getLogger("bokeh.server.util").setLevel(logging.ERROR)
    for port in range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if serving.port is None else [serving.port]:
        try:
            server = pn.serve(
                {name: page_opener(page, serving, visitors, workers) for name, page in pages.items()},
                title={name: f"{page.title} · FDA Explorer" for name, page in pages.items()},
                address=serving.address,
                port=port,
                prefix=serving.prefix,
                websocket_origin=["*"]
                if serving.code
                else [f"{host}:{port}" for host in (serving.address, "localhost")],
                secret_key=secrets.token_bytes(32),
                sign_sessions=True,
                # The token is written into the page, and would show scripts every cookie of this host.
                include_cookies=[],
                include_headers=[],
                check_unused_sessions_milliseconds=3000,
                static_dirs={"assets": str(bundled("assets"))},
                extra_patterns=[("/", Gallery), ("/manual(/.*|)", Manual, {"home": f"{serving.prefix}/"})],
                use_index=False,
                location=False,
                show=False,
                start=False,
                verbose=False,
                **uncompressed,
            )
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot listen on {serving.address}, port {port}: {error.strerror}."
                ) from None
        else:
            gate = Gate(pages, serving.prefix, serving.code)
            route_first(server, font_route(serving.prefix))
            route_first(server, (gate, Door, {"gate": gate}))
            return server
    raise InputError(f"Port {port} is in use: choose another with --port.")
