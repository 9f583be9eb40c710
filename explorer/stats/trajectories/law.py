"""The fitted law of the paths, and what it says of a subject given some visits.

On its scale a visit is B(t)c + ε, with c ~ N(μ of the class, Σ) and Var ε = σ². The prediction of c is μ + G(y − Bμ)
with G = ΣBᵀV⁻¹ and V = BΣBᵀ + σ²I. With A = I − GB and u = BᵀV⁻¹(y − Bμ), its error has covariance

    A(Σ + Cov μ̂ + 2 Cov Σ̂u)Aᵀ + σ²GGᵀ.

The first and last terms are the conditional covariance. The error in Σ̂ counts twice: once since it moves the prediction,
and once since a fitted conditional covariance is too small by as much, on average (Prasad and Rao, 1990).
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays, number_between
from explorer.stats.progress import report
from explorer.stats.trajectories.scale import Scale
from explorer.stats.visit_blocks import Splines, times_matrix, visit_blocks

SMALL_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class PathLaw(ReadOnlyArrays):
    """`means` and their `mean_errors` have an entry for each class.

    The `roughness` is the part of the `noise` that belongs to the paths, in detail too fine for the splines.
    The error in Σ̂, less that part which σ̂² shares and which so moves no prediction, is the sum of the
    `covariance_errors`, each times an independent N(0, 1). A band's quantile has `freedom` degrees of freedom.
    """

    splines: Splines
    scale: Scale
    means: Array
    mean_errors: Array
    covariance: Array
    noise: float
    roughness: float
    covariance_errors: Array
    freedom: float

    def mean_paths(self, grid: Array) -> PathValues:
        """Classes × points. The `expected` values are the classes' means, and the bands hold most of their paths."""
        unseen = np.full((len(self.means), len(grid)), np.nan)
        return self.given(unseen, grid, np.arange(len(self.means))).on(grid)

    def mean_band(self, grid: Array, level: float) -> tuple[Array, Array]:
        """For each class's mean itself."""
        basis, paths = self.splines.at(grid), self.mean_paths(grid)
        return paths.limits(level, np.vecdot(basis @ self.mean_errors, basis), paths.variance + self.noise)

    def given(self, values: Array, times: Array, group: Array) -> Posterior:
        """`values` is curves × times, with NaN where there was no visit. `group` numbers their classes."""
        scaled, size = self.scale(values), len(self.covariance)
        first, second = _overlapping(self.splines)
        coefficients, covariances = self.means[group], np.empty((len(values), len(first)))
        blocks = visit_blocks(~np.isnan(values), self.splines.at(times))
        for block in blocks:
            report()
            rows, design = block.rows, block.design
            weighted = np.linalg.inv(block.covariances(self.covariance, self.noise)) @ design
            scores = np.vecmat(block.take(scaled)[0] - np.matvec(design, coefficients[rows]), weighted)
            coefficients[rows] += scores @ self.covariance
            gains = times_matrix(weighted, self.covariance)
            kept = np.eye(size) - gains.mT @ design
            shifts = (scores @ self.covariance_errors.reshape(-1, size).T).reshape(len(rows), -1, size)
            doubt = self.covariance + self.mean_errors[group[rows]] + 2 * shifts.mT @ shifts
            covariances[rows] = (kept @ doubt @ kept.mT + self.noise * gains.mT @ gains)[:, first, second]
        return Posterior(self, coefficients, covariances)


@dataclass(frozen=True, eq=False)
class Posterior(ReadOnlyArrays):
    """Each curve's expected `coefficients`, and the `covariances` of their errors for the splines that overlap."""

    law: PathLaw
    coefficients: Array
    covariances: Array

    def on(self, grid: Array, rows: Array | int | slice = slice(None)) -> PathValues:
        """Curves × points."""
        basis, products = self._basis(grid)
        return PathValues(self.law, self.coefficients[rows] @ basis.T, self.covariances[rows] @ products.T)

    def each_at(self, times: Array) -> PathValues:
        """Each curve at a time of its own."""
        basis, products = self._basis(times)
        return PathValues(
            self.law, np.vecdot(self.coefficients, basis), np.vecdot(self.covariances, products)
        )

    def _basis(self, times: Array) -> tuple[Array, Array]:
        basis, (first, second) = self.law.splines.at(times), _overlapping(self.law.splines)
        return basis, basis[:, first] * basis[:, second] * np.where(first == second, 1, 2)


@dataclass(frozen=True, eq=False)
class PathValues:
    """The `mean` and `variance` of paths on the law's scale. The methods answer in the data's units.

    There a path is the mean of the measurements that could be made at each time, so it includes a skewed noise's mean.
    """

    law: PathLaw
    mean: Array
    variance: Array

    def expected(self) -> Array:
        return self.law.scale.back(self.mean, self.variance + self.law.noise)

    def band(self, level: float) -> tuple[Array, Array]:
        """For the path."""
        return self.limits(level, self.variance + self.law.roughness, self.law.noise - self.law.roughness)

    def interval(self, level: float) -> tuple[Array, Array]:
        """For a measurement that has not been used."""
        return self.limits(level, self.variance + self.law.noise, 0)

    def slope(self) -> Array:
        """How much a measurement rises, on average, with a unit step on the law's scale."""
        up, down = (replace(self, mean=self.mean + step).expected() for step in (SMALL_STEP, -SMALL_STEP))
        return (up - down) / (2 * SMALL_STEP)

    def limits(self, level: float, doubt: Array, averaged: Array | float) -> tuple[Array, Array]:
        """The `doubt` is the variance that they allow for, and the `averaged` variance is integrated out."""
        level = number_between("level", level, 0, 1)
        from scipy.special import stdtrit

        margin = stdtrit(self.law.freedom, (1 + level) / 2) * np.sqrt(doubt)
        back = self.law.scale.back
        return back(self.mean - margin, averaged), back(self.mean + margin, averaged)


def _overlapping(splines: Splines) -> tuple[Array, Array]:
    places = np.arange(len(splines.knots) - splines.degree - 1)
    apart = places - places[:, None]
    first, second = np.nonzero((apart >= 0) & (apart <= splines.degree))
    return first, second
