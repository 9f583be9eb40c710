"""Covariance kernels. `kernel(s, t)` is the matrix [K(sᵢ, tⱼ)]; kernels add, multiply and scale."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector, float_array, number_between
from explorer.stats.curves import Curves, centre, require_curves, require_varying
from explorer.stats.grids import as_grid, interpolate
from explorer.stats.visits import needs_visit_model, visit_model


class Kernel(ABC):
    """A covariance function. `kernel(s, t)` is the matrix [K(sᵢ, tⱼ)], and kernels add, multiply and scale.

    Methods
    -------
    on
    variance
    matched_to

    Examples
    --------
    >>> (2 * ex.kernels.Brownian())([0.5, 1], [0.5, 1])
    array([[1., 1.],
           [1., 2.]])
    """

    def __call__(self, s: ArrayLike, t: ArrayLike) -> Array:
        return self.formula(finite_vector("s", s)[:, None], finite_vector("t", t)[None, :])

    @abstractmethod
    def formula(self, s: Array, t: Array) -> Array:
        """K(s, t) for a column `s` and a row `t`."""

    def variance(self, t: ArrayLike) -> Array:
        """K(t, t), in blocks, so that a fine grid needs no full matrix."""
        points = finite_vector("t", t)
        blocks = np.array_split(points, len(points) // 64 + 1)
        return np.concatenate([self(block, block).diagonal() for block in blocks])

    def on(self, start: float, stop: float) -> Kernel:
        """The same kernel with [0, 1] stretched over [start, stop]."""
        return self if (start, stop) == (0, 1) else Stretched(self, float(start), float(stop))

    def matched_to(self, curves: Curves) -> Kernel:
        """The multiple of this kernel that has the curves' variance, on average over t."""
        own = np.average(self.variance(curves.grid), weights=curves.weights)
        if own <= 0:
            raise InputError("The kernel has no variance anywhere on the curves' grid.")
        return self * (curves.mean_variance / own)

    def __add__(self, other: Kernel) -> Kernel:
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return Product(self, other)
        return Scaled(self, number_between("A kernel's factor", other, 0))

    __rmul__ = __mul__


class StartsAtZero(Kernel):
    """A process that is 0 at t = 0 and undefined before."""

    last = math.inf

    def __call__(self, s: ArrayLike, t: ArrayLike) -> Array:
        times = np.r_[finite_vector("s", s), finite_vector("t", t)]
        if times.size and (times.min() < -1e-12 or times.max() > self.last + 1e-12):
            raise InputError(
                f"{type(self).__name__} is defined for t from 0 to {self.last:g}; "
                "use .on(start, stop) to move it to another range."
            )
        return super().__call__(np.clip(s, 0, self.last), np.clip(t, 0, self.last))


@dataclass(frozen=True)
class Brownian(StartsAtZero):
    """min(s, t)"""

    def formula(self, s: Array, t: Array) -> Array:
        return np.minimum(s, t)


@dataclass(frozen=True)
class BrownianBridge(StartsAtZero):
    """min(s, t) − st"""

    last = 1.0

    def formula(self, s: Array, t: Array) -> Array:
        return np.minimum(s, t) - s * t


@dataclass(frozen=True)
class FractionalBrownian(StartsAtZero):
    """½(s^2H + t^2H − |s − t|^2H)"""

    hurst: float = 0.75

    def __post_init__(self) -> None:
        number_between("hurst", self.hurst, 0, 1)

    def formula(self, s: Array, t: Array) -> Array:
        power = 2 * self.hurst
        return (s**power + t**power - np.abs(s - t) ** power) / 2


@dataclass(frozen=True)
class IntegratedBrownian(StartsAtZero):
    """u²(3v − u)/6, with u = min(s, t) and v = max(s, t)"""

    def formula(self, s: Array, t: Array) -> Array:
        low, high = np.minimum(s, t), np.maximum(s, t)
        return low**2 * (3 * high - low) / 6


@dataclass(frozen=True)
class Stationary(Kernel):
    """A correlation that depends on |s − t| alone."""

    length_scale: float = 0.3

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            number_between(name, value, 0)


@dataclass(frozen=True)
class OrnsteinUhlenbeck(Stationary):
    """exp(−|s − t|/ℓ)"""

    length_scale: float = 1.0

    def formula(self, s: Array, t: Array) -> Array:
        return np.exp(-np.abs(s - t) / self.length_scale)


@dataclass(frozen=True)
class Matern(Stationary):
    """2^(1−ν) z^ν K_ν(z)/Γ(ν), with z = √(2ν)|s − t|/ℓ"""

    nu: float = 1.5

    def __post_init__(self) -> None:
        super().__post_init__()
        number_between("nu", self.nu, 0, 20)

    def formula(self, s: Array, t: Array) -> Array:
        from scipy.special import kv

        # The Bessel function is slow, and an even grid has few distinct distances.
        distances, where = np.unique(np.abs(s - t), return_inverse=True)
        z = np.maximum(math.sqrt(2 * self.nu) * distances / self.length_scale, 1e-12)
        correlation = 2 ** (1 - self.nu) / math.gamma(self.nu) * z**self.nu * kv(self.nu, z)
        return np.where(distances == 0, 1.0, correlation)[where].reshape(s.size, t.size)


@dataclass(frozen=True)
class Gaussian(Stationary):
    """exp(−(s − t)²/2ℓ²)"""

    def formula(self, s: Array, t: Array) -> Array:
        return np.exp(-(((s - t) / self.length_scale) ** 2) / 2)


@dataclass(frozen=True)
class Periodic(Stationary):
    """exp(−2 sin²(π(s − t)/period)/ℓ²)"""

    length_scale: float = 1.0
    period: float = 1.0

    def formula(self, s: Array, t: Array) -> Array:
        return np.exp(-2 * (np.sin(np.pi * (s - t) / self.period) / self.length_scale) ** 2)


@dataclass(frozen=True, eq=False)
class Empirical(Kernel):
    """The sample covariance of `curves`, linear between their grid points.

    For sparse visits it is the covariance fitted to the observed values, without their noise, as in `fpca`.
    """

    curves: Curves

    def __post_init__(self) -> None:
        require_curves(self.curves)
        vars(self)["curves"] = self.curves.first_channel
        require_varying(self.curves, 2)
        needs_visit_model(self.curves)  # refuses visits that were mixed with filled values

    def formula(self, s: Array, t: Array) -> Array:
        curves = self.curves
        if needs_visit_model(curves):
            loadings = visit_model(curves).loadings
            at_s, at_t = (interpolate(loadings, curves.grid, points.ravel()) for points in (s, t))
            return at_s.T @ at_t
        at_s, at_t = (centre(interpolate(curves.values, curves.grid, points.ravel())) for points in (s, t))
        return at_s.T @ at_t / (curves.n - 1)


@dataclass(frozen=True, eq=False)
class Tabulated(Kernel):
    """A covariance matrix on `grid`, such as a posterior mean, linear between its points."""

    matrix: Array
    grid: Array

    def __post_init__(self) -> None:
        grid, matrix = as_grid(self.grid), float_array("matrix", self.matrix)
        if matrix.shape != (len(grid), len(grid)) or not np.isfinite(matrix).all():
            raise InputError(f"matrix must be {len(grid)} × {len(grid)} finite numbers, to match the grid.")
        vars(self).update(matrix=matrix, grid=grid)

    def formula(self, s: Array, t: Array) -> Array:
        return interpolate(interpolate(self.matrix.T, self.grid, s.ravel()).T, self.grid, t.ravel())


@dataclass(frozen=True)
class Stretched(Kernel):
    kernel: Kernel
    start: float
    stop: float

    def __post_init__(self) -> None:
        number_between("stop", self.stop, self.start)

    def formula(self, s: Array, t: Array) -> Array:
        length = self.stop - self.start
        return self.kernel((s.ravel() - self.start) / length, (t.ravel() - self.start) / length)


@dataclass(frozen=True)
class Scaled(Kernel):
    kernel: Kernel
    factor: float

    def formula(self, s: Array, t: Array) -> Array:
        return self.factor * self.kernel(s.ravel(), t.ravel())


@dataclass(frozen=True)
class Sum(Kernel):
    left: Kernel
    right: Kernel

    def formula(self, s: Array, t: Array) -> Array:
        return self.left(s.ravel(), t.ravel()) + self.right(s.ravel(), t.ravel())


@dataclass(frozen=True)
class Product(Kernel):
    left: Kernel
    right: Kernel

    def formula(self, s: Array, t: Array) -> Array:
        return self.left(s.ravel(), t.ravel()) * self.right(s.ravel(), t.ravel())


def require_kernel(name: str, kernel: object) -> None:
    if not isinstance(kernel, Kernel):
        raise InputError(f"{name} must be a kernel such as kernels.Brownian(), not {kernel!r}.")
