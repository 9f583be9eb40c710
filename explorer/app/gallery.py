"""What the gallery says of the pages, and what its search finds."""

import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

from explorer.app.catalogue import CHAPTERS, all_pages
from explorer.app.opening import FOLLOWED, LATEST
from explorer.ui.assets import asset_text

SPECIAL_DATA = ("simulated", "own", "gait", "walking_force")


@cache
def gallery_words() -> dict[str, Any]:
    return tomllib.loads(asset_text("gallery.toml"))


@cache
def search_entries() -> list[dict[str, str]]:
    """Each has a `name`, the `page` and `query` that it opens, where that `place` is, and further `words`.

    A server opens its `served` query instead.
    """
    return [entry | {"served": _on_own_data(entry["page"], entry["query"])} for entry in _entries()]


def _on_own_data(name: str, query: str) -> str:
    """An analyst who looks for a method wants it for their own curves, unless it needs data of a special kind."""
    needed = dict(parse_qsl(query)).get("data")
    follows = query and all_pages()[name].chapter == CHAPTERS[0] and needed not in SPECIAL_DATA
    return f"{query}&{FOLLOWED}={LATEST}" if follows else query


def _entries() -> Iterator[dict[str, str]]:
    words, pages = gallery_words(), all_pages()
    for method, link in words["methods"].items():
        name, _, query = link.partition("?")
        shown, _, synonyms = method.partition(" | ")
        yield {"name": shown, "page": name, "query": query, "place": pages[name].title, "words": synonyms}
    for name, page in pages.items():
        task = words["tasks"].get(name, "")
        place = task or page.question
        yield {
            "name": page.title,
            "page": name,
            "query": "",
            "place": place,
            "words": f"{name} {page.question}",
        }
    for name, page in pages.items():
        for view, tab in page().tabs.items() if len(page.declared_tabs) > 1 else []:
            query = "&".join(filter(None, [words["tab_needs"].get(f"{name}.{view}"), f"view={view}"]))
            yield {
                "name": f"{page.title}: {tab.title}",
                "page": name,
                "query": query,
                "place": "a tab",
                "words": view,
            }
