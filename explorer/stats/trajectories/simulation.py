"""Simulated visits, whose true paths are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, number_between, whole_number
from explorer.stats.curves import Curves
from explorer.stats.kernels import Kernel
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate
from explorer.stats.trajectories.paths import Paths
from explorer.stats.words import count, number


@dataclass(frozen=True, eq=False)
class SimulatedVisits(Result):
    """Gaussian paths, each seen with noise at a few random times.

    Attributes
    ----------
    curves : Curves
        The visits.
    paths : ndarray
        Curves × points: the true paths.
    mean : ndarray
        Their true mean.
    noise : float
        The noise's standard deviation.

    Methods
    -------
    coverage
    """

    curves: Curves
    paths: Array
    mean: Array
    noise: float

    def coverage(self, fit: Paths, level: float = 0.95) -> float:
        """The share of all the true paths' values that lie within a fit's bands."""
        low, high = fit.band(level)
        return float(np.mean((low <= self.paths) & (self.paths <= high)))

    def conclusion(self) -> str:
        visits = count(int(self.curves.observed.sum()), "visit")
        return (
            f"These {count(self.curves.n, 'path')} are seen at {visits}, with noise of {number(self.noise)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"subjects": self.curves.n, "visits": int(self.curves.observed.sum())}

    def tables(self) -> list[ResultTable]:
        def columns() -> Columns:
            paths = {f"path {name}": path for name, path in zip(self.curves.ids, self.paths, strict=True)}
            return self.curves.naming.per_point(self.curves.grid, {"mean": self.mean} | paths)

        return [ResultTable("True paths", "A row for each point, and a column for each subject.", columns)]


def simulate_visits(
    kernel: Kernel, *, visits: int = 5, noise: float = 0.3, n: int = 200, m: int = 50, seed: int = 0
) -> SimulatedVisits:
    """Simulate subjects who are each measured a few times, with noise, about the mean sin 2πt.

    Parameters
    ----------
    kernel : Kernel
        The paths' covariance. Less their mean, they are those of `simulate` with the same settings.
    visits : int
        How many visits a subject has on average. Each has from 1 to 2 × `visits` − 1, and at most `m`.
    noise : float
        The standard deviation of a visit about its path.
    n, m : int
        The numbers of subjects and of points.
    seed : int
        Draws the paths, the times of the visits and the noise.

    Returns
    -------
    SimulatedVisits

    Examples
    --------
    >>> truth = ex.simulate_visits(ex.kernels.Matern(0.5), visits=4)
    >>> 0.92 < truth.coverage(ex.trajectories(truth.curves)) < 0.98
    True
    """
    visits, noise = whole_number("visits", visits, 1), number_between("noise", noise, 0)
    centred, rng = simulate(kernel, n=n, m=m, seed=seed), np.random.default_rng([seed, 1])
    mean = np.sin(2 * np.pi * centred.grid)
    paths, counts = mean + centred.values, 1 + np.floor(rng.random((n, 1)) * (2 * visits - 1))
    seen = rng.random((n, m)).argsort(axis=1) < counts
    measured = np.where(seen, paths + noise * rng.standard_normal((n, m)), np.nan)
    return SimulatedVisits(Curves(measured, centred.grid), paths, mean, noise)
