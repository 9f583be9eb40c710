"""Completes curves by conditional expectation, under a smooth mean and covariance fitted to all of them.

The model is y(t) = B(t)c + d(t) + ε: cubic B-splines with coefficients c ~ N(μ, Σ) for each curve, a fine
structure d that all curves share, and white noise. EM fits it; a weak Matérn prior keeps Σ smooth.
"""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays
from explorer.stats.grids import interpolate, spread_indices
from explorer.stats.visit_blocks import Splines, deviance_terms, times_matrix, visit_blocks

MOST_SPLINES = 20
MOST_CURVES_FITTED = 600
PRIOR_CURVES = 2
RANGES = (0.1, 0.3, 1, 3, 10)
NOISES = (1e-4, 1e-3, 1e-2, 0.1, 0.5)
TOLERANCE = 1e-3  # a step's change in the fitted curves, as a share of the data's standard deviation
MOST_STEPS = 1000
LATE_TOLERANCE = 1e-2  # after half of those: a small sample may creep along a ridge of its likelihood
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class _Model:
    mean: Array
    covariance: Array
    noise: float
    detail: Array


class _Sample:
    """Curves with gaps, on a basis of splines."""

    def __init__(self, values: Array, basis: Array) -> None:
        self.basis, self.seen = basis, ~np.isnan(values)
        self.values = np.where(self.seen, values, 0)
        self.blocks = visit_blocks(self.seen, basis)

    def residuals(self, fitted: Array) -> Array:
        return (self.values - fitted) * self.seen

    def posterior(self, model: _Model) -> tuple[Array, Array, float]:
        """Each curve's expected coefficients; the sum of their covariances; and that of the variances at the visits."""
        centred, root = (
            self.values - self.basis @ model.mean - model.detail,
            np.linalg.cholesky(model.covariance),
        )
        coefficients = np.tile(model.mean, (len(centred), 1))
        spread, at_visits = np.zeros_like(root), 0.0
        for block in self.blocks:
            gains = block.gains(model.covariance, model.noise)
            coefficients[block.rows] += np.vecmat(block.take(centred)[0], gains)
            # As a sum of squares, the covariance stays positive however small the noise is.
            unexplained = (root.T - times_matrix(block.design, root).mT @ gains).reshape(-1, len(root))
            at_visits += model.noise * np.vdot(block.design, gains)
            gains = gains.reshape(-1, len(root))
            spread += unexplained.T @ unexplained + model.noise * gains.T @ gains
        return coefficients, spread, float(at_visits)

    def likeliest(self, residuals: Array, covariances: list[Array], noises: Array) -> tuple[Array, float]:
        deviances = np.add(
            *deviance_terms(self.blocks, residuals, covariances, noises, np.ones(len(residuals)))
        )
        row, column = np.unravel_index(deviances.argmin(), deviances.shape)
        return covariances[row], noises[column]


@dataclass(frozen=True, eq=False)
class VisitModel(ReadOnlyArrays):
    """y(t) = mean(t) + Σⱼ zⱼ loadingsⱼ(t) + ε on `grid`, with independent N(0, 1) scores z and `noise` = Var ε.

    `memory` is the correlation of what is left at neighbouring points. Methods take values with NaN where none was seen.
    """

    grid: Array
    mean: Array
    loadings: Array
    noise: float
    memory: float

    @property
    def covariance(self) -> Array:
        """Of the smooth curves, without the noise."""
        return self.loadings.T @ self.loadings

    def posterior(self, values: Array, times: Array | None = None) -> tuple[Array, Array]:
        """The mean and covariance of each curve's z, given its values at `times` (by default the grid)."""
        mean, loadings = self.mean, self.loadings
        if times is not None:
            mean, loadings = (
                interpolate(part, self.grid, times.clip(*self.grid[[0, -1]])) for part in (mean, loadings)
            )
        seen, size = ~np.isnan(values), len(loadings)
        products = (loadings[:, None] * loadings).reshape(size**2, -1)
        spread = np.linalg.inv((seen @ products.T).reshape(-1, size, size) / self.noise + np.eye(size))
        return np.matvec(spread, np.where(seen, values - mean, 0) @ loadings.T / self.noise), spread

    def paths(self, values: Array, times: Array | None = None) -> Array:
        """E[x(t) | what was seen of x] on the grid, without the noise."""
        scores = np.vstack([self.posterior(block, times)[0] for block in in_blocks(values)])
        return self.mean + scores @ self.loadings

    def complete(self, values: Array) -> Array:
        """`values` with a prediction in place of each NaN."""
        completed = values.copy()
        for block in in_blocks(completed):
            fitted, seen = self.paths(block), ~np.isnan(block)
            fitted += _carried_in(np.where(seen, block - fitted, 0), seen, self.memory)
            np.copyto(block, fitted, where=~seen)
        return completed


def in_blocks(values: Array) -> list[Array]:
    """Views of so few rows that a covariance for each takes little memory."""
    return np.array_split(values, len(values) * max(values.shape[1], MOST_SPLINES**2) // CELLS_AT_ONCE + 1)


def fit_visit_model(values: Array, grid: Array) -> VisitModel:
    origin, unit = np.nanmean(values), np.nanstd(values)
    if unit <= 1e-14 * abs(origin):
        return VisitModel(grid, np.full(len(grid), origin), np.zeros((1, len(grid))), 1, 0)
    degree = min(3, len(grid) - 1)
    splines = Splines.on(grid, max(degree + 1, min(MOST_SPLINES, 2 * len(grid) // 3)), degree)
    basis, centres = splines.at(grid), splines.centres
    most = max(100, min(MOST_CURVES_FITTED, CELLS_AT_ONCE // len(grid)))
    model, memory = _fit(_Sample((values[spread_indices(len(values), most)] - origin) / unit, basis), centres)
    mean = origin + unit * (basis @ model.mean + model.detail)
    return VisitModel(
        grid, mean, unit * (basis @ np.linalg.cholesky(model.covariance)).T, unit**2 * model.noise, memory
    )


def _matern(centres: Array, length: float) -> Array:
    lag = np.sqrt(3) * np.abs(centres[:, None] - centres) / length
    return (1 + lag) * np.exp(-lag) + 1e-8 * np.eye(len(centres))


def _fit(sample: _Sample, centres: Array) -> tuple[_Model, float]:
    """The model, and the correlation of its residuals at neighbouring points."""
    basis, n, counts = sample.basis, len(sample.values), sample.seen.sum(axis=0)
    mean_precision = np.linalg.inv(10 * _matern(centres, 1))
    mean = np.linalg.solve((basis.T * counts) @ basis + mean_precision, sample.values.sum(axis=0) @ basis)
    residuals = sample.residuals(basis @ mean)
    variance = max((residuals**2).sum() / counts.sum(), 1e-12)
    detail, detail_variance = np.zeros(len(basis)), variance / 10
    kernels = [variance * _matern(centres, length) for length in RANGES]
    model = _Model(mean, *sample.likeliest(residuals, kernels, variance * np.array(NOISES)), detail)
    prior, before = model.covariance, np.inf
    for step in range(MOST_STEPS):
        coefficients, spread, at_visits = sample.posterior(model)
        smooth = coefficients @ basis.T
        residuals = sample.residuals(smooth + model.detail)
        change = np.sqrt(np.mean((smooth + model.detail - before) ** 2) / variance)
        if change < (TOLERANCE if step < MOST_STEPS / 2 else LATE_TOLERANCE):
            pairs = sample.seen[:, 1:] & sample.seen[:, :-1]
            squares = ((residuals[:, 1:] ** 2 + residuals[:, :-1] ** 2) * pairs).sum() / 2
            memory = (residuals[:, 1:] * residuals[:, :-1]).sum() / squares if squares else 0
            return model, max(float(memory), 0)
        before = smooth + model.detail
        precision = np.linalg.inv(model.covariance)
        mean = np.linalg.solve(n * precision + mean_precision, precision @ coefficients.sum(axis=0))
        deviations = coefficients - mean
        scatter = deviations.T @ deviations + spread
        weight = 1 / (counts + model.noise / detail_variance)
        detail = weight * sample.residuals(smooth).sum(axis=0)
        detail_variance = np.mean(detail**2 + model.noise * weight)
        squares = (residuals**2).sum() + at_visits + model.noise * (counts @ weight)
        noise = max(squares / counts.sum(), 1e-8 * variance)
        model = _Model(mean, (scatter + PRIOR_CURVES * prior) / (n + PRIOR_CURVES), noise, detail)
    raise InputError("The curves overlap too little for their gaps to be completed: crop them or add more.")


def _carried_in(residuals: Array, seen: Array, memory: float) -> Array:
    """The residuals at a gap's two edges, fading into it, so that a smooth curve has no step there."""
    position, total, weights = np.arange(seen.shape[1]), np.zeros(seen.shape), np.zeros(seen.shape)
    for way in (slice(None), slice(None, None, -1)):
        edge = np.maximum.accumulate(np.where(seen[:, way], position, -1), axis=1)
        weight = np.where(edge < 0, 0, (memory**position)[np.minimum(position - edge, position[-1])])
        total[:, way] += weight * np.take_along_axis(residuals[:, way], np.maximum(edge, 0), axis=1)
        weights[:, way] += weight
    return total / np.maximum(weights, 1)
