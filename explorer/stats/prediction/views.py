"""The ways in which a predictor may read a curve: as it is, standardised, or through a smoothed derivative."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import differentiate, trapezoid_weights, unit_positions
from explorer.stats.prediction.joint import count_channels, in_each_channel

SMOOTHING = 0.01  # the standard deviation of a derivative's Gaussian window, as a share of the range
FLAT = 1e-9  # of a curve's size: variation below this is rounding


@dataclass(frozen=True)
class View:
    """A `standardised` curve has mean 0 and standard deviation 1, which removes a spectrum's scatter."""

    derivative: int = 0
    standardised: bool = False

    @property
    def title(self) -> str:
        curves = "the standardised curves" if self.standardised else "the curves"
        if not self.derivative:
            return curves
        return (
            f"smoothed {('first', 'second')[self.derivative - 1]} derivatives"
            + f" of {curves}" * self.standardised
        )

    @property
    def short_title(self) -> str:
        """SNV, the standard normal variate, is the spectroscopists' name for standardising."""
        words = ["SNV"] * self.standardised + [
            ("1st derivative", "2nd derivative")[self.derivative - 1]
        ] * bool(self.derivative)
        return ", ".join(words) or "curves"

    def __call__(self, values: Array, grid: Array) -> Array:
        """Coordinates whose inner product is that of L², with t scaled to [0, 1]."""
        values, grid = self.curves(values, grid)
        return values * np.tile(np.sqrt(trapezoid_weights(grid)), count_channels(values, grid))

    def curves(self, values: Array, grid: Array) -> tuple[Array, Array]:
        return in_each_channel(self._one_channel, values, grid)

    def _one_channel(self, values: Array, grid: Array) -> tuple[Array, Array]:
        grid = unit_positions(grid)
        if self.standardised:
            values = _standardised(values, trapezoid_weights(grid))
        if not self.derivative:
            return values, grid
        values, grid = differentiate(values, grid, self.derivative)
        return _smoothed(values, grid)


def views_for(m: int) -> list[View]:
    """Those that are tried on curves of m points, the plain one first."""
    views = View(0), View(1), View(2), View(0, standardised=True), View(1, standardised=True)
    return [view for view in views if view.derivative <= m - 2]


def _standardised(values: Array, weights: Array) -> Array:
    centred = values - (values @ weights)[:, None]
    spread = np.sqrt(np.square(centred) @ weights)
    return centred / np.where(spread > FLAT * np.abs(values[:, 0]), spread, np.inf)[:, None]


def _smoothed(values: Array, grid: Array) -> tuple[Array, Array]:
    """Gaussian averages, at points no closer than the window is wide, since nothing finer is left."""
    places = grid[np.unique(np.floor(grid / SMOOTHING + 1e-6), return_index=True)[1]]
    windows = np.exp(-np.square((grid[:, None] - places) / SMOOTHING).clip(max=100) / 2)
    windows *= trapezoid_weights(grid)[:, None]
    return values @ (windows / windows.sum(axis=0)), places
