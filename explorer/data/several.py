"""Reads each of several files, and sorts them into curves, tables that describe those, and files of no data."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from explorer.data.cells import require_cells
from explorer.data.channel_names import are_quantities
from explorer.data.common_grid import overlap, typical_file
from explorer.data.described import as_texts, free_title
from explorer.data.file_names import short_names
from explorer.data.files import DataFile, naming_file
from explorer.data.formats import parsed
from explorer.data.names import some_files, some_of
from explorer.data.one_file import first_outline, single_reading, whole_reading
from explorer.data.options import HEADINGS, NONE, OWN_GRID, Choices, Unclear
from explorer.data.outline import Outline, outline_of
from explorer.data.reading import Reading
from explorer.data.stacking import Stack, columns_of_each_file, described, stack, with_table
from explorer.data.tables import single_table
from explorer.data.trials import require_comparable_times
from explorer.stats.checks import InputError

MOST_TABLES = 5
DATA_ENDINGS = {".csv", ".tsv", ".xlsx", ".xls", ".npy", ".npz", ".mat", ".rds", ".rda", ".jdx", ".zip"}
_GRID_POINT = re.compile(r"[XxVv]?-?\d")


def stacked_curves(files: Sequence[DataFile], choices: Choices) -> Stack:
    readings, errors = _read_each(files, choices)
    if not readings:
        raise max(errors.values(), key=lambda error: isinstance(error, Unclear))
    tables = _describing_tables(files, readings, choices)
    errors = {name: error for name, error in errors.items() if name not in tables}
    readings = {name: reading for name, reading in readings.items() if name not in tables}
    notes = _require_read(errors, readings)
    if not (choices.channels or choices.values) and are_quantities(columns_of_each_file(readings)):
        return stacked_curves(files, replace(choices, channels=HEADINGS))
    if choices.grid in ("", OWN_GRID):
        curves = {name: reading.curves for name, reading in readings.items()}
        require_comparable_times(curves, keep_own=choices.grid == OWN_GRID)
    description = described(readings, choices)
    for name, table in tables.items():
        with naming_file(name):
            description = with_table(description, name, table)
    notes += _shared_notes({name: reading.curves.notes for name, reading in readings.items()})
    return stack(
        readings, description, notes, _shared_notes({name: one.notes for name, one in readings.items()})
    )


def outline_in_question(files: Sequence[DataFile], choices: Choices) -> Outline | None:
    """That of the first file that needs an answer, so that the question has a preview."""
    outlines = []
    for file in files:
        try:
            outlines.append(first_outline(partial(_outline, file), choices)[0])
            _reading(file, choices)
        except InputError:
            return outlines[-1] if outlines else None
        del outlines[:-1]
    return outlines[-1]


def _read_each(
    files: Sequence[DataFile], choices: Choices
) -> tuple[dict[str, Reading], dict[str, InputError]]:
    readings, errors, size, failed = {}, {}, 0, 0
    for file in files:
        try:
            with naming_file(file.name):
                readings[file.name] = _reading(file, choices)
        except InputError as error:
            errors[file.name] = error.with_traceback(None)
            if _ending(file.name) in DATA_ENDINGS and (failed := failed + 1) > MOST_TABLES:
                raise next(one for name, one in errors.items() if _ending(name) in DATA_ENDINGS) from None
        else:
            curves = readings[file.name].curves
            require_cells(size := size + curves.values.size * len(curves.channels), 1)
    return readings, errors


def _outline(file: DataFile, choices: Choices) -> Outline:
    return outline_of(parsed(file.content, choices), choices)


def _reading(file: DataFile, choices: Choices) -> Reading:
    return whole_reading(
        partial(_outline, file),
        choices,
        lambda outline, own: single_reading(outline, _for_file(outline, own)),
    )


def _for_file(outline: Outline, choices: Choices) -> Choices:
    """The ids, labels and channels may be columns that only the stacked table has."""

    def own(choice: str) -> str:
        return choice if choice in outline.titles or choice.isdecimal() else ""

    return replace(
        choices,
        ids=own(choices.ids),
        labels=NONE if choices.labels == NONE else own(choices.labels),
        channels=own(choices.channel_column) or NONE if choices.channel_column else choices.channels,
    )


def _ending(name: str) -> str:
    return PurePath(name).suffix.lower()


def _require_read(errors: Mapping[str, InputError], read: Collection[str]) -> list[str]:
    """A file of another kind than the data, such as an instrument's log, is left out with a note. No other is."""
    endings = DATA_ENDINGS | set(map(_ending, read))
    for name, error in errors.items():
        answerable = isinstance(error, Unclear) and error.option != "encoding"
        if answerable or _ending(name) in endings or len(errors) > 2 * len(read):
            raise error
    note = f"Left out for being unreadable, and of another kind than the rest: {some_of(list(errors))}."
    return [note] if errors else []


def _describing_tables(
    files: Sequence[DataFile], readings: Mapping[str, Reading], choices: Choices
) -> dict[str, Any]:
    """The files that hold no curves like the rest, but have a column of those curves' ids."""
    typical = readings[typical_file({name: reading.curves for name, reading in readings.items()})]
    usual = {name: reading for name, reading in readings.items() if _alike(reading, typical)}
    odd = sorted(
        (file for file in files if file.name not in usual),
        key=lambda file: _ending(file.name) not in DATA_ENDINGS,
    )
    tables = {file.name: table for file in odd[:MOST_TABLES] if (table := _table(file, choices)) is not None}
    if not tables:
        return {}
    description = described(usual)
    return {name: table for name, table in tables.items() if description.is_matched_by(table)}


def _alike(reading: Reading, typical: Reading) -> bool:
    layout, times = (
        reading.understood[option] == typical.understood[option] for option in ("layout", "times")
    )
    if layout and times and typical.understood["times"] != NONE:
        return True
    own, usual = reading.curves, typical.curves
    return layout and times and overlap(own.grid, usual.grid) > 0.5 and 2 * own.m > usual.m


def _table(file: DataFile, choices: Choices) -> Any:
    """None if it is no table, or has a grid for a header. The options that place the curves are not meant for it."""
    own = Choices(dates=choices.dates, encoding=choices.encoding)
    try:
        table = single_table(parsed(file.content, own), own)[0]
    except InputError:
        return None
    points = sum(bool(_GRID_POINT.match(title)) for title in table.columns)
    return None if 2 * points > table.shape[1] else table


def _shared_notes(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Each note once, with the files that have it."""
    files = defaultdict(list)
    for name, own in notes.items():
        for note in own:
            files[note].append(name)
    shared = [
        f"{'Each file' if len(names) == len(notes) > 1 else some_files(names)}: {note}"
        for note, names in files.items()
    ]
    rest = list(dict.fromkeys(name for names in list(files.values())[10:] for name in names))
    return shared[:10] + [
        f"There are more such notes for {some_files(rest)}, which are shown when each is read alone."
    ] * bool(rest)


def stacked_table(files: Sequence[DataFile], choices: Choices) -> tuple[Any, list[str]]:
    """The rows of files with the same columns, beside the name of each one's file."""
    import pandas as pd

    tables, notes, errors, size = {}, {}, {}, 0
    for file in files:
        try:
            with naming_file(file.name):
                tables[file.name], notes[file.name] = single_table(parsed(file.content, choices), choices)
        except InputError as error:
            errors[file.name] = error.with_traceback(None)
        else:
            require_cells(size := size + tables[file.name].size, 1)
    strays = _require_read(errors, tables)
    first, usual = next(iter(tables.items()))
    for name, table in tables.items():
        if differing := usual.columns.symmetric_difference(table.columns, sort=False).tolist():
            raise InputError(
                f"{name} and {first} cannot be stacked, since only one of them has {some_of(differing)}."
            )
    whole = pd.concat(tables.values(), ignore_index=True)
    for title, kind in whole.dtypes.items():
        if pd.api.types.is_object_dtype(kind):  # codes may be numbers in one file and words in another
            whole[title] = [text or None for text in as_texts(whole[title])]
    origins = pd.Index(short_names(list(tables))).repeat([len(table) for table in tables.values()])
    whole.insert(0, free_title("file", whole.columns), origins)
    return whole, strays + _shared_notes(notes)
