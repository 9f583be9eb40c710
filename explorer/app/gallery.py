"""What the gallery says of the pages, and what its search finds."""

import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any

from explorer.app.catalogue import all_pages
from explorer.ui.assets import asset_text


@cache
def gallery_words() -> dict[str, Any]:
    return tomllib.loads(asset_text("gallery.toml"))


@cache
def search_entries() -> list[dict[str, str]]:
    """Each has a `name`, the `page` and `query` that it opens, where that `place` is, and further `words`."""
    return list(_entries())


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
