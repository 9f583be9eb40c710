"""The baseline of each row of a table: a polynomial trend, or a smooth curve under its peaks."""

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.grids import unit_positions
from explorer.stats.progress import report

SEGMENTS = 100
ASYMMETRY = 0.01  # the weight of a point above the baseline; one below has the rest
MOST_REWEIGHTINGS = 50
CELLS_AT_ONCE = 50_000  # so that a block stays in the processor's cache
ROUNDING = 1e-9  # of a curve's size


def trends(values: Array, grid: Array, degree: int) -> Array:
    """By least squares, with every point counting alike."""
    basis = np.linalg.qr(np.vander(2 * unit_positions(grid) - 1, degree + 1))[0]
    level = values[:, :1]  # so that a flat curve is exactly its own trend
    return level + (values - level) @ basis @ basis.T


def under_peaks(values: Array, grid: Array, stiffness: float) -> Array:
    """By asymmetric least squares (Eilers and Boelens), on cubic P-splines.

    With t on [0, 1], z minimises mean w(x − z)² + (stiffness / 2π)⁴ ∫z″², where w is small if x > z. So `stiffness`
    is the length, as a share of the range, of the wave that z would follow at half its height if w were 1.
    The problem is convex, so z moves steadily with the stiffness; arPLS can drop a whole hump of a clean spectrum.
    """
    lines = trends(values, grid, 1)  # they cost no penalty, and would only take digits from the rest
    sizes = np.abs(values - lines).max(axis=1, keepdims=True)
    scaled = (values - lines) / np.where(sizes > 0, sizes, 1)
    smoother, rows = _Smoother(grid, stiffness), max(CELLS_AT_ONCE // len(grid), 8)
    for first in range(0, len(values), rows):
        report()
        block = slice(first, first + rows)
        lines[block] += sizes[block] * _reweighted(smoother, scaled[block].T.copy()).T
    return lines


class _Smoother:
    """Fits many curves at once, each with its own weights. Its tables have a column for each curve."""

    def __init__(self, grid: Array, stiffness: float) -> None:
        from scipy import sparse
        from scipy.interpolate import BSpline

        self.basis = BSpline.design_matrix(unit_positions(grid), np.arange(-3, SEGMENTS + 4) / SEGMENTS, 3)
        self.transposed, size = self.basis.T.tocsr(), SEGMENTS + 3
        # Row 4j + k gives entry (j + k, j) of BᵀWB, which is LAPACK's order for a band.
        column, lag = np.divmod(np.arange(4 * size), 4)
        padded = sparse.vstack([self.transposed, sparse.csr_array((3, len(grid)))], format="csr")
        self.products = padded[column] * padded[column + lag]
        bends = np.diff(np.eye(size), 2, axis=0)
        price = len(grid) * SEGMENTS**3 * (stiffness / (2 * np.pi)) ** 4
        self.penalty = price * np.pad(bends.T @ bends, (0, 3))[column + lag, column]

    def fit(self, values: Array, weights: Array) -> Array:
        from scipy.linalg import solveh_banded

        # The curves' systems follow each other along one band.
        band = np.add((self.products @ weights).T, self.penalty, order="C").reshape(-1, 4).T
        right = (self.transposed @ (weights * values)).T.ravel()
        coefficients = solveh_banded(band, right, lower=True, overwrite_ab=True, check_finite=False)
        return self.basis @ coefficients.reshape(values.shape[1], -1).T


def _reweighted(smoother: _Smoother, values: Array) -> Array:
    """A curve is at its minimum once no point changes sides."""
    baselines = smoother.fit(values, np.ones(values.shape))
    unsettled, above = np.arange(values.shape[1]), values - baselines > ROUNDING
    for _ in range(MOST_REWEIGHTINGS):
        fitted = baselines[:, unsettled] = smoother.fit(values, np.where(above, ASYMMETRY, 1 - ASYMMETRY))
        before, above = above, values - fitted > ROUNDING
        if not (moving := (above != before).any(axis=0)).any():
            break
        unsettled, values, above = (part.compress(moving, axis=-1) for part in (unsettled, values, above))
    return baselines
