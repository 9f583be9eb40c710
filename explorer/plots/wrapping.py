"""Text broken into lines, and a legend into columns, for a picture of a given width."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from explorer.plots.text import joined_notes

Measure = Callable[[str], float]  # the width of a line of text

MOST_KEYS = 60
MOST_COLUMNS = 6
MOST_CHARACTERS = 600


def wrapped(text: str, width: float, measure: Measure, most_lines: int = 12) -> str:
    """Broken at spaces, and inside a word that is too long for a line. An ellipsis stands for the rest."""
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS] + "…"
    text = re.sub(r"[\t\n\r]", " ", text)
    lines: list[str] = []
    while measure(text) > width and len(text) > 1:
        fitting = _fitting(text, width, measure)
        if len(lines) == most_lines - 1:
            text = text[: max(fitting - 2, 1)].rstrip() + "…"
            break
        space = text.rfind(" ", 1, fitting + 1)
        end = space if space > 0 else fitting
        lines.append(text[:end])
        text = text[end:].lstrip(" ")
    return "\n".join([*lines, text]).rstrip("\n")


def _fitting(text: str, width: float, measure: Measure) -> int:
    """How many characters fit, and at least one."""
    fits, too_many = 1, len(text)
    while too_many - fits > 1:
        middle = (fits + too_many) // 2
        fits, too_many = (middle, too_many) if measure(text[:middle]) <= width else (fits, middle)
    return fits


def legend_columns(labels: Sequence[str], width: float, measure: Measure, key_width: float) -> int:
    """The most that fit side by side, if they are filled one after the other."""
    widths = np.array([key_width + max(map(measure, label.split("\n"))) for label in labels])
    for columns in range(min(len(labels), MOST_COLUMNS), 1, -1):
        if sum(column.max() for column in np.array_split(widths, columns)) <= width:
            return columns
    return 1


def footnote(note: str, keys: int) -> str:
    """A figure's note, after a word on the keys that its legend has no room for."""
    unnamed = f"the legend names only the first {MOST_KEYS} of {keys:,}" * (keys > MOST_KEYS)
    return joined_notes(unnamed, note)


def estimated_width(text: str) -> float:
    """In ems, for a font that only the browser knows."""
    return sum(
        1 if unicodedata.east_asian_width(letter) in "WF" else 0.7 if letter.isupper() else 0.52
        for letter in text
    )
