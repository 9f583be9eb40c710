"""Takes what a user brings into their workspace: tells whether it is curves or a table, and reads it once."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.data.files import open_file
from explorer.data.layouts import repeats_ids
from explorer.data.options import READING_OPTIONS, TABLE_OPTIONS, Unclear, asks_about_trials
from explorer.data.reading import Reading
from explorer.sources.axis_names import parse_labels
from explorer.sources.contents import Contents
from explorer.sources.data_sets import CURVES, MATRIX, TABLE, DataSet
from explorer.sources.workspace import Kept, Workspace
from explorer.stats.checks import InputError
from explorer.stats.curves import Curves
from explorer.stats.distances.dissimilarities import Dissimilarities, holds_dissimilarities
from explorer.stats.words import count

FEWEST_UNNAMED_POINTS = 8
FEWEST_LONG_POINTS = 8
MOST_CURVES_TRIED = 200


def is_object(value: Any) -> bool:
    return isinstance(value, Curves) or hasattr(value, "columns")


def load(
    workspace: Workspace,
    source: Any,
    forms: Sequence[str],
    options: Mapping[str, str] = {},
    *,
    by_case: bool = False,
) -> DataSet:
    """Adds a file that a program names, or its Curves or DataFrame. `forms` are those wanted, the likeliest first."""
    data_set = workspace.receive(source if is_object(source) else open_file(source))
    try:
        contents = Contents.fetch(DataSet(data_set.name, data_set.digest).with_options(options), workspace)
        contents = with_likely_form(contents, forms, by_case=by_case)
        _require_labelled_columns(contents)
        workspace.keep(measured(contents))
    finally:
        workspace.discard(data_set.digest)
    return contents.data_set


def _require_labelled_columns(contents: Contents) -> None:
    labels = parse_labels(contents.data_set.option("column_labels"))
    unnamed = replace(contents, data_set=contents.data_set.unnamed)
    if labels and (unknown := labels.keys() - set(unnamed.table())):
        raise InputError(f"column_labels names {min(unknown)[:40]!r}, which is no column of these data.")


def with_likely_form(contents: Contents, forms: Sequence[str], *, by_case: bool = False) -> Contents:
    """`by_case` is for a page that takes a whole curve as one row."""
    form = contents.data_set.option("form") or _likely_form(contents, forms, by_case)
    return in_form(contents, form)


def with_likely_channels(contents: Contents) -> Contents:
    """For a file that has just come. The choice becomes one of its options, so that addresses and scripts have it."""
    with suppress(InputError):
        if (
            contents.is_file
            and contents.data_set.form == CURVES
            and (choice := contents.reading().possible_channels)
        ):
            together = replace(contents, data_set=contents.data_set.with_options({"channels": choice}))
            if together.reading().curves.n > 1:
                return together
    return contents


def in_form(contents: Contents, form: str) -> Contents:
    return replace(contents, data_set=contents.data_set.with_options({"form": form}))


def _likely_form(contents: Contents, forms: Sequence[str], by_case: bool) -> str:
    if isinstance(contents.origin, Curves):
        return CURVES
    if len(forms) == 1:
        return forms[0]
    if contents.joined or contents.data_set.among(READING_OPTIONS.keys() - TABLE_OPTIONS):
        return CURVES
    reading = None
    try:
        reading = contents.reading()
    except InputError as error:
        if asks_about_trials(error) and forms[0] == CURVES:
            return CURVES
    try:
        table = in_form(contents, TABLE).table()
    except InputError as error:
        is_open = isinstance(error, Unclear) and not (reading and reading.sheets)
        return forms[0] if reading is None or is_open else CURVES
    if MATRIX in forms and holds_dissimilarities(table):
        return MATRIX
    # Several columns of measurements make as good a table as they make channels.
    if reading is None or reading.curves.further_channels or not is_plainly_curves(reading):
        return TABLE
    if forms[0] != TABLE or reading.understood["layout"] == "rows":
        return CURVES
    # On most pages for tables, a long table or one with t down a column is wanted as it stands.
    return CURVES if by_case and _lists_only_curves(reading, list(map(str, table))) else TABLE


def _lists_only_curves(reading: Reading, columns: Sequence[str]) -> bool:
    """A few visits of each subject, or several measurements at each, make an ordinary table."""
    curves, understood = reading.curves, reading.understood
    if understood["layout"] != "long" or curves.sparse or curves.m < FEWEST_LONG_POINTS:
        return False
    return set(columns) <= {*curves.info, *(understood[role] for role in ("ids", "times", "values"))}


def is_plainly_curves(reading: Reading) -> bool:
    """They have an axis of their own, or else neighbouring columns are much more alike than distant ones."""
    curves = reading.curves
    if curves.n < 2 or reading.grid_is_given:
        return curves.n > 1
    if curves.m < FEWEST_UNNAMED_POINTS:
        return False
    values = curves.values[:MOST_CURVES_TRIED]
    scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), np.finfo(float).tiny)
    near, far = (np.mean((scores[:, lag:] - scores[:, :-lag]) ** 2) for lag in (1, curves.m // 2))
    return bool(near < far / 2)


def may_be_long_table(contents: Contents) -> bool:
    """Its ids come back row after row, and the reader lacks only an answer, such as which column holds t."""
    try:
        contents.reading()
    except Unclear as question:
        with suppress(InputError):
            return bool(question.answers) and repeats_ids(contents.outline())
    except InputError:
        pass
    return False


def measured(contents: Contents) -> Kept:
    """Reads it in its form, and raises InputError if that cannot be done."""
    form = contents.data_set.form
    if form == CURVES:
        curves = contents.unprepared()
        size = curves.values.nbytes * len(curves.channels)
        summary = f"{count(curves.n, 'curve')} at {curves.m:,} points"
        summary += f", in {curves.channels_text}" * bool(curves.further_channels)
    else:
        table = contents.table()
        size = 8 * table.size
        summary = f"a table of {count(len(table), 'row')} and {count(table.shape[1], 'column')}"
        if form == MATRIX:
            summary = f"dissimilarities between {len(Dissimilarities(table)):,} objects"
    return Kept(contents.data_set, size + (contents.origin.size if contents.is_file else 0), summary)
