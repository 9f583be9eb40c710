"""Turns curves, an array or a table into cases, with the names that identify them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.attributes import column_name
from explorer.stats.checks import Array, InputError, float_array
from explorer.stats.curves import Curves
from explorer.stats.design import require_given
from explorer.stats.hdlss.cases import Cases, case_rows, named_columns
from explorer.stats.identifiers import id_columns, named_column, subject_column
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.predictors import predictors_of


@takes_one_channel
def as_cases(
    X: Any,
    y: ArrayLike | None = None,
    *,
    standardise: bool = False,
    subjects: Any = None,
    keep_ids: bool = False,
) -> Cases:
    """Treat curves or an array as points in many dimensions.

    Parameters
    ----------
    X : Curves, DataFrame or array_like
        Curves, or numbers with a row for each case.
    y : array_like, optional
        A label for each case. By default, the curves' own.
    standardise : bool
        Whether to give each column variance 1.
    subjects : array_like, str or False, optional
        Whose each row is, by entries or by a column's name, or False for independent rows. By default, the curves'
        own subjects, or a table's id column if that repeats.
    keep_ids : bool
        Whether a table's id columns count as dimensions.

    Returns
    -------
    Cases

    Examples
    --------
    >>> cases = ex.as_cases(ex.load_curves("growth"))
    >>> cases.thinned(10).values.shape
    (93, 10)
    """
    if isinstance(X, Cases):
        cases = X
        if subjects is not None:
            cases = replace(X, subjects=predictors_of(X.values, None, subjects).subject_numbers(X.n))
    else:
        given = predictors_of(X, y, subjects, keep_ids)
        data, source = given.data, given.source
        if source is None:
            cases = _row_cases(data, X, subjects)
        else:
            rows, filled = np.arange(1, data.n + 1), source.mostly_filled
            cases = Cases(data.values, data.labels, data.ids, rows, data, source=source, filled=filled)
        if given.subjects is not None:
            cases = replace(cases, subjects=given.subject_numbers(cases.n))
    if y is not None:
        require_given(y)
        cases = replace(cases, labels=_labels("y", y, cases.n), label_name=column_name(y, "label"))
    return replace(cases, standardise=True) if standardise else cases


def table_cases(
    table: Any,
    *,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    standardise: bool = True,
    subjects: Any = None,
) -> Cases:
    """Treat the rows of a table as points in many dimensions.

    Parameters
    ----------
    table : DataFrame
        A row for each case.
    label : str, optional
        The column of classes.
    columns : sequence of str, optional
        The dimensions. By default, all the columns of numbers but the label and the ids.
    standardise : bool
        Whether to give each column variance 1.
    subjects : array_like, str or False, optional
        As for `as_cases`.

    Returns
    -------
    Cases

    Examples
    --------
    >>> flowers = ex.table_cases(ex.load_table("iris"), label="species")
    >>> flowers.classes
    ('setosa', 'versicolor', 'virginica')
    """
    ids = tuple(name for name in id_columns(table) if name != label)
    subjects = subject_column(table, ids) if subjects is None else subjects
    keys = {name: named_column(table, name) for name in ids}
    if isinstance(subjects, str):
        keys[subjects] = named_column(table, subjects)
        subjects = keys[subjects]
    names = number_columns(table, [label, *keys]) if columns is None else list(columns)
    if not names:
        raise InputError("This table has no column of numbers to work with, apart from its labels and ids.")
    if label in names:
        raise InputError(f"The column {label!r} holds the classes, so it cannot also be a measurement.")
    cases = as_cases(named_columns(table, names), standardise=standardise, subjects=subjects, keep_ids=True)
    if label is not None:
        labels = _labels(label, named_columns(table, [label]).iloc[:, 0], cases.n)
        cases = replace(cases, labels=labels, label_name=label)
    return _identified(cases, {**keys, **cases.keys}, ids)


def number_columns(table: Any, others: Sequence[str | None]) -> list[str]:
    return [
        str(name) for name, kind in table.dtypes.items() if kind.kind in "biuf" and str(name) not in others
    ]


def _row_cases(measurements: Any, whole: Any, subjects: Any) -> Cases:
    """`whole` is the table or array from which the `measurements` were taken."""
    is_frame = hasattr(measurements, "columns")
    names = np.array([str(name) for name in measurements.columns]) if is_frame else None
    values = case_rows(float_array("X", measurements), names)
    cases = Cases.numbered(values, names=names)
    if not is_frame:
        return cases
    dropped = () if measurements is whole else whole.columns.difference(measurements.columns, sort=False)
    keys = {str(name): np.asarray(whole[name]) for name in dropped}
    ids = [name for name in keys if not (isinstance(subjects, str) and name == subjects)]
    return _identified(cases, keys | _index_keys(whole), ids)


def _index_keys(table: Any) -> dict[str, Array]:
    """A DataFrame's index, unless it only counts the rows."""
    index = table.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    return {
        column_name(level, "index"): np.asarray(level)
        for level in levels
        if level.name is not None or level.dtype.kind not in "iu"
    }


def _identified(cases: Cases, keys: Mapping[str, Array], ids: Sequence[str]) -> Cases:
    """The first of the `keys` that are id columns, if there are any, takes the place of the row numbers."""
    copies = {name: entries.copy() for name, entries in keys.items()}
    return replace(cases, ids=np.array(keys[ids[0]].tolist()) if ids else cases.ids, keys=copies)


def _labels(name: str, entries: ArrayLike, n: int) -> Array:
    try:
        return np.asarray(Curves(np.zeros((n, 2)), labels=entries).labels)
    except InputError:
        raise InputError(f"{name} must have a label for each of the {n} cases, with none missing.") from None
