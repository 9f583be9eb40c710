"""Filling in missing values."""

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.completion import VisitModel, fit_visit_model

LONGEST_GAP = 0.1  # of the range of t
DENSE_POINTS = 20
FEWEST_CURVES = 5


def is_dense(counts: Array, m: int) -> Array:
    """Whether curves with so many values can stand on their own."""
    return counts >= min(DENSE_POINTS, m / 2)


def in_long_gaps(missing: Array, grid: Array) -> Array:
    """True for the missing values that their neighbours cannot stand in for."""
    row, column, _, _, short = _gaps(missing, grid)
    long = np.zeros(missing.shape, bool)
    long[row, column] = ~short
    return long


def _gaps(missing: Array, grid: Array) -> tuple[Array, Array, Array, Array, Array]:
    """For each missing value: its row and column, the columns before and after its gap, and if that is short."""
    dense = is_dense(len(grid) - missing.sum(axis=1), len(grid))
    row, column = np.nonzero(missing)
    opens = np.r_[True, (np.diff(row) > 0) | (np.diff(column) > 1)]
    gap = np.cumsum(opens) - 1
    before, after = column[opens][gap] - 1, column[np.r_[opens[1:], True]][gap] + 1
    span = grid[np.minimum(after, len(grid) - 1)] - grid[np.maximum(before, 0)]
    short = dense[row] & ((after - before == 2) | (span <= LONGEST_GAP * (grid[-1] - grid[0]) * (1 + 1e-9)))
    return row, column, before, after, short


def fill_gaps(values: Array, grid: Array, ids: Array) -> tuple[Array, VisitModel | None]:
    """Interpolates short gaps in dense curves, and completes all others under a model, which it returns too.

    Too few curves for a model are interpolated across every gap, and keep their last value at an end. That lets a few
    new subjects be handed to a fitted model, which reads only their visits.
    """
    missing = np.isnan(values)
    if (empty := missing.all(axis=1)).any():
        raise InputError(f"Curve {ids[empty.argmax()]} has no values at all: leave it out.")
    filled, model = values.copy(), None
    row, column, before, after, short = _gaps(missing, grid)
    inside = (before >= 0) & (after < len(grid))
    left, right = np.where(before < 0, after, before), np.where(after == len(grid), before, after)
    simple = (short & inside) | (len(values) < FEWEST_CURVES)
    if not simple.all():
        rows = np.unique(row[~simple])
        model = fit_visit_model(values, grid)
        filled[rows] = model.complete(values[rows])
    row, column, left, right = row[simple], column[simple], left[simple], right[simple]
    share = (grid[column] - grid[left]) / np.where(left == right, 1, grid[right] - grid[left])
    filled[row, column] = values[row, left] + share * (values[row, right] - values[row, left])
    return filled, model
