"""Arithmetic on warps. Each is a row of values at even points of [0, 1], with both ends."""

import numpy as np

from explorer.stats.checks import Array


def identity(warps: Array) -> Array:
    return np.linspace(0, 1, warps.shape[-1])


def rows_at(rows: Array, places: Array) -> Array:
    """Each row at its own `places` in [0, 1], or at shared ones. Beyond the ends it goes on straight."""
    cells = rows.shape[1] - 1
    left = (places * cells).astype(int).clip(0, cells - 1)
    flat = left + np.arange(len(rows))[:, None] * (cells + 1)
    low = rows.take(flat)
    return low + (places * cells - left) * (rows.take(flat + 1) - low)


def values_at(values: Array, grid: Array, times: Array) -> Array:
    """Each curve at its own `times`, on any grid. Beyond the ends it stays level."""
    return rows_at(values, np.interp(times, grid, identity(grid)))


def centring(warps: Array) -> Array:
    """The inverse of the mean warp. Read there, the warps average to the identity."""
    return np.interp(identity(warps), warps.mean(axis=0), identity(warps))


def centred(warps: Array) -> Array:
    return rows_at(warps, centring(warps))


def through_landmarks(targets: Array, own: Array, cells: int) -> Array:
    """Increasing cubics that keep both ends, and take the `targets` to each row of `own`."""
    from scipy.interpolate import PchipInterpolator

    ends = np.ones((len(own), 1))
    pieces = PchipInterpolator(np.r_[0, targets, 1], np.hstack([0 * ends, own, ends]), axis=1)
    return pieces(np.linspace(0, 1, cells + 1))


def vertex_offsets(left: Array, middle: Array, right: Array) -> Array:
    """Where the parabola through three evenly spaced values has its top, in steps from the middle one."""
    bend = 2 * middle - left - right
    return ((right - left) / (2 * np.where(bend > 0, bend, np.inf))).clip(-0.5, 0.5)
