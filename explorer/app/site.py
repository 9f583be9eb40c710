"""The HTML around the pages: navigation, and the gallery."""

from functools import cache, partial
from itertools import groupby

import jinja2
from markupsafe import Markup

from explorer.app.catalogue import all_pages
from explorer.app.gallery import gallery_words, search_entries
from explorer.data.bundled import bundled
from explorer.pages import PageModel

THEME_COOKIE = "fda_explorer_theme"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("assets") / "templates"), autoescape=True
    )
    templates.globals.update(gallery_words=gallery_words, search_entries=search_entries)
    return templates


def page_address(name: str, static: bool) -> str:
    """From the gallery, whose own name is empty. A disk does not look for a folder's index.html."""
    return f"{name or 'index'}.html" if static else name or "./"


def render(
    template: str, current: type[PageModel] | None = None, *, static: bool = False, **values: object
) -> Markup:
    """`static` is for the site that needs no server. A template gets a page's address from `link`."""
    values = {"static": static, "link": partial(page_address, static=static)} | values
    grouped = groupby(all_pages().values(), lambda page: page.chapter)
    chapters = {chapter: list(pages) for chapter, pages in grouped}
    return Markup(_templates().get_template(template).render(chapters=chapters, current=current, **values))
