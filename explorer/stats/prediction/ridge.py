"""Kernel ridge regression at every λ, with exact leave-one-subject-out errors, from one eigendecomposition."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array
from explorer.stats.design import sums_by
from explorer.stats.memo import cached_property
from explorer.stats.prediction.cases import Cases
from explorer.stats.progress import report

RESOLUTION = 1e-13  # of the largest eigenvalue
LEAST_UNFITTED = 1e-11  # the least 1 − leverage, for a curve that a covariate fits by itself


@dataclass(frozen=True, eq=False)
class RidgePath:
    """The eigenpairs of a kernel matrix, once the unpenalised covariates are projected out of it.

    A fit keeps a share of each eigenvector, and `kept` has a row of those shares for each setting: s/(s + λ) in
    ridge regression, and 1 or 0 in regression on principal components.
    """

    cases: Cases
    eigenvalues: Array  # largest first
    vectors: Array
    axes: Array | None = None  # if the kernel has features: the combinations of them that give the `vectors`

    @classmethod
    def of_kernel(cls, cases: Cases, kernel_matrix: Array) -> RidgePath:
        return cls(cases, *resolved_eigenpairs(cases.adjusted(cases.adjusted(kernel_matrix).T)))

    @classmethod
    def of_features(cls, cases: Cases, features: Array) -> RidgePath:
        """The kernel is the inner product of the rows."""
        adjusted = cases.adjusted(features)
        if len(adjusted) <= adjusted.shape[1]:
            eigenvalues, vectors = resolved_eigenpairs(adjusted @ adjusted.T)
            return cls(cases, eigenvalues, vectors, adjusted.T @ (vectors / eigenvalues))
        eigenvalues, axes = resolved_eigenpairs(adjusted.T @ adjusted)
        axes /= np.sqrt(eigenvalues)
        return cls(cases, eigenvalues, adjusted @ axes, axes)

    @cached_property
    def projections(self) -> Array:
        return self.vectors.T @ self.cases.adjusted(self.cases.targets)

    def shrinkage(self, lams: Array) -> Array:
        return self.eigenvalues / (self.eigenvalues + lams[:, None])

    def coef(self, kept: Array) -> Array:
        """For one setting: of the features, or if there are none, of the kernel matrix's columns."""
        fitted = kept[:, None] * self.projections
        if self.axes is not None:
            return self.axes @ fitted
        # Rounding mixes the covariates into the faintest eigenvectors, and a small λ would magnify that.
        return self.cases.adjusted(self.vectors @ (fitted / self.eigenvalues[:, None]))

    def residuals(self, kept: Array) -> Array:
        """Settings × curves × targets."""
        fitted = np.tensordot(self.vectors, kept.T[:, :, None] * self.projections[:, None], 1)
        return self.cases.adjusted(self.cases.targets) - fitted.swapaxes(0, 1)

    def held_out_residuals(self, kept: Array) -> Array:
        """Those of fits without the curve's subject s, which are (I − Hₛₛ)⁻¹ times its ordinary residuals."""
        residuals, basis = self.residuals(kept), self.cases.covariate_basis
        leverages = kept @ np.square(self.vectors).T + np.vecdot(basis, basis)
        held_out = residuals / np.maximum(1 - leverages, LEAST_UNFITTED)[..., None]
        for rows in self.cases.subject_rows:
            if rows.shape[1] > 1:
                vectors = np.concatenate([self.vectors[rows], basis[rows]], axis=-1)
                shares = np.pad(kept, [(0, 0), (0, basis.shape[1])], constant_values=1)
                held_out[:, rows] = _without_subjects(vectors, shares, residuals[:, rows])
        return held_out

    def error_freedom(self, kept: Array) -> Array:
        """On how many independent directions among the subjects the held-out error rests (Satterthwaite)."""
        cases, between = self.cases, np.ones(len(self.eigenvalues))
        if cases.n_subjects < cases.n:
            between = 1 / np.bincount(cases.subject) @ np.square(sums_by(cases.subject, self.vectors))
        untouched = max(cases.n_subjects - cases.covariate_basis.shape[1] - between.sum(), 0)
        untouched *= untouched > 1e-6
        left = 1 - kept
        return (left @ between + untouched) ** 2 / np.maximum(left**2 @ between + untouched, 1e-300)


def resolved_eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """Those that stand above rounding, largest first."""
    eigenvalues, vectors = np.linalg.eigh(matrix)
    rank = np.count_nonzero(eigenvalues > RESOLUTION * abs(eigenvalues[-1]))
    return eigenvalues[::-1][:rank], np.ascontiguousarray(vectors[:, ::-1][:, :rank])


def _without_subjects(vectors: Array, shares: Array, residuals: Array) -> Array:
    """`vectors` is subjects × rows × eigenvectors, and `residuals` is settings × subjects × rows × targets."""
    if vectors.shape[1] > vectors.shape[2]:  # Hₛₛ has a smaller rank than size
        span, vectors = np.linalg.qr(vectors)
        inside = span.mT @ residuals
        return residuals + span @ (_without_subjects(vectors, shares, inside) - inside)
    identity, held_out = (1 + LEAST_UNFITTED) * np.eye(vectors.shape[1]), np.empty_like(residuals)
    for setting, kept in enumerate(shares):
        report()
        held_out[setting] = np.linalg.solve(identity - (vectors * kept) @ vectors.mT, residuals[setting])
    return held_out
