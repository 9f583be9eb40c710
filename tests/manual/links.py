"""The manual's files, with their headings, links and pictures as a Markdown reader finds them."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
MANUAL = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
APP = "http://127.0.0.1:5006/"


class Picture(NamedTuple):
    """Written `[![description](file)](link)`, where the link opens the state of a page that it shows."""

    file: Path
    description: str
    link: str


@cache
def _blocks(path):
    return MarkdownIt("commonmark").enable("table").parse(path.read_text(encoding="utf-8"))


def _inline(path):
    return [token for block in _blocks(path) for token in block.children or ()]


def targets(path):
    """Of all links and images."""
    return [target for token in _inline(path) if (target := token.attrGet("href") or token.attrGet("src"))]


def pictures(path):
    return [
        Picture(
            (path.parent / unquote(image.attrGet("src"))).resolve(),
            image.content,
            before.attrGet("href") or "",
        )
        for before, image in pairwise([_blocks(path)[0], *_inline(path)])
        if image.type == "image"
    ]


def all_pictures():
    return [picture for path in MANUAL for picture in pictures(path)]


def anchors(path):
    """By GitHub's rule, which numbers a heading that comes again."""
    seen, found = Counter(), set()
    for opening, heading in pairwise(_blocks(path)):
        if opening.type == "heading_open":
            words = "".join(token.content for token in heading.children).lower()
            anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return found
