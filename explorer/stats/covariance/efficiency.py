"""A Monte Carlo comparison of the two proposals for common components."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array, InputError, finite_vector, whole_number
from explorer.stats.covariance.common_axes import (
    ABOUT_PAIRS,
    DirectionVariances,
    common_axes,
    direction_variances,
    eigenvalue_table,
)
from explorer.stats.covariance.inverse_wishart import bartlett_triangles
from explorer.stats.progress import report
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result


@dataclass(frozen=True, eq=False)
class CommonPcaEfficiency(Result):
    """How far each proposal's common components strayed from the true ones in simulated samples.

    Attributes
    ----------
    pooled, efficient : ndarray
        √N⟨φ̂ⱼ, φₘ⟩ under Proposals 1 and 2, as samples × j × m, with a zero diagonal.
    simulated, theory : DirectionVariances
        Their variances over the samples, and in large-sample theory.
    """

    eigenvalues: Array
    sizes: Array
    seed: int
    theory: DirectionVariances
    pooled: Array
    efficient: Array

    @property
    def simulated(self) -> DirectionVariances:
        return DirectionVariances(
            (self.pooled**2).mean(axis=0), (self.efficient**2).mean(axis=0), len(self.pooled)
        )

    def conclusion(self) -> str:
        return self.simulated.conclusion()

    def key_figures(self) -> dict[str, Any]:
        return {
            "samples": len(self.pooled),
            "groups": len(self.sizes),
            "curves in each sample": int(self.sizes.sum()),
        }

    def tables(self) -> list[ResultTable]:
        def groups() -> Columns:
            columns = {f"true eigenvalue {j}": column for j, column in enumerate(self.eigenvalues.T, 1)}
            return {"group number": np.arange(1, len(self.sizes) + 1), "curves": self.sizes} | columns

        return [
            ResultTable(
                "Variances by pair",
                ABOUT_PAIRS,
                lambda: {**self.simulated.pair_columns(), **self.theory.pair_columns()},
            ),
            ResultTable("Simulated groups", "A row for each group in a simulated sample.", groups),
        ]

    def method_description(self) -> str:
        groups, components = self.eigenvalues.shape
        return (
            "The two estimators of common principal components that Boente, Rodriguez and Sued (2010) propose were "
            f"compared on {len(self.pooled):,} simulated samples (seed {self.seed}). Each had {self.sizes.sum():,.0f} "
            f"Gaussian curves in {groups} groups with {components} common components. Each estimate was matched to the "
            "nearest true component, and its variance was set beside that of large-sample theory."
        )


def common_pca_efficiency(
    eigenvalues: ArrayLike, *, sizes: ArrayLike, samples: int = 2000, seed: int = 0
) -> CommonPcaEfficiency:
    """Simulate how far each proposal's common components stray from the true ones.

    Parameters
    ----------
    eigenvalues : array_like
        Groups × components, for Gaussian groups.
    sizes : array_like
        The number of curves in each group.
    samples : int
        How many are simulated.
    seed : int
        Fixes the samples.

    Returns
    -------
    CommonPcaEfficiency

    Examples
    --------
    >>> study = ex.common_pca_efficiency([[4, 2, 0.5], [40, 2.5, 2]], sizes=[200, 200], samples=500)
    >>> print(study.simulated.efficient[1, 2] < study.simulated.pooled[1, 2])
    True
    """
    table = eigenvalue_table(eigenvalues)
    groups, count = table.shape
    freedom = finite_vector("sizes", sizes, groups) - 1
    if freedom.min() < count:
        raise InputError(f"Each group needs more than {count} curves for {count} components.")
    samples = whole_number("samples", samples, 2, 10_000_000 // count**2)
    theory, shares = direction_variances(table, sizes=freedom), freedom / freedom.sum()
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    study = partial(CommonPcaEfficiency, table, freedom + 1, seed, theory)
    errors = np.empty((2, samples, count, count))
    block = max(10, 15_000 // (groups * count**3))
    for start in range(0, samples, block):
        stop = min(start + block, samples)
        triangles = [
            bartlett_triangles(rng, np.full(stop - start, df), count) / np.sqrt(df) for df in freedom
        ]
        roots = np.sqrt(table)[..., None] * np.stack(triangles, axis=1)
        covariances = roots @ roots.mT
        pooled = np.linalg.eigh(np.average(covariances, 1, shares))[1]
        turns = common_axes(pooled.mT[:, None] @ covariances @ pooled[:, None], shares, update=False)
        errors[:, start:stop] = np.sqrt(freedom.sum()) * np.array([_strays(pooled), _strays(pooled @ turns)])
        report(stop / samples, partial(study, errors[0, :stop], errors[1, :stop]))
    return study(errors[0], errors[1])


def _strays(axes: Array) -> Array:
    """For each true axis, the other coordinates of the estimated column that is nearest to it."""
    nearest = np.take_along_axis(axes.mT, np.abs(axes).argmax(axis=-1)[..., None], axis=1)
    signs = np.sign(nearest.diagonal(axis1=1, axis2=2))[..., None]
    return nearest * signs * (1 - np.eye(axes.shape[-1]))
