"""Markdown as GitHub shows it, so that the manual reads the same there and here."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


def as_html(markdown: str) -> tuple[str, list[Heading]]:
    parser = _parser()
    tokens = parser.parse(markdown)
    headings = list(_anchored_headings(tokens))
    return parser.renderer.render(tokens, parser.options, {}), headings


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"highlight": _highlighted})
    assert parser.linkify is not None
    parser.linkify.set({"fuzzy_link": False})  # or lesson.md would be a site in Moldova
    # What is wider than a phone scrolls by itself, and the keyboard must be able to do that too.
    parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    parser.add_render_rule("heading_close", _heading_close)
    return parser


def _anchored_headings(tokens: Sequence[Token]) -> Iterator[Heading]:
    taken: set[str] = set()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            words = [part for part in tokens[at + 1].children or () if part.type in ("text", "code_inline")]
            text = "".join(part.content for part in words)
            anchor = stem = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while anchor in taken:
                repeats += 1
                anchor = f"{stem}-{repeats}"
            taken.add(anchor)
            token.attrSet("id", anchor)
            yield Heading(int(token.tag[1]), text, anchor)


def _heading_close(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    link = Markup('<a class="anchor" href="#{}" aria-label="Link to this section"></a>')
    return f"{link.format(tokens[at - 2].attrGet('id'))}</{tokens[at].tag}>\n"


def _highlighted(code: str, language: str, _: str) -> str:
    html = str(Markup.escape(code))
    with suppress(ClassNotFound):
        html = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    return f'<pre tabindex="0"><code>{html}</code></pre>'
