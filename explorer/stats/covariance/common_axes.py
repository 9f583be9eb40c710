"""Axes that nearly diagonalise several covariance matrices at once, and how well they can be estimated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector, float_array
from explorer.stats.components.varimax import disjoint_pairs
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, number

MOST_SWEEPS = 3000
TOLERANCE = 1e-8
ABOUT_PAIRS = (
    "A variance is that of the inner product of the estimated component with the true one, after that product "
    "was multiplied by the square root of the number of curves."
)


@dataclass(frozen=True, eq=False)
class DirectionVariances(Result):
    """How far the estimate of a common component j strays towards the true component m, under two proposals.

    Attributes
    ----------
    pooled, efficient : ndarray
        The variance of √N⟨φ̂ⱼ, φₘ⟩ as a matrix over (j, m): σ² for Proposal 1, and θ² for Proposal 2.
    samples : int
        How many simulated samples they come from, or 0 if they are large-sample limits.
    """

    pooled: Array
    efficient: Array
    samples: int = 0

    @property
    def pairs(self) -> tuple[Array, ...]:
        """The j and the m of each pair with j < m, from 0."""
        return np.triu_indices(len(self.pooled), 1)

    @property
    def best_pair(self) -> tuple[int, int]:
        """The pair for which Proposal 2 gains the most."""
        first, second = self.pairs
        with np.errstate(invalid="ignore"):
            best = np.nan_to_num(self.pooled[first, second] / self.efficient[first, second]).argmax()
        return int(first[best]), int(second[best])

    def conclusion(self) -> str:
        j, m = pair = self.best_pair
        origin = f"Over {count(self.samples, 'sample')}" if self.samples else "In large samples"
        return (
            f"{origin}, component {j + 1} strays towards component {m + 1} with the variance "
            f"{number(self.pooled[pair])} under Proposal 1 (pooled), and {number(self.efficient[pair])} under "
            "Proposal 2 (efficient)."
        )

    def pair_columns(self) -> Columns:
        (first, second), origin = self.pairs, "simulated" if self.samples else "large-sample"
        return {
            "estimated component": first + 1,
            "true component that it strays towards": second + 1,
            f"{origin} variance under Proposal 1 (pooled)": self.pooled[first, second],
            f"{origin} variance under Proposal 2 (efficient)": self.efficient[first, second],
        }

    def tables(self) -> list[ResultTable]:
        return [ResultTable("Variances by pair", ABOUT_PAIRS, self.pair_columns)]

    def method_description(self) -> str:
        origin = (
            f"averaged over {count(self.samples, 'simulated sample')}"
            if self.samples
            else "taken from large-sample theory"
        )
        return (
            "The variances of the two estimators of common principal components that Boente, Rodriguez and Sued (2010) "
            f"propose were {origin}."
        )


def direction_variances(
    eigenvalues: ArrayLike, *, sizes: ArrayLike | None = None, fourth_moments: ArrayLike | None = None
) -> DirectionVariances:
    """Give the large-sample variances σ² and θ² of the two proposals for common components.

    Parameters
    ----------
    eigenvalues : array_like
        Groups × components.
    sizes : array_like, optional
        The groups' sizes; by default they are equal.
    fourth_moments : array_like, optional
        Each group's E fⱼ²fₘ² for standardised scores f. It is 1 for Gaussian curves, and then θ² ≤ σ².

    Returns
    -------
    DirectionVariances

    Examples
    --------
    >>> variances = ex.direction_variances([[4, 2, 0.5], [40, 2.5, 2]])
    >>> print(variances.pooled[1, 2], variances.efficient[1, 2].round(2))
    3.0 0.87
    """
    table = eigenvalue_table(eigenvalues)
    counts, moments = (
        np.ones(len(table)) if given is None else finite_vector(name, given, len(table))
        for name, given in (("sizes", sizes), ("fourth_moments", fourth_moments))
    )
    if min(counts.min(), moments.min()) <= 0:
        raise InputError("sizes and fourth_moments must be positive.")
    gaps, products = table[:, :, None] - table[:, None], table[:, :, None] * table[:, None]
    contrasts, tails = gaps**2 / products, moments[:, None, None]
    gap, product, information, noise = (
        np.average(x, 0, counts) for x in (gaps, products * tails, contrasts, contrasts * tails)
    )
    with np.errstate(divide="ignore"):
        pooled = product / gap**2
    efficient = np.divide(noise, information**2, out=np.full(gap.shape, np.inf), where=information > 0)
    for variances in (pooled, efficient):
        np.fill_diagonal(variances, 0)
    return DirectionVariances(pooled, efficient)


def diagonals(matrices: Array) -> Array:
    return matrices.diagonal(axis1=-2, axis2=-1)


def common_axes(covariances: Array, shares: Array, update: bool, sweeps: int | None = None) -> Array:
    """Columns φ with ⟨φₘ, Σᵢ τᵢ(1/λᵢₘ − 1/λᵢⱼ)Γᵢφⱼ⟩ = 0, for `covariances` as … × groups × p × p.

    The λ stay at the diagonals given (Proposal 2) or, with `update`, follow the axes (Flury).
    Each turn of a pair lowers Σ τᵢ⟨φⱼ, Γᵢφⱼ⟩/λᵢⱼ as far as that pair can. A number of `sweeps` gives a rough answer,
    settled or not.
    """
    size = covariances.shape[-1]
    identity = np.broadcast_to(np.eye(size), (*covariances.shape[:-3], size, size))
    axes, turned = identity.copy(), covariances
    precisions = shares[:, None] / diagonals(covariances)
    for sweep in range(1, MOST_SWEEPS + 1):
        largest = 0.0
        for first, second in disjoint_pairs(size):
            variances = diagonals(turned)
            if update:
                precisions = shares[:, None] / variances
            weights = (precisions.take(second, -1) - precisions.take(first, -1)).mT
            across = np.vecdot(weights, turned[..., first, second].mT)
            along = np.vecdot(weights, (variances.take(first, -1) - variances.take(second, -1)).mT)
            angle = np.arctan2(2 * across, along + TOLERANCE) / 2
            largest = max(largest, (np.abs(across) / np.sqrt(1 + np.abs(along))).max())
            turn, sine = identity.copy(), np.sin(angle)
            turn[..., first, first] = turn[..., second, second] = np.cos(angle)
            turn[..., second, first], turn[..., first, second] = sine, -sine
            axes = axes @ turn
            turned = turn.mT[..., None, :, :] @ turned @ turn[..., None, :, :]
        if largest < TOLERANCE or sweep == sweeps:
            return axes
    raise InputError(
        "The common components did not settle, as their eigenvalues are too close: ask for fewer."
    )


def eigenvalue_table(eigenvalues: ArrayLike) -> Array:
    table = float_array("eigenvalues", eigenvalues)
    if table.ndim != 2 or min(table.shape) < 2 or not (np.isfinite(table) & (table > 0)).all():
        raise InputError("eigenvalues must be positive, as groups × components with at least two of each.")
    return table
