"""A file's first cells, tinted by the role that the reader gave them, and that reading in words."""

from collections.abc import Sequence

import numpy as np

from explorer.data.cells import Cells, number_text
from explorer.data.notation import MISSING
from explorer.data.options import LAYOUTS, NONE
from explorer.data.outline import Outline
from explorer.data.reading import Reading
from explorer.plots import colors
from explorer.plots.figures import Figure, Table
from explorer.stats.axis_words import axis_title, tick_texts
from explorer.stats.curves import Curves
from explorer.stats.words import count, percent, some_listed

ROWS = 40
FIRST_COLUMNS, LAST_COLUMNS = 8, 2
LONGEST_CELL, LONGEST_NUMBER = 22, 10

TINTS = {
    role: colors.gradient("#ffffff", color, size=6)[1]
    for role, color in {
        "ids": colors.PURPLE,
        "labels": colors.GREEN,
        "times": colors.BLUE,
        "gap": colors.AMBER,
        "unused": colors.GREY,
    }.items()
}
KEY = "blue: grid · purple: ids · green: labels · amber: gaps · grey: other"
TABLE_KEY = "blue: names of the columns · green: words and dates · amber: gaps · grey: left out"


def cells_figure(outline: Outline, reading: Reading | None, *, is_table: bool = False) -> Figure:
    """Without a `reading`, only a table has tints."""
    cells, width = outline.cells, int(outline.columns[-1]) + 1
    columns = sorted({*range(min(width, FIRST_COLUMNS)), *range(max(width - LAST_COLUMNS, 0), width)})
    start = min([*outline.header, int(outline.body[0])])
    lines = [*range(min(start, 2)), *range(start, min(start + ROWS, int(outline.body[-1]) + 1))]
    texts = [[str(row + 1), *(_cell_text(cells, row, column) for column in columns)] for row in lines]
    header = ["line", *(f"column {column + 1}" for column in columns)]
    tints = None if reading is None else _tints(outline, reading, lines, columns)
    if is_table:
        tints = _table_tints(outline, lines, columns)
    if width > len(columns):
        for entries, dots in (
            (header, "…"),
            *((row, "…") for row in texts),
            *((row, "") for row in tints or []),
        ):
            entries.insert(FIRST_COLUMNS + 1, dots)
    title = "The file as it was read" if tints else "The start of the file"
    key = TABLE_KEY if is_table else KEY if reading else ""
    return Figure("preview", title, note=key, table=Table(header, texts, tints=tints))


def _cell_text(cells: Cells, row: int, column: int) -> str:
    """Long fractions are rounded, or they would push the last columns out of view."""
    text, number = cells.text(row, column), cells.numbers[row, column]
    rounded = len(text) > LONGEST_NUMBER and np.isfinite(number) and not text.isdigit()
    if rounded:
        return f"{number:.5g}".replace(".", cells.notation.decimal)
    # Below the first rows, only a number's value is kept, and not how it was written.
    is_rewritten = row >= len(cells.head) and text == number_text(number)
    return _short(text.replace(".", cells.notation.decimal) if is_rewritten else text)


def _short(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def _tints(
    outline: Outline, reading: Reading, lines: Sequence[int], columns: Sequence[int]
) -> list[list[str]]:
    layout, places = reading.understood["layout"], reading.places
    measured, body = set(places["values"]), set(outline.body[: len(lines)].tolist())

    def role(row: int, column: int) -> str:
        if row in outline.header and column in measured and layout != "long":
            if layout == "rows":
                return "times" if row in places["grid"] else "unused"
            return next((name for name in ("ids", "labels") if row in places[name]), "unused")
        if row not in body and row not in outline.header:
            return "unused"
        if column in measured:
            return "gap" if row in body and np.isnan(outline.cells.numbers[row, column]) else ""
        beside = ("times",) if layout == "columns" else ("ids", "labels", "times")
        return next((name for name in beside if column in places[name]), "unused")

    return [["", *(TINTS.get(role(row, column), "") for column in columns)] for row in lines]


def _table_tints(outline: Outline, lines: Sequence[int], columns: Sequence[int]) -> list[list[str]]:
    cells, body, used = outline.cells, set(outline.body[: len(lines)].tolist()), set(outline.columns.tolist())

    def role(row: int, column: int) -> str:
        if column not in used or row not in body:
            return "times" if row in outline.header and column in used else "unused"
        if cells.text(row, column).strip().casefold() in MISSING:
            return "gap"
        return "labels" if np.isnan(cells.numbers[row, column]) else ""

    return [["", *(TINTS.get(role(row, column), "") for column in columns)] for row in lines]


def classes_text(curves: Curves, *, most: int) -> str:
    if not curves.classes:
        return "no labels"
    if len(curves.classes) > most:
        return f"{len(curves.classes):,} classes"
    sizes = [f"{_short(str(label))} ({curves.in_classes(label).sum():,})" for label in curves.classes]
    return f"the class{'es' * (len(sizes) > 1)} {', '.join(sizes)}"


def gaps_text(curves: Curves) -> str:
    if not (filled := curves.n_filled):
        return "no gaps"
    gaps = np.hstack([own.filled for own in curves.each_channel])
    gapped = int(gaps.any(axis=1).sum())
    return f"{count(filled, 'value')} ({percent(filled / gaps.size)}) filled in {count(gapped, 'curve')}"


def reading_figure(reading: Reading) -> Figure:
    curves, found = reading.curves, reading.understood
    steps = np.diff(curves.grid)
    spacing = "even" if np.allclose(steps, steps.mean(), rtol=0.01, atol=0) else "uneven"
    first, last = tick_texts(curves.t_name, curves.grid, curves.grid[[0, -1]])
    text_format = (
        [f"{found['separator']} between cells, decimal {found['decimal']}"] if "separator" in found else []
    )
    rows = [
        ("Layout", f"{LAYOUTS[found['layout']]}: {count(curves.n, 'curve')}"),
        (
            "Grid",
            f"{curves.m:,} {spacing} points, {axis_title(curves.t_name)} from {first} to {last}",
        ),
        *([("Channels", some_listed(curves.channels, 8))] if curves.further_channels else []),
        ("Labels", NONE if found["labels"] == NONE else f"{found['labels']}: {classes_text(curves, most=4)}"),
        (
            "Design",
            curves.design.describe() + ("" if found["subjects"] == NONE else f", by {found['subjects']}"),
        ),
        ("Gaps", gaps_text(curves)),
        *(("Why", reason) for reason in reading.reasons),
        *(("Note", note) for note in (*curves.notes, *reading.notes)),
        ("Header", NONE if found["header"] == NONE else f"line {found['header']}"),
        ("Ids", found["ids"]),
        ("Values", found["values"]),
        *(("Text", text) for text in text_format),
        *([("Sheet", found["sheet"])] if "sheet" in found else []),
    ]
    return Figure("reading", "How it was understood", table=Table(("What", "As read"), rows))
