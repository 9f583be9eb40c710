"""The one reader behind the drop zone, the command line and the library."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from explorer.data.cells import frame_cells
from explorer.data.curve_table import curves_frame
from explorer.data.described import titles_under
from explorer.data.files import DataFile, Source, naming_file, open_file
from explorer.data.formats import file_cells
from explorer.data.joining import joined_curves
from explorer.data.one_file import first_outline, whole_reading
from explorer.data.options import OWN_GRID, Choices, Unclear, asks_about_trials
from explorer.data.outline import Outline, outline_of
from explorer.data.packed import Contents, contents
from explorer.data.reading import Reading, understand
from explorer.data.several import outline_in_question, stacked_curves, stacked_table
from explorer.data.stacking import Stack
from explorer.data.tables import single_table
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves, require_curves
from explorer.stats.memo import remembered

Column = str | int | None
FRAME_OF_TRIALS = (
    "The curves cover different times, which they keep. If they are trials to be stretched to 0–100%, "
    "save the table as a file and read that with the option grid."
)


def read_curves(
    source: Source,
    *,
    sheet: str | int | None = None,
    layout: str | None = None,
    header: str | int | None = None,
    ids: Column = None,
    labels: Column = None,
    times: Column = None,
    origin: str | None = None,
    values: Column | tuple[Column, Column] = None,
    channels: str | int | Sequence[str | int] | None = None,
    grid: str | tuple[float, float] | None = None,
    dates: str | None = None,
    spelling: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    t_name: str | None = None,
    value_name: str | Mapping[str, str] | None = None,
) -> Curves:
    """Read curves from text, Excel, NumPy, MATLAB, R, JCAMP-DX or .ts files, in rows, in columns or as a long table.

    No option is needed unless the file is ambiguous, and then the error names the one to set. Columns go by name
    or by number; lines and columns count from 1; "none" says that there is none.

    Parameters
    ----------
    source : path or list of paths
        A file, a list of files, a folder or a zip. The curves of several files are named and grouped by the files'
        names and put on one grid, and the options apply to each file.
    layout : {"rows", "columns", "long"}, optional
        Whether a curve is a row, a column, or a row for each of its values.
    ids, labels, times : str or int, optional
        The columns that hold those.
    origin : {"shared", "first"}, optional
        With "first", each curve of a long table counts t from its own first visit.
    values : str, int or pair, optional
        The column of values, or the first and last.
    channels : str, int or list, optional
        The column that names each row's channel; "headings" or "sheets", if those name the channels; a list of a long
        table's columns, or of sheets; or "none".
    grid : pair of float or "own", optional
        The ends of an even grid, in place of the file's own. If the curves are trials of unequal length, (0, 100)
        stretches each to 0–100% of its length, and "own" keeps their times.
    t_name, value_name : str, optional
        The names of the axes, with their units, as in "wavelength (nm)". `Curves.with_names` says how to name channels.
    sheet, header, dates, spelling, separator, decimal, encoding : optional
        As in `read_table`.

    Returns
    -------
    Curves

    Examples
    --------
    >>> ex.load_table("growth").to_csv("heights.csv", index=False)
    >>> ex.read_curves("heights.csv")
    <Curves: 93 × 31 on [1, 18], 2 classes>
    """
    options = {
        name: value for name, value in locals().items() if name not in ("source", "t_name", "value_name")
    }
    curves = file_reading(file := open_file(source), Choices.of(**options)).curves
    _announce(source, file, curves.notes)
    return curves.with_names(t_name=t_name, value_name=value_name)


def read_table(
    source: Source,
    *,
    sheet: str | int | None = None,
    header: str | int | None = None,
    dates: str | None = None,
    spelling: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a table from a file.

    Each option is found from the file unless it is given.

    Parameters
    ----------
    source : path or list of paths
        A file, a list of files, a folder or a zip. Files with the same columns are stacked, beside a column `file`.
    sheet : str or int, optional
        A workbook's sheet, by name or number.
    header : int or "none", optional
        The header's last line, from 1.
    dates : {"dmy", "mdy"}, optional
        Whether the day or the month comes first.
    spelling : {"merge", "keep"}, optional
        For labels that differ only in case, spaces or a final full stop.
    separator : {"comma", "semicolon", "tab", "bar", "space"}, optional
        What stands between the cells.
    decimal : {"point", "comma"}, optional
        The decimal mark.
    encoding : str, optional
        The name of a code page.

    Returns
    -------
    pandas.DataFrame
        With text for column names, and dates as datetime64.

    Examples
    --------
    >>> ex.load_table("iris").to_csv("flowers.csv", index=False, sep=";", decimal=",")
    >>> ex.read_table("flowers.csv").shape
    (150, 5)
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    table, notes = _file_table(file := open_file(source), Choices.of(**options))
    _announce(source, file, notes)
    table = table.copy()
    if notes:  # pandas copies these for every column that is taken
        table.attrs["notes"] = tuple(notes)
    return table


def join(curves: Curves, table: Any, *, ids: str | None = None, labels: str | None = None) -> Curves:
    """Add the columns of a table, such as responses or groups, to `curves.info`, matching its rows by id.

    Parameters
    ----------
    curves : Curves
        The curves to describe.
    table : pandas.DataFrame or path
        With a row for each curve or subject.
    ids : str, optional
        Its column of ids; by default the one that matches the curves' ids, their subjects or one of their
        descriptive columns.
    labels : str, optional
        Its column of classes, or "none". By default the curves keep theirs, and curves without any take an evident one.

    Returns
    -------
    Curves
        Its `notes` name the curves with no row, and the rows with no curve.

    Examples
    --------
    >>> import pandas as pd
    >>> curves = ex.Curves(np.eye(3), ids=["a", "b", "c"])
    >>> doses = pd.DataFrame({"id": ["c", "a", "b"], "dose": [3.5, 1.5, 2.5]})
    >>> ex.join(curves, doses).info["dose"]
    array([1.5, 2.5, 3.5])
    """
    require_curves(curves)
    choices, notes = Choices.of(ids=ids, labels=labels), list[str]()
    frame = table.to_frame() if hasattr(table, "index") and hasattr(table, "to_frame") else table
    if not hasattr(frame, "columns"):
        frame, left_out = _file_table(file := open_file(table), Choices())
        notes = [f"{file.title}: {note}" for note in left_out]
    result = joined_curves(curves, frame, choices, notes)
    if (added := result.notes[len(curves.notes) :]) and not isinstance(table, DataFile):
        warnings.warn(" ".join(added), stacklevel=2)
    return result


def rename_columns(curves: Curves, names: Mapping[str, str]) -> Curves:
    """Give other names to descriptive columns, for the sentences, figures and tables that mention them.

    Parameters
    ----------
    curves : Curves
        The curves whose `info` has the columns.
    names : dict
        From each column's name to its new one.

    Returns
    -------
    Curves

    Examples
    --------
    >>> "fat (%)" in ex.rename_columns(ex.load_curves("tecator"), {"fat": "fat (%)"}).info
    True
    """
    require_curves(curves)
    if not isinstance(names, Mapping):
        raise InputError("names must be a dictionary, such as {'fat': 'fat (%)'}.")
    if unknown := [name for name in names if name not in curves.info]:
        raise InputError(f"These curves have no descriptive column {str(unknown[0])[:40]!r}.")
    return replace(
        curves, info=dict(zip(titles_under(names, curves.info), curves.info.values(), strict=True))
    )


def file_outline(file: DataFile, choices: Choices, *, of_curves: bool = True) -> Outline:
    """For several files, that of the one table which they make; or that of a file in question."""
    with _naming(file):
        files, _ = _contents(file)
        if not of_curves:
            return outline_of(file_cells(files[0], choices), choices, of_curves=False)
        if len(files) == 1:
            with _naming_part(file, files[0]):
                return first_outline(partial(_outline, files[0]), choices)[0]
        try:
            return _stack(file, files, choices).outline
        except InputError:
            if (outline := outline_in_question(files, choices)) is None:
                raise
            return outline


def file_reading(file: DataFile, choices: Choices) -> Reading:
    def read() -> Reading:
        files, left_out = _contents(file)
        if len(files) > 1:
            reading = _stack(file, files, choices).reading(choices)
        else:
            with _naming_part(file, files[0]):
                reading = whole_reading(partial(_outline, files[0]), choices)
        return reading.with_notes([*left_out, *_channels_note(reading)])

    with _naming(file):
        return remembered(file, "reading", read, version=choices)


def _channels_note(reading: Reading) -> list[str]:
    if not (choice := reading.possible_channels):
        return []
    return [f"It was read as one quantity. If it holds several, set the reading option channels to {choice}."]


def _file_table(file: DataFile, choices: Choices) -> tuple[Any, Sequence[str]]:
    def read() -> tuple[Any, Sequence[str]]:
        files, left_out = _contents(file)
        if len(files) > 1:
            table, notes = stacked_table(files, choices)
        else:
            with _naming_part(file, files[0]):
                table, notes = single_table(file_cells(files[0], choices), choices)
        return table, [*left_out, *notes]

    with _naming(file):
        return remembered(file, "table", read, version=choices)


def _contents(file: DataFile) -> Contents:
    return remembered(file, "contents", lambda: contents(file)) or Contents([file], [])


def _outline(file: DataFile, choices: Choices) -> Outline:
    cells = file_cells(file, choices)
    return remembered(file, "outline", lambda: outline_of(cells, choices), version=(cells, choices.header))


def _stack(file: DataFile, files: Sequence[DataFile], choices: Choices) -> Stack:
    return remembered(file, "stack", lambda: stacked_curves(files, choices), version=choices)


def frame_reading(frame: Any) -> Reading:
    """A DataFrame is understood as its CSV file would be. It takes no options, so trials keep their own times."""
    outline = outline_of(frame_cells(frame), Choices())
    try:
        return understand(outline, Choices())
    except Unclear as question:
        if not asks_about_trials(question):
            raise
    return understand(outline, Choices(grid=OWN_GRID)).with_notes([FRAME_OF_TRIALS])


Curves.from_frame = lambda frame: frame_reading(frame).curves
Curves.as_frame = curves_frame


@contextmanager
def _naming(file: DataFile) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"{file.title}: {error}",)
        raise


def _naming_part(file: DataFile, part: DataFile) -> AbstractContextManager[None]:
    return naming_file("" if part is file else part.name)


def _announce(source: Source, file: DataFile, notes: Sequence[str]) -> None:
    """A page shows these itself."""
    if notes and source is not file:
        warnings.warn(f"{file.title}: {' '.join(notes)}", stacklevel=3)
