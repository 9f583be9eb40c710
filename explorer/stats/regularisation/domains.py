"""Kernels and null spaces for sites in the plane, in space and on the sphere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, gamma, pi

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.regularisation.kernel_basis import KernelBasis, kernel_basis
from explorer.stats.regularisation.problem import Problem, factorise
from explorer.stats.regularisation.rows import DenseRows, Rows, blocks


@dataclass(frozen=True, eq=False)
class Plate:
    """The thin plate of an order m. Sites are centred and divided by `scale`.

    Each of `jumps` is two points, a row each, on a straight line across which f may step for free.
    """

    centre: Array
    scale: Array
    order: int = 2
    jumps: tuple[Array, ...] = ()

    def sites(self, points: Array) -> Array:
        return (points - self.centre) / self.scale

    def kernel(self, sites: Array, knots: Array) -> Array:
        """The Green's function of the m-fold Laplacian: r² log r/(8π) for order 2 in the plane."""
        from scipy.spatial.distance import cdist

        m, squares = self.order, cdist(sites, knots, "sqeuclidean")
        if sites.shape[1] == 3:
            return squares ** (m - 1.5) * (gamma(1.5 - m) / (4**m * pi**1.5 * factorial(m - 1)))
        kernel = np.log(squares + 1e-300)
        kernel *= squares if m == 2 else squares ** (m - 1)
        kernel *= (-1) ** m / (4**m * pi * factorial(m - 1) ** 2)
        return kernel

    def null(self, sites: Array) -> Array:
        """The monomials of degree under m, and then the steps."""
        factors = [np.ones(len(sites)), *sites.T]
        monomials = [np.prod(some, axis=0) for some in combinations_with_replacement(factors, self.order - 1)]
        return np.array([*monomials, *(right_of(self.sites(line), sites) for line in self.jumps)]).T


def right_of(line: Array, points: Array) -> Array:
    """As seen on the way from the line's first point to its second."""
    across, up = line[1] - line[0]
    return (points - line[0]) @ [up, -across] > 1e-12 * (across**2 + up**2)


@dataclass(frozen=True)
class Sphere:
    """The penalty ∫f(−Δ)ᵐf on the unit sphere, for the order m. Points are longitude and latitude, in degrees."""

    order: int = 2

    def sites(self, points: Array) -> Array:
        if (np.abs(points[:, 1]) > 90).any() or (np.abs(points[:, 0]) > 360).any():
            raise InputError(
                "Latitudes must lie within ±90 degrees, and longitudes within ±360: are they swapped?"
            )
        lon, lat = np.radians(points.T)
        return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]).T

    def kernel(self, sites: Array, knots: Array) -> Array:
        """For order 2, (1 − π²/6 + Li₂((1 + z)/2))/(4π), z being the cosine of the angle."""
        from scipy.special import spence

        if self.order > 2:
            return _legendre_series(self.order)(np.arccos((sites @ knots.T).clip(-1, 1)))
        return (1 - pi**2 / 6 + spence(((1 - sites @ knots.T) / 2).clip(0, 1))) / (4 * pi)

    def null(self, sites: Array) -> Array:
        return np.ones((len(sites), 1))


@cache
def _legendre_series(order: int) -> Callable[[Array], Array]:
    """Σ (2l + 1) Pₗ(cos θ)/(4π (l(l + 1))ᵐ) as a function of θ, interpolated from a fine table."""
    from scipy.interpolate import CubicSpline

    degrees, angles = np.arange(1.0, 1500), np.linspace(0, pi, 2000)
    weights = np.r_[0, (2 * degrees + 1) / (degrees * (degrees + 1)) ** order / (4 * pi)]
    return CubicSpline(angles, np.polynomial.legendre.legval(np.cos(angles), weights), bc_type="clamped")


Domain = Plate | Sphere


def known_range(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(np.ptp(known)) if len(known) else 0.0


def plate_over(points: Array, order: int = 2, standardise: bool = False) -> Plate:
    """The longest side of the sites' box becomes 1; with `standardise`, every side does."""
    low, high = points.min(axis=0), points.max(axis=0)
    sides = np.where(high > low, high - low, (high - low).max() or 1)
    spread = np.linalg.svd((points - points.mean(axis=0)) / sides, compute_uv=False)
    if spread[-1] <= 1e-6 * spread[0]:
        shape = "straight line" if points.shape[1] == 2 else "plane"
        raise InputError(
            f"The sites all lie on one {shape}, so they determine no surface across it: fit a spline in fewer columns."
        )
    return Plate((low + high) / 2, sides if standardise else np.full(len(sides), sides.max()), order)


@dataclass(frozen=True, eq=False)
class SiteBasis:
    """The kernel's sections at `knots`, with the null space."""

    domain: Domain
    knots: Array
    functions: KernelBasis

    def rows(self, sites: Array) -> Array:
        rows = np.empty((len(sites), len(self.functions.problem.information)))
        for part in blocks(len(sites), len(self.knots)):
            rows[part] = self.functions.rows(*self._sections(sites[part]))
        return rows

    def values(self, sites: Array, coef: Array) -> Array:
        parts = blocks(len(sites), len(self.knots))
        return np.concatenate([self.functions.predict(coef, *self._sections(sites[part])) for part in parts])

    def rows_and_rest(self, sites: Array) -> tuple[Array, Array]:
        """With the prior variance that the basis does not hold, which matters far from the knots."""
        kernel, null = self._sections(sites)
        rows = self.functions.rows(kernel, null)
        return rows, self.functions.unexplained(kernel, rows, self.domain.kernel(sites[:1], sites[:1]).item())

    def problem(self, sites: Array) -> Problem:
        return self.functions.problem if sites is self.knots else self.problem_of(DenseRows(self.rows(sites)))

    def problem_of(self, rows: Rows) -> Problem:
        penalty = self.functions.penalty
        return factorise(rows, penalty, np.eye(len(penalty), self.functions.problem.free))

    def _sections(self, sites: Array) -> tuple[Array, Array]:
        return self.domain.kernel(sites, self.knots), self.domain.null(sites)


def site_basis(domain: Domain, knots: Array) -> SiteBasis:
    return SiteBasis(domain, knots, kernel_basis(domain.kernel(knots, knots), domain.null(knots)))


def spread_sites(distinct: Array, count: int) -> Array:
    """A third at random, to follow the density; then each time the site farthest from those chosen."""
    from scipy.spatial import KDTree

    if count >= len(distinct):
        return distinct
    chosen = np.random.default_rng(0).choice(len(distinct), count // 3, replace=False).tolist()
    gaps = KDTree(distinct[chosen]).query(distinct)[0] ** 2
    columns = np.ascontiguousarray(distinct.T)
    while len(chosen) < count:
        chosen.append(farthest := gaps.argmax())
        np.minimum(gaps, sum((column - column[farthest]) ** 2 for column in columns), out=gaps)
    return distinct[chosen]


def distinct_sites(sites: Array) -> Array:
    return np.unique(sites.round(10), axis=0)
