"""Guided lessons, read from Markdown. docs/teaching.md gives the format."""

import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from explorer.app.catalogue import all_pages
from explorer.pages import PageModel
from explorer.stats.checks import InputError

# Parts of a page's address that are not settings.
VIEWING = ("lesson", "mode", "theme")
_INSTRUCTION = re.compile(r"^[-*] *(set|look): *(.*?) *$\n?", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Scene:
    """A step's question, or its answer. Settings that it does not name have their defaults."""

    step: int
    title: str
    settings: dict[str, str]
    look: str  # the name of a figure
    text: str
    reveals: bool

    def for_browser(self) -> dict[str, object]:
        """HTML is shown as text, and comments are dropped."""
        words = re.sub(r"<!--.*?-->", "", self.text, flags=re.DOTALL)
        html = _markdown().render(words)
        shown = {"step": self.step, "title": self.title, "look": self.look, "reveals": self.reveals}
        return shown | {"html": html, "query": urlencode(self.settings)}


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("image")


def lesson_file(page: type[PageModel], folder: Path | None = None) -> Path:
    """`folder` is a lecturer's own; a page that has no file there keeps its built-in lesson."""
    if folder is not None and (own := folder / f"{page.page_name()}.md").is_file():
        return own
    return Path(getattr(sys.modules[page.__module__], "__file__", None) or "notebook").with_name("lesson.md")


def read_lesson(path: Path) -> list[Scene]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the lesson {path.name} as UTF-8 text: {error}.") from None
    scenes = []
    for step, section in enumerate(re.split(r"^## +", text, flags=re.MULTILINE)[1:], 1):
        title, _, body = section.partition("\n")
        settings: dict[str, str] = {}
        look = ""
        for index, half in enumerate(
            re.split(r"^### +answer *$", body, maxsplit=1, flags=re.MULTILINE | re.IGNORECASE)
        ):
            for word, value in _INSTRUCTION.findall(half):
                if word.lower() == "look":
                    look = value.strip("`")
                else:
                    settings = settings | dict(parse_qsl(value.strip("`"), keep_blank_values=True))
            scenes.append(
                Scene(step, title.strip(), settings, look, _INSTRUCTION.sub("", half).strip(), index == 1)
            )
    if not scenes:
        raise InputError(f"The lesson {path.name} has no steps: begin each with a line such as '## A title'.")
    return scenes


def browser_scenes(path: Path) -> list[dict[str, object]]:
    return [scene.for_browser() for scene in read_lesson(path)]


def check_lessons(folder: Path) -> None:
    """Finds a lecturer's slips before the lecture does."""
    if not (paths := sorted(folder.glob("*.md"))):
        raise InputError(f"{folder} holds no lessons: name each after its page, as in mahalanobis.md.")
    for path in paths:
        if path.stem in all_pages():
            known = all_pages()[path.stem].settings()
            for scene in read_lesson(path):
                if unknown := sorted(scene.settings.keys() - known.keys()):
                    raise InputError(
                        f"Step {scene.step} of {path.name} sets {unknown[0]!r}, which that page does not have."
                    )
        elif path.stem.lower() != "readme":
            raise InputError(
                f"{path.name} is not named after a page; the pages are {', '.join(all_pages())}."
            )
