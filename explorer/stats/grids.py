"""Quadrature, interpolation and coarsening on a grid that may be uneven."""

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector


def as_grid(grid: ArrayLike) -> Array:
    points = finite_vector("grid", grid)
    if len(points) == 0 or (np.diff(points) <= 0).any():
        raise InputError("grid must hold at least one point and be strictly increasing.")
    return points


def trapezoid_weights(grid: Array) -> Array:
    """w with ∫f ≈ Σ wᵢf(tᵢ). A single point counts as 1."""
    if len(grid) == 1:
        return np.ones(1)
    gaps = np.diff(grid)
    return (np.r_[gaps, 0] + np.r_[0, gaps]) / 2


def log_spaced(highest: int, most: int) -> Array:
    """At `most` so many whole numbers from 1 to `highest`."""
    return np.unique(np.geomspace(1, highest, most).round().astype(int))


def unit_positions(grid: Array) -> Array:
    """From 0 at the first point to 1 at the last. A single point is at 0."""
    return (grid - grid[0]) / (np.ptp(grid) or 1)


def interpolate(values: Array, grid: Array, points: ArrayLike) -> Array:
    """Linear interpolation of the last axis of `values`, refusing to extrapolate."""
    at = finite_vector("points", points)
    slack = 1e-9 * (grid[-1] - grid[0])
    outside = at[(at < grid[0] - slack) | (at > grid[-1] + slack)]
    if outside.size:
        raise InputError(
            f"The point {outside[0]:g} lies outside the curves' range, {grid[0]:g} to {grid[-1]:g}."
        )
    position = np.interp(at, grid, np.arange(len(grid)))
    left = position.astype(int)
    at_left, past_left = values.take(left, axis=-1), position - left
    if not past_left.any():
        return np.asarray(at_left, float)
    return at_left + past_left * (values.take(np.minimum(left + 1, len(grid) - 1), axis=-1) - at_left)


def nearest(grid: Array, points: ArrayLike) -> Array:
    """The grid point closest to each of `points`."""
    return grid[np.abs(np.asarray(points)[..., None] - grid).argmin(axis=-1)]


def nearest_indices(grid: Array, points: Array) -> Array:
    return np.rint(np.interp(points, grid, np.arange(len(grid)))).astype(int)


def spread_indices(size: int, count: int) -> Array:
    """At most `count` of `size` positions, evenly spread, with both ends."""
    return np.linspace(0, size - 1, min(count, size)).round().astype(int)


def nested_subgrids(size: int) -> list[slice]:
    """…, every fourth point, every second, all: each subgrid lies within the next."""
    strides = [2**power for power in range(size.bit_length()) if power == 0 or size // 2**power >= 3]
    return [slice(stride - 1, None, stride) for stride in reversed(strides)]


def differentiate(values: Array, grid: Array, order: int) -> tuple[Array, Array]:
    """Divided differences, at the midpoints of the grid."""
    for _ in range(order):
        values, grid = np.diff(values) / np.diff(grid), (grid[1:] + grid[:-1]) / 2
    return values, grid


def second_derivative(values: Array, grid: Array) -> Array:
    """Divided differences at the inner points of the grid."""
    return np.diff(np.diff(values) / np.diff(grid)) / trapezoid_weights(grid)[1:-1]
