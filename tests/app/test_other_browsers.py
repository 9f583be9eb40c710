"""The pages in Firefox and WebKit, and nothing in them that the oldest supported browsers lack."""

import io
import os
import re

import numpy as np
import pytest
from PIL import Image

from explorer.data.bundled import bundled
from tests import other_browsers
from tests.browser import serving

END, PAGE_DOWN, ESCAPE = "\ue010", "\ue00f", "\ue00c"
IS_READY = "find('aside[data-frame][aria-busy=false]') && Bokeh.documents[0].is_idle"
ANSWER = "find('.answer').textContent"
# Safari 16.4, Firefox 115 or Chrome 109 lacks each of these.
TOO_NEW = {
    "light-dark()": r"light-dark\(",
    "mixed colours": r"color-mix\(|\b(oklch|oklab)\(|\(from ",
    ":has(), unless its line asks for it": r"(?m)^(?!@supports).*:has\(",
    "zoom": r"[{;]\s*zoom:",
    "newer rules and values": r"@starting-style|@scope|@property|subgrid|anchor-name|\d(r?lh)\b",
    "popovers": r"(?i)popover",
    "ARIA properties": r"\.(aria[A-Z]\w+|role)\b",
    "newer methods": r"\.(toSorted|toReversed|toSpliced|groupBy|withResolvers|fromAsync|checkVisibility|isSubsetOf)\(",
    "newer calls": r"URL\.(canParse|parse)\(|AbortSignal\.any|requestIdleCallback|startViewTransition|scrollend",
}


def sources():
    files = (path for path in bundled("assets").rglob("*") if path.suffix in (".css", ".js", ".html"))
    return {path.name: path.read_text(encoding="utf-8") for path in files}


@pytest.mark.parametrize("feature", TOO_NEW)
def test_no_style_or_script_needs_a_newer_browser(feature):
    assert not [name for name, text in sources().items() if re.search(TOO_NEW[feature], text)]


def test_no_rule_is_nested_in_another():
    def is_nested(style):
        style = re.sub(r"/\*.*?\*/|\{\{.*?\}\}|\{%.*?%\}", "", style, flags=re.DOTALL)
        return re.search(r"(?:^|[{}])\s*[^@{}\s][^{}]*\{[^{}]*\{", style)

    assert is_nested("a { b { color: red } }")
    assert is_nested("@media print { a { color: red; @media screen { color: blue } } }")
    in_templates = r"(?:<style>|\{% block style %\})(.*?)(?:</style>|\{% endblock %\})"
    for name, text in sources().items():
        styles = [text] if name.endswith(".css") else re.findall(in_templates, text, re.DOTALL)
        assert not any(map(is_nested, styles)), name


@pytest.fixture(scope="module")
def address():
    with serving() as link:
        yield link


@pytest.fixture(params=["firefox", "webkit"])
def tab(request, tmp_path):
    if not {"firefox": other_browsers.firefox_path, "webkit": other_browsers.has_webkit}[request.param]():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Install firefox-esr, or webkit2gtk-driver and xvfb."
        )
    with getattr(other_browsers, request.param)(tmp_path) as opened:
        opened.send("resize", {"width": 1366, "height": 860})
        yield opened


def picture_of(tab, selector):
    box = tab.value(f"find({selector!r}).getBoundingClientRect().toJSON()")
    whole = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    return np.asarray(whole.crop([box[side] for side in ("left", "top", "right", "bottom")]))


def colour_of(tab, selector):
    return tab.value(f"getComputedStyle(find({selector!r})).backgroundColor")


@pytest.mark.integration
def test_a_page_draws_in_colour_follows_its_slider_and_turns_its_lesson(tab, address):
    def plot():
        return picture_of(tab, "[data-name=projection] .plot")

    tab.send("go", {"url": f"{address}mahalanobis"})
    tab.until(IS_READY)
    tab.value("addEventListener('error', ({ message }) => (window.fault = message))")
    other_browsers.eventually(lambda: (np.ptp(plot(), axis=2) > 100).sum() > 1000, "curves in colour")
    assert (colour_of(tab, ".stage"), colour_of(tab, ".headline")) == (
        "rgb(243, 245, 248)",
        "rgb(227, 240, 248)",
    )

    before = plot()
    tab.click("#alpha")
    tab.press(END)
    tab.until(f"location.search.includes('alpha=') && {IS_READY}")
    assert "12.0 components" not in tab.value(ANSWER)
    other_browsers.eventually(lambda: (plot() != before).any(axis=2).sum() > 1000, "another curve")

    tab.click(".buttons .actions:last-child > button:last-of-type")
    tab.until("find('.page .menu').getBoundingClientRect().height > 100")
    tab.press(ESCAPE)
    tab.until("!find('.page .menu').open")

    tab.click(".buttons button")
    tab.until(f"location.search.includes('lesson=1') && {IS_READY}")
    assert tab.value("getComputedStyle(find('.answer')).visibility") == "hidden"
    tab.press(PAGE_DOWN)
    tab.until(
        "location.search.includes('lesson=1a') && getComputedStyle(find('.answer')).visibility == 'visible'"
    )
    assert tab.value("window.fault ?? null") is None

    tab.send("go", {"url": f"{address}covariance?theme=dark&mode=present"})
    tab.until(IS_READY)
    assert (colour_of(tab, "body"), colour_of(tab, ".card")) == ("rgb(17, 21, 29)", "rgb(26, 31, 43)")
    assert tab.value("[find('nav'), find('aside')].map((part) => part.offsetHeight)") == [0, 46]
