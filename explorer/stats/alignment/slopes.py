"""What alignment compares: the square roots of the curves' smoothed slopes, free of all units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.design import means_by
from explorer.stats.grids import spread_indices
from explorer.stats.regularisation.smooth import curve_splines
from explorer.stats.resampling import value_ranks

FEWEST_CELLS, MOST_CELLS = 100, 200  # of the range, on which the curves are compared
FINER = 4  # slopes are tabulated so many times in each cell; it is even, so as to hit the middles
MOST_JUDGED = 20  # curves, from which the smoothing is chosen
LEAST_SOFTENING = 1.5  # of a typical slope
NOISE_SOFTENING = 6  # standard errors of a slope
FLAT = 1e-12  # of a curve's size
MOST_MAGNIFIED = 3  # a curve that varies still less than the others may be noise alone


@dataclass(frozen=True, eq=False)
class SlopeReader(ReadOnlyArrays):
    """One linear smoother for each channel, which all curves share, and new ones too.

    A fine grid is first averaged in `blocks`. Below a channel's `softening`, the root of a slope is straight.
    """

    blocks: Array
    smoothers: Array  # channels × blocks × tabulated points
    softening: Array  # channels × 1

    @classmethod
    def of(cls, channels: list[Array], grid: Array, spreads: Array) -> SlopeReader:
        blocks = np.arange(len(grid)) * min(len(grid), MOST_CELLS) // len(grid)
        cells = 2 * (int(np.clip(len(grid), FEWEST_CELLS, MOST_CELLS)) // 2)
        points = means_by(blocks, (grid - grid[0]) / np.ptp(grid))
        heights = [_heights(values, blocks) for values in channels]
        fits = [_smoother(own, points, FINER * cells) for own in heights]
        smoothers = np.array([smoother for smoother, _ in fits]) / spreads[:, None, None]
        errors = np.array([error for _, error in fits]) / spreads
        sizes = np.abs(np.array(heights) @ smoothers).mean(axis=(0, 2))
        typical = np.median(sizes[sizes > 0]) if sizes.any() else 1
        softening = np.hypot(LEAST_SOFTENING, NOISE_SOFTENING * errors / typical)
        return cls(blocks, smoothers / typical, softening[:, None])

    def slopes(self, channels: list[Array]) -> Slopes:
        heights = np.array([_heights(values, self.blocks) for values in channels])
        table = np.ascontiguousarray((heights @ self.smoothers).swapaxes(0, 1))
        # No warp changes a curve's total variation, so dividing by it takes out amplitude alone.
        sizes = np.abs(table).mean(axis=(1, 2), keepdims=True)
        return Slopes(table / np.maximum(sizes, 1 / MOST_MAGNIFIED), self.softening)


@dataclass(frozen=True, eq=False)
class Slopes:
    """`table` is curves × channels × even points of [0, 1]."""

    table: Array
    softening: Array

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Array | slice) -> Slopes:
        return Slopes(self.table[rows], self.softening)

    @property
    def cells(self) -> int:
        return self.table.shape[2] // FINER

    @property
    def varying(self) -> Array:
        return self.table.any(axis=(1, 2))

    def at(self, places: Array) -> tuple[Array, Array]:
        """The slopes and their derivatives, at each curve's own `places`."""
        n, channels, points = self.table.shape
        position = places[:, None] * (points - 1)
        left = np.minimum(position.astype(int), points - 2)
        flat = left + points * np.arange(n * channels).reshape(n, channels, 1)
        low = self.table.take(flat)
        rise = self.table.take(flat + 1) - low
        return low + (position - left) * rise, rise * (points - 1)

    def root(self, slope: Array) -> Array:
        """sign(s)√|s|, but straight near 0, where the root would magnify noise."""
        return slope / np.sqrt(np.sqrt(slope**2 + self.softening**2))

    def root_derivative(self, slope: Array) -> Array:
        size = slope**2 + self.softening**2
        return (size - slope**2 / 2) / (size * np.sqrt(np.sqrt(size)))

    def roots(self, warps: Array | None = None) -> Array:
        """In the middle of each cell: of the curves as they are, or after `warps` that keep their ends."""
        if warps is None:
            return self.root(self.table[..., FINER // 2 :: FINER])
        slope = self.at((warps[:, 1:] + warps[:, :-1]) / 2)[0]
        return self.root(slope * np.diff(warps)[:, None] * self.cells)

    def integrals(self) -> Array:
        """The smoothed curves at the ends of the cells, each starting from 0."""
        steps = (self.table[..., 1:] + self.table[..., :-1]) / (2 * FINER * self.cells)
        return np.pad(steps.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)])[..., ::FINER]


def spread_rows(values: Array, most: int) -> Array:
    """Some rows that do not depend on the rows' order or on units."""
    return np.argsort(value_ranks(values), kind="stable")[spread_indices(len(values), most)]


def _heights(values: Array, blocks: Array) -> Array:
    """Above each curve's start. A curve that is flat but for rounding becomes exactly 0."""
    varies = np.ptp(values, axis=1) > FLAT * np.abs(values).max(axis=1)
    heights = (values - values[:, :1]) * varies[:, None]
    return heights if blocks[-1] + 1 == len(blocks) else means_by(blocks, heights.T).T


def _smoother(heights: Array, points: Array, steps: int) -> tuple[Array, float]:
    """The matrix that takes values to slopes, and a slope's standard error. λ is the median of the curves' own."""
    varying = heights[heights.any(axis=1)]
    if not len(varying):
        return np.zeros((len(points), steps + 1)), 0
    judged = varying[spread_rows(varying, MOST_JUDGED)]
    own = curve_splines(Curves(judged, points))
    squares = ((judged - own.values()) ** 2).sum(axis=1)
    variance = np.median(squares / np.maximum(len(points) - own.df, 1))
    shared = curve_splines(Curves(np.eye(len(points)), points), lam=np.median(own.lam), noise=own.noise)
    places = (np.linspace(0, 1, steps + 1) - points[0]) / np.ptp(points)
    smoother = shared.basis.rows(places, 1).times(shared.coef).T / np.ptp(points)
    lags = np.abs(np.subtract.outer(*[np.arange(len(points))] * 2))
    spread = own.noise.rho**lags @ smoother if own.noise.correlated else smoother
    return smoother, float(np.sqrt(variance * np.median((smoother * spread).sum(axis=0))))
