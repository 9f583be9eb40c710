"""What alignment compares: the square roots of the curves' smoothed slopes, free of all units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays
from explorer.stats.curves import Curves
from explorer.stats.grids import spread_indices
from explorer.stats.regularisation.smooth import curve_splines
from explorer.stats.regularisation.whitening import INDEPENDENT
from explorer.stats.resampling import value_ranks

FEWEST_CELLS, MOST_CELLS = 100, 200  # of the range, on which the curves are compared
FINER = 4  # slopes are tabulated so many times in each cell; it is even, so as to hit the middles
MOST_JUDGED = 20  # curves, from which the smoothing is chosen
LEAST_SOFTENING = 1.5  # of a typical slope
NOISE_SOFTENING = 6  # standard errors of a slope
NOISE_ALONE = 1.3  # standard errors of a slope, where noise averages 0.8
MISSED_PEAKS = 2.5  # residuals so many times larger than the noise
NORMAL_QUARTILE = 0.6745
FLAT = 1e-12  # of a curve's size
MOST_MAGNIFIED = 3  # a curve that varies still less than the others may be noise alone


@dataclass(frozen=True, eq=False)
class SlopeReader(ReadOnlyArrays):
    """One linear smoother for each channel, which all curves share, and new ones too.

    Below a channel's `softening`, the root of a slope is straight. A curve whose slopes are on average smaller
    than `least_size` is flat but for its noise.
    """

    smoothers: Array  # channels × binned points × tabulated points
    softening: Array  # channels × 1
    noise: Array  # channels × sources × cells: the slopes that independent sources of noise make
    least_size: float

    @classmethod
    def of(
        cls, channels: list[Array], grid: Array, spreads: Array, width: float | None = None
    ) -> SlopeReader:
        """`width` is the smoothers' bandwidth as a share of the range. By default it suits each channel's noise."""
        cells = 2 * (int(np.clip(len(grid), FEWEST_CELLS, MOST_CELLS)) // 2)
        points = _binned((grid[None] - grid[0]) / np.ptp(grid))[0]
        heights = [_heights(values) for values in channels]
        fits = np.array([_smoother(own, points, FINER * cells, width) for own in heights])
        smoothers, noise = fits.swapaxes(0, 1) / spreads[:, None, None]
        sizes = np.abs(np.array(heights) @ smoothers).mean(axis=(0, 2))
        typical = np.median(sizes[sizes > 0]) if sizes.any() else 1
        noise = noise[..., FINER // 2 :: FINER] / typical
        errors = np.sqrt(np.median((noise**2).sum(axis=1), axis=1))
        softening = np.hypot(LEAST_SOFTENING, NOISE_SOFTENING * errors)
        least_size = min(NOISE_ALONE * errors.mean(), 1 / MOST_MAGNIFIED)
        return cls(smoothers / typical, softening[:, None], noise, float(least_size))

    def slopes(self, channels: list[Array]) -> Slopes:
        heights = np.array([_heights(values) for values in channels])
        table = np.ascontiguousarray((heights @ self.smoothers).swapaxes(0, 1))
        # No warp changes a curve's total variation, so dividing by it takes out amplitude alone.
        sizes = np.abs(table).mean(axis=(1, 2), keepdims=True)
        return Slopes(
            table * (sizes > self.least_size) / np.maximum(sizes, 1 / MOST_MAGNIFIED), self.softening
        )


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
        return np.asarray(self.table.any(axis=(1, 2)))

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


def _binned(values: Array) -> Array:
    """On a fine grid, means under overlapping triangles, which keep the place of even a narrow peak."""
    from scipy.sparse import csr_array

    if (points := values.shape[1]) <= MOST_CELLS:
        return values
    position = np.linspace(0, MOST_CELLS - 1, points)
    bins = np.minimum(position.astype(int), MOST_CELLS - 2) + np.array([[0], [1]])
    weights = 1 - np.abs(position - bins)
    weights /= np.bincount(bins.ravel(), weights.ravel())[bins]
    return (csr_array((weights.ravel(), (bins.ravel(), np.tile(np.arange(points), 2)))) @ values.T).T


def _heights(values: Array) -> Array:
    """Above each curve's start. A curve that is flat but for rounding becomes exactly 0."""
    varies = np.ptp(values, axis=1) > FLAT * np.abs(values).max(axis=1)
    return _binned((values - values[:, :1]) * varies[:, None])


def _smoother(heights: Array, points: Array, steps: int, width: float | None) -> Array:
    """The matrix that takes values to slopes, and that which takes standard white noise to the slopes' errors.

    Without a `width`, λ is the median of the curves' own, unless that takes narrow peaks for noise.
    """
    varying = heights[heights.any(axis=1)]
    if not len(varying):
        return np.zeros((2, len(points), steps + 1))
    judged = varying[spread_rows(varying, MOST_JUDGED)]
    own = curve_splines(Curves(judged, points), noise=INDEPENDENT)
    spread, noise_sd = _residual_sds(judged - own.values(), own.df)
    lam = np.median(own.lam) if width is None else width**4
    if width is None and spread > MISSED_PEAKS * noise_sd:
        lam = min(lam, len(points) ** -4.0)
    shared = curve_splines(Curves(np.eye(len(points)), points), lam=lam, noise=INDEPENDENT)
    places = (np.linspace(0, 1, steps + 1) - points[0]) / np.ptp(points)
    smoother = shared.basis.rows(places, 1).times(shared.coef).T / np.ptp(points)
    return np.array([smoother, min(spread, noise_sd) * smoother])


def _residual_sds(residuals: Array, df: Array) -> tuple[float, float]:
    """From their squares; and from the median step, which narrow peaks that the splines missed do not raise."""
    inflation = np.sqrt(residuals.shape[1] / np.maximum(residuals.shape[1] - df, 1))
    robust = np.median(np.abs(np.diff(residuals)), axis=1) / NORMAL_QUARTILE / np.sqrt(2)
    return float(np.median(inflation * residuals.std(axis=1))), float(np.median(inflation * robust))
