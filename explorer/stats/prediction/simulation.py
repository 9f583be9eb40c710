"""A simulated response, whose true slope is known."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of
from explorer.stats.curves import Curves
from explorer.stats.grids import nearest_indices
from explorer.stats.kernels import Kernel
from explorer.stats.prediction.regress import Regression
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.simulate import simulate
from explorer.stats.words import count, number

SLOPES = {"smooth": "Smooth: spread over all t", "rough": "Rough: three points"}
POINTS, POINT_COEF = np.array([0.25, 0.5, 0.75]), np.array([-1.0, 2, -1])
RESPONSE = "y"


@dataclass(frozen=True, eq=False)
class SimulatedResponse(Result):
    """Gaussian curves with a response that is linear in them, plus noise.

    Attributes
    ----------
    curves : Curves
        The response is their `info["y"]`.
    slope : ndarray
        The true β(t) on the grid. A rough one is 0 but for three spikes.
    noise : float
        The noise's standard deviation, which is the least RMSE that any model can have.

    Methods
    -------
    true_rmse
    """

    curves: Curves
    kind: str
    value_coef: Array
    covariance: Array
    noise: float

    @property
    def slope(self) -> Array:
        return self.value_coef / self.curves.weights

    def true_rmse(self, fit: Regression) -> float:
        """The error of a linear method's fit on all curves of this process."""
        miss = fit.value_coef - self.value_coef
        return float(np.sqrt(self.noise**2 + fit.intercept**2 + max(miss @ self.covariance @ miss, 0)))

    def conclusion(self) -> str:
        return (
            f"These {count(self.curves.n, 'curve')} have a response y with a {self.kind} slope, a signal of standard "
            f"deviation 1 and noise of {number(self.noise)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"curves": self.curves.n, "standard deviation of the noise": self.noise}

    def tables(self) -> list[ResultTable]:
        columns = {"true slope β": self.slope, "true coefficient in y": self.value_coef}
        about = "Without its noise, y is the sum of each coefficient times the curve's value."
        return [
            ResultTable("True slope", about, lambda: self.curves.naming.per_point(self.curves.grid, columns))
        ]


def simulate_response(
    kernel: Kernel, *, slope: str = "smooth", noise: float = 0.3, n: int = 100, m: int = 100, seed: int = 0
) -> SimulatedResponse:
    """Simulate curves and a response y = ∫β(t)x(t)dt + noise, where the first part has standard deviation 1.

    Parameters
    ----------
    kernel : Kernel
        The curves' covariance. They are those of `simulate` with the same settings.
    slope : str
        "smooth" is a multiple of cos 2πt. "rough" reads the curve at ¼, ½ and ¾ only, in the ratios −1, 2 and −1.
    noise : float
        The standard deviation of the noise in y.
    n, m : int
        The numbers of curves and of points.
    seed : int
        Draws the curves and the noise.

    Returns
    -------
    SimulatedResponse

    Examples
    --------
    >>> truth = ex.simulate_response(ex.kernels.Brownian(), slope="rough", noise=0.1)
    >>> sorted(ex.regress(truth.curves, "y", method="points", n_points=3).points.tolist())
    [0.25, 0.5, 0.75]
    """
    kind, noise = one_of("slope", slope, SLOPES), number_between("noise", noise, 0)
    paths = simulate(kernel, n=n, m=m, seed=seed)
    grid, covariance = paths.grid, kernel(paths.grid, paths.grid)
    if kind == "smooth":
        coef = np.cos(2 * np.pi * grid) * paths.weights
    else:
        coef = np.bincount(nearest_indices(grid, POINTS), POINT_COEF, len(grid))
    if not (variance := coef @ covariance @ coef) > 1e-12 * covariance.max():
        raise InputError(
            f"These curves do not vary along the {kind} slope: choose another kernel or a finer grid."
        )
    coef = coef / np.sqrt(variance)
    response = paths.values @ coef + noise * np.random.default_rng([seed, 1]).standard_normal(paths.n)
    return SimulatedResponse(replace(paths, info={RESPONSE: response}), kind, coef, covariance, noise)
