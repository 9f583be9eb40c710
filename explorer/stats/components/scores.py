"""What the components of one channel and of several have in common: scores, shares of variance and rebuilt curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.stats.checks import Array, ReadOnlyArrays, whole_number
from explorer.stats.components.adjustment import Adjustment
from explorer.stats.curves import Curves
from explorer.stats.grids import trapezoid_weights
from explorer.stats.naming import CurveNaming
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.words import count, percent


class Decomposition(NamedTuple):
    """Orthonormal `components` as rows, with the variance along each. Several channels lie end to end."""

    variances: Array
    components: Array
    mean: Array
    scores: Array
    total_variance: float

    def along(self, components: Array, weights: Array) -> "Decomposition":
        """The same curves along other orthonormal components. These must be eigenfunctions that span the curves."""
        overlap = (self.components * weights) @ components.T
        return self._replace(
            variances=self.variances @ overlap**2, components=components, scores=self.scores @ overlap
        )


@dataclass(frozen=True, eq=False)
class Expansion(ReadOnlyArrays):
    """One channel in its own unit: its curves are about `mean` + `scores` @ `components`."""

    grid: Array
    mean: Array
    components: Array
    scores: Array
    naming: CurveNaming
    channel: str = ""  # its name, if there are several
    spread: float = 1  # what it was divided by

    @property
    def shapes(self) -> Array:
        """Its part of the orthonormal components."""
        return self.components / self.spread

    @property
    def shares(self) -> Array:
        """How much of each component lies in it."""
        return self.shapes**2 @ trapezoid_weights(self.grid)

    def reconstruct(self, k: int, rows: int | slice) -> Array:
        k = whole_number("k", k, 0, len(self.components))
        return self.mean + self.scores[rows, :k] @ self.components[:k]

    def error(self, curves: Curves, k: int, rows: int | slice) -> Array:
        missed = curves.values[rows] - self.reconstruct(k, rows)
        weights = curves.weights * ~curves.completed[rows]
        return np.sqrt(np.average(missed**2, axis=-1, weights=weights))


class ScoredCurves(Result):
    grid: Array
    eigenvalues: Array
    scores: Array
    total_variance: float
    naming: CurveNaming
    adjustment: Adjustment

    @property
    def expansions(self) -> tuple[Expansion, ...]:
        """One for each channel."""
        raise NotImplementedError

    @property
    def ids(self) -> Array:
        return self.naming.ids

    @property
    def labels(self) -> Array | None:
        return self.naming.labels

    @property
    def mostly_filled(self) -> Array:
        return self.naming.mostly_filled

    @property
    def explained(self) -> Array:
        return self.eigenvalues / self.total_variance

    @property
    def cumulative(self) -> Array:
        return np.cumsum(self.explained)

    @property
    def lam(self) -> float | None:
        return self.adjustment.lam

    def conclusion(self) -> str:
        adjustment = self.adjustment
        enough = min(int(np.searchsorted(self.cumulative, 0.95)) + 1, len(self.eigenvalues))
        enough = adjustment.rotated or enough
        share = self.cumulative[enough - 1]
        noun = "smoothed " * (adjustment.lam is not None) + adjustment.noun(0)
        return (
            f"{count(enough, noun)} hold{'s' * (enough == 1)} {percent(share)} "
            f"of the variance of {count(len(self.scores), 'curve')}"
        ) + (", and no fewer reach 95%." if share >= 0.95 and enough > 1 and adjustment.plain else ".")

    def key_figures(self) -> dict[str, Any]:
        return {
            "curves": len(self.scores),
            "grid points": len(self.grid),
            "total variance": self.total_variance,
        } | self.adjustment.key_figures()

    def component_name(self, j: int) -> str:
        """`j` counts from 0, and the name from 1."""
        return f"{self.adjustment.noun(j)} {j + 1}"

    def variance_columns(self) -> Columns:
        return {
            "component": np.arange(1, len(self.eigenvalues) + 1),
            "eigenvalue" if self.adjustment.plain else "variance of the scores": self.eigenvalues,
            "share of variance": self.explained,
            "cumulative share": self.cumulative,
        }

    def variance_table(self) -> ResultTable:
        about = (
            "An eigenvalue is the variance of the scores on its component."
            if self.adjustment.plain
            else "A row for each component. Once smoothed or rotated, they have variances in place of eigenvalues."
        )
        return ResultTable("Eigenvalues", about, self.variance_columns)

    def scores_table(self, title: str, kept: int, rows: Sequence[int] | None = None) -> ResultTable:
        def scores() -> Columns:
            chosen = slice(None) if rows is None else np.array(rows)
            columns = enumerate(self.scores[chosen, :kept].T)
            named = {f"score on {self.component_name(j)}": column for j, column in columns}
            return self.naming.per_curve(named, chosen)

        summed = ", summed over the scaled channels" * (len(self.expansions) > 1)
        about = (
            f"A row for each curve. A score is the integral of the centred curve times the component{summed}."
        )
        return ResultTable(title, about, scores)

    def tuning_tables(self) -> list[ResultTable]:
        return [] if self.adjustment.tuning is None else [self.adjustment.tuning.table()]

    def sample_description(self) -> str:
        repeated = len(set(self.naming.subjects.tolist())) < len(self.scores)
        return (
            "Functional principal components (Ramsay and Silverman, 2005) were computed from the sample covariance "
            f"of the {len(self.scores):,} curves, with divisor n − 1. Integrals are trapezoid sums on their "
            f"{len(self.grid):,} points."
        ) + " Every curve weighed the same, although some came from one subject." * repeated
