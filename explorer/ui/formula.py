"""The pane that typesets a page's formula."""

import re
from typing import Any

import panel as pn
from panel.io.resources import CDN_DIST
from panel.models.katex import KATEX_VERSION
from tornado.web import StaticFileHandler

from explorer.data.bundled import bundled

KATEX = f"bundled/katex/katex@{KATEX_VERSION}/dist"
STYLE = """
:host { color: inherit; display: flex; align-items: center; font-size: var(--formula-size, 13.5px); }
:host > div { width: auto !important; height: auto !important; white-space: nowrap; }
"""
# Panel 1.9 has no fonts for KaTeX and shows MathML instead, which is cramped on a machine with no font for it.
TYPESET_BY_KATEX = [
    f"{CDN_DIST}{KATEX}/katex.min.css",
    ".katex .katex-html { display: inline; }",
]


def formula_pane(*, has_fonts: bool) -> pn.pane.LaTeX:
    """A page has the fonts if its server has the `font_route`."""
    stylesheets = [STYLE, *(TYPESET_BY_KATEX if has_fonts else [])]
    return pn.pane.LaTeX(renderer="katex", height=50, margin=0, stylesheets=stylesheets)


def font_route(prefix: str) -> tuple[Any, ...]:
    """A Tornado rule that serves our copy of KaTeX's fonts where its style sheet looks for them."""
    folder = re.escape(f"{prefix}/static/extensions/panel/{KATEX}/fonts/")
    return rf"{folder}([\w-]+\.woff2)", StaticFileHandler, {"path": str(bundled("assets") / "fonts")}
