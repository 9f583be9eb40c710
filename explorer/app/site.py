"""The HTML around the pages: navigation, and the gallery."""

from functools import cache
from itertools import groupby

import jinja2
from markupsafe import Markup

from explorer.app.catalogue import all_pages
from explorer.app.gallery import gallery_words, search_entries
from explorer.data.bundled import bundled
from explorer.pages import PageModel


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("assets") / "templates"), autoescape=True
    )
    templates.globals.update(gallery_words=gallery_words, search_entries=search_entries)
    return templates


def render(template: str, current: type[PageModel] | None = None, **values: object) -> Markup:
    grouped = groupby(all_pages().values(), lambda page: page.chapter)
    chapters = {chapter: list(pages) for chapter, pages in grouped}
    return Markup(_templates().get_template(template).render(chapters=chapters, current=current, **values))
