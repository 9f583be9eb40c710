"""A user's columns as arrays: numbers and dates with NaN for a gap, or labels."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.curves import Curves
from explorer.stats.design import is_gap
from explorer.stats.naming import Variable

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def present(column: Array) -> Array:
    """False at None, NaN, NaT, pandas' NA and blank text."""
    if column.dtype.kind not in "OU":
        return column == column
    return np.array([not is_gap(entry) for entry in column.flat], bool).reshape(column.shape)


def is_table(data: Any) -> bool:
    return hasattr(data, "columns") or isinstance(data, dict)


def is_text(values: Any) -> bool:
    column = np.asarray(values)
    return column.dtype.kind in "US" or (
        column.dtype.kind == "O" and any(isinstance(entry, str) for entry in column.flat)
    )


def holds_dates(values: Any) -> bool:
    """Judged by the first entry that is there."""
    if (kind := _kind(values)) not in "OU":
        return kind == "M"
    first = next((entry for entry in np.asarray(values).flat if not is_gap(entry)), None)
    if not isinstance(first, str):
        return isinstance(first, date | np.datetime64)
    try:
        return "-" in first and bool(_date(first))
    except ValueError:
        return False


def dated_columns(data: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    """Which of the `names` that `attribute_matrix` gave are those of dates."""
    if hasattr(data, "columns"):  # a DataFrame tells its types without building thousands of columns
        data = {key: data[key] for key, kind in data.dtypes.items() if kind.kind not in "biuf"}
    if isinstance(data, dict):
        return tuple(str(key) for key, column in data.items() if holds_dates(column))
    return names if not isinstance(data, Curves) and holds_dates(data) else ()


def as_labels(values: Any) -> Array:
    """Text, with "" for a gap."""
    return np.array(["" if is_gap(entry) else str(entry) for entry in np.asarray(values, object).flat])


def as_numbers(values: Any, *, name: str = "values") -> Array:
    """Turn a column into the floats that the fits use.

    A gap becomes NaN, a date days since 1970, and a duration days.

    Parameters
    ----------
    values : array_like
        Numbers, dates or durations, or their texts.
    name : str
        What an error calls the column.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> ex.as_numbers(["1970-01-03", None, "1971-01-01"])
    array([  2.,  nan, 365.])
    """
    try:
        # Without the unit, pandas would hand over dates in a time zone one object at a time.
        array = np.asarray(values, "M8[us]" if _kind(values) == "M" else None)
        if array.dtype.kind in "mM":
            return np.asarray((array - np.zeros((), array.dtype)) / np.timedelta64(1, "D"))
        if array.dtype.kind in "biuf":
            found = array.astype(float, order="C")
        else:
            found = np.array([_number(entry) for entry in array.ravel().tolist()]).reshape(array.shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers or dates ({str(error)[:80]}).") from None
    if np.isinf(found).any():
        raise InputError(f"{name} holds an infinite value: correct it or leave it empty.")
    return found


def _kind(values: Any) -> str:
    return str(getattr(getattr(values, "dtype", None), "kind", "O"))


def _number(entry: Any) -> float:
    if is_gap(entry):
        return np.nan
    if isinstance(entry, np.datetime64 | np.timedelta64):
        return float(as_numbers(entry))
    if isinstance(entry, str):
        try:
            return float(entry)
        except ValueError:
            entry = _date(entry)
    if isinstance(entry, date):
        moment = entry if isinstance(entry, datetime) else datetime(entry.year, entry.month, entry.day)
        entry = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - EPOCH
    return entry / timedelta(days=1) if isinstance(entry, timedelta) else float(entry)


def _date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"{text[:30]!r} is neither") from None


def attribute_matrix(name: str, data: Any) -> tuple[Array, tuple[str, ...]]:
    """Rows × columns, and the columns' names, from an array, a column, a table or curves."""
    if isinstance(data, Curves):
        return data.values, _grid_names(data.grid)
    if is_table(data):
        columns = {str(key): as_numbers(column, name=f"The column {key!r}") for key, column in data.items()}
        shapes = {column.shape for column in columns.values()}
        if len(shapes) != 1 or len(shapes.pop()) != 1:
            raise InputError(f"{name} must have at least one column, and all of the same length.")
        return np.column_stack(list(columns.values())), tuple(columns)
    matrix = as_numbers(data, name=name)
    if matrix.ndim == 1:
        return matrix[:, None], (column_name(data, name),)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(f"{name} must be a column, or rows × columns, not of shape {matrix.shape}.")
    return matrix, tuple(f"x{index + 1}" for index in range(matrix.shape[1]))


def _grid_names(grid: Array) -> tuple[str, ...]:
    # Six digits, or more if the step needs them.
    digits = max(6, 2 + int(np.ceil(np.log10(np.abs(grid).max() / np.diff(grid).min()))))
    return tuple(f"{t:.{digits}g}" for t in grid)


def heading_grid(names: Any) -> Array | None:
    """The headings as numbers, if there are several and all are."""
    try:
        grid = np.array([float(name) for name in names])
    except (TypeError, ValueError):
        return None
    return grid if len(grid) > 1 and np.isfinite(grid).all() else None


def column_name(column: Any, otherwise: str) -> str:
    name = getattr(column, "name", None)
    return otherwise if name in (None, "") else str(name)


def variable_of(column: Any, otherwise: str) -> Variable:
    """What a result must keep of a column to give it back: its name, if it has one, and whether it holds dates."""
    return Variable(column_name(column, otherwise), holds_dates(column))


def matching_columns(data: Any, names: tuple[str, ...]) -> Array:
    """New rows for a model that was fitted to the columns `names`. A table's columns are found by name."""
    if is_table(data):
        by_name = {str(key): column for key, column in data.items()}
        if absent := [name for name in names if name not in by_name]:
            raise InputError(f"The new rows have no column {absent[0]!r}.")
        data = {name: by_name[name] for name in names}
    matrix, _ = attribute_matrix("x", data)
    if matrix.shape[1] != len(names):
        raise InputError(f"The model has {len(names)} columns, and the new rows have {matrix.shape[1]}.")
    return matrix


def require_same_rows(x: Any, y: Any) -> None:
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} rows and y has {len(y):,}; they must be the same objects.")


def centre_and_scale(matrix: Array) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. A constant column has its own value, exactly, and 1."""
    shifted = matrix - matrix[0]
    spread = shifted.std(axis=0)
    return matrix[0] + shifted.mean(axis=0), np.where(spread > 0, spread, 1.0)
