"""Simulated curves whose warps are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.alignment.align import Alignment
from explorer.stats.alignment.warps import centred, rows_at
from explorer.stats.checks import Array, InputError, number_between, whole_number
from explorer.stats.curves import Curves
from explorer.stats.kernels import Brownian
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate
from explorer.stats.words import count, number

PEAKS, HEIGHTS, WIDTH = np.array([0.3, 0.7]), np.array([1, 0.8]), 0.07
WAVES = np.arange(1, 5)  # the cosines of which a warp's log slope is made
FINE = np.linspace(0, 1, 801)


@dataclass(frozen=True, eq=False)
class WarpedSample(Result):
    """Noisy curves with two peaks, which vary in height and in time.

    Attributes
    ----------
    curves : Curves
        The sample.
    warps : ndarray
        Curves × points: the true ones, which average to the identity.
    shape : ndarray
        The mean of the curves without their warps and noise.

    Methods
    -------
    error
    """

    curves: Curves
    warps: Array
    shape: Array
    noise: float

    @property
    def spread(self) -> float:
        """The root mean square of γ(t) − t."""
        return float(np.sqrt(np.mean((self.warps - self.curves.grid) ** 2)))

    def error(self, fit: Alignment) -> float:
        """The root mean square difference between the fitted warps and the true ones."""
        return float(np.sqrt(np.mean((fit.warps - self.warps) ** 2)))

    def conclusion(self) -> str:
        return (
            f"These {count(self.curves.n, 'curve')} have two peaks, warps that move t by {number(self.spread)} "
            f"(root mean square), and noise of {number(self.noise)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "root mean square of the true moves": self.spread,
            "standard deviation of the noise": self.noise,
        }

    def tables(self) -> list[ResultTable]:
        columns = {
            "true mean shape": self.shape,
            "standard deviation of the true warps": self.warps.std(axis=0),
        }
        naming = self.curves.naming
        return [
            ResultTable(
                "The truth", "A row for each point.", lambda: naming.per_point(self.curves.grid, columns)
            )
        ]


def simulate_warped(
    *,
    n: int = 50,
    m: int = 100,
    timing: float = 0.3,
    amplitude: float = 0.15,
    noise: float = 0.03,
    seed: int = 0,
) -> WarpedSample:
    """Simulate curves on [0, 1] with two peaks, of heights about 1 and 0.8, each curve at its own pace.

    Parameters
    ----------
    n, m : int
        The numbers of curves and of points.
    timing : float
        About the standard deviation of the logarithm of a warp's slope. With 0, the curves are aligned.
    amplitude : float
        The standard deviation of the logarithm of each peak's height.
    noise : float
        The standard deviation of the noise at each point.
    seed : int
        Draws the warps, the heights and the noise.

    Returns
    -------
    WarpedSample

    Examples
    --------
    >>> truth = ex.simulate_warped()
    >>> truth.error(ex.align(truth.curves)) < 0.1 * truth.spread
    True
    """
    for name, size in {"timing": timing, "amplitude": amplitude, "noise": noise}.items():
        if number_between(name, size, -np.inf, 3) < 0:
            raise InputError(f"{name} must not be negative.")
    paths = simulate(Brownian(), n=n, m=whole_number("m", m, 2), seed=seed).values
    white = np.diff(paths, prepend=0) * np.sqrt(m)
    draws = np.random.default_rng([seed, 1]).standard_normal((n, len(WAVES) + len(PEAKS)))
    grid = np.linspace(0, 1, m)
    slopes = np.exp(timing * draws[:, : len(WAVES)] / WAVES @ np.cos(np.pi * WAVES[:, None] * FINE))
    climbs = np.c_[np.zeros(n), (slopes[:, 1:] + slopes[:, :-1]).cumsum(axis=1)]
    warps = centred(climbs / climbs[:, -1:])
    heights = HEIGHTS * np.exp(amplitude * draws[:, len(WAVES) :])
    clocks = np.array([np.interp(grid, warp, FINE) for warp in warps])
    values = (_bumps(clocks) * heights[:, None]).sum(axis=2) + noise * white
    return WarpedSample(
        Curves(values, grid), rows_at(warps, grid), _bumps(grid) @ heights.mean(axis=0), float(noise)
    )


def _bumps(t: Array) -> Array:
    return np.exp(-(((t[..., None] - PEAKS) / WIDTH) ** 2) / 2)
