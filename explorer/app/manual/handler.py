"""Serves the manual. Only the files of its contents can be asked for."""

import asyncio
import mimetypes

from tornado.web import RequestHandler

from explorer.app import site
from explorer.app.manual.contents import INDEX, manual_files, project_root
from explorer.app.manual.pages import manual_page


class Manual(RequestHandler):
    def initialize(self, home: str) -> None:
        self.home = home

    async def get(self, rest: str) -> None:
        if not rest:
            return self.redirect(self.home + INDEX)
        address = f"manual{rest}" + "index.html" * rest.endswith("/")
        if (path := manual_files().get(address)) is None:
            self.set_status(404)
            self.write(site.render("missing.html", home=self.home))
        elif path.suffix == ".md":
            # A long page would hold up everyone's sliders.
            dark = self.get_cookie(site.THEME_COOKIE) == "dark"
            self.write(await asyncio.to_thread(manual_page, address, dark=dark))
        else:
            kind = mimetypes.guess_type(address)[0] or "application/octet-stream"
            self.set_header("Content-Type", kind + "; charset=utf-8" * kind.startswith("text/"))
            self.write((project_root() / path).read_bytes())
