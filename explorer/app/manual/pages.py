"""A file of the manual as a page, with links that lead to the right place from wherever it is held."""

import posixpath
import re
from dataclasses import dataclass
from functools import cache
from html import escape, unescape
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from markupsafe import Markup

from explorer.app import site
from explorer.app.catalogue import all_pages
from explorer.app.manual.contents import address_of, manual_files, project_root
from explorer.app.manual.markdown import Heading, as_html

# The manual writes a link to a page of the app as if this were the server.
APP = "http://127.0.0.1:5006"
# Code is escaped by then, so this finds only real links and pictures.
_REFERENCE = re.compile(r'(?P<tag><(?:a|img)\b[^>]*?) (?P<attribute>href|src)="(?P<target>[^"]*)"')


@dataclass(frozen=True)
class Document:
    """Its `links`, like those in its `html`, start from the gallery. `unresolved` are targets that the package lacks."""

    html: Markup
    headings: list[Heading]
    links: list[str]
    unresolved: list[str]


def manual_page(address: str, *, static: bool = False, dark: bool = False) -> str:
    document = read_document(address, static)
    folder, name = posixpath.split(address.removesuffix(".html"))
    return site.render(
        "manual.html",
        static=static,
        dark=dark,
        address=address,
        base="../" * address.count("/"),
        document=document,
        guided=all_pages().get(name) if folder == "manual/guides" else None,
    )


@cache
def read_document(address: str, static: bool) -> Document:
    path = manual_files()[address]
    html, headings = as_html((project_root() / path).read_text(encoding="utf-8"))
    links, unresolved = [], []

    def redirected(found: re.Match[str]) -> str:
        target = unescape(found["target"])
        if urlsplit(target).netloc and not _is_in_app(target):
            # A reader may follow a link to another site, but the page must not fetch from one.
            return found[0] if found["attribute"] == "href" else found["tag"]
        if (link := _app_link(target, static) if _is_in_app(target) else _file_link(target, path)) is None:
            unresolved.append(target)
            return found["tag"]
        links.append(link)
        return f'{found["tag"]} {found["attribute"]}="{escape(link)}"'

    return Document(Markup(_REFERENCE.sub(redirected, html)), headings, links, unresolved)


def _is_in_app(target: str) -> bool:
    return urlsplit(target).netloc == urlsplit(APP).netloc


def _app_link(target: str, static: bool) -> str | None:
    parts = urlsplit(target)
    name = parts.path.strip("/")
    if name and name not in all_pages():
        return None
    return site.page_address(name, static) + (f"?{parts.query}" if parts.query else "")


def _file_link(target: str, source: PurePosixPath) -> str | None:
    parts = urlsplit(target)
    path = PurePosixPath(posixpath.normpath(source.parent / unquote(parts.path))) if parts.path else source
    for meant in (path / "README.md", path):  # a folder stands for its README
        if meant in manual_files().values():
            return quote(address_of(meant)) + (f"#{parts.fragment}" if parts.fragment else "")
    return None
