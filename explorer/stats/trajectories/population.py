"""The mean, the components and the noise of the paths, in the data's units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from explorer.stats.checks import Array
from explorer.stats.grids import spread_indices
from explorer.stats.headers import class_texts, limit_columns, valued
from explorer.stats.kernels import Tabulated
from explorer.stats.result_tables import Columns, ResultTable
from explorer.stats.results import Result
from explorer.stats.spectrum import spectrum
from explorer.stats.trajectories.cohort import Cohort
from explorer.stats.trajectories.paths import Paths
from explorer.stats.words import paragraph, percent

MOST_POINTS = 200
MOST_COMPONENTS = 8
ENOUGH = 0.95  # of the paths' variance


@dataclass(frozen=True, eq=False)
class Population(Result):
    """What the paths have in common, and how they differ.

    Attributes
    ----------
    grid : ndarray
        The curves' points, or 200 of them.
    means : ndarray
        A row for each class, or a single row.
    mean_band : tuple of ndarray
        Their lower and upper 95% limits.
    components, eigenvalues, explained : ndarray
        The leading eigenfunctions of the paths' covariance as rows, the variance along each, and its share of all.
    scores : ndarray
        Curves × components: their conditional expectations.
    path_sd, noise_sd : ndarray
        At each point, the standard deviation of the paths about their class's mean, and of a visit about its path.
    noise : float
        The root mean square of `noise_sd` over the visits.
    noise_share : float
        The noise's share of the variance of a visit.
    """

    paths: Paths
    grid: Array
    means: Array
    mean_band: tuple[Array, Array]
    components: Array
    eigenvalues: Array
    explained: Array
    scores: Array
    path_sd: Array
    noise_sd: Array
    noise: float
    noise_share: float

    @classmethod
    def of(cls, paths: Paths) -> Population:
        law, grid = paths.cohort.law, paths.grid[spread_indices(len(paths.grid), MOST_POINTS)]
        basis, typical = law.splines.at(grid), law.mean_paths(grid)
        # On a logarithmic scale the spread grows with the level. This is the part that is linear in the path.
        slopes, shares = typical.slope(), np.bincount(paths.group) / paths.curves.n
        stretch = (slopes.T * shares) @ slopes
        covariance, noise = basis @ law.covariance @ basis.T * stretch, law.noise * stretch.diagonal()
        pairs = spectrum(Tabulated(covariance, grid), grid).resolved()
        means, kept = typical.expected(), slice(MOST_COMPONENTS)
        visits = paths.used.sum(axis=0)
        of_noise, of_paths = (
            np.average(np.interp(paths.grid, grid, variance), weights=visits)
            for variance in (noise, covariance.diagonal())
        )
        return cls(
            paths,
            grid,
            means,
            law.mean_band(grid, 0.95),
            pairs.components[kept],
            pairs.eigenvalues[kept],
            pairs.eigenvalues[kept] / pairs.eigenvalues.sum(),
            pairs.coefficients(paths.posterior.on(grid).expected() - means[paths.group])[:, kept],
            np.sqrt(covariance.diagonal()),
            np.sqrt(noise),
            float(np.sqrt(of_noise)),
            float(of_noise / (of_noise + of_paths)),
        )

    @property
    def cohort(self) -> Cohort:
        return self.paths.cohort

    @property
    def mean_names(self) -> list[str]:
        classes = self.cohort.classes
        return [f"mean of {text}" for text in class_texts(self.paths.naming, classes)] or ["mean"]

    @property
    def n_components(self) -> int:
        """How many hold 95% of the paths' variance, or else all that are kept."""
        return min(int(np.searchsorted(np.cumsum(self.explained), ENOUGH)) + 1, len(self.explained))

    def conclusion(self) -> str:
        cohort, enough = self.cohort, self.n_components
        start, stop = (cohort.time_text(t) for t in self.grid[[0, -1]])
        first, last = cohort.amounts(*self.means[0, [0, -1]])
        leading = "component holds" if enough == 1 else f"{enough} components hold"
        return paragraph(
            f"The mean {cohort.quantity} goes from {first} at {start} to {last} at {stop}."
            * (not cohort.classes),
            f"The first {leading} {percent(self.explained[:enough].sum())} of the "
            f"variance between paths{' within a class' * bool(cohort.classes)}.",
            f"A visit strays from its path with a standard deviation of {cohort.amounts(self.noise)[0]}, and that "
            f"noise makes up {percent(self.noise_share)} of its variance.",
        )

    def key_figures(self) -> dict[str, Any]:
        return {
            valued("standard deviation of the noise", self.paths.naming): self.noise,
            "share of noise in a visit's variance": self.noise_share,
            "share of the first component": float(self.explained[0]),
        }

    def tables(self) -> list[ResultTable]:
        naming, numbers = self.paths.naming, np.arange(1, len(self.eigenvalues) + 1)

        def means() -> Columns:
            columns: dict[str, ArrayLike] = {}
            for name, mean, *limits in zip(self.mean_names, self.means, *self.mean_band, strict=True):
                columns |= {valued(name, naming): mean} | limit_columns(f"the {name}", np.array(limits), 0.95)
            spreads = {
                "standard deviation of the paths": self.path_sd,
                "standard deviation of the noise": self.noise_sd,
            }
            return naming.per_point(
                self.grid, columns | {valued(name, naming): sd for name, sd in spreads.items()}
            )

        def eigenvalues() -> Columns:
            return {"component": numbers, "eigenvalue": self.eigenvalues, "share of variance": self.explained}

        def components() -> Columns:
            return naming.per_point(self.grid, {f"component {j}": self.components[j - 1] for j in numbers})

        def scores() -> Columns:
            return naming.per_curve({f"score on component {j}": self.scores[:, j - 1] for j in numbers})

        return [
            ResultTable("Mean and spread", "A row for each point.", means),
            ResultTable(
                "Eigenvalues", "The variance of the paths along each leading component.", eigenvalues
            ),
            ResultTable("Components", "A row for each point. A component has norm 1 in L².", components),
            ResultTable("Scores", "Each curve's expected scores, given its visits.", scores),
        ]

    def method_description(self) -> str:
        linear = (
            " The spreads and components are those of the model's linear approximation in the data's units."
        )
        return self.cohort.description() + linear * (self.cohort.law.scale.log is not None)
