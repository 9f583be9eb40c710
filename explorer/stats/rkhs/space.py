"""Functions f = Σ aⱼK(tⱼ, ·), and how they differ from the paths of the process."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector, whole_number
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.grids import nearest
from explorer.stats.kernel_words import kernel_words
from explorer.stats.kernels import (
    Empirical,
    Kernel,
    Product,
    Scaled,
    Stretched,
    Sum,
    Tabulated,
    require_kernel,
)
from explorer.stats.memo import cached_property
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import space_tables
from explorer.stats.rkhs.bayes import error_at_distance
from explorer.stats.schedules import without_schedule
from explorer.stats.spectrum import Spectrum, plain_fpca, spectrum
from explorer.stats.visits import needs_visit_model
from explorer.stats.words import count, number, paragraph, percent

SAME_POINT = 1e-9  # as a share of the range


@dataclass(frozen=True, eq=False)
class KernelFunction(Result):
    """A function f = Σ aⱼK(tⱼ, ·) of a kernel's space. Call it with points t for its values.

    Attributes
    ----------
    kernel : Kernel
        K.
    points, coef : ndarray
        The tⱼ and the aⱼ.
    norm : float
        ‖f‖_K.
    bayes_error : float
        The least error between two equally likely Gaussian classes whose means differ by f.

    Methods
    -------
    inner
    """

    kernel: Kernel
    points: Array
    coef: Array

    def __call__(self, t: ArrayLike) -> Array:
        return self.coef @ self.kernel(self.points, t)

    def inner(self, other: KernelFunction) -> float:
        """⟨f, g⟩_K = Σᵢⱼ aᵢbⱼK(sᵢ, tⱼ)"""
        if other.kernel != self.kernel:
            raise InputError("An inner product needs two functions built on the same kernel.")
        return float(self(other.points) @ other.coef)

    @cached_property
    def norm(self) -> float:
        return float(np.sqrt(max(self.inner(self), 0)))

    @property
    def bayes_error(self) -> float:
        return float(error_at_distance(self.norm, 0.5))

    @property
    def t_name(self) -> str:
        return self.kernel.curves.t_name if isinstance(self.kernel, Empirical) else "t"

    def conclusion(self) -> str:
        return (
            f"The function f is built on {count(len(self.points), 'point')}, and has the norm {number(self.norm)} "
            f"in the space of {kernel_words(self.kernel)}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {"RKHS norm of f": self.norm, "Bayes error if the class means differ by f": self.bayes_error}

    def tables(self) -> list[ResultTable]:
        return space_tables.sections_tables(self, self.t_name)


@dataclass(frozen=True, eq=False)
class KernelInversion(Result):
    """A function g = Kh, and what K⁻¹ makes of g once noise is added.

    Attributes
    ----------
    source, clean, noisy : ndarray
        h, g, and g with the noise, on the grid.
    inverse, truncated_inverse : ndarray
        K⁻¹ of the noisy g, with all the eigenpairs and with the first `terms`.
    amplification : float
        By how much the full inverse multiplies the noise's relative size.
    """

    space: KernelSpace
    noise: float
    terms: int
    source: Array
    clean: Array
    noisy: Array
    inverse: Array
    truncated_inverse: Array
    amplification: float

    def conclusion(self) -> str:
        return (
            f"Noise of {percent(self.noise)} in g = Kh swells to {number(self.noise * self.amplification, 2)} times "
            "the size of h when K is inverted."
        )

    def key_figures(self) -> dict[str, Any]:
        values = self.space.spectrum.eigenvalues
        return {
            "terms": self.terms,
            "their share of the variance": values[: self.terms].sum() / values.sum(),
            "noise, as a share of the size of g": self.noise,
            "amplification of the noise by the full inverse": self.amplification,
        }

    def tables(self) -> list[ResultTable]:
        return [
            space_tables.inversion_table(self),
            space_tables.eigenvalues_table(self.space),
            space_tables.eigenfunctions_table(self.space),
        ]

    def method_description(self) -> str:
        return (
            f"{self.space.expansion_sentence()} The operator was applied to a sine wave h, and white noise of "
            f"{percent(self.noise)} of the image's size was added. It was then inverted with all its eigenpairs, and "
            f"with the first {self.terms:,}."
        )


@dataclass(frozen=True, eq=False)
class KernelSpace(Result):
    """A function of H(K) beside paths of the process.

    Attributes
    ----------
    f : KernelFunction
        The function.
    values : ndarray
        Its values on the grid.
    spectrum : Spectrum
        The kernel's eigenpairs.
    function_sums : ndarray
        The partial sums of ‖f‖²_K, which level off.
    path_sums : ndarray
        The same for each centred path, as a row. They grow like the number of terms.
    loeve : ndarray
        Σ aⱼ(X(tⱼ) − m(tⱼ)) for each curve: the random variable whose variance is ‖f‖²_K.

    Methods
    -------
    reproduce
    invert
    """

    f: KernelFunction
    curves: Curves
    spectrum: Spectrum
    drawn: bool  # whether the paths are draws given sparse visits

    @cached_property
    def paths(self) -> Array:
        return centre(self.curves.values)

    @cached_property
    def values(self) -> Array:
        return self.f(self.curves.grid)

    @cached_property
    def function_sums(self) -> Array:
        return self.spectrum.partial_norms(self.values)

    @cached_property
    def path_sums(self) -> Array:
        return self.spectrum.partial_norms(self.paths)

    @cached_property
    def loeve(self) -> Array:
        return centre(self.curves.at(self.f.points)) @ self.f.coef

    def reproduce(self, s: float, terms: int | None = None) -> float:
        """⟨f, K(s, ·)⟩_K from the first `terms` eigenpairs; in the limit it is f(s)."""
        f, section = self.spectrum.coefficients(np.vstack([self.values, self.f.kernel(s, self.curves.grid)]))
        return float((f * section / self.spectrum.eigenvalues)[:terms].sum())

    def invert(self, *, noise: float, terms: int | None = None, seed: int = 0) -> KernelInversion:
        """Inverts K on a function with `noise`, whose standard deviation is a share of the function's size."""
        grid, weights = self.curves.grid, self.curves.weights
        wave = np.sin(3 * np.pi * (grid - grid[0]) / (grid[-1] - grid[0]))
        source = self.spectrum.apply(wave, 0)
        clean = self.spectrum.apply(source, 1)
        white = np.random.default_rng(whole_number("seed", seed, 0)).standard_normal(len(grid))
        error = white * np.sqrt(np.average(clean**2, weights=weights))
        noisy = clean + noise * error
        amplified = self.spectrum.apply(error, -1)
        return KernelInversion(
            space=self,
            noise=noise,
            terms=len(self.spectrum.eigenvalues[:terms]),
            source=source,
            clean=clean,
            noisy=noisy,
            inverse=source + noise * amplified,
            truncated_inverse=self.spectrum.apply(noisy, -1, terms),
            amplification=float(np.sqrt(weights @ amplified**2 / (weights @ source**2))),
        )

    def conclusion(self) -> str:
        return (
            f"After all {count(len(self.function_sums), 'term')}, the sum for the squared norm of f is "
            f"{number(self.function_sums[-1])}, and its limit is {number(self.f.norm**2)}. "
            f"The paths' sums have reached {number(self.path_sums[:, -1].mean())} on average."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "squared RKHS norm of f": self.f.norm**2,
            "variance of the curves' weighted sums": float(self.loeve.var(ddof=1)),
        }

    def tables(self) -> list[ResultTable]:
        return [
            space_tables.eigenvalues_table(self),
            *space_tables.sections_tables(self.f, self.curves.t_name),
            space_tables.function_table(self),
            space_tables.loeve_table(self),
        ]

    def expansion_sentence(self) -> str:
        return (
            f"The reproducing kernel Hilbert space (Aronszajn, 1950) was built on {kernel_words(self.f.kernel)}. "
            f"Its eigenfunctions were computed by the trapezoid rule on {self.curves.m:,} points."
        )

    def method_description(self) -> str:
        return paragraph(
            self.expansion_sentence(),
            f"A function with {count(len(self.f.points), 'point')} and {self.curves.n:,} centred curves were "
            "expanded in them, to compare the partial sums of their squared norms.",
            "Each curve was a random draw given its own visits." * self.drawn,
        )


def rkhs_function(kernel: Kernel, *, points: ArrayLike, coef: ArrayLike) -> KernelFunction:
    """Make the function f = Σ aⱼK(tⱼ, ·) of a kernel's space.

    Parameters
    ----------
    kernel : Kernel
        K.
    points, coef : array_like
        The points tⱼ, and a weight aⱼ for each.

    Returns
    -------
    KernelFunction

    Examples
    --------
    >>> f = ex.rkhs_function(ex.kernels.Brownian(), points=[0.25], coef=[2])
    >>> f([0.1, 0.5]).tolist(), f.norm
    ([0.2, 0.5], 1.0)
    """
    require_kernel("kernel", kernel)
    at = finite_vector("points", points)
    return KernelFunction(kernel, at, finite_vector("coef", coef, len(at)))


@takes_one_channel
def kernel_space(f: KernelFunction, curves: Curves, *, simulated: bool = False, seed: int = 0) -> KernelSpace:
    """Expand a function and centred curves in the eigenfunctions of the function's kernel, to compare their norms.

    Points of `f` that are not on the grid are added to it, so that its partial sums reach its norm.

    Parameters
    ----------
    f : KernelFunction
        From `rkhs_function`.
    curves : Curves
        Two or more. Sparse curves are replaced by draws given their visits.
    simulated : bool
        Whether the curves were simulated from f's kernel. At the added points they are then drawn given their
        other values, and otherwise interpolated.
    seed : int
        For those draws.

    Returns
    -------
    KernelSpace

    Examples
    --------
    >>> kernel = ex.kernels.Brownian()
    >>> f = ex.rkhs_function(kernel, points=[0.25], coef=[2])
    >>> space = ex.kernel_space(f, ex.simulate(kernel, n=50, m=40))
    >>> round(float(space.function_sums[-1]), 6)
    1.0
    """
    require_varying(curves, 2)
    # Filled values would be too rough, and conditional expectations too small, to stand for paths.
    drawn = needs_visit_model(curves)
    paths = without_schedule(curves) if drawn else curves
    if isinstance(f.kernel, Empirical) and f.kernel.curves is curves:
        return KernelSpace(f, paths, plain_fpca(curves), drawn)
    curves = paths
    if (extra := _off_grid(f.points, curves.grid)).size:
        values = _drawn_at(extra, curves, f.kernel, seed) if simulated else curves.at(extra)
        order = np.argsort(grid := np.r_[curves.grid, extra])
        values = np.c_[curves.values, values][:, order]
        curves = replace(curves, values=values, grid=grid[order], filled=np.zeros(values.shape, bool))
    return KernelSpace(f, curves, spectrum(f.kernel, curves.grid).resolved(), drawn)


def natural_range(kernel: Kernel) -> tuple[float, float]:
    """Where to show the kernel's functions, if no curves say."""
    match kernel:
        case Empirical(curves=Curves(grid=grid)) | Tabulated(grid=grid):
            return float(grid[0]), float(grid[-1])
        case Stretched():
            return kernel.start, kernel.stop
        case Scaled(kernel=inner) | Sum(left=inner) | Product(left=inner):
            return natural_range(inner)
    return 0, 1


def _off_grid(points: Array, grid: Array) -> Array:
    points = np.unique(points)
    return points[np.abs(points - nearest(grid, points)) > SAME_POINT * np.ptp(grid)]


def _drawn_at(points: Array, paths: Curves, kernel: Kernel, seed: int) -> Array:
    """Gaussian paths with mean 0 at further points, from their conditional law given the grid."""
    pairs = spectrum(kernel, paths.grid).resolved()
    sections = pairs.coefficients(kernel(points, paths.grid))
    slopes = sections / pairs.eigenvalues
    variances, directions = np.linalg.eigh(kernel(points, points) - slopes @ sections.T)
    noise = np.random.default_rng([whole_number("seed", seed, 0), 1]).standard_normal((paths.n, len(points)))
    return pairs.coefficients(paths.values) @ slopes.T + (noise * np.sqrt(variances.clip(0))) @ directions.T
