"""Simulated data in which few terms matter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, number_between, one_of, whole_number
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count

_JUMPS, _HEIGHTS = np.array([4, 8, 10, 16, 24, 28]) / 32, np.array([2, -3, 2, -2, 3, -1.5])
_WAVES = np.arange(1, 64)
SIGNALS: dict[str, Callable[[Array], Array]] = {
    "blocks": lambda x: (x[:, None] >= _JUMPS) @ _HEIGHTS,
    "tones": lambda x: np.cos(np.pi * x[:, None] * [2, 9, 21]) @ [1, -0.8, 0.6],
    "dense": lambda x: np.cos(np.pi * x[:, None] * _WAVES) @ (0.13 * np.sign(np.sin(_WAVES**2))),
    "smooth": lambda x: np.sin(2 * np.pi * x) + 0.7 * np.cos(5 * np.pi * x) * x,
}


@dataclass(frozen=True, eq=False)
class SimulatedRegression(Result):
    """A sample of y = x @ coef + noise, in which few columns matter.

    Attributes
    ----------
    x, y : ndarray
        The predictors, rows × columns, and the response.
    coef : ndarray
        The true coefficients.
    correlation : float
        That of neighbouring columns.

    Methods
    -------
    risk
    """

    x: Array
    y: Array
    coef: Array
    correlation: float

    def risk(self, coef: Array) -> Array:
        """E(xᵀ(coef − the true one))² for a new x; for many estimates, a row each."""
        error = coef - self.coef
        return (error * (2 * _autoregression(error, self.correlation) - error)).sum(axis=-1)

    def conclusion(self) -> str:
        n, p = self.x.shape
        return f"In these {n:,} simulated rows, y depends on {np.count_nonzero(self.coef):,} of {count(p, 'column')}."

    def tables(self) -> list[ResultTable]:
        def names() -> list[str]:
            return [f"x{r}" for r in range(1, len(self.coef) + 1)]

        def rows() -> Columns:
            return {"y": self.y} | dict(zip(names(), self.x.T, strict=True))

        return [
            ResultTable("Rows", "The simulated response and predictors.", rows),
            ResultTable(
                "True coefficients",
                "A row for each predictor.",
                lambda: {"predictor": names(), "true coefficient": self.coef},
            ),
        ]


def simulate_signal(
    *, signal: str = "blocks", n: int = 200, noise: float = 0.5, spikes: int = 0, seed: int = 0
) -> dict[str, Array]:
    """Simulate `n` noisy values of a curve, as the columns x (even on [0, 1]), y, truth and spike.

    Parameters
    ----------
    signal : {"blocks", "tones", "dense", "smooth"}
        The true curve.
    n : int
        How many values.
    noise : float
        The errors' standard deviation.
    spikes : int
        So many of the values are moved by 1.5 to 4, mostly upwards.
    seed : int
        Fixes the errors and the spikes.

    Returns
    -------
    dict of ndarray

    Examples
    --------
    >>> list(ex.simulate_signal(signal="tones", n=50))
    ['x', 'y', 'truth', 'spike']
    """
    one_of("signal", signal, SIGNALS)
    x = np.linspace(0, 1, whole_number("n", n, 10))
    spikes = whole_number("spikes", spikes, 0, n)
    errors, places = np.random.default_rng(whole_number("seed", seed, 0)).spawn(2)
    where, size, up = places.random((spikes, 3)).T
    truth, spike = SIGNALS[signal](x), np.zeros(n)
    spike[(where * n).astype(int)] = (1.5 + 2.5 * size) * np.where(up < 0.8, 1, -1)
    y = truth + spike + number_between("noise", noise, -1e-300) * errors.standard_normal(n)
    return {"x": x, "y": y, "truth": truth, "spike": spike}


def simulate_sparse(
    *, n: int = 60, p: int = 500, active: int = 5, noise: float = 0.5, correlation: float = 0.3, seed: int = 0
) -> SimulatedRegression:
    """Simulate a regression of `n` rows in which only `active` of the `p` columns matter.

    Parameters
    ----------
    n, p : int
        The numbers of rows and of columns.
    active : int
        How many columns matter. Their coefficients run from 2 down to 1 in alternating signs.
    noise : float
        The errors' standard deviation.
    correlation : float
        That of neighbouring columns.
    seed : int
        Fixes the sample.

    Returns
    -------
    SimulatedRegression

    Examples
    --------
    >>> ex.simulate_sparse(p=6, active=2).coef
    array([ 0.,  2.,  0.,  0., -1.,  0.])
    """
    n, p = whole_number("n", n, 10), whole_number("p", p, 1)
    active, rho = whole_number("active", active, 1, p), number_between("correlation", correlation, -1, 1)
    columns, errors = np.random.default_rng(whole_number("seed", seed, 0)).spawn(2)
    shocks = columns.standard_normal((n, p))
    shocks[:, 1:] *= np.sqrt(1 - rho**2)
    x, coef, order = _autoregression(shocks, rho), np.zeros(p), np.arange(active)
    coef[((order + 0.5) * p / active).astype(int)] = np.linspace(2, 1, active) * (-1) ** order
    y = x @ coef + number_between("noise", noise, -1e-300) * errors.standard_normal(n)
    return SimulatedRegression(x, y, coef, rho)


def _autoregression(values: Array, rho: float) -> Array:
    """Σ_{j≤i} ρ^(i−j) valuesⱼ along the last axis, by doubling the reach."""
    sums, reach = np.array(values, float), 1
    while reach < sums.shape[-1]:
        sums[..., reach:] += rho**reach * sums[..., :-reach]
        reach *= 2
    return sums
