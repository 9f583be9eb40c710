"""Visits y = Bc + ε of curves with Gaussian spline coefficients c, arranged so that a few visits take a small matrix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import unit_positions

CURVES_IN_BLOCK = 250


@dataclass(frozen=True, eq=False)
class Splines:
    """B-splines on the range of a grid. Their `knots` run from 0 to 1, and follow the quantiles of its points."""

    start: float
    stop: float
    knots: Array
    degree: int

    @classmethod
    def on(cls, grid: Array, size: int, degree: int = 3) -> Splines:
        inner = np.quantile(unit_positions(grid), np.linspace(0, 1, size - degree + 1))
        return cls(grid[0], grid[-1], np.r_[[0] * degree, inner, [1] * degree], degree)

    @property
    def centres(self) -> Array:
        return np.convolve(self.knots[1:-1], np.ones(self.degree) / self.degree, "valid")

    def at(self, times: Array) -> Array:
        """Times × splines. A time outside the range counts as its end."""
        from scipy.interpolate import BSpline

        shares = np.clip((times - self.start) / (self.stop - self.start), 0, 1)
        return BSpline(self.knots, np.eye(len(self.knots) - self.degree - 1), self.degree)(shares)


@dataclass(frozen=True, eq=False)
class VisitBlock:
    """Curves with about as many visits each. `design` is curves × visits × splines, padded with rows of zeros.

    `surplus` is each curve's number of visits less the design's, and so is negative where that was padded.
    """

    rows: Array
    design: Array
    surplus: Array

    def take(self, values: Array) -> tuple[Array, Array]:
        """The values that go with the design; and for each curve, the sum of squares that no spline can fit."""
        raise NotImplementedError

    def covariances(self, covariance: Array, noise: float = 0) -> Array:
        """BΣBᵀ + σ²I for each curve."""
        return times_matrix(self.design, covariance) @ self.design.mT + noise * np.eye(self.design.shape[1])

    def gains(self, covariance: Array, noise: float) -> Array:
        """Curves × visits × splines: the residuals times this are the expected deviation of c from its mean."""
        return np.linalg.inv(self.covariances(covariance, noise)) @ times_matrix(self.design, covariance)


@dataclass(frozen=True, eq=False)
class _FewVisits(VisitBlock):
    columns: Array
    is_visit: Array

    def take(self, values: Array) -> tuple[Array, Array]:
        return np.where(self.is_visit, values[self.rows[:, None], self.columns], 0), np.zeros(len(self.rows))


@dataclass(frozen=True, eq=False)
class _ManyVisits(VisitBlock):
    """More visits than splines are rotated into one for each spline, with the same BᵀB and Bᵀy."""

    seen: Array
    basis: Array
    rotation: Array

    def take(self, values: Array) -> tuple[Array, Array]:
        own = np.where(self.seen, values[self.rows], 0)
        rotated = np.matvec(self.rotation, own @ self.basis)
        return rotated, np.maximum(np.vecdot(own, own) - np.vecdot(rotated, rotated), 0)


def visit_blocks(seen: Array, basis: Array) -> list[VisitBlock]:
    """`seen` is curves × points, and `basis` is points × splines."""
    counts, size = np.count_nonzero(seen, axis=1), basis.shape[1]
    lengths = np.where(counts > size, 0, (counts + counts % 2).clip(1, len(basis)))
    blocks: list[VisitBlock] = []
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(alike, -(-len(alike) // CURVES_IN_BLOCK)):
            if not length:
                blocks.append(_rotated(rows, seen[rows], basis))
                continue
            columns = np.argsort(~seen[rows], axis=1, kind="stable")[:, :length].copy()
            is_visit = np.arange(length) < counts[rows, None]
            design = basis[columns] * is_visit[..., None]
            blocks.append(_FewVisits(rows, design, counts[rows] - length, columns, is_visit))
    return blocks


def _rotated(rows: Array, seen: Array, basis: Array) -> _ManyVisits:
    size = basis.shape[1]
    first, second = np.nonzero(basis.T @ basis)  # most pairs of splines do not overlap
    grams = np.zeros((len(rows), size, size))
    grams[:, first, second] = seen @ (basis[:, first] * basis[:, second])
    squares, vectors = np.linalg.eigh(grams)
    resolved = (squares > 1e-13 * squares[:, -1:])[..., None]
    roots = np.sqrt(np.where(resolved, squares[..., None], 1))
    axes = vectors.mT * resolved
    return _ManyVisits(rows, axes * roots, seen.sum(axis=1) - size, seen, basis, axes / roots)


def times_matrix(stack: Array, matrix: Array) -> Array:
    """`stack @ matrix` as one product, which is several times as fast as one for each of the stack."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], -1)


def deviance_terms(
    blocks: list[VisitBlock], residuals: Array, covariances: list[Array], noises: Array, weights: Array
) -> tuple[Array, Array]:
    """Σ w log det V and Σ w rᵀV⁻¹r over the curves, where V = BΣBᵀ + σ²I, for each Σ (a row) and each σ² (a column)."""
    volumes, squares = np.zeros((2, len(covariances), len(noises)))
    for block in blocks:
        (own, unfitted), weight = block.take(residuals), weights[block.rows]
        length = own.shape[1]
        # Gaussian elimination of V bordered by r, for all curves and candidates at once.
        bordered = np.zeros((length + 1, length + 1, len(covariances), len(noises), len(own)))
        smooth = np.array([block.covariances(covariance) for covariance in covariances])
        bordered[:-1, :-1] = smooth.transpose(2, 3, 0, 1)[:, :, :, None]
        bordered[:-1, -1] = own.T[:, None, None]
        diagonal = np.arange(length)
        bordered[diagonal, diagonal] += noises[:, None]
        for visit in range(length):
            ratios = bordered[visit, visit + 1 :] / bordered[visit, visit]
            for later, ratio in enumerate(ratios, visit + 1):
                bordered[later, later:] -= ratio * bordered[visit, later:]
        volumes += np.log(bordered[diagonal, diagonal]).sum(axis=0) @ weight
        volumes += np.log(noises) * (block.surplus @ weight)
        squares += unfitted @ weight / noises - bordered[-1, -1] @ weight
    return volumes, squares
