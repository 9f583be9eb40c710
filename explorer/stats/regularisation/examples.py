"""Simulated data with a known truth, for each of Wahba's models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from statistics import NormalDist

import numpy as np

from explorer.stats.checks import Array, InputError, number_between, one_of, whole_number
from explorer.stats.regularisation.domains import right_of
from explorer.stats.regularisation.functionals import functionals_of
from explorer.stats.regularisation.observations import LOSSES
from explorer.stats.regularisation.spline_basis import SplineBasis
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, listing

Function = Callable[..., Array]


def _bump(x: Array, centre: float, width: float) -> Array:
    return np.exp(-(((x - centre) / width) ** 2) / 2)


# All on [0, 3].
CURVES: dict[str, Function] = {
    "wahba": lambda x: 4.26 * (np.exp(-x) - 4 * np.exp(-2 * x) + 3 * np.exp(-3 * x)),
    "cycle": lambda x: 0.6 * np.sin(2 * np.pi * x / 3) + 0.3 * np.cos(2 * np.pi * x),
    "peaks": lambda x: _bump(x, 0.9, 0.15) + 0.6 * _bump(x, 2.1, 0.2),
    "rise": lambda x: 0.5 * np.tanh(5 * (x - 1)) + 0.25 * np.tanh(6 * (x - 2.2)),
    "jump": lambda x: 0.5 * np.sin(2 * x) + 0.9 * (x > 1.8),
    "waves": lambda x: np.sin(80 * np.pi * x / 3),
    "seasons": lambda x: -0.6 * np.cos(2 * np.pi * (x - 0.15) / 3) + 0.1 * np.sin(4 * np.pi * x / 3),
}
# All on [0, 1].
PROFILES: dict[str, Function] = {
    "peaks": lambda s: _bump(s, 0.3, 0.06) + 0.7 * _bump(s, 0.52, 0.06) + 0.3 * _bump(s, 0.8, 0.08),
    "wave": lambda s: 0.5 * np.sin(3 * np.pi * s) + 0.5 * s,
    "plateau": lambda s: (np.tanh(60 * (s - 0.3)) - np.tanh(60 * (s - 0.65))) / 2,
}
CLIFF = (0.6, 0.8), (0.45, 0.2)


@dataclass(frozen=True, eq=False)
class SmoothingExample(Result):
    """A simulated table with a known truth.

    Attributes
    ----------
    table : dict
        The columns, by name. The response is `y`.
    truth : callable
        The function to be estimated. It takes what the fit's `predict` takes.
    guess : callable or None
        For an inverse problem, a guess at the truth that is too weak and a little out of place.
    effects : dict or None
        For an ANOVA, the true main effects, each a function of one column.
    """

    table: dict[str, Array]
    truth: Function
    guess: Function | None = None
    effects: Mapping[str, Function] | None = None

    @property
    def predictors(self) -> list[str]:
        return [name for name in self.table if name != "y"]

    def conclusion(self) -> str:
        return f"{count(len(self.table['y']), 'simulated row')} of y against {listing(self.predictors)}."

    def tables(self) -> list[ResultTable]:
        return [
            ResultTable("Simulated data", "A row for each observation. The response is y.", self.table.copy)
        ]


def _draws(n: int, noise: float, seed: int, rho: float = 0.0) -> tuple[Array, Array]:
    """Four uniform columns and the noise. A larger sample begins with the smaller one."""
    n, seed = whole_number("n", n, 4, 10**7), whole_number("seed", seed, 0)
    normal = np.random.default_rng([seed, 1]).normal(size=n)
    if rho:
        from scipy.signal import lfilter

        normal[1:] *= np.sqrt(1 - number_between("rho", rho, 0, 1) ** 2)
        normal = lfilter([1], [1, -rho], normal)
    return np.random.default_rng([seed, 0]).random((n, 4)).T, number_between("noise", noise, 0) * normal


def _target(curve: Function, loss: str, shift: float, x: Array) -> Array:
    f = curve(np.asarray(x, float))
    if loss == "bernoulli":
        return 1 / (1 + np.exp(-4 * f))
    return 4 * np.exp(1.5 * f) if loss == "poisson" else f + shift


def simulate_scatter(
    *,
    curve: str = "wahba",
    n: int = 100,
    noise: float = 0.2,
    loss: str = "squared",
    quantile: float = 0.5,
    rho: float = 0.0,
    seed: int = 0,
) -> SmoothingExample:
    """Simulate `n` noisy points along a known curve, at even x on [0, 3].

    Parameters
    ----------
    curve : str
        "wahba", "cycle", "peaks", "rise", "jump", "waves" or "seasons".
    n : int
        The number of rows.
    noise : float
        The standard deviation of the errors.
    loss : str
        The loss that y is to suit: yes or no, counts, or the curve plus errors. For "huber" a tenth of those are
        outliers.
    quantile : float
        For the loss "quantile", the level whose curve is the truth.
    rho : float
        The correlation of neighbouring errors.
    seed : int
        Fixes the sample.

    Returns
    -------
    SmoothingExample

    Examples
    --------
    >>> example = ex.simulate_scatter(n=50)
    >>> example.truth([0.25, 1]).round(2)
    array([-0.98, -0.1 ])
    """
    function = CURVES[one_of("curve", curve, CURVES)]
    one_of("loss", loss, LOSSES)
    if rho and loss in ("bernoulli", "poisson"):
        raise InputError(
            "rho is for errors that are added to the curve, and yes-or-no data and counts have none."
        )
    uniform, errors = _draws(n, noise, seed, rho)
    x = 3 * (np.arange(n) + 0.5) / n
    mean = _target(function, loss, 0, x)
    if loss == "bernoulli":
        y = (uniform[0] < mean).astype(float)
    elif loss == "poisson":
        y = np.random.default_rng(seed).poisson(mean).astype(float)
    else:
        y = mean + errors * np.where((uniform[0] < 0.1) & (loss == "huber"), 8, 1)
    shift = noise * NormalDist().inv_cdf(number_between("quantile", quantile, 0, 1)) * (loss == "quantile")
    return SmoothingExample({"x": x, "y": y}, partial(_target, function, loss, shift))


def _profile(shape: Function, operator: str, s: Array) -> Array:
    s = np.asarray(s, float)
    if operator == "radiance":
        return 215 + 70 * shape(s)
    return shape(s) - shape(0.0) * (operator == "derivative")


def _roughly(shape: Function, s: Array) -> Array:
    return 0.85 * shape(s + 0.003)


@lru_cache(maxsize=2)
def _exact(operator: str, curve: str, n: int, width: float) -> Array:
    # A far finer basis than any fit starts with, so that the data are not made by the model that reads them.
    basis = SplineBasis(np.linspace(0, 1, 251))
    seen = functionals_of(operator, basis, np.linspace(0, 1, n), 0, 1, width)
    return seen.observe(seen.spline_part.T @ basis.nearest(partial(_profile, PROFILES[curve], operator)))


def simulate_inverse(
    *,
    operator: str = "blur",
    curve: str = "peaks",
    n: int = 100,
    noise: float = 0.03,
    width: float = 0.05,
    rho: float = 0.0,
    seed: int = 0,
) -> SmoothingExample:
    """Simulate `n` noisy, indirect observations of a known function, at even t on [0, 1].

    Parameters
    ----------
    operator, width : optional
        As in `inverse_spline`.
    curve : str
        "peaks", "wave" or "plateau".
    n : int
        The number of rows.
    noise : float
        As a share of the standard deviation of the exact observations.
    rho : float
        The correlation of neighbouring errors.
    seed : int
        Fixes the sample.

    Returns
    -------
    SmoothingExample

    Examples
    --------
    >>> list(ex.simulate_inverse(operator="integral").table)
    ['t', 'y']
    """
    shape = PROFILES[one_of("curve", curve, PROFILES)]
    truth, guess = partial(_profile, shape, operator), partial(_profile, partial(_roughly, shape), operator)
    errors, t = _draws(n, noise, seed, rho)[1], np.linspace(0, 1, n)
    exact = _exact(operator, curve, n, number_between("width", width, 1e-3, 10))
    return SmoothingExample({"t": t, "y": exact + exact.std() * errors}, truth, guess)


def _hills(x: Array) -> Array:
    east, north = np.asarray(x, float).T
    return (
        _bump(east, 0.3, 0.13) * _bump(north, 0.65, 0.15)
        + 0.7 * _bump(east, 0.72, 0.14) * _bump(north, 0.35, 0.12)
        - 0.35 * _bump(east, 0.3, 0.15) * _bump(north, 0.2, 0.12)
    )


def _hills_and_cliff(x: Array) -> Array:
    return _hills(x) + 0.5 * right_of(np.array(CLIFF), np.asarray(x, float))


def _climate(x: Array) -> Array:
    lat, lon = np.radians(np.asarray(x, float)).T
    return np.cos(lat) ** 2 + 0.8 * np.cos(lat) ** 3 * np.sin(lat) * np.cos(3 * lon)


def simulate_surface(
    *, n: int = 200, noise: float = 0.1, sphere: bool = False, cliff: bool = False, seed: int = 0
) -> SmoothingExample:
    """Simulate noisy readings of a known surface at `n` random sites.

    Parameters
    ----------
    n : int
        The number of rows.
    noise : float
        The standard deviation of the errors.
    sphere : bool
        Whether the sites lie on the globe (columns lat, lon, y) or in the unit square (x1, x2, y).
    cliff : bool
        In the square, adds 0.5 to the west of the line through (0.45, 0.2) and (0.6, 0.8).
    seed : int
        Fixes the sample.

    Returns
    -------
    SmoothingExample

    Examples
    --------
    >>> list(ex.simulate_surface(sphere=True).table)
    ['lat', 'lon', 'y']
    """
    if sphere and cliff:
        raise InputError("Only the square can have a cliff, and not the sphere.")
    (first, second, *_), errors = _draws(n, noise, seed)
    if sphere:
        sites = {"lat": np.degrees(np.arcsin(2 * first - 1)), "lon": 360 * second - 180}
    else:
        sites = {"x1": first, "x2": second}
    truth = _climate if sphere else _hills_and_cliff if cliff else _hills
    return SmoothingExample(sites | {"y": truth(np.column_stack(list(sites.values()))) + errors}, truth)


# The truth is a sum of products, each of a function of x1 and a function of x2.
_PRODUCTS: list[dict[str, Function]] = [
    {"x1": lambda x: np.sin(2 * np.pi * x)},
    {"x2": lambda x: 6 * (x - 0.5) ** 2},
    {"x1": lambda x: 1.5 * np.cos(2 * np.pi * x), "x2": lambda x: x - 0.5},
]


def _effects(table: Mapping[str, Array]) -> Array:
    factors = ([factor(np.asarray(table[name])) for name, factor in each.items()] for each in _PRODUCTS)
    return np.sum([np.prod(each, axis=0) for each in factors], axis=0)


def _main_effect(table: Mapping[str, Array], name: str, x: Array) -> Array:
    """The truth averaged over the other columns' values, less its mean."""
    total = np.zeros(len(x))
    for product in _PRODUCTS:
        if name in product:
            means = {other: factor(table[other]).mean() for other, factor in product.items()}
            own = product[name](x) - means.pop(name)
            total += own * np.prod(list(means.values()))
    return total


def simulate_anova(*, n: int = 300, noise: float = 0.3, seed: int = 0) -> SmoothingExample:
    """Simulate `n` rows in which y depends on x1, on x2 and on their interaction, and not on x3.

    Parameters
    ----------
    n : int
        The number of rows.
    noise : float
        The standard deviation of the errors.
    seed : int
        Fixes the sample.

    Returns
    -------
    SmoothingExample

    Examples
    --------
    >>> list(ex.simulate_anova().table)
    ['x1', 'x2', 'x3', 'y']
    """
    uniform, errors = _draws(n, noise, seed)
    table = {"x1": uniform[0], "x2": uniform[1], "x3": uniform[2]}
    effects = {name: partial(_main_effect, table, name) for name in table}
    return SmoothingExample(table | {"y": _effects(table) + errors}, _effects, effects=effects)
