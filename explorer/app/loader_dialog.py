"""What the loader's dialog shows of one data set: its options, any question, and the tinted preview."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from explorer.app.naming_boxes import naming_boxes
from explorer.data.delimited import ENCODINGS
from explorer.data.layouts import speaks_of_curves
from explorer.data.options import (
    FIXED_ANSWERS,
    HEADINGS,
    NONE,
    SHEETS,
    TABLE_OPTIONS,
    Unclear,
    asks_about_trials,
)
from explorer.data.outline import Outline
from explorer.data.reading import Reading
from explorer.plots.captions import caption
from explorer.plots.data import preview
from explorer.plots.look import Look
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, FORMS, JOIN_OPTIONS, TABLE
from explorer.sources.loading import in_form, measured
from explorer.sources.workspace import Kept
from explorer.stats.checks import InputError

MOST_OPTIONS = 60
LAYOUT_OPTIONS = ("layout", "ids", "times")
AS_A_TABLE = (
    "choose “A table” under “Read as”: the pages for tables can then use it, and it can be joined to curves."
)
# The label and the help of each option's control.
CONTROLS = {
    "form": (
        "Read as",
        "Curves on a grid; measurements in named columns; or a square table or a list of pairs.",
    ),
    "sheet": (
        "Sheet",
        "The sheet of a workbook, or the variable, block or dimension of another kind of file.",
    ),
    "layout": ("Layout", "How the curves lie in the file."),
    "header": ("Header line", "The number of the header's last line, or the word none."),
    "ids": (
        "Ids",
        "The column that names the curves. With curves in columns, the line of the header that does.",
    ),
    "labels": ("Classes", "The column that holds the classes. With curves in columns, a line of the header."),
    "times": ("Column of t", "The column that holds the times, wavelengths or places."),
    "origin": (
        "Count t from",
        "If subjects began on different dates, count from each one's first visit to compare them by time in the study.",
    ),
    "values": (
        "Values",
        "A long table's column of values. Otherwise the first and the last column, as in 3..102.",
    ),
    "channels": (
        "Channels",
        "What says which quantity is which, if several were measured along each curve, as hip and knee are.",
    ),
    "grid": (
        "Grid",
        "Even steps in place of the file's own grid, from the first point to the last, as in 850..1050. "
        "Of trials of unequal length, 0..100 stretches each to 0–100% of its length, and the word own keeps their times.",
    ),
    "dates": ("Dates", "Whether 01/02/2024 has the day or the month first."),
    "spelling": (
        "Spellings",
        "Whether labels that differ only in case, spaces or a full stop are one class.",
    ),
    "separator": ("Separator", "What stands between the cells."),
    "decimal": ("Decimal mark", "Whether a half is written 0.5 or 0,5."),
    "encoding": ("Encoding", "Choose one if the names in the preview are garbled."),
    "join": (
        "Join a table",
        "A second table of responses or groups, whose rows are matched to the curves by id.",
    ),
    "join_ids": ("Its ids", JOIN_OPTIONS["join_ids"]),
    "join_labels": ("Its classes", JOIN_OPTIONS["join_labels"]),
}
FIXED_OPTIONS = FIXED_ANSWERS | {"encoding": ENCODINGS}


def refusal(problem: str) -> dict[str, Any]:
    return {"problem": problem}


def dialog(
    contents: Contents, setting: str, listing: Mapping[str, Kept], error: InputError | None = None
) -> dict[str, Any]:
    data_set, summary = contents.data_set, ""
    outline = reading = None
    try:
        summary = measured(contents).summary
    except InputError as unread:
        error = unread
    if contents.is_file:
        with suppress(InputError):
            outline = contents.outline()
            reading = contents.reading() if data_set.form == CURVES else None
    question = error if isinstance(error, Unclear) else None
    options = _Options(contents, outline, reading, question, listing)
    is_table = data_set.form != CURVES and not error
    cells = None if outline is None else preview.cells_figure(outline, reading, is_table=is_table)
    problem = f"{question.cause} {_where_to_answer(question)}" if question else str(error or "")
    is_new = bool(data_set.digest) and data_set.digest not in listing
    return {
        "data": str(data_set),
        "name": setting,
        "title": data_set.name,
        "digest": data_set.digest,
        "isNew": is_new,
        "problem": problem,
        "controls": [options.control(name) for name in CONTROLS if options.applies(name)],
        "names": naming_boxes(contents),
        "account": [] if error else _account(contents, summary, reading),
        "preview": "" if cells is None else caption(cells),
        "darkPreview": "" if cells is None else caption(Look(dark=True).figure(cells)),
    } | (_table_instead(contents, question, problem) if is_new and not summary else {})


def _table_instead(contents: Contents, question: Unclear | None, problem: str) -> dict[str, str]:
    """For a new file that gives no curves. If nothing in it speaks of any, that is said before the reader's doubt."""
    data_set, table = contents.data_set, in_form(contents, TABLE)
    with suppress(InputError):
        if (
            data_set.form != CURVES
            or data_set.joined
            or asks_about_trials(question)
            or table.table().shape[1] < 2
        ):
            return {}
        is_about_layout = question is None or question.option in LAYOUT_OPTIONS
        if data_set.among(LAYOUT_OPTIONS) or not is_about_layout or speaks_of_curves(table.outline()):
            return {"offer": f"If it is a table of measurements or groups, {AS_A_TABLE}"}
        return {
            "problem": f"No curves were found in {data_set.name}: it is {measured(table).summary}.",
            "offer": f"Load another file, or {AS_A_TABLE} If it does hold curves, this is what stopped the reader. "
            + problem.removeprefix(f"{data_set.name}: "),
        }
    return {}


def _where_to_answer(question: Unclear) -> str:
    return f"Answer under “{CONTROLS[question.option][0]}”."


def _account(contents: Contents, summary: str, reading: Reading | None) -> list[str]:
    if contents.data_set.form != CURVES:
        return [f"It is {summary}.", *contents.table().attrs.get("notes", ())]
    curves = contents.unprepared()
    classes, gaps = preview.classes_text(curves, most=4), preview.gaps_text(curves)
    return [
        f"{contents.data_set.name} has {summary}, with {classes}; {gaps}. Design: {curves.design.describe()}.",
        *curves.notes,
        *(reading.reasons if reading else ()),
        *(reading.notes if reading else ()),
    ]


class _Options:
    def __init__(
        self,
        contents: Contents,
        outline: Outline | None,
        reading: Reading | None,
        question: Unclear | None,
        listing: Mapping[str, Kept],
    ) -> None:
        self.contents, self.outline, self.reading, self.question = contents, outline, reading, question
        self.data_set = contents.data_set
        self.found = dict(reading.understood if reading else outline.cells.known if outline else {})
        self.layout = self.found.get("layout") or self.data_set.option("layout")
        self.tables = {
            str(kept.data_set.unprepared): kept.data_set.name
            for digest, kept in listing.items()
            if kept.data_set.form == TABLE and not kept.is_released and digest != self.data_set.digest
        }

    def is_asked(self, name: str) -> bool:
        return self.question is not None and self.question.option == name

    def applies(self, name: str) -> bool:
        outline, has_curves = self.outline, self.data_set.form == CURVES
        if not self.data_set.digest:  # of a sample, only the names can be changed
            return False
        if name == "form" or self.is_asked(name):
            return True
        if name in JOIN_OPTIONS:
            return has_curves and (name == "join" or self.contents.joined is not None)
        if not self.contents.is_file or not (has_curves or name in TABLE_OPTIONS):
            return False
        if self.data_set.option(name):
            return True
        if name in ("separator", "decimal", "encoding"):
            return outline is None or "separator" in outline.cells.known
        if outline is None:
            return name == "header"
        if name == "origin":
            return self.layout == "long"
        return {"sheet": len(outline.cells.sheets) > 1, "times": self.layout != "rows"}.get(name, True)

    def control(self, name: str) -> dict[str, Any]:
        text, options, found = self.data_set.option(name), self.options(name), self.found.get(name, "")
        label, advice = CONTROLS[name]
        about = {"name": name, "label": label, "help": advice, "asked": self.is_asked(name)}
        if name == "form":
            return about | {"kind": "choice", "value": self.data_set.form, "options": list(FORMS.items())}
        if options is None:
            return about | {"kind": "text", "text": text, "hint": found, "changed": bool(text)}
        if name == "join":
            unset = "None" if self.tables else "None: load a table first"
        elif self.is_asked(name):
            unset = "Choose…"
        else:
            unset = f"Automatic: {options.get(found, found)}" if found and not text else "Automatic"
        listed = {"": unset} | options | ({text: text} if text and text not in options else {})
        return about | {"kind": "choice", "value": text, "options": list(listed.items())}

    def options(self, name: str) -> dict[str, str] | None:
        """None where text is typed."""
        if self.question is not None and self.is_asked(name) and self.question.answers:
            return self.question.answers
        if name == "join":
            joined = self.data_set.joined
            return self.tables | ({} if joined is None else {str(joined): joined.name})
        if name in FIXED_OPTIONS:
            return FIXED_OPTIONS[name]
        if name == "channels":
            return self.channel_options()
        names = self.joined_columns(name) if name in JOIN_OPTIONS else self.columns(name)
        return None if names is None else {text: text for text in names}

    def channel_options(self) -> dict[str, str]:
        outline, reading = self.outline, self.reading
        options = {NONE: "None: one quantity", HEADINGS: "The headings name them"}
        if outline is None or len(outline.cells.sheets) > 1:
            options[SHEETS] = "Each sheet, layer or dimension is one"
        columns = [text for text in self.columns("labels") or () if text != NONE]
        suggested = [reading.possible_channels] if reading and reading.possible_channels else []
        return options | {text: text for text in [*suggested, *columns] if text not in options}

    def joined_columns(self, name: str) -> list[str]:
        with suppress(InputError):
            if self.contents.joined is not None:
                return [*list(self.contents.joined.table())[:MOST_OPTIONS], *[NONE] * (name == "join_labels")]
        return []

    def columns(self, name: str) -> list[str] | None:
        outline, described = self.outline, self.reading.descriptors if self.reading else []
        if outline is None:
            return None
        titles = [outline.titles[at] for at in outline.columns]
        if name == "sheet":
            return list(outline.cells.sheets)
        if name == "values":
            return titles[:MOST_OPTIONS] if self.layout == "long" else None
        if name == "times":
            return [*titles[:MOST_OPTIONS], titles[-1], NONE]
        if name not in ("ids", "labels"):
            return None
        if self.layout == "columns" and self.reading:
            return [*described, NONE]
        return [
            *described,
            *titles[: 3 if described and self.layout == "rows" else MOST_OPTIONS],
            titles[-1],
            NONE,
        ]
