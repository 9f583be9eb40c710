"""Eigenpairs of a covariance operator, from a kernel or from a sample."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, whole_number
from explorer.stats.components.adjustment import UNADJUSTED, Adjustment
from explorer.stats.components.scores import Decomposition, Expansion, ScoredCurves
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.grids import as_grid, trapezoid_weights
from explorer.stats.headers import valued
from explorer.stats.intake import Intake
from explorer.stats.kernels import Kernel, require_kernel
from explorer.stats.memo import remembered
from explorer.stats.naming import CurveNaming, per_point
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.threads import one_thread
from explorer.stats.visits import needs_visit_model, predicted_paths, visit_model
from explorer.stats.words import count, number, paragraph, percent

# Below this share of λ₁, an eigenvalue is rounding error.
RESOLUTION = 1e-13
SMALLEST_SIZE_FOR_THREADS = 400
LARGEST_MATRIX = 5000
MOST_TABULATED = 50  # components


@dataclass(frozen=True, eq=False)
class Spectrum(Result):
    """The eigenvalues and eigenfunctions of a covariance operator.

    Attributes
    ----------
    grid : ndarray
        The points t.
    eigenvalues : ndarray
        The λⱼ, largest first.
    components : ndarray
        The eigenfunctions eⱼ as rows, orthonormal in L².
    rank : int
        How many eigenvalues stand above rounding error.
    """

    grid: Array
    eigenvalues: Array
    components: Array

    @property
    def rank(self) -> int:
        """How many eigenvalues stand above rounding error."""
        return int((self.eigenvalues > RESOLUTION * self.eigenvalues[0]).sum())

    def resolved(self) -> Spectrum:
        return Spectrum(self.grid, self.eigenvalues[: self.rank], self.components[: self.rank])

    def coefficients(self, functions: Array) -> Array:
        """⟨f, eⱼ⟩ for each function, given on the grid along the last axis."""
        return (functions * trapezoid_weights(self.grid)) @ self.components.T

    def partial_norms(self, functions: Array) -> Array:
        """Σ_{j≤J} ⟨f, eⱼ⟩²/λⱼ for J = 1, 2, …; the limit is ‖f‖²_K."""
        return np.cumsum(self.coefficients(functions) ** 2 / self.eigenvalues, axis=-1)

    def apply(self, functions: Array, power: float, terms: int | None = None) -> Array:
        """K^power f = Σ_{j≤terms} λⱼ^power ⟨f, eⱼ⟩eⱼ."""
        scaled = self.coefficients(functions) * self.eigenvalues**power
        return scaled[..., :terms] @ self.components[:terms]

    def colour(self, noise: Array) -> Array:
        """Turn rows of independent N(0, 1) into paths with this covariance."""
        return self.apply(noise / np.sqrt(trapezoid_weights(self.grid)), 0.5)

    def conclusion(self) -> str:
        share = percent(self.eigenvalues[0] / self.eigenvalues.sum())
        return (
            f"On {count(len(self.grid), 'point')}, the operator has {count(self.rank, 'eigenvalue')} above rounding "
            f"error. The largest is {number(self.eigenvalues[0])}, or {share} of their sum."
        )

    def tables(self) -> list[ResultTable]:
        def eigenvalues() -> Columns:
            return {"component": np.arange(1, len(self.eigenvalues) + 1), "eigenvalue": self.eigenvalues}

        def eigenfunctions() -> Columns:
            leading = enumerate(self.components[:MOST_TABULATED], 1)
            return per_point("t", self.grid, {f"eigenfunction {j}": row for j, row in leading})

        return [
            ResultTable("Eigenvalues", "A row for each eigenvalue of the integral operator.", eigenvalues),
            ResultTable(
                "Eigenfunctions", "The leading ones at each point; each has norm 1 in L².", eigenfunctions
            ),
        ]


@dataclass(frozen=True, eq=False)
class PrincipalComponents(Spectrum):
    mean: Array
    scores: Array


@dataclass(frozen=True, eq=False)
class FPCA(ScoredCurves, PrincipalComponents):
    """The functional principal components of a sample.

    Attributes
    ----------
    grid, ids, labels : ndarray
        Those of the curves.
    mean : ndarray
        The mean curve.
    eigenvalues : ndarray
        The variance along each component. Unless they are smoothed or rotated, the largest comes first.
    components : ndarray
        A row for each component. They are orthonormal in L².
    scores : ndarray
        Curves × components.
    explained, cumulative : ndarray
        Each component's share of `total_variance`, and the running total.
    total_variance : float
        The sum of all the eigenvalues, kept or not.
    mostly_filled : ndarray
        True for each curve whose scores rest on less than half of the range.
    lam : float or None
        The λ with which the components were smoothed.

    Methods
    -------
    transform
    reconstruct
    reconstruction_error
    """

    total_variance: float
    naming: CurveNaming
    from_visits: bool
    intake: Intake
    adjustment: Adjustment

    @property
    def expansions(self) -> tuple[Expansion]:
        return (Expansion(self.grid, self.mean, self.components, self.scores, self.naming),)

    def transform(self, curves: Curves) -> Array:
        """The scores of other curves, which are prepared as these were."""
        return self.coefficients(self.intake.take_at(curves, self.grid) - self.mean)

    def reconstruct(self, k: int, *, rows: int | slice = slice(None)) -> Array:
        """The curves rebuilt from k components: μ + Σ_{j≤k} ⟨x − μ, eⱼ⟩eⱼ."""
        return self.expansions[0].reconstruct(k, rows)

    def reconstruction_error(self, curves: Curves, k: int, *, rows: int | slice = slice(None)) -> Array:
        """The root mean square over t of what k components miss of the values measured in their `curves`."""
        return self.expansions[0].error(curves, k, rows)

    def tables(self, kept: int = MOST_TABULATED) -> list[ResultTable]:
        """With the scores and the curves of `kept` components."""

        def components() -> Columns:
            rows = {self.component_name(j): row for j, row in enumerate(self.components[:kept])}
            return self.naming.per_point(self.grid, {valued("mean", self.naming): self.mean} | rows)

        return [
            self.variance_table(),
            self.scores_table("Scores", kept),
            ResultTable(
                "Mean and components", "A row for each point. A component has norm 1 in L².", components
            ),
            *self.tuning_tables(),
        ]

    def method_description(self) -> str:
        visits = (
            "Functional principal components were taken from a smooth covariance, fitted to the observed values "
            "apart from their noise. Scores are conditional expectations given each curve's own values "
            "(Yao, Müller and Wang, 2005)."
        )
        return paragraph(
            visits if self.from_visits else self.sample_description(), self.adjustment.description()
        )


def spectrum(kernel: Kernel, grid: ArrayLike) -> Spectrum:
    """Find all eigenpairs of a kernel's integral operator.

    Eigenvalues lost to rounding are raised to 10⁻¹³λ₁, so a function with a part outside the kernel's span gets
    a huge norm, as it should. The result is kept as long as the kernel is.

    Parameters
    ----------
    kernel : Kernel
        The covariance function.
    grid : array_like
        At most 5,000 increasing points, on which integrals are trapezoid sums.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> ex.spectrum(ex.kernels.Brownian(), np.linspace(0, 1, 101)).eigenvalues[:2].round(3)
    array([0.405, 0.045])
    """
    require_kernel("kernel", kernel)
    points = as_grid(grid)
    return remembered(kernel, points.tobytes(), lambda: _operator_spectrum(kernel, points))


def plain_fpca(curves: Curves, *, n_components: int | None = None, at_most: int | None = None) -> FPCA:
    """The principal components of the first channel, neither smoothed nor rotated, on which other methods build."""
    require_varying(curves, 2)
    kept = kept_components(min(curves.n - 1, curves.m), n_components, at_most)

    def decompose() -> FPCA:
        if needs_visit_model(curves):
            return described(curves, _fitted_decomposition(curves, kept))
        return described(curves, decomposed(curves.values, curves.weights, kept))

    result = remembered(curves, ("fpca", kept), decompose)
    if n_components is not None:
        whole_number("n_components", n_components, 1, len(result.eigenvalues))
    return result


def kept_components(size: int, n_components: int | None, at_most: int | None) -> int:
    if n_components is not None:
        return whole_number("n_components", n_components, 1, size)
    return size if at_most is None else min(whole_number("at_most", at_most, 1), size)


def _operator_spectrum(kernel: Kernel, grid: Array) -> Spectrum:
    require_matrix_size(len(grid))
    root = np.sqrt(trapezoid_weights(grid))
    eigenvalues, vectors = descending_eigh(root[:, None] * kernel(grid, grid) * root)
    if eigenvalues[0] <= 0:
        raise InputError("The kernel has no variance anywhere on this grid.")
    return Spectrum(grid, np.maximum(eigenvalues, RESOLUTION * eigenvalues[0]), _fix_signs(vectors / root))


def decomposed(values: Array, weights: Array, kept: int) -> Decomposition:
    """The leading eigenpairs of the sample covariance of the rows, where `weights` integrate a row."""
    n, m = values.shape
    require_matrix_size(min(n, m))
    with _threads_for(min(n - 1, m)):
        root, centred = np.sqrt(weights), centre(values)
        mean = values[0] - centred[0]
        # The smaller of the two cross-product matrices has the same eigenvalues.
        if wide := m > n:
            centred *= root
        products = centred @ centred.T if wide else root[:, None] * (centred.T @ centred) * root
        total = float(products.trace())
        squares, vectors = descending_eigh(products, kept)
        rank = int((squares > RESOLUTION * squares[0]).sum())
        vectors = vectors[:rank] @ centred / np.sqrt(squares[:rank, None]) if wide else vectors[:rank]
        components = _fix_signs(vectors / root)
        scores = centred @ (components * (root if wide else weights)).T
    return Decomposition(squares[:rank] / (n - 1), components, mean, scores, total / (n - 1))


def _fitted_decomposition(curves: Curves, kept: int) -> Decomposition:
    with _threads_for(min(curves.n - 1, curves.m)):
        model, root = visit_model(curves), np.sqrt(curves.weights)
        _, singular, vectors = np.linalg.svd(model.loadings * root, full_matrices=False)
        eigenvalues = singular**2
        kept = min(kept, int((eigenvalues > RESOLUTION * eigenvalues[0]).sum()))
        components = _fix_signs(vectors[:kept] / root)
        scores = (predicted_paths(curves).values - model.mean) @ (components * curves.weights).T
    return Decomposition(eigenvalues[:kept], components, model.mean, scores, float(eigenvalues.sum()))


def _threads_for(size: int) -> AbstractContextManager[None]:
    return one_thread() if size < SMALLEST_SIZE_FOR_THREADS else nullcontext()


def described(curves: Curves, found: Decomposition, adjustment: Adjustment = UNADJUSTED) -> FPCA:
    return FPCA(
        grid=curves.grid,
        eigenvalues=found.variances,
        components=found.components,
        mean=found.mean,
        scores=found.scores,
        total_variance=found.total_variance,
        naming=curves.naming,
        from_visits=needs_visit_model(curves),
        intake=Intake.of(curves),
        adjustment=adjustment,
    )


def require_matrix_size(size: int) -> None:
    if size > LARGEST_MATRIX:
        raise InputError(
            f"This needs a {size:,} × {size:,} matrix, and the limit is {LARGEST_MATRIX:,} a side: "
            "use a coarser grid."
        )


def descending_eigh(matrix: Array, kept: int | None = None) -> tuple[Array, Array]:
    size = len(matrix)
    if kept is not None and size > 60 and kept <= size / 5:
        from scipy.linalg import eigh

        eigenvalues, vectors = eigh(matrix, subset_by_index=(size - kept, size - 1), check_finite=False)
    else:
        eigenvalues, vectors = np.linalg.eigh(matrix)
    return eigenvalues[::-1][:kept], vectors.T[::-1][:kept]


def _fix_signs(components: Array) -> Array:
    """Make the first large value of each positive, so that plots do not flip as a slider moves."""
    size = np.abs(components)
    first_large = (size >= 0.5 * size.max(axis=1, keepdims=True)).argmax(axis=1)
    signs = np.sign(components[np.arange(len(components)), first_large])
    return np.ascontiguousarray(components * signs[:, None])
