"""Puts curves that were each observed at their own times on one grid."""

from collections.abc import Callable

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.gaps import LONGEST_GAP, is_dense
from explorer.stats.grids import nearest_indices
from explorer.stats.words import count

FEWEST_POINTS = 100


def on_common_grid(
    curve: Array, t: Array, y: Array, n: int, *, check: Callable[[int, int], None], most: int
) -> tuple[Array, Array, Array | None]:
    """Values with NaN for gaps, their grid, and which of them were interpolated. `check` is given the size.

    The grid is all the times that occur, unless the curves share few of them; then it is even.
    """
    times = np.unique(t)
    if len(times) < 2:
        raise InputError("All the values are at one t, so they form no curves.")
    if len(times) <= 2 * FEWEST_POINTS or (len(t) >= n * len(times) / 4 and len(times) <= most):
        check(n, len(times))
        values, seen = np.full((n, len(times)), np.nan), ~np.isnan(y)
        values.ravel()[(curve * len(times) + np.searchsorted(times, t))[seen]] = y[seen]
        return values, times, None
    order = np.lexsort((t, curve))
    order = order[~np.isnan(y[order])]
    counts = np.bincount(curve[order], minlength=n)
    grid = np.linspace(times[0], times[-1], max(FEWEST_POINTS, int(np.median(counts))))
    check(n, len(grid))
    curve, t, y = curve[order], t[order], y[order]
    # Each value goes to its nearest grid point; a dense curve is then interpolated from its exact times.
    cell = curve * len(grid) + np.rint((t - grid[0]) / (grid[1] - grid[0])).astype(int)
    sums, hits = (np.bincount(cell, weights, n * len(grid)).reshape(n, -1) for weights in (y, None))
    values = np.divide(sums, hits, out=np.full(sums.shape, np.nan), where=hits > 0)
    ends = np.cumsum(counts)
    for row in np.flatnonzero(is_dense(counts, len(grid))):
        own = slice(ends[row] - counts[row], ends[row])
        after = np.searchsorted(t[own], grid)
        short = np.diff(np.r_[-np.inf, t[own], np.inf])[after] <= LONGEST_GAP * (grid[-1] - grid[0])
        values[row, short] = np.interp(grid[short], t[own], y[own])
    return values, grid, hits == 0


def moved_visits_sentence(curve: Array, t: Array, y: Array, grid: Array) -> str:
    """What an even `grid` has done to the curves that are too sparse to be interpolated."""
    seen = ~np.isnan(y)
    moved = seen & ~is_dense(np.bincount(curve, seen), len(grid))[curve]
    if not moved.any():
        return ""
    nearest = nearest_indices(grid, t[moved])
    merged = len(nearest) - len(np.unique(curve[moved] * len(grid) + nearest))
    return (
        f"The times differ from curve to curve, so each visit was moved to the nearest of {len(grid):,} even points, "
        "by at most half their spacing."
    ) + bool(merged) * (
        " Where visits of one curve landed on the same point they were averaged, "
        f"which leaves {count(merged, 'visit')} fewer."
    )
