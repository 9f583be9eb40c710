"""Reads curves at warped times, and keeps track of which values were measured."""

from typing import Any

import numpy as np

from explorer.stats.alignment.warps import values_at
from explorer.stats.checks import Array
from explorer.stats.curves import Curves
from explorer.stats.grids import nearest_indices


def moved(curves: Curves, times: Array) -> dict[str, Any]:
    """The `values` and the marks of what was `filled` in, of each curve at its own increasing `times`.

    A value counts as measured if it lies between two neighbouring measurements, or is the nearest to where one has
    moved. So a lone visit stays one visit, however its time is squeezed or stretched.
    """
    values = values_at(curves.values, curves.grid, times)
    if not curves.filled.any():
        return {"values": values, "filled": curves.filled}
    between, visits = _between_measurements(curves, times), _moved_visits(curves, times)
    is_visit = ~np.isnan(visits) & ~between
    if curves.sparse:  # beside a visit lie a model's values, which must not be mixed into it
        values = np.where(is_visit, visits, values)
    return {"values": values, "filled": ~(between | is_visit)}


def _between_measurements(curves: Curves, times: Array) -> Array:
    """Beyond its ends a curve stays level. That would multiply the last visit of a sparse one."""
    grid, observed = curves.grid, curves.observed
    cells = (np.searchsorted(grid, times) - 1).clip(0, curves.m - 2)
    between = np.take_along_axis(observed[:, :-1] & observed[:, 1:], cells, axis=1)
    return between & (times >= grid[0]) & (times <= grid[-1]) if curves.sparse else between


def _moved_visits(curves: Curves, times: Array) -> Array:
    """Each measured value at the point nearest to its new time, and NaN elsewhere. Those that meet are averaged."""
    grid, visits = curves.grid, np.full(times.shape, np.nan)
    for row, (warp, observed) in enumerate(zip(times, curves.observed, strict=True)):
        first, last = nearest_indices(grid, warp[[0, -1]])  # a shift moves the rest out of the range
        kept = first + np.flatnonzero(observed[first : last + 1])
        columns = nearest_indices(warp, grid[kept])
        counts = np.bincount(columns, minlength=curves.m)
        sums = np.bincount(columns, curves.values[row, kept], minlength=curves.m)
        np.divide(sums, counts, out=visits[row], where=counts > 0)
    return visits
