"""The representer theorem: any kernel matrix and null space as a basis whose penalty is a sum of squares."""

from dataclasses import dataclass

import numpy as np

from explorer.stats.checks import Array, InputError
from explorer.stats.memo import cached_property
from explorer.stats.regularisation.problem import UNDETERMINED, Problem
from explorer.stats.regularisation.rows import DenseRows


@dataclass(frozen=True, eq=False)
class KernelBasis:
    """Functions t(x)ᵀd + k(x)ᵀc with Tᵀc = 0 and penalty cᵀKc, in a basis orthogonal over the knots.

    Methods take `kernel`, new points × knots, and `null`, new points × null functions.
    """

    problem: Problem  # for observations of f at the knots themselves
    of_null: Array  # d for each basis function
    of_kernel: Array  # c for each penalised one
    null_gram: Array  # the kernel between the orthonormal null functions

    @cached_property
    def penalty(self) -> Array:
        return np.diag(self.problem.roughness)

    def rows(self, kernel: Array, null: Array) -> Array:
        rows = null @ self.of_null
        rows[:, self.problem.free :] += kernel @ self.of_kernel
        return rows

    def representer(self, coef: Array) -> tuple[Array, Array]:
        """d and c."""
        return self.of_null @ coef, self.of_kernel @ coef[self.problem.free :]

    def predict(self, coef: Array, kernel: Array, null: Array) -> Array:
        d, c = self.representer(coef)
        return null @ d + kernel @ c

    def unexplained(self, kernel: Array, rows: Array, diagonal: float) -> Array:
        """The prior variance at new points that is left once f is known at the knots."""
        free = self.problem.free
        flat, smooth = rows[:, :free], rows[:, free:]
        across = flat @ self.null_gram - 2 * kernel @ self.problem.rows.dense[:, :free]
        return np.maximum(diagonal + (across * flat).sum(axis=1) - (smooth**2).sum(axis=1), 0)


def kernel_basis(kernel: Array, null: Array) -> KernelBasis:
    """`kernel` is n × n, and need be positive only on vectors orthogonal to the columns of `null`."""
    from scipy.linalg import eigh

    flat, triangle = np.linalg.qr(null)
    free = null.shape[1]
    if len(null) < free or (np.abs(triangle.diagonal()) <= 1e-9 * np.linalg.norm(null, axis=0)).any():
        raise InputError(UNDETERMINED)
    across = kernel @ flat
    null_gram = flat.T @ across
    half = flat @ (across - flat @ null_gram / 2).T
    eigenvalues, vectors = eigh(kernel - half - half.T, overwrite_a=True, check_finite=False, driver="evd")
    kept = np.flatnonzero(eigenvalues > 1e-14 * len(kernel) * np.abs(kernel).max())[::-1]
    eigenvalues, vectors = eigenvalues[kept], vectors[:, kept]
    vectors -= flat @ (flat.T @ vectors)
    of_kernel = vectors / np.sqrt(eigenvalues)
    of_null = np.linalg.solve(triangle, np.hstack([np.eye(free), -across.T @ of_kernel]))
    problem = Problem(
        DenseRows(np.hstack([flat, vectors * np.sqrt(eigenvalues)])),
        np.r_[np.ones(free), eigenvalues],
        np.r_[np.zeros(free), np.ones(len(kept))],
        free,
    )
    return KernelBasis(problem, of_null, of_kernel, null_gram)
