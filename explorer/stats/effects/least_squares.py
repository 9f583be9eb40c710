"""Generalised least squares at many points at once, with errors that treat the subject as the unit of evidence."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import means_by, sums_by
from explorer.stats.effects.estimability import first_aliased

HIGHEST_CORRELATION = 0.999
FULL_LEVERAGE = 1 - 1e-8
ROUNDING = 1e-10  # of the values' range at a point


class NotEstimable(Exception):
    """The design is singular, or this `subject` alone decides a coefficient."""

    def __init__(self, subject: int | None = None) -> None:
        self.subject = subject


def subject_correlation(matrix: Array, values: Array, subject: Array, weights: Array) -> float:
    """The share of the residual variance that a subject's rows have in common, averaged over t with `weights`."""
    within_matrix, within_values = (part - means_by(subject, part)[subject] for part in (matrix, values))
    within, rank = _residual_squares(within_matrix, within_values)
    if (freedom := len(subject) - (subject.max() + 1) - rank) < 1:
        return 0.0
    total, rank = _residual_squares(matrix, values)
    if not (varies := total > ROUNDING**2).any():
        return 0.0
    shares = (within[varies] / freedom) / (total[varies] / (len(subject) - rank))
    return float(np.clip(1 - np.average(shares, weights=weights[varies]), 0, HIGHEST_CORRELATION))


def _residual_squares(matrix: Array, values: Array) -> tuple[Array, int]:
    directions, lengths, _ = np.linalg.svd(matrix, full_matrices=False)
    basis = directions[:, lengths > 1e-8]
    return ((values - basis @ (basis.T @ values)) ** 2).sum(axis=0), basis.shape[1]


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The fit at the `points` where the same rows were `seen`. Rows are whitened, and the others are zero.

    `subject` must not decrease. `corrections` hold (I − Hₛ)^−½ for each subject's block Hₛ of the hat matrix, as the
    rows of the subjects of one size, the blocks' eigenvectors, and what is added along each.
    """

    points: Array
    seen: Array
    subject: Array
    basis: Array
    inverse_triangle: Array
    coefficients: Array
    residuals: Array
    corrections: list[tuple[Array, Array, Array]]

    @classmethod
    def of(
        cls, matrix: Array, values: Array, subject: Array, correlation: float, points: Array
    ) -> LeastSquares:
        """NaN in `values` marks the rows that were not seen."""
        seen = ~np.isnan(values[:, points[0]])
        both = np.where(seen[:, None], np.hstack([matrix, values[:, points]]), 0)
        if correlation:
            rows = np.bincount(subject, seen).clip(1)
            taken = 1 - 1 / np.sqrt(1 + rows * correlation / (1 - correlation))
            both -= seen[:, None] * (sums_by(subject, both) * (taken / rows)[:, None])[subject]
        whitened, responses = np.hsplit(both, [matrix.shape[1]])
        basis, triangle = np.linalg.qr(whitened)
        if first_aliased(triangle) is not None:
            raise NotEstimable
        inverse, projected = np.linalg.inv(triangle), basis.T @ responses
        residuals, corrections = responses - basis @ projected, _corrections(basis, subject)
        return cls(points, seen, subject, basis, inverse, inverse @ projected, residuals, corrections)

    def corrected(self, columns: Array) -> Array:
        """Undoes the shrinking of each subject's residuals by the fit (Bell and McCaffrey)."""
        result = columns.copy()
        for rows, vectors, gains in self.corrections:
            result[rows] += vectors @ (gains[..., None] * (vectors.mT @ columns[rows]))
        return result

    def by_subject(self, rows: Array) -> Array:
        return rows if self.subject[-1] + 1 == len(rows) else sums_by(self.subject, rows)

    def sandwich(self, contrast: Array) -> Sandwich:
        weights = self.basis @ (contrast @ self.inverse_triangle)
        length = float(np.linalg.norm(weights))
        corrected = self.corrected(weights[:, None] / length)[:, 0]
        return Sandwich(self, weights / length, corrected, length)


def _corrections(basis: Array, subject: Array) -> list[tuple[Array, Array, Array]]:
    sizes, found = np.bincount(subject), []
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes):
        rows = starts[sizes == size, None] + np.arange(size)
        vectors, roots, _ = np.linalg.svd(basis[rows], full_matrices=False)
        if roots.max() > FULL_LEVERAGE:
            raise NotEstimable(int(subject[rows[roots[:, 0].argmax(), 0]]))
        found.append((rows, vectors, 1 / np.sqrt(1 - roots**2) - 1))
    return found


@dataclass(frozen=True, eq=False)
class Sandwich:
    """A contrast is `length` × Σ wᵢyᵢ, with the variance `length`² × Σₛ (Σ_{i∈s} aᵢrᵢ)² for the residuals r.

    The `weights` w have unit length, and a is `corrected`. For two groups this is Welch's t, and for pairs Student's.
    """

    fit: LeastSquares
    weights: Array
    corrected: Array
    length: float

    @property
    def standard_errors(self) -> Array:
        scores = self.fit.by_subject(self.corrected[:, None] * self.fit.residuals)
        return self.length * np.linalg.norm(scores, axis=0)

    @property
    def fitted_parts(self) -> Array:
        """Subjects × coefficients: what the fit takes from each subject's score."""
        return self.fit.by_subject(self.corrected[:, None] * self.fit.basis)

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom for errors of one spread, so they follow from the design alone."""
        own, parts = self.fit.by_subject(self.corrected**2), self.fitted_parts
        taken = (parts**2).sum(axis=1)
        trace_of_square = own @ own - 2 * own @ taken + ((parts.T @ parts) ** 2).sum()
        return max(round(float((own - taken).sum() ** 2 / trace_of_square), 6), 1.0)

    @property
    def between_share(self) -> float:
        """How much of the contrast compares subjects with each other, and not with themselves."""
        rows = self.fit.by_subject(1.0 * self.fit.seen).clip(1)
        return float((self.fit.by_subject(self.weights) ** 2 / rows).sum())
