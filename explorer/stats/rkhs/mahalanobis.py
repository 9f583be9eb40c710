"""The α-Mahalanobis distance: the RKHS norm of a curve's regularised projection."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.stats.checks import Array, InputError, ReadOnlyArrays, number_between
from explorer.stats.curves import Curves, centre, require_varying
from explorer.stats.grids import nested_subgrids
from explorer.stats.kernels import Kernel
from explorer.stats.memo import cached_property, remembered
from explorer.stats.one_channel import takes_one_channel
from explorer.stats.result_tables import ResultTable
from explorer.stats.results import Result
from explorer.stats.rkhs import mahalanobis_tables
from explorer.stats.spectrum import PrincipalComponents, plain_fpca, spectrum
from explorer.stats.weighted_chisq import WeightedChiSquare
from explorer.stats.words import count, number

DEFAULT_DIMENSION = 12


@dataclass(frozen=True, eq=False)
class Refinement(ReadOnlyArrays):
    """Squared distances on nested subgrids: sizes × curves."""

    sizes: Array
    regularised: Array
    naive: Array


@dataclass(frozen=True, eq=False)
class Mahalanobis(Result):
    """Each curve's α-Mahalanobis distance from the mean.

    Attributes
    ----------
    distances : ndarray
        M_α for each curve.
    depth : ndarray
        1/(1 + M_α).
    alpha : float
        The regularisation, in the units of the eigenvalues.
    effective_dimension : float
        Σ λⱼ/(λⱼ + α).
    kernel : Kernel or None
        The known covariance, if one was given.
    law : WeightedChiSquare
        The law of the squared distance, for Gaussian curves.
    projections : ndarray
        Each curve's regularised projection x_α, as a row.
    mostly_filled : ndarray
        True for each curve whose distance comes mostly from filled-in values, and so is too small.
    """

    curves: Curves
    kernel: Kernel | None
    basis: PrincipalComponents
    alpha: float
    distances: Array
    automatic: bool  # whether α is the default

    @property
    def depth(self) -> Array:
        return 1 / (1 + self.distances)

    @property
    def mostly_filled(self) -> Array:
        return self.curves.mostly_filled

    @property
    def shrinkage(self) -> Array:
        """λⱼ/(λⱼ + α): how much of each component the projection keeps."""
        return self.basis.eigenvalues / (self.basis.eigenvalues + self.alpha)

    @property
    def effective_dimension(self) -> float:
        return float(self.shrinkage.sum())

    @cached_property
    def law(self) -> WeightedChiSquare:
        return WeightedChiSquare(self.shrinkage**2)

    def projection(self, rows: int | slice) -> Array:
        """x_α = m + (K + αI)⁻¹K(x − m)"""
        return self.basis.mean + (self.basis.scores[rows] * self.shrinkage) @ self.basis.components

    @cached_property
    def projections(self) -> Array:
        return self.projection(slice(None))

    @cached_property
    def refinement(self) -> Refinement:
        """This distance and the naive one (α = 0) as the grid is refined."""
        curves, kernel = self.curves, self.kernel
        coarser = remembered(curves, ("coarser bases", kernel), lambda: _coarser_bases(curves, kernel))
        bases = [*coarser, self.basis]
        return Refinement(
            sizes=np.array([len(basis.grid) for basis in bases]),
            regularised=np.array([squared_distances(basis, self.alpha) for basis in bases]),
            naive=np.array([squared_distances(basis, 0) for basis in bases]),
        )

    def conclusion(self) -> str:
        return (
            f"Of {count(self.curves.n, 'curve')}, {self.curves.ids[self.distances.argmax()]} is the farthest from the "
            f"mean, at {number(self.distances.max())}. The median distance is {number(np.median(self.distances))}."
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            "curves": self.curves.n,
            "regularisation α": self.alpha,
            "effective dimension": self.effective_dimension,
        }

    def tables(self) -> list[ResultTable]:
        return [
            mahalanobis_tables.distances_table(self),
            mahalanobis_tables.weights_table(self),
            mahalanobis_tables.refinement_table(self),
        ]

    def method_description(self) -> str:
        return mahalanobis_tables.method_description(self)


@takes_one_channel
def mahalanobis(curves: Curves, *, alpha: float | None = None, kernel: Kernel | None = None) -> Mahalanobis:
    """Measure each curve's α-Mahalanobis distance from the sample mean.

    The covariance's decomposition is kept with the curves, so further values of `alpha` cost next to nothing.

    Parameters
    ----------
    curves : Curves
        At least three. Sparse curves are refused: `outliers` measures those by their visits.
    alpha : float, optional
        In the units of the eigenvalues. By default it gives 12 effective dimensions, or a quarter of the subjects
        if that is fewer.
    kernel : Kernel, optional
        A known covariance, in place of the sample's.

    Returns
    -------
    Mahalanobis

    Examples
    --------
    >>> fit = ex.mahalanobis(ex.load_curves("growth"))
    >>> round(fit.effective_dimension, 6), fit.distances.shape
    (12.0, (93,))
    """
    require_varying(curves, 3)
    if curves.sparse:
        raise InputError(
            "Most of a sparse curve's distance from the mean would come from its filled-in values: "
            "use outliers, which measures each curve by its own visits."
        )
    basis = remembered(curves, ("basis", kernel), lambda: _basis(curves, kernel))
    automatic = alpha is None
    if alpha is None:
        target = min(DEFAULT_DIMENSION, curves.design.n_subjects / 4, 0.8 * len(basis.eigenvalues))
        alpha = alpha_for_dimension(basis.eigenvalues, target)
    alpha = number_between("alpha", alpha, 0)
    return Mahalanobis(curves, kernel, basis, alpha, np.sqrt(squared_distances(basis, alpha)), automatic)


def squared_distances(basis: PrincipalComponents, alpha: float) -> Array:
    """M²_α = Σ λⱼ/(λⱼ + α)² ⟨x − m, eⱼ⟩²"""
    shifted = basis.eigenvalues + alpha
    return basis.scores**2 @ (basis.eigenvalues / shifted / shifted)


def alpha_for_dimension(eigenvalues: Array, dimension: float) -> float:
    """The α at which Σ λⱼ/(λⱼ + α) equals `dimension`, which must be below the number of eigenvalues."""
    return float(alphas_for_dimensions(eigenvalues, np.array([dimension]))[0])


def alphas_for_dimensions(eigenvalues: Array, dimensions: Array) -> Array:
    # The sum is convex and falling in α, so Newton's method climbs to the root from 0.
    relative, alphas = eigenvalues / eigenvalues[0], np.zeros(len(dimensions))
    steps = alphas + np.inf
    while (steps > 1e-12 * alphas).any():
        shifted = relative + alphas[:, None]
        kept = relative / shifted
        steps = (kept.sum(axis=1) - dimensions) / (kept / shifted).sum(axis=1)
        alphas = alphas + steps
    return alphas * eigenvalues[0]


def _basis(curves: Curves, kernel: Kernel | None) -> PrincipalComponents:
    if kernel is None:
        return plain_fpca(curves)
    known = spectrum(kernel, curves.grid).resolved()
    scores = known.coefficients(centre(curves.values))
    return PrincipalComponents(known.grid, known.eigenvalues, known.components, curves.values.mean(0), scores)


def _coarser_bases(curves: Curves, kernel: Kernel | None) -> list[PrincipalComponents]:
    coarser = [curves.select(columns=columns) for columns in nested_subgrids(curves.m)[:-1]]
    return [_basis(thinned, kernel) for thinned in coarser if thinned.mean_variance > 0]
